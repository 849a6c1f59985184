package probe

import (
	"fmt"
	"slices"
	"strconv"
)

// startGuard returns the probe that limits the time to start, or nil.
func startGuard(probes [kindCount]*Resolved) *Resolved {
	if probes[Startup] != nil {
		return probes[Startup]
	}
	return probes[Liveness]
}

func (r *resolver) warnOfShorterStart() {
	before, after := startGuard(r.Before), startGuard(r.After)
	if after == nil || after == before {
		return
	}
	now, known := after.Schedule()
	if !known {
		return
	}
	message := fmt.Sprintf("the container now has %d s to start; before, nothing limited it", now.SafeStart())
	if before != nil {
		was, known := before.Schedule()
		if !known || was.SafeStart() <= now.SafeStart() {
			return
		}
		message = fmt.Sprintf("the time that the container has to start falls from %d s to %d s", was.SafeStart(), now.SafeStart())
	}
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

// warnOfDroppedHost is for a new handler, which inherits a port and no host.
func (r *resolver) warnOfDroppedHost(before, after *Resolved) {
	if before == nil || after == nil || len(after.Actions) == 0 {
		return
	}
	now := &after.Actions[0]
	if now.Host != nil || now.Type == HandlerExec || after.Unknown(FieldHost) || after.overriddenIndex(FieldHost) >= 0 {
		return
	}
	host := "the old handler's host"
	if i := slices.IndexFunc(before.Actions, func(a Action) bool {
		return deref(a.Host) != "" && (r.container.HostNetwork || !isLocalAddress(*a.Host)) // or it never worked
	}); i >= 0 {
		host = strconv.Quote(*before.Actions[i].Host)
	} else if !slices.ContainsFunc(before.Gaps, func(g Gap) bool { return g.Field == FieldHost }) {
		return
	}
	hint := `give the new handler that host to keep it, or host: "" if you mean this`
	if now.Type == HandlerGRPC {
		hint = "grpc takes no host, so the server must listen on the pod's address"
	}
	d := after.diagnostic(CodeHostDropped, FieldHost, "", "the probe now connects to the pod's address, and no longer to "+host, hint)
	d.Severity, d.Cause = SeverityWarning, after.cause(r.progress[after.Kind].last, FieldHandler)
	r.Diagnostics = append(r.Diagnostics, d)
}
