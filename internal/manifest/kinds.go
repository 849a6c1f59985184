package manifest

import (
	"slices"
	"strings"
)

// wholeKind is a kind whose pods get the probes of its template, and no others.
type wholeKind struct {
	group string
	// needsSelector says that the API server refuses the object without spec.selector.
	needsSelector bool
}

const (
	kruiseGroup  = "apps.kruise.io"
	knativeGroup = "serving.knative.dev"
	kyvernoGroup = "kyverno.io"
)

// wholeKinds lists them by kind. In any other object, a container is only a part.
var wholeKinds = map[string][]wholeKind{
	"Pod":                   {{group: ""}},
	"PodTemplate":           {{group: ""}},
	"ReplicationController": {{group: ""}},
	"Deployment":            {{group: "apps", needsSelector: true}, {group: "extensions"}},
	"ReplicaSet":            {{group: "apps", needsSelector: true}, {group: "extensions"}},
	"StatefulSet":           {{group: "apps", needsSelector: true}, {group: kruiseGroup, needsSelector: true}},
	"DaemonSet":             {{group: "apps", needsSelector: true}, {group: "extensions"}, {group: kruiseGroup, needsSelector: true}},
	"Job":                   {{group: "batch"}, {group: "batch.volcano.sh"}},
	"CronJob":               {{group: "batch"}},
	"DeploymentConfig":      {{group: "apps.openshift.io"}, {group: ""}},
	"Rollout":               {{group: "argoproj.io", needsSelector: true}},
	"Experiment":            {{group: "argoproj.io"}},
	"CloneSet":              {{group: kruiseGroup, needsSelector: true}},
	"BroadcastJob":          {{group: kruiseGroup}},
	"AdvancedCronJob":       {{group: kruiseGroup}},
	"SidecarSet":            {{group: kruiseGroup}},
	"ScaledJob":             {{group: "keda.sh"}},
	"JobSet":                {{group: "jobset.x-k8s.io"}},
	"LeaderWorkerSet":       {{group: "leaderworkerset.x-k8s.io"}},
	"ClusterServiceVersion": {{group: "operators.coreos.com"}},
	"Service":               {{group: knativeGroup}},
	"Configuration":         {{group: knativeGroup}},
	"Revision":              {{group: knativeGroup}},
}

// workloadKind returns the object's entry in wholeKinds. With no apiVersion, the kind alone decides.
func (o *Object) workloadKind() (wholeKind, bool) {
	for _, kind := range wholeKinds[o.Kind] {
		if kind.group == o.Group() || (o.APIVersion == "" && kind.group != knativeGroup) {
			// The first beta of "apps" took the selector from the template's labels.
			kind.needsSelector = kind.needsSelector && o.APIVersion != "apps/v1beta1"
			return kind, true
		}
	}
	return wholeKind{}, false
}

// IsWorkload reports whether the object is of a kind that holds whole pod templates.
func (o *Object) IsWorkload() bool {
	_, known := o.workloadKind()
	return known
}

// hasWorkloadAPI reports whether the object's API is one of Kubernetes' own with workloads.
// All of those are in wholeKinds, so a pod spec in another of its kinds shows a mistake.
func (o *Object) hasWorkloadAPI() bool {
	return o.APIVersion == "v1" || (strings.Contains(o.APIVersion, "/") && slices.Contains([]string{"apps", "batch"}, o.Group()))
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

func (o *Object) isRelease() bool { return slices.Contains(releaseKinds[o.Group()], o.Kind) }
