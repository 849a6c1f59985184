package tune

import (
	"slices"

	"github.com/probesmith/probesmith/probe/engine"
)

// faultsOf returns what the platform would object to if the container had a probe.
func (a *Advisor) faultsOf(k engine.Kind, probe engine.Written) []engine.Diagnostic {
	container := a.Container.Container
	container.Probes[k] = &probe
	return engine.Resolve(a.Pod.Platform.Table(), &container).Before[k].Faults()
}

func (a *Advisor) takesStartup() bool {
	isNotAllowed := func(d engine.Diagnostic) bool { return d.Code == engine.CodeNotAllowed }
	return !slices.ContainsFunc(a.faultsOf(engine.Startup, engine.Written{}), isNotAllowed)
}

// period returns one setting or none: the period without which the platform would refuse a timeout.
func (a *Advisor) period(k engine.Kind, probe engine.Written, timeout int64) []setting {
	isRefused := func() bool {
		return slices.ContainsFunc(a.faultsOf(k, probe), func(d engine.Diagnostic) bool { return d.Field == engine.FieldTimeout })
	}
	probe.Timing = probe.With(engine.FieldTimeout, timeout)
	if !isRefused() {
		return nil
	}
	period := max(a.present(k, engine.FieldPeriod), timeout)
	probe.Timing = probe.With(engine.FieldPeriod, period)
	if isRefused() {
		return nil
	}
	return []setting{{string(engine.FieldPeriod), period, "the platform takes the timeout only with this period"}}
}

// keepsOwnTimeout reports whether a probe does well under a timeout of the platform's own, which a period would end.
func (a *Advisor) keepsOwnTimeout(p *engine.Resolved, m *Measurement) bool {
	if p.OwnTimeout() == 0 || a.Tighten || m.Outage > 0 || len(m.Answers) == 0 {
		return false
	}
	return slices.Max(m.Answers.Times()).Seconds()*a.LatencyMargin <= p.OwnTimeout().Seconds()
}
