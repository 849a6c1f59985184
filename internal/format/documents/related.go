package documents

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// related finds the objects that a profile asks about. It parses only the documents whose text could hold one.
// It is safe for several goroutines.
type related struct {
	files     []*format.File
	namespace string
	// byKind and tags each hold, by what was asked, a function that answers once.
	byKind, tags sync.Map
}

// once returns what find gives for a key, and calls find once for each key.
func once[T any](cache *sync.Map, key string, find func() T) T {
	answer, known := cache.Load(key)
	if !known {
		answer, _ = cache.LoadOrStore(key, sync.OnceValue(find))
	}
	return answer.(func() T)()
}

// objectsIn returns the objects of the documents whose text passes a test. One that does not parse is reported in its own turn.
func (r *related) objectsIn(mayHold func(text []byte) bool) (objects []*manifest.Object) {
	seen := map[*source.File]bool{}
	for _, file := range r.files {
		isOfAnotherFormat := file.Walked && !slices.Contains(Extensions, strings.ToLower(filepath.Ext(file.Name)))
		if seen[file.File] || isOfAnotherFormat || !mayHold(file.Text) {
			continue
		}
		seen[file.File] = true
		for _, span := range splitWithLists(file.File) {
			if span.Kind() == "CustomResourceDefinition" || !mayHold(span.Text()) {
				continue
			}
			if doc, err := span.Parse(); err == nil {
				objects = append(objects, manifest.Objects(doc, r.namespace)...)
			}
		}
	}
	return objects
}

func (r *related) ofKind(kind string) []*manifest.Object {
	return once(&r.byKind, kind, func() []*manifest.Object {
		objects := r.objectsIn(func(text []byte) bool { return hasValue(text, kind) })
		return slices.DeleteFunc(objects, func(o *manifest.Object) bool { return o.Kind != kind })
	})
}

// nodesOfKind takes a kind, or KIND/TEXT for only those objects of the kind that have the text somewhere in them.
func (r *related) nodesOfKind(query string) []*document.Node {
	return once(&r.byKind, "nodes of "+query, func() (nodes []*document.Node) {
		kind, text, _ := strings.Cut(query, "/")
		mayHold := func(in []byte) bool { return bytes.Contains(in, []byte(text)) && hasValue(in, kind) }
		for _, o := range r.objectsIn(mayHold) {
			if o.Kind == kind && (text == "" || strings.Contains(document.JSON(o.Node), text)) {
				nodes = append(nodes, o.Node)
			}
		}
		return nodes
	})
}

// named returns nil if the input lacks the resource. One with no namespace is in any.
func (r *related) named(ref model.Ref) *manifest.Object {
	for _, o := range r.ofKind(ref.Kind) {
		if o.Name == ref.Name && o.Group() == ref.Group() && mayShareNamespace(o.Namespace, ref.Namespace) {
			return o
		}
	}
	return nil
}

// tagOf returns the tag of an image that some container of the input runs, or names in an argument or a variable.
func (r *related) tagOf(name string) string {
	return once(&r.tags, name, func() string {
		for _, o := range r.objectsIn(func(text []byte) bool { return bytes.Contains(text, []byte("/"+name+":")) }) {
			for _, spec := range o.Pods {
				if tag := tagIn(mentionsIn(spec.Read(nil, nil)), name); tag != "" {
					return tag
				}
			}
		}
		return ""
	})
}

// mentionsIn returns the texts of a pod that may name an image.
func mentionsIn(pod *model.Pod) []string {
	texts := imagesOf(pod)
	for _, c := range pod.Containers {
		if c.Arguments == nil || c.Env == nil {
			continue
		}
		texts = append(texts, c.Arguments()...)
		for _, variable := range c.Env() {
			texts = append(texts, variable.Value)
		}
	}
	return texts
}

// tagIn returns the version after the first "/name:" in some texts, such as "v1.2" for "example.com/name:v1.2-slim", or "".
func tagIn(texts []string, name string) string {
	for _, text := range texts {
		if _, fromTag, found := strings.Cut(text, "/"+name+":"); found {
			return strings.TrimSuffix(fromTag, strings.TrimLeft(fromTag, "v0123456789."))
		}
	}
	return ""
}
