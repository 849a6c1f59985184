package apply

import (
	"slices"

	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/probe/engine"
)

// Preview makes the applier show what pods would get if its policies were applied to a cluster that has these.
// Its own are then ordered among them, and take the place of those with the same name.
func (a *Applier) Preview(stored *policy.Stored) {
	a.Policies = stored.With(a.Policies)
	a.previews = true
}

// restore gives a running pod the probes that it came with.
func restore(pod *model.Pod) {
	running := admission.Running(pod)
	trace := admission.TraceOf(running)
	for _, c := range running.Containers {
		*c = *trace.Original(running.Restore(c))
	}
	pod.State.Annotations = nil
}

// resolve skips, as the webhook does, an override of the cluster's own that is refused.
func (a *Applier) resolve(pod *model.Pod, c *model.Container, steps []*engine.Step) engine.Resolution {
	isStored := func(step *engine.Step) bool { return step != nil && a.Policies.EntryOf(step).Policy.IsStored() }
	r, _ := policy.ResolveSkipping(pod.Platform.Table(), &c.Container, steps, isStored)
	r.Diagnostics = slices.DeleteFunc(r.Diagnostics, func(d engine.Diagnostic) bool { return isStored(d.Cause.Step) })
	return r
}
