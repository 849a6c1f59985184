package gitops

import (
	"bytes"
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
	// strategy says what becomes of Helm's hooks. By default they are post-rendered together with the rest.
	strategy string
}

var errBetaPatches = unsupported(
	"a HelmRelease whose postRenderers have patchesStrategicMerge or patchesJson6902",
	"move those patches to the list named patches, which is the only one in Flux's v2 API",
)

func (i *installation) postRendererOf(spec *node) (helm.PostRenderer, error) {
	steps := document.Items(document.Get(spec, "postRenderers"))
	for _, step := range steps {
		if isSet(step, "kustomize", "patchesStrategicMerge") || isSet(step, "kustomize", "patchesJson6902") {
			return nil, errBetaPatches
		}
	}
	return &postRenderer{installation: i, steps: steps, strategy: document.TextAt(spec, "postRenderStrategy")}, nil
}

func patchesOf(step *node) []*node { return document.Items(document.Get(step, "kustomize", "patches")) }

// Render implements [helm.PostRenderer].
func (p *postRenderer) Render(manifests []byte) ([]byte, error) {
	if p.strategy != "nohooks" && p.strategy != "separate" {
		return p.applySteps(manifests)
	}
	others, hooks := splitOffHooks(manifests)
	others, err := p.applySteps(others)
	if err == nil && p.strategy == "separate" && hooks != nil {
		hooks, err = p.applySteps(hooks)
		hooks = append([]byte("---\n"), bytes.TrimPrefix(hooks, []byte("---\n"))...)
	}
	return slices.Concat(others, hooks), err
}

func (p *postRenderer) applySteps(manifests []byte) (_ []byte, err error) {
	for _, step := range p.steps {
		images := document.Items(document.Get(step, "kustomize", "images"))
		if len(patchesOf(step))+len(images) == 0 {
			continue
		}
		manifests, err = kustomize.Apply(manifests, patchesOf(step), images)
		if err != nil {
			return nil, &source.Error{
				Position: p.object.Doc.Position(step),
				Message:  "kustomize cannot apply this post-renderer: " + err.Error(),
				Hint:     "check that each patch fits an object of the chart",
			}
		}
	}
	return manifests, nil
}

// splitOffHooks takes a stream in which each document starts with "---".
func splitOffHooks(manifests []byte) (others, hooks []byte) {
	for _, span := range document.Split(&source.File{Text: manifests}) {
		doc, err := span.Parse()
		if err == nil && isSet(doc.Root, "metadata", "annotations", "helm.sh/hook") {
			hooks = append(hooks, span.Text()...)
		} else {
			others = append(others, span.Text()...)
		}
	}
	return others, hooks
}

// Locate implements [helm.PostRenderer]. It points at the last patch for the object that mentions the field, or else at the first step.
func (p *postRenderer) Locate(f assembled.Field) source.Position {
	key := f.Path[len(f.Path)-1].Key
	for _, step := range slices.Backward(p.steps) {
		for _, patch := range slices.Backward(patchesOf(step)) {
			text := document.Get(patch, "patch")
			before, _, mentionsKey := strings.Cut(document.Text(text), key)
			if text != nil && mentionsKey && mayTarget(patch, f.Object) {
				return helm.LineInString(p.object.Doc.Position(text), text, strings.Count(before, "\n")+1)
			}
		}
	}
	return p.object.Doc.Position(p.steps[0])
}

// mayTarget is false for a patch whose target has another kind or name.
func mayTarget(patch *node, o *assembled.Object) bool {
	return kustomize.TargetMatches(document.TextAt(patch, "target", "kind"), o.Kind) &&
		kustomize.TargetMatches(document.TextAt(patch, "target", "name"), o.Name)
}

// Towards implements [helm.PostRenderer]. Its patches go into the last post-renderer.
func (p *postRenderer) Towards(manifests, meant []byte, keepsEarlier bool) (helm.PostRenderer, func(), error) {
	last := document.NewMap(nil).Node
	earlier := p.steps
	if len(earlier) > 0 {
		last = earlier[len(earlier)-1]
		earlier = earlier[:len(earlier)-1]
	}
	with := func(patches []*node) *postRenderer {
		step := document.NewDraft(last)
		step.Open(document.Path{}.Key("kustomize")).Set("patches", document.NewList(patches...))
		changed := *p
		changed.steps = append(slices.Clip(earlier), step.Root())
		return &changed
	}
	patches := slices.Clone(patchesOf(last))
	if !keepsEarlier && slices.ContainsFunc(patches, isOwn) {
		current, err := p.Render(manifests)
		if err != nil {
			return nil, nil, err
		}
		patches = withoutOwnFor(assembled.Compare(meant, current), patches)
	}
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

func isOwn(patch *node) bool { return strings.HasPrefix(document.TextAt(patch, "patch"), ownPatch) }

// withoutOwnFor takes out the patches that probesmith has written for the objects which are now to change.
// Any other stays, also one whose object this render lacks: the cluster's may have it.
func withoutOwnFor(changing []assembled.Mismatch, patches []*node) []*node {
	return slices.DeleteFunc(patches, func(patch *node) bool {
		isTarget := func(m assembled.Mismatch) bool { return m.Object != nil && mayTarget(patch, m.Object) }
		return isOwn(patch) && slices.ContainsFunc(changing, isTarget)
	})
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
