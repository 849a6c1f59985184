package manifest

import (
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

const (
	patchHint = "set only fixed timings, or patch the complete workload; " +
		"for an overlay, name its folder, or pipe in kustomize build if it cannot be built here"
	resourceHint = "set only fixed timings, or apply the policy in the cluster, where the pod is complete"
	valuesHint   = "set only fixed timings, or give the chart with --chart NAME=PATH or --fetch"
)

// part returns nil if the pod spec is whole.
func (p *Pod) part() *model.Partial {
	o := p.Object
	if !o.IsWorkload() {
		return o.partAt(p.Path)
	}
	patch := func(reason string) *model.Partial {
		return &model.Partial{Reason: reason, Hint: patchHint, IsPatch: true}
	}
	switch {
	case o.Patch != nil:
		return patch("a kustomization lists it as a patch")
	case document.Get(o.Node, "metadata", "ownerReferences") != nil || o.Doc.File().Live:
		return nil
	case p.isMachine && document.Get(p.Spec, "domain") == nil:
		return patch("it has no domain")
	case p.isMachine:
		return nil
	case len(p.containers()) == 0:
		return patch("it has no container")
	case slices.ContainsFunc(p.containers(), o.lacksImage):
		return patch("a container has no image")
	case o.lacksSelector():
		return patch("it has no selector")
	}
	return nil
}

// partAt describes what stands at a path in an object that is no workload.
func (o *Object) partAt(path document.Path) *model.Partial {
	if isInValues(path[len(o.Path):]) {
		return &model.Partial{Reason: "it is in the values of a chart", Hint: valuesHint}
	}
	return &model.Partial{Reason: "the controller of " + o.Kind + " completes it", Hint: resourceHint}
}

// isInValues reports whether a path from an object leads into Helm values.
func isInValues(path document.Path) bool {
	return slices.ContainsFunc(path, func(step document.Step) bool {
		return step.Key == "values" || step.Key == "valuesObject" || step.Key == "valuesInline" || step.Key == "valuesContent"
	})
}

// containers returns the maps in all the pod spec's lists of containers.
func (p *Pod) containers() (all []*document.Node) {
	for _, list := range containerLists {
		for _, n := range document.Items(document.Get(p.Spec, list)) {
			if document.TypeOf(n) == document.Map {
				all = append(all, n)
			}
		}
	}
	return all
}

// lacksImage is false where an OpenShift trigger supplies the image.
func (o *Object) lacksImage(container *document.Node) bool {
	if document.TypeOf(document.Get(container, "image")) != document.Null {
		return false
	}
	for _, trigger := range document.Items(document.Get(o.Node, "spec", "triggers")) {
		for _, name := range document.Items(document.Get(trigger, "imageChangeParams", "containerNames")) {
			if document.Text(name) == document.TextAt(container, "name") {
				return false
			}
		}
	}
	return true
}

// isRetargeted reports whether a kustomization applies the object to workloads other than the one that it names.
func (o *Object) isRetargeted() bool {
	return o.Patch != nil && slices.ContainsFunc(o.Patch.Targets, func(name string) bool { return name != o.Name })
}

// deletes reports whether a strategic merge patch takes out what it has under a key.
func deletes(key, value *document.Node) bool {
	return key != nil && (document.TypeOf(value) == document.Null || document.TextAt(value, "$patch") == "delete")
}

// Encrypted returns an obstacle for a document that SOPS has encrypted, or nil.
// Its checksum covers every value, also those that are left in the clear.
func Encrypted(doc *document.Document) *model.Obstacle {
	if document.Get(doc.Root, "sops", "mac") == nil {
		return nil
	}
	return &model.Obstacle{
		Reason: "the file is encrypted with SOPS, and an edit would keep it from decrypting",
		Hint:   "change it with sops edit, or leave it out with --exclude",
	}
}
