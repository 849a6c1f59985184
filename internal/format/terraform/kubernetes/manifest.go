package kubernetes

import (
	"slices"

	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/format/terraform"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
)

// manifestType is the type that declares any object, with Kubernetes' own names.
type manifestType struct{ profiles *profile.Catalog }

func (manifestType) Name() string { return "kubernetes_manifest" }

func (t manifestType) Pod(instance *terraform.Instance) *shape.Pod {
	root := instance.Attribute("manifest")
	object := model.Ref{APIVersion: evaluated.Text(document.Get(root, "apiVersion"))}
	object.Kind = evaluated.Text(document.Get(root, "kind"))
	if object.APIVersion == "" || object.Kind == "" {
		return nil
	}
	kind := kinds.Find(object.Group(), object.Kind)
	if kind == nil {
		instance.RunsNothing = !t.mayLeadToProbes(object, root)
		return nil
	}
	w := &workload{
		instance: instance,
		dialect:  objects{mayBeRewritten: listsSpec(instance.Attribute("computed_fields"))},
		kind:     kind,
		root:     root,
	}
	return w.pod()
}

// mayLeadToProbes takes an object that is no workload.
func (t manifestType) mayLeadToProbes(object model.Ref, root *node) bool {
	if object.Kind == "CustomResourceDefinition" {
		return false // the probes in it are a schema
	}
	hasUnknownSpec := object.IsCustom() && evaluated.IsUnknown(document.Get(root, "spec"))
	return hasUnknownSpec || shape.HasProbe(root) || manifest.IsRelease(object) || t.profiles.Has(object.Group(), object.Kind)
}

// listsSpec reports whether computed_fields may have a path that is outside the object's own metadata.
func listsSpec(computedFields *node) bool {
	isOutsideMetadata := func(path *node) bool {
		return !document.ParsePath(document.Text(path)).StartsWith(document.Path{}.Key("metadata"))
	}
	return evaluated.IsUnknown(computedFields) || slices.ContainsFunc(document.Items(computedFields), isOutsideMetadata)
}
