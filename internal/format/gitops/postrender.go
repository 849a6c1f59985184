package gitops

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format/assembled"
	"github.com/probesmith/probesmith/internal/format/helm"
	"github.com/probesmith/probesmith/internal/format/kustomize"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// ownPatch starts each patch that probesmith has written, so that a later run can take its place.
const ownPatch = "# Written by probesmith, since no value of the chart sets this.\n"

// postRenderer is a HelmRelease's spec.postRenderers.
type postRenderer struct {
	*installation
	// steps holds each post-renderer, which has its patches under "kustomize".
	steps []*node
}

func (i *installation) postRenderer() *postRenderer {
	return &postRenderer{installation: i, steps: document.Items(document.Get(i.object.Node, "spec", "postRenderers"))}
}

func patchesOf(step *node) []*node { return document.Items(document.Get(step, "kustomize", "patches")) }

// Render implements [helm.PostRenderer].
func (p *postRenderer) Render(manifests []byte) (_ []byte, err error) {
	for _, step := range p.steps {
		if patchesOf(step) == nil {
			continue
		}
		manifests, err = kustomize.Apply(manifests, patchesOf(step))
		if err != nil {
			at := p.object.Doc.Position(p.object.Node)
			return nil, &source.Error{Position: at, Message: "its postRenderers fail", Hint: "check their patches"}
		}
	}
	return manifests, nil
}

// Towards implements [helm.PostRenderer]. It writes its patches anew, in the last post-renderer.
func (p *postRenderer) Towards(manifests, meant []byte) (helm.PostRenderer, func(), error) {
	last := document.NewMap(nil).Node
	earlier := p.steps
	if len(earlier) > 0 {
		last = earlier[len(earlier)-1]
		earlier = earlier[:len(earlier)-1]
	}
	with := func(patches []*node) *postRenderer {
		step := document.NewDraft(last)
		step.Open(document.Path{}.Key("kustomize")).Set("patches", document.NewList(patches...))
		return &postRenderer{installation: p.installation, steps: append(slices.Clip(earlier), step.Root())}
	}
	isOwn := func(patch *node) bool { return strings.HasPrefix(document.TextAt(patch, "patch"), ownPatch) }
	patches := slices.DeleteFunc(slices.Clone(patchesOf(last)), isOwn)
	without, err := with(patches).Render(manifests)
	if err != nil {
		return nil, nil, err
	}
	own, err := patchesBetween(without, meant)
	if err != nil {
		return nil, nil, err
	}
	after := with(append(patches, own...))
	commit := func() { p.draft.Open(p.pathOf("spec")).Set("postRenderers", document.NewList(after.steps...)) }
	return after, commit, nil
}

// patchesBetween returns an entry of "patches" for each object that is not what is meant.
func patchesBetween(manifests, meant []byte) (patches []*node, _ error) {
	objects, err := assembled.Parse(&source.File{Text: manifests})
	if err != nil {
		return nil, err
	}
	var patched []model.Workload
	for _, mismatch := range assembled.Compare(meant, manifests) {
		if mismatch.Object == nil || slices.Contains(patched, mismatch.Workload) {
			continue
		}
		patched = append(patched, mismatch.Workload)
		if have, isThere := mismatch.In(objects); isThere {
			patches = append(patches, kustomize.PatchEntry(have.Doc, mismatch.Doc.Root, ownPatch))
		}
	}
	return patches, nil
}
