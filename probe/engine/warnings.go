package engine

import (
	"cmp"
	"fmt"
	"slices"
)

// startGuard returns the probe that limits the time to start, or nil.
func startGuard(probes [kindCount]*Resolved) *Resolved {
	if probes[Startup] != nil {
		return probes[Startup]
	}
	return probes[Liveness]
}

// ShorterStart says how a change to a container's probes cuts its time to start, or returns "".
func ShorterStart(before, after [kindCount]*Resolved) string {
	oldGuard := startGuard(before)
	newGuard := startGuard(after)
	if newGuard == nil || newGuard == oldGuard {
		return ""
	}
	implicit := newGuard.platformTable().ImplicitStartSeconds
	now, known := secondsToStart(newGuard, implicit)
	if !known {
		return ""
	}
	if oldGuard == nil && implicit == 0 {
		return fmt.Sprintf("the container now has %d s to start; before, nothing limited it", now)
	}
	was, known := secondsToStart(oldGuard, implicit)
	if !known || was <= now {
		return ""
	}
	return fmt.Sprintf("the time that the container has to start falls from %d s to %d s", was, now)
}

// secondsToStart takes the platform's [Platform.ImplicitStartSeconds]. The guard may be nil only if that is not 0.
func secondsToStart(guard *Resolved, implicit int64) (seconds int64, known bool) {
	if implicit > 0 && (guard == nil || guard.Kind != Startup) {
		return implicit, true
	}
	schedule, known := guard.Schedule()
	return schedule.SafeStart(), known
}

func (r *resolver) warnOfShorterStart() {
	message := ShorterStart(r.Before, r.After)
	if message == "" || r.container.Part != nil {
		return
	}
	guard := startGuard(r.After)
	hint := "if the container needs longer, give it a startup probe with budgetSeconds"
	if guard.Kind == Startup {
		hint = "if the container needs longer, set budgetSeconds"
	}
	d := guard.newError(CodeShorterStart, "", message, hint)
	d.Severity = SeverityWarning
	startupWasRemoved := r.Before[Startup] != nil && r.After[Startup] == nil
	if startupWasRemoved {
		d.Kind = Startup
		d.Cause = r.progress[Startup].last.Source("")
	} else {
		d.Cause = guard.cause(r.progress[guard.Kind].last, FieldFailureThreshold, FieldPeriod, FieldInitialDelay)
	}
	r.Diagnostics = append(r.Diagnostics, d)
}

// warnForPlatform passes on what [Platform.Warn] says of a probe that has changed.
func (r *resolver) warnForPlatform(k Kind) {
	if r.platform.Warn == nil || !r.Changed(k) {
		return
	}
	for _, f := range r.platform.Warn(r.Before[k], r.After[k]) {
		d := cmp.Or(r.After[k], r.Before[k]).newError(f.Code, f.Field, f.Message, f.Hint)
		d.Severity = SeverityWarning
		d.Cause = r.Cause(k, f.Field)
		r.Diagnostics = append(r.Diagnostics, d)
	}
}

// warnOfDroppedHost is for a handler that loses the old one's host without being asked to:
// one that is copied by "from", or a gRPC one, which has no such field.
func (r *resolver) warnOfDroppedHost(before, after *Resolved) {
	if before == nil || after == nil || len(after.Actions) == 0 {
		return
	}
	handler := &after.Actions[0]
	if handler.Host != nil || handler.Type == HandlerExec || after.Unknown(FieldHost) || after.isOverridden(FieldHost) {
		return
	}
	if !before.hasWorkingHost() {
		return
	}
	hint := "to keep that host, give a handler instead of from"
	if handler.Type == HandlerGRPC {
		hint = "grpc takes no host, so the server must listen on the pod's address"
	}
	const message = "the probe now connects to the pod's address, and no longer to the old handler's host"
	d := after.newError(CodeHostDropped, FieldHost, message, hint)
	d.Severity = SeverityWarning
	d.Cause = after.cause(r.progress[after.Kind].last, FieldHandler)
	r.Diagnostics = append(r.Diagnostics, d)
}

// hasWorkingHost reports whether the probe gives a host that could have answered. One in a gap counts.
func (r *Resolved) hasWorkingHost() bool {
	for i := range r.Actions {
		host := deref(r.Actions[i].Host)
		if host != "" && (r.container.HostNetwork || !isLocalAddress(host)) {
			return true
		}
	}
	return slices.ContainsFunc(r.Gaps, func(g Gap) bool { return g.Field == FieldHost })
}
