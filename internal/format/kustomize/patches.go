package kustomize

import (
	"regexp"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

type node = document.Node

// Resource is an object that kustomize would see, and the patch that makes the changes to it.
type Resource struct {
	model.Ref
	// patch is empty if the object does not change.
	patch string
	// needsTarget is set for a JSON patch, which cannot name its object.
	needsTarget bool
}

// Restate returns the resources of a unit whose changes have been noted. edits are those that it has returned.
func Restate(unit *format.Unit, edits []source.Edit) (resources []Resource, err error) {
	if unit.Output != nil {
		return restateParts(unit)
	}
	firstChange := slices.IndexFunc(edits, func(edit source.Edit) bool { return len(edit.Splices) > 0 })
	isChanged := firstChange >= 0
	if unit.Document == nil && isChanged {
		return nil, source.Errorf(source.Position{File: edits[firstChange].File.Name}, "kustomize cannot patch %s", unit.Format.Name())
	}
	if unit.Document == nil {
		return nil, nil
	}
	doc := unit.Document
	objects := manifest.Objects(doc, "")
	if objects == nil && isChanged && !document.Equal(doc.Root, unit.Draft.Root()) {
		return nil, source.Errorf(doc.Position(doc.Root), "kustomize can patch only Kubernetes objects")
	}
	for _, o := range objects {
		if !isResource(o) {
			continue
		}
		edited, _ := document.Place{Value: unit.Draft.Root()}.Follow(o.Path)
		if !isChanged || document.Equal(o.Node, edited.Value) {
			resources = append(resources, Resource{Ref: o.Ref})
			continue
		}
		if document.Get(o.Node, "metadata", "name") == nil {
			return nil, source.Errorf(doc.Position(o.Node), "kustomize needs the object to have a name")
		}
		resources = append(resources, patched(o, edited.Value, unit.HasOwnSchema))
	}
	return resources, nil
}

// restateParts takes manifests that a tool has assembled, to which the patches are applied afterwards.
func restateParts(unit *format.Unit) (all []Resource, err error) {
	for _, part := range unit.Parts {
		resources, err := Restate(part, []source.Edit{unit.Output()})
		if err != nil {
			return nil, err
		}
		all = append(all, resources...)
	}
	return all, nil
}

// isResource is true for a document's root and for the items of a list. kustomize sees any other object as a part of those.
func isResource(o *manifest.Object) bool {
	leavesLists := func(step document.Step) bool { return !step.InList && step.Key != "items" }
	return !slices.ContainsFunc(o.Path, leavesLists) && !strings.HasSuffix(o.Kind, "List")
}

func patched(o *manifest.Object, edited *node, hasOwnSchema bool) Resource {
	if hasOwnSchema || !mergesContainers(o.Ref) || changesType(o.Node, edited) {
		return Resource{Ref: o.Ref, patch: document.YAML(document.NewList(operations(nil, o.Node, edited)...)), needsTarget: true}
	}
	metadata := document.NewMap(nil).Set("name", document.NewString(o.Name))
	if o.Namespace != "" {
		metadata.Set("namespace", document.NewString(o.Namespace))
	}
	patch := document.NewMap(nil).
		Set("apiVersion", document.NewString(o.APIVersion)).
		Set("kind", document.NewString(o.Kind)).
		Set("metadata", metadata.Node)
	return Resource{Ref: o.Ref, patch: document.YAML(merge(patch, o.Node, edited))}
}

// mergesContainers reports whether kustomize merges an object's containers by name. In any other it would replace the list.
func mergesContainers(o model.Ref) bool {
	kind := kinds.Find(o.Group(), o.Kind)
	return kind != nil && kind.BuiltIn && o.Version() == "v1"
}

// Patches returns the "patches:" list for all the resources of an input.
func Patches(resources []Resource) string {
	namesakes := map[model.Workload]int{}
	for _, r := range resources {
		namesakes[model.Workload{Kind: r.Kind, Name: r.Name}]++
	}
	var out strings.Builder
	for _, r := range resources {
		if r.patch == "" {
			continue
		}
		// Without a target, kustomize fails if the object is not there. With one, it passes in silence.
		if !r.needsTarget {
			out.WriteString("  - patch: |\n" + indent(r.patch))
			continue
		}
		// A target with no namespace takes the object of that name in every one.
		if r.Namespace == "" && namesakes[model.Workload{Kind: r.Kind, Name: r.Name}] > 1 {
			r.Namespace = "default"
		}
		out.WriteString("  - target:\n" + indent(r.target()) + "    patch: |\n" + indent(r.patch))
	}
	if out.Len() == 0 {
		return "patches: []\n"
	}
	return "patches:\n" + out.String()
}

// target returns YAML whose values are regular expressions.
func (r *Resource) target() string {
	target := document.NewMap(nil)
	set := func(key, value string) {
		if value != "" {
			target.Set(key, document.NewString(regexp.QuoteMeta(value)))
		}
	}
	set("group", r.Group())
	set("kind", r.Kind)
	set("name", r.Name)
	set("namespace", r.Namespace)
	return document.YAML(target.Node)
}

func indent(text string) string {
	return "      " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n      ") + "\n"
}
