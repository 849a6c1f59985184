package apply

import (
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// Unmet returns a finding for each probe of a pod that [Applier.Edit] would change, or refuse to. It notes no change.
// A refusal has the code for it as its rule, and a change has no rule. A change has a hint only if it cannot be written.
func (a *Applier) Unmet(pod *model.Pod) (unmet []model.Finding) {
	resolutions, findings := a.Resolve(pod)
	if model.Tally(findings).Errors == 0 {
		unmet = a.refuseForBuilds(pod)
	}
	for i, c := range pod.Containers {
		r := &resolutions[i]
		for _, k := range engine.Kinds() {
			isRefusal := func(d engine.Diagnostic) bool { return d.Kind == k && d.Severity == engine.SeverityError }
			if j := slices.IndexFunc(r.Diagnostics, isRefusal); j >= 0 {
				f := a.findingsOf(pod, c, r.Diagnostics[j:j+1])[0]
				f.Position, f.Excerpt = quote(c, k, f.Field)
				f.Policy = nameOf(r.Diagnostics[j].Cause)
				unmet = append(unmet, f)
			} else if r.Changed(k) {
				unmet = append(unmet, a.describeChange(pod, c, r, k))
			}
		}
	}
	return unmet
}

// describeChange points at the first value that would change.
func (a *Applier) describeChange(pod *model.Pod, c *model.Container, r *engine.Resolution, k engine.Kind) model.Finding {
	shortfalls := shortfallsOf(r.Before[k], r.After[k])
	field, path := engine.FieldHandler, ""
	if first := shortfalls[0].Field; first.IsNumber() {
		field, path = first, string(first)
	}
	cause := r.Cause(k, field)
	f := model.Finding{
		Message:   model.Difference(r.Before[k], r.After[k]),
		Workload:  pod.Workload,
		Container: c.Name,
		Probe:     k.String(),
		Field:     path,
		Policy:    nameOf(cause),
		Notes:     []string{"asked for at " + a.Policies.Position(cause).String()},
	}
	f.Shortfalls = shortfalls
	f.Position, f.Excerpt = quote(c, k, path)
	if !model.CanWrite(c.Site, r) {
		f.Hint = "patch cannot write all of this container's changes; make them by hand, or apply the policy in the cluster"
	}
	return f
}

// shortfallsOf returns the fields that change, the handler first. The handler also stands for the probe as a whole, so there is always one.
func shortfallsOf(before, after *engine.Resolved) (shortfalls []model.Shortfall) {
	handler := model.Shortfall{Field: engine.FieldHandler}
	if before == nil || after == nil {
		return []model.Shortfall{handler}
	}
	for _, f := range engine.NumberFields() {
		was, wasKnown := before.Value(f)
		now, isKnown := after.Value(f)
		if was != now || wasKnown != isKnown {
			shortfalls = append(shortfalls, model.Shortfall{Field: f, Actual: was, Wanted: now})
		}
	}
	if shortfalls == nil || !engine.EqualActions(before.Actions, after.Actions) {
		return slices.Insert(shortfalls, 0, handler)
	}
	return shortfalls
}

// quote points at the container's name if it has no such probe.
func quote(c *model.Container, k engine.Kind, path string) (source.Position, source.Excerpt) {
	switch {
	case c.Probes[k] == nil:
		return c.Quote(k, "", model.Name)
	case path == "":
		return c.Quote(k, "", model.Key)
	}
	return c.Quote(k, path, model.Value)
}

func nameOf(cause engine.Source) string {
	if cause.Step == nil {
		return ""
	}
	return cause.Step.Name
}
