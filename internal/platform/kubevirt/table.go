package kubevirt

import "github.com/probesmith/probesmith/probe/engine"

// KubeVirt adds these to a machine's probes when it gives them to the pod.
const (
	addedDelaySeconds   = 10
	addedTimeoutSeconds = 1
)

func newTable(hasPodNetwork bool) *engine.Platform {
	table := engine.Kubernetes()
	table.Name = "kubevirt"
	table.Handlers = []engine.HandlerType{engine.HandlerExec, engine.HandlerHTTPGet, engine.HandlerTCPSocket}
	table.Defaults.Liveness.TerminationGracePeriodSeconds = engine.Setting{Unsupported: true}
	table.Check = func(p *engine.Resolved, _ *engine.Container) []engine.PlatformFault { return check(p, hasPodNetwork) }
	table.Stretch = stretch
	return table
}

func check(p *engine.Resolved, hasPodNetwork bool) []engine.PlatformFault {
	switch {
	case p.Kind == engine.Startup:
		return []engine.PlatformFault{{
			Code:    engine.CodeNotAllowed,
			Message: "a virtual machine has no startup probe",
			Hint:    "give the liveness probe an initialDelaySeconds that covers the boot",
		}}
	case len(p.Actions) == 0:
		return nil
	case p.ForeignHandler() != "":
		return []engine.PlatformFault{{
			Code:    engine.CodeMultipleHandlers,
			Field:   engine.FieldHandler,
			Path:    ping,
			Message: "the probe has both " + string(p.Actions[0].Type) + " and " + ping + ", and may have only one handler",
			Hint:    "keep one",
		}}
	case !hasPodNetwork && !runsInGuest(p) && !p.IsPart():
		return []engine.PlatformFault{{
			Code:    engine.CodeInvalidValue,
			Field:   engine.FieldHandler,
			Path:    string(p.Actions[0].Type),
			Message: "the machine is not on the pod network, so the kubelet cannot connect to it",
			Hint:    "add the pod network, or use exec or " + ping,
		}}
	}
	return nil
}

func runsInGuest(p *engine.Resolved) bool {
	return p.ForeignHandler() != "" || engine.FindAction(p.Actions, engine.HandlerExec) != nil
}

func stretch(p *engine.Resolved, schedule engine.Schedule) engine.Schedule {
	schedule.Delay += addedDelaySeconds
	if runsInGuest(p) {
		schedule.Timeout += addedTimeoutSeconds
	}
	return schedule
}
