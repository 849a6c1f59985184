package knative

import (
	"cmp"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/probe/engine"
)

const (
	defaultPort     = 8080
	defaultPortName = "http"
	// portNameInPod is what Knative renames the container's port to.
	portNameInPod = "user-port"
	// aggressiveTimeout is what queue-proxy allows each attempt of a readiness probe with no period.
	aggressiveTimeout = 100 * time.Millisecond
)

// revision is what the fate of one probe depends on in the other containers.
type revision struct {
	// name is empty unless the template fixes it.
	name        string
	hasSidecars bool
	// hasProbingFeature is assumed where a sidecar has a probe already. The cluster's configuration is not in the input.
	hasProbingFeature bool
}

func revisionOf(pod *model.Pod) *revision {
	apps := 0
	for _, c := range pod.Containers {
		if c.Role == engine.RoleApp {
			apps++
		}
	}
	r := &revision{hasSidecars: apps > 1}
	for _, c := range pod.Containers {
		if r.isSidecar(&c.Container) && c.Probes != [3]*engine.Written{} {
			r.hasProbingFeature = true
		}
	}
	return r
}

// serves reports whether a container is the one that gets the requests.
func (r *revision) serves(c *engine.Container) bool {
	return c.Role == engine.RoleApp && (!r.hasSidecars || len(c.Ports) > 0)
}

func (r *revision) isSidecar(c *engine.Container) bool {
	return c.Role == engine.RoleApp && c.Part == nil && !r.serves(c)
}

// portOf returns the port of the container that serves.
func portOf(c *engine.Container) (portName string, number int32) {
	if len(c.Ports) == 0 {
		return defaultPortName, defaultPort
	}
	return cmp.Or(c.Ports[0].Name, defaultPortName), cmp.Or(c.Ports[0].ContainerPort, defaultPort)
}

// table has Kubernetes' defaults and limits, since the probes end up in a Deployment.
func (r *revision) table() *engine.Platform {
	table := engine.Kubernetes()
	table.Name = name
	table.Lacks = map[engine.Field]string{
		engine.FieldProtocol: "Knative takes no protocol",
		engine.FieldMode:     "Knative takes no mode",
	}
	// Knative's Go types have a probe's grace period, but its CRDs do not, so the API server refuses or drops one.
	table.Defaults.Liveness.TerminationGracePeriodSeconds = engine.Setting{Unsupported: true}
	table.Defaults.Startup.TerminationGracePeriodSeconds = engine.Setting{Unsupported: true}
	table.Complete = r.complete
	table.Check = r.check
	table.OwnTimeout = ownTimeout
	table.Warn = r.warn
	return table
}

// complete is [engine.Platform.Complete].
func (r *revision) complete(p *engine.Resolved, c *engine.Container) []engine.Action {
	switch {
	case !r.serves(c) || p.Kind == engine.Startup:
		return p.Actions
	case len(p.Actions) == 0 && p.Kind == engine.Readiness:
		return withPortOf(c, engine.Action{Type: engine.HandlerTCPSocket})
	case len(p.Actions) != 1:
		return p.Actions
	}
	a := p.Actions[0]
	if a.Type == engine.HandlerExec || (a.Type == engine.HandlerGRPC && p.Kind == engine.Liveness) {
		return p.Actions
	}
	keepsNumber := p.Kind == engine.Readiness || r.hasProbingFeature
	if hasNamedPort(&a) || (!keepsNumber && !c.PortsUnknown) {
		a.Port = nil
	}
	if p.Kind == engine.Readiness {
		a.Host = nil // queue-proxy connects from inside the pod
	}
	return withPortOf(c, a)
}

// withPortOf gives a handler that lacks a port the container's, if that is known.
func withPortOf(c *engine.Container, a engine.Action) []engine.Action {
	if c.PortsUnknown {
		return []engine.Action{a}
	}
	_, port := portOf(c)
	return platform.WithPort([]engine.Action{a}, port)
}

// check is [engine.Platform.Check].
func (r *revision) check(p *engine.Resolved, c *engine.Container) []engine.PlatformFault {
	switch {
	case c.Role == engine.RoleSidecar:
		const message = "Knative takes no probe on an init container"
		return []engine.PlatformFault{{Code: engine.CodeNotAllowed, Message: message, Hint: "remove it"}}
	case p.IsPart():
		return nil
	case r.isSidecar(c) && !r.hasProbingFeature:
		return []engine.PlatformFault{{
			Code:    engine.CodeNotAllowed,
			Message: "Knative takes no probe on a sidecar, unless the cluster has the feature " + probingFeature,
			Hint:    "leave this container out with --container; if the feature is on, write its first probe by hand",
		}}
	}
	faults := aggressiveFaults(p)
	if r.serves(c) && len(p.Actions) == 1 {
		faults = append(faults, r.addressFaults(p, c)...)
	}
	if c.PortsUnknown && lacksOwnPort(p) { // the engine takes it that an unknown port is filled in
		faults = append(faults, engine.PlatformFault{
			Code:    engine.CodeInvalidValue,
			Field:   engine.FieldPort,
			Path:    p.Actions[0].Type.PathTo(engine.FieldPort),
			Message: string(p.Actions[0].Type) + " has no port",
			Hint:    "give the port that the container listens on",
		})
	}
	if r.isSidecar(c) && p.Kind == engine.Readiness && len(p.Actions) == 1 && hasNamedPort(&p.Actions[0]) {
		faults = append(faults, engine.PlatformFault{
			Code:    engine.CodeInvalidValue,
			Field:   engine.FieldPort,
			Path:    p.Actions[0].Type.PathTo(engine.FieldPort),
			Message: "Knative makes no pod for a sidecar whose readiness probe names its port",
			Hint:    "give the number",
		})
	}
	return faults
}

