package engine

import "slices"

// Resolution is the outcome of [Resolve]. Its arrays are indexed by [Kind], and
// nil is an absent probe.
type Resolution struct {
	// Before holds the probes as written, and After as the steps leave them. A
	// probe whose change is refused stays as written.
	Before [kindCount]*Resolved
	After  [kindCount]*Resolved
	// Diagnostics has an error for each refusal. Faults that a changed probe
	// already had are warnings, and so are a shorter time to start and a host that is dropped.
	Diagnostics []Diagnostic
	// Missed lists the steps that found no probe to change, and could not add one.
	// In a [Part], it also lists those that are left to whatever completes the part.
	Missed []*Step
	// Steps are those that were given.
	Steps []*Step
}

// Changed reports whether a probe has to be written anew.
func (r *Resolution) Changed(k Kind) bool {
	before := r.Before[k]
	after := r.After[k]
	if before == nil || after == nil {
		return before != after
	}
	return before != after && !before.equal(&after.Written)
}

// Cause returns the part of a step that set a field of a probe, or else the last step for that probe.
func (r *Resolution) Cause(k Kind, f Field) Source {
	source := r.After[k].Source(f)
	if source.Step != nil {
		return source
	}
	for _, step := range slices.Backward(r.Steps) {
		if step != nil && step.Kind == k {
			return step.Source("")
		}
	}
	return Source{}
}

// Resolve applies steps, in order, to the probes of a container. A nil platform
// means Kubernetes. The rules should have passed [Rule.Validate].
func Resolve(platform *Platform, container *Container, steps ...*Step) Resolution {
	if platform == nil {
		platform = kubernetes
	}
	if container == nil {
		container = noContainer
	}
	r := resolver{platform: platform, container: container}
	r.Steps = steps
	for _, k := range Kinds() {
		if container.Probes[k] != nil {
			r.Before[k] = &Resolved{
				Kind:      k,
				Written:   *container.Probes[k],
				platform:  platform,
				container: container,
			}
		}
	}
	r.After = r.Before
	if len(steps) > 0 {
		for _, k := range Kinds() {
			r.resolve(k)
		}
		r.warnOfShorterStart()
	}
	return r.Resolution
}

// resolver holds the state of one call of [Resolve].
type resolver struct {
	Resolution
	platform  *Platform
	container *Container
	progress  [kindCount]progress
}

// progress is how far one probe has come. A rule with "from" needs its source finished first.
type progress struct {
	started  bool
	finished bool
	// copiesAnother says that the probe has a "from" itself, and so cannot be copied.
	copiesAnother bool
	// last is the last step that applied.
	last *Step
}

// resolve fills in After[k].
func (r *resolver) resolve(k Kind) {
	if r.progress[k].started {
		return
	}
	r.progress[k].started = true
	defer func() { r.progress[k].finished = true }()

	steps := make([]*Step, 0, 8)
	for _, step := range r.Steps {
		if step != nil && step.Kind == k {
			steps = append(steps, step)
		}
	}
	if r.container.Part != nil {
		steps = r.screenForPart(steps)
	}
	if len(steps) == 0 {
		return
	}

	m := newMerger(r, k)
	m.merge(steps)
	r.Missed = append(r.Missed, m.missed...)
	r.progress[k].last = m.last
	if m.last == nil {
		return
	}

	before := r.Before[k]
	after := m.finish()
	refusals := m.refusals
	var inherited []Diagnostic
	if len(refusals) == 0 {
		after, refusals = r.container.Lock.enforce(before, after, m.last)
	}
	if len(refusals) == 0 && after != nil {
		refusals, inherited = splitFaults(before, after, m.last)
	}
	if reason := r.container.NeededFor[k]; reason != "" && before != nil && after == nil {
		refusal := before.newError(CodeNotAllowed, "", "the probe may not be removed, because "+reason, "")
		refusal.Cause = m.last.Source("")
		refusals = append(refusals, refusal)
	}
	if len(refusals) > 0 {
		r.Diagnostics = append(r.Diagnostics, refusals...)
		return
	}
	r.After[k] = after
	r.Diagnostics = append(r.Diagnostics, inherited...)
	r.warnOfDroppedHost(before, after)
	r.warnForPlatform(k)
}

// cause returns the source of the first of fields that a step has set, or else the fallback step.
func (r *Resolved) cause(fallback *Step, fields ...Field) Source {
	for _, f := range fields {
		i := r.overriddenIndex(f)
		if i >= 0 {
			return r.overridden[i].source
		}
	}
	return fallback.Source("")
}
