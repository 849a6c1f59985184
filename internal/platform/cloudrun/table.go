package cloudrun

import (
	"cmp"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/probe/engine"
)

const defaultPort = 8080

// The limits, in seconds.
const (
	longestStartup        = 600
	longestStartupWithGPU = 1800
	longestLiveness       = 3600
	longestReadiness      = 300
)

// startupLimit bounds each timing of a startup probe, and its failure threshold times its period.
func (w *Workload) startupLimit() int64 {
	if w.HasGPU {
		return longestStartupWithGPU
	}
	return longestStartup
}

func (w *Workload) table() *engine.Platform {
	settings := func(longest int64) engine.Settings {
		return engine.Settings{
			InitialDelaySeconds:           engine.Setting{Max: w.startupLimit()},
			PeriodSeconds:                 engine.Setting{Default: 10, Min: 1, Max: longest},
			TimeoutSeconds:                engine.Setting{Default: 1, Min: 1, Max: longest},
			SuccessThreshold:              engine.Setting{Default: 1, Min: 1, Max: 1},
			FailureThreshold:              engine.Setting{Default: 3, Min: 1},
			TerminationGracePeriodSeconds: engine.Setting{Unsupported: true},
		}
	}
	readiness := settings(longestReadiness)
	readiness.SuccessThreshold = engine.Setting{Default: 2, Min: 1}
	table := &engine.Platform{
		Name:          name,
		Defaults:      engine.Defaults{Startup: settings(w.startupLimit()), Liveness: settings(longestLiveness), Readiness: readiness},
		Handlers:      []engine.HandlerType{engine.HandlerHTTPGet, engine.HandlerTCPSocket, engine.HandlerGRPC},
		ZeroIsDefault: true,
		Lacks: map[engine.Field]string{
			engine.FieldHost:     "Cloud Run takes no host",
			engine.FieldProtocol: "Cloud Run probes with HTTP/1 alone",
			engine.FieldMode:     "Cloud Run takes no mode",
		},
		Complete: complete,
		Check:    w.check,
		Stretch:  stretch,
		Warn:     func(_, _ *engine.Resolved) []engine.PlatformFault { return platform.NamedRevision(w.RevisionName) },
	}
	if w.Kind == Service {
		table.ImplicitStartSeconds = implicitStartSeconds
	}
	return table
}

// isOneConnection reports whether a probe is like the one that Cloud Run adds, which every exported service has written out.
func isOneConnection(p *engine.Resolved) bool {
	failures, _ := p.Value(engine.FieldFailureThreshold)
	return p.Kind == engine.Startup && failures == 1 && engine.FindAction(p.Actions, engine.HandlerTCPSocket) != nil
}

// stretch is [engine.Platform.Stretch].
func stretch(p *engine.Resolved, schedule engine.Schedule) engine.Schedule {
	schedule.Persists = isOneConnection(p)
	return schedule
}

// complete is [engine.Platform.Complete].
func complete(p *engine.Resolved, c *engine.Container) []engine.Action {
	if c.PortsUnknown {
		return p.Actions
	}
	return platform.WithPort(p.Actions, portOf(c))
}

func portOf(c *engine.Container) int32 {
	if len(c.Ports) == 0 {
		return defaultPort
	}
	return cmp.Or(c.Ports[0].ContainerPort, defaultPort)
}

// check is [engine.Platform.Check].
func (w *Workload) check(p *engine.Resolved, _ *engine.Container) []engine.PlatformFault {
	if !w.Kind.takes(p.Kind) {
		message := fmt.Sprintf("a Cloud Run %s takes no %s probe", w.Kind, p.Kind)
		return []engine.PlatformFault{{Code: engine.CodeNotAllowed, Message: message, Hint: "remove it"}}
	}
	return append(w.handlerFaults(p), w.timingFaults(p)...)
}

func invalid(f engine.Field, path, subject, message, hint string) engine.PlatformFault {
	return engine.PlatformFault{Code: engine.CodeInvalidValue, Field: f, Path: path, Subject: subject, Message: message, Hint: hint}
}

func (w *Workload) handlerFaults(p *engine.Resolved) (faults []engine.PlatformFault) {
	if p.Kind != engine.Startup && engine.FindAction(p.Actions, engine.HandlerTCPSocket) != nil {
		message := "Cloud Run takes tcpSocket only in a startup probe"
		faults = append(faults, invalid(engine.FieldHandler, "tcpSocket", "", message, hintOnHandlers(p.Kind)))
	}
	request := engine.FindAction(p.Actions, engine.HandlerHTTPGet)
	if request != nil && request.Scheme != nil && *request.Scheme == string(corev1.URISchemeHTTPS) {
		const message = "Cloud Run probes without TLS"
		faults = append(faults, invalid(engine.FieldScheme, "httpGet.scheme", "", message, "serve it over HTTP, and remove the scheme"))
	}
	if request != nil && len(request.Headers) > 0 && p.Kind == engine.Readiness && w.LacksReadinessHeaders {
		const message = "the provider takes no headers on a readiness probe"
		faults = append(faults, invalid(engine.FieldHeaders, "httpGet.httpHeaders", "", message, "leave them out"))
	}
	return faults
}

func (w *Workload) timingFaults(p *engine.Resolved) (faults []engine.PlatformFault) {
	add := func(f engine.Field, value int64, message, hint string) {
		faults = append(faults, invalid(f, string(f), strconv.FormatInt(value, 10), message, hint))
	}
	if delay, _ := p.Value(engine.FieldInitialDelay); p.Kind == engine.Readiness && delay > 0 {
		add(engine.FieldInitialDelay, 0, "Cloud Run takes no delay on a readiness probe", "remove it, and use a startup probe")
	}
	period, isKnown := p.Value(engine.FieldPeriod)
	if !isKnown || period < 1 {
		return faults
	}
	if timeout, _ := p.Value(engine.FieldTimeout); timeout > period {
		message := fmt.Sprintf("timeoutSeconds is %d, and on Cloud Run may not exceed the period of %d s", timeout, period)
		add(engine.FieldTimeout, timeout-period, message, "raise periodSeconds too")
	}
	failures, _ := p.Value(engine.FieldFailureThreshold)
	limit := w.startupLimit()
	if p.Kind == engine.Startup && period <= limit && failures*period > limit {
		const format = "%d failures at a period of %d s are %d s, and Cloud Run allows %d s"
		message := fmt.Sprintf(format, failures, period, failures*period, limit)
		largest := engine.Schedule{Period: period, Failures: limit / period}.Tolerance()
		hint := fmt.Sprintf("at this period the largest budget is %d s; initialDelaySeconds adds to that", largest)
		fault := invalid(engine.FieldFailureThreshold, string(engine.FieldFailureThreshold), fmt.Sprint(failures*period), message, hint)
		fault.Code = engine.Code(overCap.Name)
		fault.Tolerated = true
		faults = append(faults, fault)
	}
	return faults
}
