package admission

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/probe/engine"
)

// Cluster is the policies that are in force, and the pods that they reach.
type Cluster struct {
	Policies *policy.Stored
	Reach    Reach
}

// Judge compares a pod, or a template, with the pod that would be made now. It returns
// nil if that is not known: for what a file holds, and when the cluster itself is nil.
func (c *Cluster) Judge(pod *model.Pod) *Verdict {
	if c == nil || !pod.Live || pod.Part != nil || pod.State.Ending || c.IsInDoubt(pod) {
		return nil
	}
	if !c.Reach.Covers(&pod.Subject) {
		return &Verdict{}
	}
	return new(Judge(Running(pod), c.Policies.Set, &pod.Subject))
}

// IsInDoubt reports whether a policy may or may not select a pod, because its namespace's labels are hidden.
func (c *Cluster) IsInDoubt(pod *model.Pod) bool {
	return pod.Unknown.NamespaceLabels && c.Policies.Select(&pod.Subject).Needs != nil
}

// Sets reports whether the policies decide a field of the container at an index, whatever its template says.
func (v *Verdict) Sets(container int, k engine.Kind, f engine.Field) bool {
	if container >= len(v.Decisions) {
		return false
	}
	d := &v.Decisions[container]
	dropsAll := func(step *engine.Step) bool {
		strategy := step.Rule.EffectiveStrategy()
		return step.Kind == k && d.Changed(k) && (strategy == engine.Replace || strategy == engine.Remove)
	}
	return slices.ContainsFunc(d.Steps, dropsAll) || d.After[k].Source(f).Step != nil
}

// Cause names the policies behind a difference.
func (s *Staleness) Cause() string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(s.Policies))), " and ")
}
