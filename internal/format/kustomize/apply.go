package kustomize

import (
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// Apply returns manifests after some entries of a "patches" list. It takes only their text and their target, so it reads no file.
func Apply(manifests []byte, patches []*document.Node) ([]byte, error) {
	var entries []*node
	for _, patch := range patches {
		entry := document.NewMap(nil).Set("patch", document.NewString(document.TextAt(patch, "patch")))
		if target := document.Get(patch, "target"); target != nil {
			entry.Set("target", target)
		}
		entries = append(entries, entry.Node)
	}
	kustomization := document.NewMap(nil).
		Set("resources", document.NewList(document.NewString("manifests.yaml"))).
		Set("patches", document.NewList(entries...))
	files := filesys.MakeFsInMemory()
	if err := files.WriteFile("manifests.yaml", manifests); err != nil {
		return nil, err
	}
	if err := files.WriteFile(fileNames[0], []byte(document.JSON(kustomization.Node))); err != nil {
		return nil, err
	}
	library.Lock()
	defer library.Unlock()
	defer silence()()
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, ".")
	if err != nil {
		return nil, err
	}
	return built.AsYaml()
}

// PatchEntry returns an entry of a "patches" list, with a target, that turns the object of a document into another tree.
// comment comes before the patch's text.
func PatchEntry(doc *document.Document, edited *document.Node, comment string) *document.Node {
	r := patched(manifest.Objects(doc, "")[0], edited)
	target, _ := document.ParseValue(r.target())
	return document.NewMap(nil).Set("target", document.Plain(target)).Set("patch", document.NewBlock(comment+r.patch)).Node
}
