package operator

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
)

// Recognise returns the resource that a pod's labels point to, if they are those of a profile.
func (c *Catalog) Recognise(namespace string, labels map[string]string) (model.Ref, bool) {
	for _, group := range c.suspects(labels) {
		release := &c.Profile(group, "").Releases[0]
		for _, resource := range release.Resources {
			for _, w := range resource.Workloads {
				if name := nameIn(w.Labels, labels); name != "" && len(release.APIVersions) > 0 {
					return model.Ref{Workload: model.Workload{Kind: resource.Kind, Namespace: namespace, Name: name}, APIVersion: group + "/" + release.APIVersions[0]}, true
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
// which may be zero, and the one that a built-in profile tells by the pods' labels.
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

// suspects returns, sorted, the groups whose profiles are worth parsing for a pod with these labels.
func (c *Catalog) suspects(labels map[string]string) []string {
	if c == nil {
		return nil
	}
	groups := slices.Clone(c.given)
	for key, value := range labels {
		groups = slices.Concat(groups, builtInLabels()[[2]string{key, value}], builtInLabels()[[2]string{key}])
	}
	slices.Sort(groups)
	return slices.DeleteFunc(slices.Compact(groups), func(group string) bool { return c.byGroup[group] == nil })
}

// builtInLabels leads from a label to the built-in profiles that have it. The value is empty for a workload's only label.
// Each workload has its labels on one line, so they are found without parsing.
var builtInLabels = sync.OnceValue(func() map[[2]string][]string {
	groups := map[[2]string][]string{}
	for group, text := range builtInFiles() {
		for _, rest := range strings.Split(string(text), " labels: {")[1:] {
			line, _, _ := strings.Cut(rest, "}\n")
			for pair := range strings.SplitSeq(line, ", ") {
				key, value, _ := strings.Cut(pair, ": ")
				if pair == line {
					value = ""
				}
				groups[[2]string{key, value}] = append(groups[[2]string{key, value}], group)
			}
		}
	}
	return groups
})

// nameIn returns what {name} stands for in labels that have all those wanted, or "".
func nameIn(wanted, labels map[string]string) (name string) {
	for key, pattern := range wanted {
		prefix, suffix, hasName := strings.Cut(pattern, "{name}")
		rest, starts := strings.CutPrefix(labels[key], prefix)
		middle, ends := strings.CutSuffix(rest, suffix)
		if !starts || !ends || hasName != (middle != "") || (hasName && name != "" && middle != name) {
			return ""
		}
		name = cmp.Or(middle, name)
	}
	return name
}
