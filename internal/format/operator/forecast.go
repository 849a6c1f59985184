package operator

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// forecast is one probe as its operator builds it up.
type forecast struct {
	// written leaves out the operator's default numbers. It is nil while there is no such probe.
	written *engine.Written
	// defaults is shared with the profile, and so must not be changed.
	defaults *engine.Settings
	// unknown holds what the profile cannot tell of the operator's own probe, and no stanza has settled.
	unknown []engine.Gap
	stanzas []stanza
	// dropper is the stanza that has dropped the operator's defaults, or nil.
	dropper *stanza
}

// noDefaults is for a probe that has only the defaults of Kubernetes.
var noDefaults = &engine.Settings{}

// unknownHandler hides the handler and nothing else. An empty Path would hide the whole probe.
var unknownHandler = engine.Gap{Path: string(engine.FieldHandler), Field: engine.FieldHandler}

func unknownNumber(f engine.Field) engine.Gap { return engine.Gap{Path: string(f), Field: f} }

// forecast returns a probe with all its stanzas merged.
func (b *Binding) forecast(k engine.Kind) *forecast {
	if b.knownProbes == nil {
		b.knownProbes = &[3]forecast{}
		for _, kind := range engine.Kinds() {
			b.knownProbes[kind] = b.merge(kind, b.stanzas(kind))
		}
	}
	return &b.knownProbes[k]
}

func (b *Binding) merge(k engine.Kind, stanzas []stanza) forecast {
	f := b.own(k)
	f.stanzas = stanzas
	for i := range stanzas {
		f.apply(k, &stanzas[i])
		if b.ties == nil && stanzas[i].Mode() == profile.HandlerUnknown {
			f.doubt(k, &stanzas[i])
		}
	}
	if slices.ContainsFunc(b.places(k), func(p place) bool { return b.isRemovedAt(k, &p) }) {
		f.written = nil
	}
	return f
}

// own returns the probe that the operator gives if there is no stanza.
func (b *Binding) own(k engine.Kind) forecast {
	if inherited := b.spec.Inherits[k.String()]; inherited != nil {
		return forecastOf(engine.NewContainer(&corev1.Container{LivenessProbe: inherited}, engine.RoleApp).Probes[engine.Liveness])
	}
	if !b.spec.ProbesWhen[k].Holds(b.root(), b.workload.expand) {
		return forecast{defaults: noDefaults}
	}
	f := forecast{defaults: b.spec.Defaults.For(k), unknown: slices.Clone(b.spec.Gaps(k))}
	handler, has := b.spec.Handlers[k.String()]
	if !has {
		return f
	}
	f.written = &engine.Written{Actions: handler.Actions()}
	// In a profile, "{}" and "exec: {}" stand for what depends on more than a profile can say.
	switch {
	case f.written.Actions == nil:
		f.unknown = append(f.unknown, unknownHandler)
	case handler.Exec != nil && handler.Exec.Command == nil:
		path := engine.HandlerExec.PathTo(engine.FieldCommand)
		f.unknown = append(f.unknown, engine.Gap{Path: path, Handler: engine.HandlerExec, Field: engine.FieldCommand})
	}
	return f
}

// forecastOf takes the numbers of a probe as the operator's defaults.
func forecastOf(probe *engine.Written) forecast {
	f := forecast{written: &engine.Written{Actions: probe.Actions}, defaults: &engine.Settings{}}
	for _, field := range engine.NumberFields() {
		f.defaults.Of(field).Default, _ = probe.Get(field)
	}
	return f
}

// isRemovedAt reports whether the resource has all the values that switch a probe off.
func (b *Binding) isRemovedAt(k engine.Kind, p *place) bool {
	for path, value := range p.RemovedBy {
		if document.JSON(profile.LookUp(b.root(), b.expandFor(k, path))) != string(value) {
			return false
		}
	}
	return len(p.RemovedBy) > 0
}

