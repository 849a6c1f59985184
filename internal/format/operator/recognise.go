package operator

import (
	"slices"
	"strings"
	"sync"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
)

// Recognise returns the resource that a pod's labels point to, if they are those of a profile.
func (c *Catalog) Recognise(namespace string, labels map[string]string) (model.Ref, bool) {
	for _, group := range c.groupsToTry(labels) {
		newest := &c.Profile(group, "").Releases[0]
		if len(newest.APIVersions) == 0 {
			continue
		}
		for _, resource := range newest.Resources {
			for _, w := range resource.Workloads {
				if name := nameIn(w.Labels, labels); name != "" {
					workload := model.Workload{Kind: resource.Kind, Namespace: namespace, Name: name}
					return model.Ref{Workload: workload, APIVersion: group + "/" + newest.APIVersions[0]}, true
				}
			}
		}
	}
	return model.Ref{}, false
}

var builtInCatalog = sync.OnceValue(func() *Catalog {
	catalog, _ := NewCatalog(true, nil)
	return catalog
})

// ResourcesBehind returns the custom resources that a policy may name in the place of a workload: its owner,
// which may be zero, and the resource that a built-in profile recognises by the pods' labels.
//
// A policy must mean the same to the webhook, which sees neither a custom resource nor a user's profiles.
// Jobs are left out: an operator runs those for chores, and a resource's probes are not theirs.
func ResourcesBehind(workload model.Workload, itsOwner model.Ref, podLabels map[string]string) (resources []model.Workload) {
	if kinds.Named(workload.Kind).BuiltIn {
		if !itsOwner.IsCustom() || kinds.Named(workload.Kind).RunsToEnd {
			return nil
		}
		resources = append(resources, itsOwner.Workload)
	}
	if ref, recognised := builtInCatalog().Recognise(workload.Namespace, podLabels); recognised {
		resources = append(resources, ref.Workload)
	}
	return resources
}

// groupsToTry returns, sorted, the groups whose profiles are worth parsing for a pod with these labels.
func (c *Catalog) groupsToTry(labels map[string]string) []string {
	if c == nil {
		return nil
	}
	groups := slices.Clone(c.given)
	for _, marker := range builtInMarkers {
		value, has := labels[marker.key]
		if has && (marker.value == "" || marker.value == value) && c.byGroup[marker.group] != nil {
			groups = append(groups, marker.group)
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

// builtInMarkers spares most runs the parsing of every built-in profile. A workload whose labels have {name} must
// have one of its profile's markers among them, and a test checks that. An empty value stands for any.
var builtInMarkers = []struct{ group, key, value string }{
	{"kafka.strimzi.io", "strimzi.io/cluster", ""},
	{"monitoring.coreos.com", "app.kubernetes.io/managed-by", "prometheus-operator"},
	{"opentelemetry.io", "app.kubernetes.io/managed-by", "opentelemetry-operator"},
	{"postgresql.cnpg.io", "cnpg.io/cluster", ""},
	{"postgresql.cnpg.io", "cnpg.io/poolerName", ""},
	{"redis.redis.opstreelabs.in", "redis_setup_type", ""},
	{"temporal.io", "app.kubernetes.io/part-of", "temporal"},
}

// nameIn returns what {name} stands for in labels that have all those wanted, or "".
func nameIn(wanted, labels map[string]string) (name string) {
	for key, pattern := range wanted {
		prefix, suffix, hasName := strings.Cut(pattern, "{name}")
		if !hasName {
			if labels[key] != pattern {
				return ""
			}
			continue
		}
		rest, starts := strings.CutPrefix(labels[key], prefix)
		middle, ends := strings.CutSuffix(rest, suffix)
		contradicts := name != "" && middle != name
		if !starts || !ends || middle == "" || contradicts {
			return ""
		}
		name = middle
	}
	return name
}
