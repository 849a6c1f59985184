package patch

import (
	"slices"

	"github.com/probesmith/probesmith/internal/admission"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/probe"
)

// Preview makes the applier show what pods would get if its policies were applied to a cluster that has these.
// Its own are then ordered among them, and take the place of those with the same name.
func (a *Applier) Preview(stored *policy.Stored) {
	a.Policies, a.previews = stored.With(a.Policies), true
}

// restore gives a running pod the probes that it came with.
func restore(pod *model.Pod) {
	running := pod.Running()
	trace := admission.TraceOf(running)
	for _, c := range running.Containers {
		*c = *trace.Original(running.Restore(c))
	}
	pod.State.Annotations = nil
}

// resolve skips, as the webhook does, an override of the cluster's own that is refused.
func (a *Applier) resolve(pod *model.Pod, c *model.Container, steps []*probe.Step) probe.Resolution {
	isStored := func(d probe.Diagnostic) bool {
		return d.Cause.Step != nil && a.Policies.EntryOf(d.Cause.Step).Policy.IsStored()
	}
	for {
		r := probe.Resolve(pod.Platform, &c.Container, steps...)
		refused := slices.IndexFunc(r.Diagnostics, func(d probe.Diagnostic) bool { return d.Severity == probe.SeverityError && isStored(d) })
		if refused < 0 {
			r.Diagnostics = slices.DeleteFunc(r.Diagnostics, isStored)
			return r
		}
		steps = slices.DeleteFunc(slices.Clone(steps), func(step *probe.Step) bool { return step == r.Diagnostics[refused].Cause.Step })
	}
}
