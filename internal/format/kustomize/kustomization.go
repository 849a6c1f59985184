package kustomize

import (
	"path/filepath"
	"strings"

	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// fileNames are those that kustomize looks for in a folder.
var fileNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// kustomization is what one such file says about other files. It is read leniently, for when it cannot be built.
type kustomization struct {
	// patches lists what it changes its objects with: patches, replacements and transformers.
	patches []change

	file *source.File
	root *document.Node
	// folder is the real path of the folder that the file is in.
	folder string
	// inlinePatch is where it sets a probe in its own text, or is zero.
	inlinePatch model.Unread
}

// change is one thing that a kustomization changes objects with.
type change struct {
	// path is the real path of its file. It is empty for one that is written inline, as text.
	path, text string
	// hasTarget says that the kustomization chooses the objects, by targetKind and targetName if it gives those.
	hasTarget              bool
	targetKind, targetName string
}

// parse also opens the files of the transformers, since those may name patches.
func parse(file *source.File) (*kustomization, error) {
	doc, err := document.Split(file)[0].Parse()
	if err != nil {
		return nil, err
	}
	k := &kustomization{file: file, root: doc.Root, folder: source.RealPath(filepath.Dir(file.Name))}
	for _, item := range k.list("patches", "patchesStrategicMerge", "patchesJson6902", "replacements") {
		k.addPatch(item)
	}
	for _, item := range k.list("transformers") {
		k.addTransformers(k.folder, document.Text(item), map[string]bool{})
	}
	if clue.MayNameProbe(file.Text) {
		k.findInlinePatch(doc)
	}
	return k, nil
}

// field returns a value of a map. kustomize takes a key in any letter case.
func field(n *document.Node, name string) *document.Node {
	for key, value := range document.Entries(n) {
		if strings.EqualFold(document.Text(key), name) {
			return value
		}
	}
	return nil
}

func (k *kustomization) list(keys ...string) (items []*document.Node) {
	for _, key := range keys {
		items = append(items, document.Items(field(k.root, key))...)
	}
	return items
}

// paths returns the real paths that some of its lists name.
func (k *kustomization) paths(keys ...string) (paths []string) {
	for _, item := range k.list(keys...) {
		paths = append(paths, resolve(k.folder, document.Text(item)))
	}
	return paths
}

func resolve(folder, path string) string {
	return source.RealPath(filepath.Join(folder, filepath.FromSlash(path)))
}

// uses returns the real paths of its resources, its components and its patches. A remote one leads to nothing.
func (k *kustomization) uses() []string {
	paths := k.paths("resources", "bases", "components")
	for _, patch := range k.patches {
		if patch.path != "" {
			paths = append(paths, patch.path)
		}
	}
	return paths
}

// isInline tells YAML from the path of a file, where kustomize takes either.
func isInline(text string) bool { return strings.Contains(text, "\n") || strings.Contains(text, ": ") }

// addPatch takes a path, a patch's text, or a map that has one of those and maybe a target. Any other map stands for itself.
func (k *kustomization) addPatch(item *document.Node) {
	target := field(item, "target")
	patch := change{
		hasTarget:  target != nil,
		targetKind: document.Text(field(target, "kind")),
		targetName: document.Text(field(target, "name")),
	}
	switch path, inline := field(item, "path"), field(item, "patch"); {
	case path != nil:
		patch.path = resolve(k.folder, document.Text(path))
	case inline != nil:
		patch.text = document.Text(inline)
	case document.TypeOf(item) == document.Map:
		patch.text = document.JSON(item)
		patch.hasTarget = true
	case isInline(document.Text(item)):
		patch.text = document.Text(item)
	default:
		patch.path = resolve(k.folder, document.Text(item))
	}
	k.patches = append(k.patches, patch)
}

// addTransformers takes their configuration inline, in a file, or among the resources of another kustomization.
func (k *kustomization) addTransformers(folder, item string, seen map[string]bool) {
	if isInline(item) {
		k.addTransformersIn(&source.File{Name: k.file.Name, Text: []byte(item)})
		return
	}
	path := resolve(folder, item)
	if seen[path] {
		return
	}
	seen[path] = true
	if file, err := source.OpenRegular(path); err == nil {
		k.addTransformersIn(file)
	}
	for _, root := range rootsOf(fileIn(path)) {
		for _, resource := range document.Items(field(root, "resources")) {
			k.addTransformers(path, document.Text(resource), seen)
		}
	}
}

func (k *kustomization) addTransformersIn(file *source.File) {
	for _, root := range rootsOf(file) {
		paths := document.Items(field(root, "paths"))
		for _, item := range paths {
			k.addPatch(item)
		}
		if paths == nil {
			k.addPatch(root)
		}
	}
}

// fileIn returns the kustomization in a folder, or nil.
func fileIn(folder string) *source.File {
	for _, name := range fileNames {
		if file, err := source.OpenRegular(filepath.Join(folder, name)); err == nil {
			return file
		}
	}
	return nil
}

// rootsOf returns those of a file's documents that parse. file may be nil.
func rootsOf(file *source.File) (roots []*document.Node) {
	if file == nil {
		return nil
	}
	for _, span := range document.Split(file) {
		if doc, err := span.Parse(); err == nil && doc.Root != nil {
			roots = append(roots, doc.Root)
		}
	}
	return roots
}

func (k *kustomization) findInlinePatch(doc *document.Document) {
	for _, s := range clue.Search(doc.Root, nil) {
		switch strings.ToLower(s.Path[0].Key) {
		case "patches", "patchesstrategicmerge", "patchesjson6902", "transformers":
			k.inlinePatch = model.Unread{Position: doc.Position(s.Head()), What: "an inline patch", Cause: manifest.InPatch}
			return
		case "helmcharts":
			k.inlinePatch = model.Unread{Position: doc.Position(s.Head()), What: "a chart's values", Cause: manifest.InValues}
			return
		}
	}
}
