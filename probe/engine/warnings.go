package engine

import (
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
	old, guard := startGuard(before), startGuard(after)
	if guard == nil || guard == old {
		return ""
	}
	now, known := guard.Schedule()
	if !known {
		return ""
	}
	if old == nil {
		return fmt.Sprintf("the container now has %d s to start; before, nothing limited it", now.SafeStart())
	}
	if was, known := old.Schedule(); known && was.SafeStart() > now.SafeStart() {
		return fmt.Sprintf("the time that the container has to start falls from %d s to %d s", was.SafeStart(), now.SafeStart())
	}
	return ""
}

func (r *resolver) warnOfShorterStart() {
	message := ShorterStart(r.Before, r.After)
	if message == "" || r.container.Part != nil {
		return
	}
	before, after := startGuard(r.Before), startGuard(r.After)
	hint := "if it needs longer, give it a startup probe with budgetSeconds"
	if after.Kind == Startup {
		hint = "if it needs longer, set budgetSeconds"
	}
	d := after.diagnostic(CodeShorterStart, "", "", message, hint)
	d.Severity = SeverityWarning
	if before != nil && before.Kind != after.Kind && r.After[Startup] == nil {
		d.Kind, d.Cause = Startup, r.progress[Startup].last.source("")
	} else {
		d.Cause = after.cause(r.progress[after.Kind].last, FieldFailureThreshold, FieldPeriod, FieldInitialDelay)
	}
	r.Diagnostics = append(r.Diagnostics, d)
}

// warnOfDroppedHost is for a handler that loses the old one's host without being asked to:
// one that is copied by "from", or a gRPC one, which has no such field.
func (r *resolver) warnOfDroppedHost(before, after *Resolved) {
	if before == nil || after == nil || len(after.Actions) == 0 {
		return
	}
	now := &after.Actions[0]
	if now.Host != nil || now.Type == HandlerExec || after.Unknown(FieldHost) || after.overriddenIndex(FieldHost) >= 0 {
		return
	}
	worked := func(a Action) bool {
		return deref(a.Host) != "" && (r.container.HostNetwork || !isLocalAddress(*a.Host))
	}
	if !slices.ContainsFunc(before.Actions, worked) && !slices.ContainsFunc(before.Gaps, func(g Gap) bool { return g.Field == FieldHost }) {
		return
	}
	hint := "to keep that host, give the handler itself in place of from"
	if now.Type == HandlerGRPC {
		hint = "grpc takes no host, so the server must listen on the pod's address"
	}
	d := after.diagnostic(CodeHostDropped, FieldHost, "", "the probe now connects to the pod's address, and no longer to the old handler's host", hint)
	d.Severity, d.Cause = SeverityWarning, after.cause(r.progress[after.Kind].last, FieldHandler)
	r.Diagnostics = append(r.Diagnostics, d)
}
