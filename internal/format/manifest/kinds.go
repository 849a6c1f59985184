package manifest

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

const kyvernoGroup = "kyverno.io"

// workloadKind returns nil for an object that holds no whole pod template. With no apiVersion, the kind alone decides.
func (o *Object) workloadKind() *kinds.Kind {
	if o.APIVersion != "" {
		return kinds.Find(o.Group(), o.Kind)
	}
	// A bare "Service" or "Configuration" is hardly ever Knative's.
	if kind := kinds.Named(o.Kind); kind.Name != "" && kind.Group != kinds.KnativeGroup {
		return kind
	}
	return nil
}

// IsWorkload reports whether the object is of a kind that holds whole pod templates.
func (o *Object) IsWorkload() bool { return o.workloadKind() != nil }

// lacksSelector reports whether the API server would refuse the workload for having no selector.
func (o *Object) lacksSelector() bool {
	if o.APIVersion == "apps/v1beta1" {
		return false // that version took the selector from the template's labels
	}
	return o.workloadKind().NeedsSelector && document.TypeOf(document.Get(o.Node, "spec", "selector")) == document.Null
}

// hasWorkloadAPI reports whether the object's API is one of Kubernetes' own with workloads.
// All of those are known, so a pod spec in another of its kinds shows a mistake.
func (o *Object) hasWorkloadAPI() bool {
	if !strings.Contains(o.APIVersion, "/") {
		return o.APIVersion == "v1"
	}
	return o.Group() == "apps" || o.Group() == "batch"
}

// releaseKinds are the objects that have a controller install a chart, or sync a source, by API group.
var releaseKinds = map[string][]string{
	"helm.toolkit.fluxcd.io":      {"HelmRelease"},
	"kustomize.toolkit.fluxcd.io": {"Kustomization"},
	"helm.fluxcd.io":              {"HelmRelease"},
	"argoproj.io":                 {"Application", "ApplicationSet"},
	"helm.cattle.io":              {"HelmChart"},
	"helm.crossplane.io":          {"Release"},
}

// IsRelease reports whether an object has a controller install a chart, or sync a source.
func IsRelease(object model.Ref) bool {
	return slices.Contains(releaseKinds[object.Group()], object.Kind)
}