// lacksOwnPort reports whether a probe has no port, and is one that Knative fills in none for.
func lacksOwnPort(p *engine.Resolved) bool {
	if len(p.Actions) != 1 || p.Actions[0].Port != nil || p.Unknown(engine.FieldPort) {
		return false
	}
	handler := p.Actions[0].Type
	return (p.Kind == engine.Startup && handler != engine.HandlerExec) || (p.Kind == engine.Liveness && handler == engine.HandlerGRPC)
}

func hasNamedPort(a *engine.Action) bool { return a.Port != nil && a.Port.Type == intstr.String }

// isAggressive reports whether queue-proxy retries a probe in quick succession. That is what a readiness probe with no period asks for.
func isAggressive(p *engine.Resolved) bool {
	period, _ := p.Get(engine.FieldPeriod)
	return p.Kind == engine.Readiness && period == 0 && !p.Unknown(engine.FieldPeriod)
}

// ownTimeout is [engine.Platform.OwnTimeout]. A command is the kubelet's to run.
func ownTimeout(p *engine.Resolved) time.Duration {
	if isAggressive(p) && engine.FindAction(p.Actions, engine.HandlerExec) == nil {
		return aggressiveTimeout
	}
	return 0
}

func aggressiveFaults(p *engine.Resolved) (faults []engine.PlatformFault) {
	if !isAggressive(p) {
		return nil
	}
	for _, f := range [...]engine.Field{engine.FieldTimeout, engine.FieldFailureThreshold} {
		if value, _ := p.Get(f); value != 0 {
			faults = append(faults, engine.PlatformFault{
				Code:    engine.CodeInvalidValue,
				Field:   f,
				Path:    string(f),
				Message: fmt.Sprintf("Knative refuses %s on a readiness probe that has no periodSeconds", f),
				Hint:    "set periodSeconds too, which ends Knative's aggressive probing",
			})
		}
	}
	return faults
}

// addressFaults takes a probe with one handler, of the container that serves.
func (r *revision) addressFaults(p *engine.Resolved, c *engine.Container) (faults []engine.PlatformFault) {
	a := &p.Actions[0]
	if a.Type != engine.HandlerHTTPGet && a.Type != engine.HandlerTCPSocket {
		return nil
	}
	if p.Kind == engine.Readiness && a.Host != nil && !isPodItself(*a.Host) {
		faults = append(faults, engine.PlatformFault{
			Code:      engine.CodeInvalidValue,
			Field:     engine.FieldHost,
			Path:      a.Type.PathTo(engine.FieldHost),
			Subject:   *a.Host,
			Message:   "Knative replaces a readiness probe's host with 127.0.0.1",
			Hint:      "remove it",
			Tolerated: true,
		})
	}
	if fault, found := r.portFault(p.Kind, a, c); found {
		faults = append(faults, fault)
	}
	return faults
}

func isPodItself(host string) bool { return host == "" || host == "127.0.0.1" || host == "localhost" }

func (r *revision) portFault(k engine.Kind, a *engine.Action, c *engine.Container) (fault engine.PlatformFault, found bool) {
	if platform.LacksPort(a) {
		return fault, false
	}
	portName, number := portOf(c)
	fault = engine.PlatformFault{
		Code:    engine.CodeInvalidValue,
		Field:   engine.FieldPort,
		Path:    a.Type.PathTo(engine.FieldPort),
		Subject: a.Port.String(),
		Hint:    fmt.Sprintf("write %d", number),
	}
	if c.PortsUnknown {
		fault.Hint = "write the container's port"
	}
	isNamed := hasNamedPort(a)
	switch {
	case isNamed && a.Port.StrVal != portName:
		fault.Message = fmt.Sprintf("Knative accepts only the name of the container's port, which is %q", portName)
	case isNamed && k == engine.Startup:
		fault.Code = engine.CodePortNameUnresolved
		fault.Message = fmt.Sprintf("Knative renames the container's port to %q, so the probe never finds %q", portNameInPod, portName)
		fault.Tolerated = true
	case !isNamed && k == engine.Liveness && a.Port.IntVal != number && !r.hasProbingFeature && !c.PortsUnknown:
		fault.Message = fmt.Sprintf("Knative replaces a liveness probe's port with the container's, which is %d", number)
		fault.Hint += "; another port needs the feature " + probingFeature
		fault.Tolerated = true
	default:
		return fault, false
	}
	return fault, true
}