func (f *forecast) apply(k engine.Kind, s *stanza) {
	isStrategic := s.Mode() == profile.HandlerStrategic
	switch {
	case s.written == nil || (isStrategic && s.directive() == "delete"):
		s.isApplied = true
		*f = forecast{defaults: noDefaults, stanzas: f.stanzas}
		return
	case s.Hazard != "", s.isLost(), f.written == nil && (!s.Adds || s.needsProbe()):
		return
	case f.written == nil:
		f.written = &engine.Written{}
	}
	s.isApplied = true
	given := s.handlers()
	switch {
	case isStrategic && s.directive() == "replace":
		*f = forecast{written: &engine.Written{}, defaults: noDefaults, stanzas: f.stanzas, dropper: s}
	case s.Patch != "":
	case s.Replaces, s.ReplacesWithHandler && given != nil:
		f.dropDefaults(s)
	}
	f.applyNumbers(s)
	f.applyHandlers(k, s, given)
	f.written.Gaps = append(f.written.Gaps, s.written.Gaps...)
}

func (f *forecast) dropDefaults(s *stanza) {
	f.dropper = s
	f.defaults = &s.Gaps
	f.settle(func(g engine.Gap) bool { return g.Field.IsNumber() })
	if s.Handler == profile.HandlerRequired {
		f.written.Timing = engine.Timing{} // such a stanza is the whole probe
	}
}

// settle forgets the unknown parts that no longer matter.
func (f *forecast) settle(isSettled func(engine.Gap) bool) {
	f.unknown = slices.DeleteFunc(f.unknown, isSettled)
}

func (f *forecast) applyNumbers(s *stanza) {
	for _, field := range engine.NumberFields() {
		value, set := s.written.Get(field)
		switch {
		case set && s.Uses(field, value):
			f.written.Timing = f.written.With(field, value)
		case s.Mode() == profile.HandlerStrategic && s.nulls(string(field)):
			f.written.Timing = f.written.Without(field)
			f.defaults = new(*f.defaults)
			*f.defaults.Of(field) = engine.Setting{}
		default:
			continue
		}
		f.settle(func(g engine.Gap) bool { return g.Field == field })
	}
}

// applyHandlers merges in given, which are the handlers of the stanza that the operator uses.
func (f *forecast) applyHandlers(k engine.Kind, s *stanza, given []engine.Action) {
	mode := s.Mode()
	filler, hasFiller := s.GapHandlers[k.String()]
	if given == nil && hasFiller {
		given = filler.Actions()
	}
	isWhole := mode == profile.HandlerWhole || mode == profile.HandlerUnknown
	if mode == profile.HandlerRequired || (isWhole && given != nil) {
		f.written.Actions = given
		f.settle(func(g engine.Gap) bool { return !g.Field.IsNumber() })
		return
	}
	actions := slices.DeleteFunc(slices.Clone(f.written.Actions), func(old engine.Action) bool { return s.drops(old.Type, given) })
	for _, a := range given {
		old := engine.FindAction(actions, a.Type)
		if old == nil {
			old = engine.FindAction(s.Completes.Actions(), a.Type)
		}
		if old != nil {
			a = old.Merged(&a)
		}
		for _, field := range a.Type.Fields() {
			if mode == profile.HandlerStrategic && s.nulls(string(a.Type), string(field)) {
				a.Clear(field)
			}
		}
		actions = append(actions, a) // of two of one type, HandlerOf keeps the later
	}
	f.written.Actions = engine.HandlerOf(actions...).Actions()
	f.settle(func(g engine.Gap) bool {
		if g == unknownHandler {
			return f.written.Actions != nil
		}
		setter := engine.FindAction(given, g.Handler)
		return g.Handler != "" && (engine.FindAction(actions, g.Handler) == nil || (setter != nil && setter.Has(g.Field)))
	})
}

// drops reports whether a stanza that is merged by field takes out the handler of a type.
func (s *stanza) drops(old engine.HandlerType, given []engine.Action) bool {
	if engine.FindAction(given, old) != nil {
		return false
	}
	switch s.Mode() {
	case profile.HandlerEvicts:
		return slices.ContainsFunc(given, func(a engine.Action) bool { return !slices.Contains(s.Stacks, a.Type) })
	case profile.HandlerNeedsNull:
		return s.nulls(string(old)) && s.directive() == "replace"
	case profile.HandlerStrategic:
		return s.nulls(string(old))
	}
	return false
}

