package kustomize

import (
	"path/filepath"
	"slices"

	"github.com/probesmith/probesmith/internal/clue"
	"github.com/probesmith/probesmith/internal/document"
	"github.com/probesmith/probesmith/internal/manifest"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/source"
)

// FileNames are those that kustomize looks for in a folder.
var FileNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

var notBuilt = &report.Cause{
	Code:    "kustomization",
	Summary: "a kustomization that adds to its files or patches them, and is not built",
	Hint:    "pipe in the output of kustomize build",
}

// Kustomization is what one such file says about other files. It is read, and not built.
type Kustomization struct {
	// Patches lists the files that it applies as patches.
	Patches []Patch

	file *source.File
	root *document.Node
	// folder is the real path of the one that it is in.
	folder string
	// inlinePatch is where it sets a probe in its own text, or is zero.
	inlinePatch report.Unread
}

// Patch is a file that a kustomization lists as one.
type Patch struct {
	// Path is the file's real path.
	Path string
	// HasTarget says that the kustomization chooses the objects, and TargetName is the name that it gives.
	HasTarget  bool
	TargetName string
}

// Read parses a kustomization.
func Read(file *source.File) (*Kustomization, error) {
	doc, err := document.Split(file)[0].Parse()
	if err != nil {
		return nil, err
	}
	k := &Kustomization{file: file, root: doc.Root, folder: source.RealPath(filepath.Dir(file.Name))}
	for _, item := range k.list("patches", "patchesStrategicMerge", "patchesJson6902") {
		k.addPatch(item)
	}
	for _, item := range k.list("transformers") {
		k.addTransformer(k.resolve(document.Text(item)))
	}
	if clue.MayNameProbe(file.Text) {
		k.findInlinePatch(doc)
	}
	return k, nil
}

func (k *Kustomization) list(keys ...string) (items []*document.Node) {
	for _, key := range keys {
		items = append(items, document.Items(document.Get(k.root, key))...)
	}
	return items
}

func (k *Kustomization) resolve(path string) string {
	return source.RealPath(filepath.Join(k.folder, filepath.FromSlash(path)))
}

// addPatch takes a path, or a map with a path and maybe a target. An inline patch leads to no file, and so does no harm.
func (k *Kustomization) addPatch(item *document.Node) {
	path := document.Text(item)
	if document.TypeOf(item) == document.Map {
		path = document.TextAt(item, "path")
	}
	if path != "" {
		target := document.Get(item, "target")
		k.Patches = append(k.Patches, Patch{Path: k.resolve(path), HasTarget: target != nil, TargetName: document.TextAt(target, "name")})
	}
}

// addTransformer finds the patches that kustomize's own transformers are told to apply.
func (k *Kustomization) addTransformer(path string) {
	file, err := source.OpenRegular(path)
	if err != nil {
		return // it is a folder, or inline
	}
	for _, span := range document.Split(file) {
		doc, err := span.Parse()
		if err != nil || document.TextAt(doc.Root, "apiVersion") != "builtin" {
			continue
		}
		k.addPatch(doc.Root)
		for _, item := range document.Items(document.Get(doc.Root, "paths")) {
			k.addPatch(item)
		}
	}
}

func (k *Kustomization) findInlinePatch(doc *document.Document) {
	for _, s := range clue.Search(doc.Root, nil) {
		switch s.Path[0].Key {
		case "patches", "patchesStrategicMerge", "patchesJson6902", "transformers":
			k.inlinePatch = report.Unread{Position: doc.Position(s.Head()), What: "an inline patch", Cause: manifest.InPatch}
			return
		case "helmCharts":
			k.inlinePatch = report.Unread{Position: doc.Position(s.Head()), What: "a chart's values", Cause: manifest.InValues}
			return
		}
	}
}

// Unread says what reading the files by themselves leaves out, if it leaves out anything.
// isRead tells whether the run reads a file, or a folder's kustomization, by its real path.
func (k *Kustomization) Unread(isRead func(path string) bool) []report.Unread {
	whole := report.Unread{Position: source.Position{File: k.file.Name}, What: "a kustomization", Cause: notBuilt, Named: !k.file.Walked}
	isUnread := func(item *document.Node) bool { return !isRead(k.resolve(document.Text(item))) }
	changes := k.list("patches", "patchesStrategicMerge", "patchesJson6902", "transformers", "generators", "replacements", "helmCharts")
	switch {
	case k.inlinePatch.Cause != nil:
		k.inlinePatch.Named = whole.Named
		return []report.Unread{k.inlinePatch}
	case whole.Named, changes != nil, slices.ContainsFunc(k.list("resources", "bases", "components"), isUnread):
		return []report.Unread{whole}
	}
	return nil
}
