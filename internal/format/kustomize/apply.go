package kustomize

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// Apply returns manifests after some entries of a "patches" list and of an "images" list. Of a patch it takes only
// the text and the target, so it reads no file. Its error quotes no object.
func Apply(manifests []byte, patches, images []*document.Node) ([]byte, error) {
	built, err := apply(manifests, patches, images)
	if err != nil {
		return nil, errors.New(innermost(err.Error()))
	}
	return built, nil
}

func apply(manifests []byte, patches, images []*node) (_ []byte, err error) {
	if err := checkLimitsIfAnchored(manifests); err != nil {
		return nil, err
	}
	var entries []*node
	for _, patch := range patches {
		text := document.TextAt(patch, "patch")
		if err := checkLimitsIfAnchored([]byte(text)); err != nil {
			return nil, err
		}
		entry := document.NewMap(nil).Set("patch", document.NewString(text))
		if target := document.Get(patch, "target"); target != nil {
			entry.Set("target", target)
		}
		entries = append(entries, entry.Node)
	}
	kustomization := document.NewMap(nil).
		Set("resources", document.NewList(document.NewString("manifests.yaml"))).
		Set("patches", document.NewList(entries...)).
		Set("images", document.NewList(images...))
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
	defer recoverAs(&err)
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, ".")
	if err != nil {
		return nil, err
	}
	return built.AsYaml()
}

// PatchEntry returns an entry of a "patches" list, with a target, that turns the object of a document into another tree.
// comment comes before the patch's text.
func PatchEntry(doc *document.Document, edited *document.Node, comment string) *document.Node {
	r := patched(manifest.Objects(doc, "")[0], edited, false)
	target, _ := document.ParseValue(r.target())
	text := comment + strings.TrimSuffix(r.patch, "\n")
	return document.NewMap(nil).Set("target", document.Plain(target)).Set("patch", document.NewBlock(text)).Node
}

// TargetMatches reports whether a field of a patch's target takes a text. It is a regular expression, and takes any text if it is empty.
func TargetMatches(pattern, text string) bool {
	isMatch, _ := regexp.MatchString("^(?:"+cmp.Or(pattern, ".*")+")$", text)
	return isMatch
}