// doubt makes unknown whatever two ways of merging a stanza would disagree on.
func (f *forecast) doubt(k engine.Kind, s *stanza) {
	if f.written == nil {
		return
	}
	for _, field := range engine.NumberFields() {
		own := f.defaults.Of(field).Default
		if value, _ := s.written.Get(field); value == 0 && own != 0 && own != engine.Kubernetes().Defaults.Setting(k, field).Default {
			f.unknown = append(f.unknown, unknownNumber(field))
		}
	}
	takesHandlers := s.HandlerTypes == nil || len(s.HandlerTypes) > 0
	if takesHandlers && s.written.Actions == nil {
		f.unknown = append(f.unknown, unknownHandler)
	}
}

// predict returns the container that the operator makes. It must not be changed.
func (b *Binding) predict() *engine.Container {
	if b.knownContainer == nil {
		var probes [3]*forecast
		for _, k := range engine.Kinds() {
			probes[k] = b.forecast(k)
		}
		b.knownContainer = b.containerOf(probes)
	}
	return b.knownContainer
}

func (b *Binding) containerOf(probes [3]*forecast) *engine.Container {
	c := &engine.Container{Name: b.name(), HostNetwork: b.hostNetwork, Ports: b.ports(), Defaults: b.defaultsOf(probes)}
	for _, k := range engine.Kinds() {
		f := probes[k]
		unknown := slices.Concat(f.unknown, b.readParameters(c, f))
		c.Probes[k] = f.written
		if f.written != nil && len(unknown) > 0 {
			withGaps := *f.written
			withGaps.Gaps = slices.Concat(unknown, withGaps.Gaps)
			c.Probes[k] = &withGaps
		}
	}
	return c
}

// defaultsOf returns the profile's own defaults, unless a stanza has changed them.
func (b *Binding) defaultsOf(probes [3]*forecast) *engine.Defaults {
	own := &b.spec.Defaults
	liveness, readiness, startup := probes[engine.Liveness].defaults, probes[engine.Readiness].defaults, probes[engine.Startup].defaults
	if liveness == &own.Liveness && readiness == &own.Readiness && startup == &own.Startup {
		return own
	}
	return &engine.Defaults{Liveness: *liveness, Readiness: *readiness, Startup: *startup}
}

// readParameters gives the container the values that a probe's numbers are derived from.
// It returns a gap for each number that is derived from a placeholder, or from a value of the wrong type.
func (b *Binding) readParameters(c *engine.Container, f *forecast) (unknown []engine.Gap) {
	for _, field := range engine.NumberFields() {
		from := f.defaults.Of(field).Derive.From
		if from == "" {
			continue
		}
		if c.Parameters == nil {
			c.Parameters = map[string]int64{}
		}
		parameter := profile.LookUp(b.root(), b.workload.expand(from))
		value, isNumber := document.Int(parameter)
		c.Parameters[from] = value
		if f.written == nil || isNumber || document.TypeOf(parameter) == document.Null {
			continue
		}
		if _, set := f.written.Get(field); !set {
			unknown = append(unknown, unknownNumber(field))
		}
	}
	return unknown
}

// ports returns the ports that the resource declares for the container, and then the operator's own.
func (b *Binding) ports() (ports []corev1.ContainerPort) {
	for _, port := range document.Items(document.Get(profile.LookUp(b.root(), b.containerPath()), "ports")) {
		number, _ := document.Int(document.Get(port, "containerPort"))
		ports = append(ports, corev1.ContainerPort{Name: document.TextAt(port, "name"), ContainerPort: int32(number)})
	}
	for _, port := range b.spec.Ports {
		if number, set := document.Int(profile.LookUp(b.root(), b.workload.expand(port.From))); set {
			port.Number = int32(number)
		}
		ports = append(ports, corev1.ContainerPort{Name: port.Name, ContainerPort: port.Number})
	}
	return ports
}

// resolve returns the probes that the operator makes, after the steps.
func (b *Binding) resolve(steps ...*engine.Step) engine.Resolution {
	return engine.Resolve(nil, b.predict(), steps...)
}
