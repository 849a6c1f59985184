package kustomize

import (
	"bytes"
	"path/filepath"
	"sync"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
)

// variablesRef is an item of postBuild.substituteFrom.
type variablesRef struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// loadedVariables are what the ConfigMaps and the Secrets of substituteFrom give.
type loadedVariables struct {
	Values map[string]string
	// Unknown holds the variables that a Secret or an encrypted ConfigMap sets. Their values are never read.
	Unknown map[string]bool
	// IsIncomplete says that a ConfigMap or a Secret was not found. It may set any variable that is not in Values.
	IsIncomplete bool
	// sources holds the ConfigMap that gives each of Values.
	sources map[string]*variableSource
}

// variableSource is a ConfigMap or a Secret.
type variableSource struct {
	namespace string
	root      func() *node
	// spotOf returns where a field is written. It is false for a generated object.
	spotOf func(document.Path) (spot, bool)
}

// variableSources holds namesakes of all namespaces.
type variableSources map[variablesRef][]*variableSource

// findVariableSource returns nil for an object that is not at hand.
type findVariableSource func(ref variablesRef, namespace string) *variableSource

func (s variableSources) add(object model.Workload, source *variableSource) {
	ref := variablesRef{Kind: object.Kind, Name: object.Name}
	source.namespace = object.Namespace
	s[ref] = append(s[ref], source)
}

// find takes an empty namespace for any. Of several objects that fit, it takes none.
func (s variableSources) find(ref variablesRef, namespace string) (found *variableSource) {
	for _, source := range s[ref] {
		if namespace != "" && source.namespace != "" && source.namespace != namespace {
			continue
		}
		if found != nil {
			return nil
		}
		found = source
	}
	return found
}

func holdsVariables(kind string) bool { return kind == "ConfigMap" || kind == "Secret" }

// load reads substituteFrom. As in Flux, a later item wins.
func (v *variables) load(namespace string, find findVariableSource) {
	v.Loaded = loadedVariables{}
	if len(v.From) == 0 {
		return
	}
	v.Loaded = loadedVariables{Values: map[string]string{}, Unknown: map[string]bool{}, sources: map[string]*variableSource{}}
	for _, ref := range v.From {
		if source := find(ref, namespace); source != nil {
			v.Loaded.add(ref.Kind, source)
		} else {
			clear(v.Loaded.Values)
			v.Loaded.IsIncomplete = true
		}
	}
}

func (l *loadedVariables) add(kind string, source *variableSource) {
	root := source.root()
	isReadable := kind == "ConfigMap" && document.Get(root, "sops") == nil
	for _, field := range []string{"data", "stringData"} {
		for key, value := range document.Entries(document.Get(root, field)) {
			name := document.Text(key)
			if isReadable && !probeyaml.HasPlaceholder(document.Text(value)) {
				l.Values[name] = document.Text(value)
				l.sources[name] = source
			} else {
				delete(l.Values, name)
				l.Unknown[name] = true
			}
		}
	}
}

// variableSource is a [findVariableSource] that looks in a build, and then in those that it comes out of.
func (b *build) variableSource(ref variablesRef, namespace string) *variableSource {
	for ; b != nil; b = b.parent() {
		if found := b.variableSources.find(ref, namespace); found != nil {
			return found
		}
	}
	return nil
}

func (o *object) asVariableSource() *variableSource {
	spotOf := func(path document.Path) (spot, bool) {
		if o.trace() == nil {
			return spot{}, false
		}
		nearest, _ := o.follow(o.root(), path)
		return nearest.last(), true
	}
	return &variableSource{root: sync.OnceValue(o.root), spotOf: spotOf}
}

// variableSourcesBeside is for a Flux Kustomization that comes out of no build. It looks in the input's files in the same folder.
func (s *schedule) variableSourcesBeside(path string) findVariableSource {
	return func(ref variablesRef, namespace string) *variableSource {
		if s.variableSourcesByFolder == nil {
			s.variableSourcesByFolder = map[string]variableSources{}
			for _, file := range s.in.All {
				s.addVariableSources(file)
			}
		}
		return s.variableSourcesByFolder[filepath.Dir(path)].find(ref, namespace)
	}
}

func (s *schedule) addVariableSources(file *format.File) {
	mayHaveOne := bytes.Contains(file.Text, []byte("ConfigMap")) || bytes.Contains(file.Text, []byte("Secret"))
	if !isOnDisk(file) || file.Patch != nil || !mayHaveOne {
		return
	}
	folder := filepath.Dir(file.Real)
	if s.variableSourcesByFolder[folder] == nil {
		s.variableSourcesByFolder[folder] = variableSources{}
	}
	for _, sh := range s.store.file(file.Real).sheets() {
		if !holdsVariables(sh.kind()) {
			continue
		}
		metadata := document.Get(sh.root(), "metadata")
		object := model.Workload{
			Kind:      sh.kind(),
			Namespace: document.TextAt(metadata, "namespace"),
			Name:      document.TextAt(metadata, "name"),
		}
		spotOf := func(path document.Path) (spot, bool) { return spot{sheet: sh, path: path}, true }
		s.variableSourcesByFolder[folder].add(object, &variableSource{root: sh.root, spotOf: spotOf})
	}
}

// spotOfVariable returns where a variable that has a value is set. It is false if that is in no file.
func (f *fluxKustomization) spotOfVariable(name string) (spot, bool) {
	if _, isGiven := f.spec.PostBuild.Given[name]; isGiven {
		return f.spotOf(document.Path{}.Key("postBuild", "substitute", name)), true
	}
	return f.spec.PostBuild.Loaded.sources[name].spotOf(document.Path{}.Key("data", name))
}
