package engine

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"
)

// merger folds the steps for one probe into one result.
//
// Steps that meet a missing probe are merged all the same, and take effect if a
// later step adds it. Otherwise a second run, which finds the probe there,
// would give another result than the first.
type merger struct {
	Resolved
	resolver *resolver
	exists   bool
	goals    goals

	// waiting holds the steps that have met no probe so far.
	waiting  []*Step
	missed   []*Step
	last     *Step
	refusals []Diagnostic
}

func newMerger(r *resolver, k Kind) merger {
	m := merger{resolver: r, Resolved: Resolved{Kind: k, platform: r.platform, container: r.container}}
	m.overridden = make([]fieldSource, 0, 2)
	if before := r.Before[k]; before != nil {
		m.Written, m.exists = before.Written, true
	}
	return m
}

func (m *merger) merge(steps []*Step) {
	for i, step := range steps {
		copies := step.Rule.From != "" && !slices.ContainsFunc(steps[i+1:], func(later *Step) bool { return later.Rule.discardsHandler() })
		m.apply(step, copies)
	}
	m.missed = append(m.missed, m.waiting...)
}

// discardsHandler reports whether the rule cancels an earlier "from", wherever it applies.
func (r *Rule) discardsHandler() bool {
	if r.IfHandler != "" {
		return false
	}
	strategy := r.EffectiveStrategy()
	if strategy == Merge {
		actions := r.Actions()
		return len(actions) > 0 && actions[0].complete()
	}
	return strategy == Replace || strategy == Remove
}

func (m *merger) apply(step *Step, copies bool) {
	rule, strategy := &step.Rule, step.Rule.EffectiveStrategy()
	if strategy == Remove {
		// What is to be removed need not be there, so that a second run passes too.
		m.waiting, m.missed = nil, nil
	}
	if rule.IfHandler != "" && (!m.exists || FindAction(m.Actions, rule.IfHandler) == nil) {
		return
	}
	if strategy == AddIfMissing && m.exists {
		return
	}
	var original *Resolved
	if copies {
		if original = m.original(step); original == nil {
			return
		}
	}

	if strategy == Remove || strategy == Replace {
		m.clearNumbers()
	}
	if strategy == Remove {
		m.Written, m.overridden, m.exists, m.last = Written{}, nil, false, step
		return
	}

	if original != nil {
		m.copyHandler(step, original)
		m.exists = true
	} else if actions := rule.Actions(); len(actions) > 0 {
		m.mergeHandler(step, &actions[0], strategy == Replace)
		m.exists = m.exists || step.canAdd()
	}
	for _, f := range NumberFields() {
		if value, set := rule.Get(f); set {
			m.setNumber(f, value, step.source(string(f)))
			m.goals.cancel(f)
		}
	}
	m.goals.add(step)

	if m.exists {
		m.waiting, m.last = nil, step
	} else {
		m.waiting = append(m.waiting, step)
	}
}

// clearNumbers returns the numbers to their defaults, and drops stray keys beside them.
func (m *merger) clearNumbers() {
	m.Timing, m.goals = Timing{}, goals{}
	m.overridden = slices.DeleteFunc(m.overridden, func(s fieldSource) bool { return s.field.IsNumber() })
	m.dropGaps(func(g Gap) bool { return g.Handler == "" && g.Path != "" && g.Field != FieldHandler })
}

func (m *merger) setNumber(f Field, value int64, source Source) {
	m.Timing = m.With(f, value)
	m.setSource(f, source)
	m.dropGaps(func(g Gap) bool { return g.Field == f })
}

// mergeHandler leaves the probe with one handler, of the type given.
func (m *merger) mergeHandler(step *Step, given *Action, replace bool) {
	merged := Action{Type: given.Type}
	own := FindAction(m.Actions, given.Type)
	if own != nil && !replace {
		merged = *own
		m.dropGaps(func(g Gap) bool {
			return g.Handler != "" && (g.Handler != given.Type || g.Field == FieldHandler || given.Has(g.Field))
		})
		if merged.Port == nil {
			m.inherit(&merged, FieldPort)
		}
	} else {
		hidden := m.hiddenAddress(given)
		m.clearHandler(replace)
		m.Gaps = append(slices.Clip(m.Gaps), hidden...)
		for _, f := range addressFields {
			m.inherit(&merged, f)
		}
	}
	for _, f := range given.Type.Fields() {
		if given.Has(f) {
			merged.take(given, f)
			m.setSource(f, step.source(handlerPath(given.Type, f)))
		}
	}
	m.Actions = []Action{merged}
	m.setSource(FieldHandler, step.source(string(given.Type)))
}

// addressFields say where a handler connects. A new handler inherits them from the old one.
var addressFields = [...]Field{FieldPort, FieldHost}

// inherit copies one of the addressFields from the old handlers, if the new one takes it.
// Where the probe wrongly has several handlers, the one of the same type comes first.
func (m *merger) inherit(handler *Action, f Field) {
	if !slices.Contains(handler.Type.Fields(), f) || m.Unknown(f) {
		return
	}
	if own := FindAction(m.Actions, handler.Type); own != nil && own.Has(f) {
		handler.take(own, f)
		return
	}
	if i := slices.IndexFunc(m.Actions, func(a Action) bool { return a.Has(f) }); i >= 0 {
		handler.take(&m.Actions[i], f)
	}
}

// hiddenAddress returns a gap for each of the addressFields that a new handler inherits as an expression.
func (m *merger) hiddenAddress(given *Action) (gaps []Gap) {
	// A hidden port may turn out to be a name, which gRPC cannot take.
	if given.Type != HandlerHTTPGet && given.Type != HandlerTCPSocket {
		return nil
	}
	for _, f := range addressFields {
		isExpression := func(g Gap) bool { return g.Field == f && g.Code == "" }
		if !given.Has(f) && slices.ContainsFunc(m.Gaps, isExpression) {
			gaps = append(gaps, Gap{Path: handlerPath(given.Type, f), Handler: given.Type, Field: f})
		}
	}
	return gaps
}

// clearHandler forgets what is known of the old handler, but for the sources of
// its addressFields, which the new one may inherit.
func (m *merger) clearHandler(wholeProbe bool) {
	m.overridden = slices.DeleteFunc(m.overridden, func(s fieldSource) bool {
		return !s.field.IsNumber() && !slices.Contains(addressFields[:], s.field)
	})
	m.dropGaps(func(g Gap) bool { return g.Handler != "" || g.Field == FieldHandler || wholeProbe })
}

// original returns the finished probe that step copies. It returns nil, and
// notes why, if there is none to copy.
func (m *merger) original(step *Step) *Resolved {
	r := m.resolver
	k, ok := ParseKind(step.Rule.From)
	if !ok {
		m.refuse(step.source("from"), "", fmt.Sprintf("from names no probe: %q", step.Rule.From), "")
		return nil
	}
	r.resolve(k)
	original := r.After[k]
	switch {
	case !r.progress[k].finished || r.progress[k].copiesAnother:
		r.progress[m.Kind].copiesAnother = true
		m.refuse(step.source("from"), "", "from names "+k.Key()+", which uses from itself", "copy a probe that has its own handler")
	case original == nil:
		m.missed = append(m.missed, step)
	case original.Unknown(FieldHandler) || (original.Unknown(FieldTimeout) && step.Rule.TimeoutSeconds == nil):
		m.refuse(step.source("from"), "", "from names "+k.Key()+", whose handler or timeout cannot be worked out", "give the handler itself")
	default:
		r.progress[m.Kind].copiesAnother = true
		return original
	}
	return nil
}

func (m *merger) copyHandler(step *Step, original *Resolved) {
	source := step.source("from")
	m.clearHandler(step.Rule.EffectiveStrategy() == Replace)
	m.Actions = original.Actions
	m.setSource(FieldHandler, source)
	for i := range m.Actions {
		for _, f := range m.Actions[i].Type.Fields() {
			if m.Actions[i].Has(f) {
				m.setSource(f, source)
			}
		}
	}
	// A default is copied only where it would not apply anyway.
	timeout, _ := original.Value(FieldTimeout)
	_, written := original.explicit(FieldTimeout)
	if own, known := m.Value(FieldTimeout); written || !known || own != timeout {
		m.setNumber(FieldTimeout, timeout, source)
	}
}

// finish works out what depends on the merged result. It returns nil for an absent probe.
func (m *merger) finish() *Resolved {
	if !m.exists {
		return nil
	}
	m.numberPort()
	m.applyBounds()
	m.applyBudget()
	if slices.ContainsFunc(m.Gaps, func(g Gap) bool { return g.Path == "" }) {
		m.refuse(m.last.source(""), "", "the probe cannot be read, so a part of it cannot be changed", "use strategy: Replace with a handler")
	}
	return new(m.Resolved)
}

// numberPort turns a port's name into its number, in a handler that a step has
// set and that cannot take a name.
func (m *merger) numberPort() {
	if m.overriddenIndex(FieldHandler) < 0 || len(m.Actions) != 1 {
		return
	}
	a := m.Actions[0]
	if a.Port == nil || a.Port.Type != intstr.String || m.platform.takesPortName(a.Type) {
		return
	}
	if number, ok := m.container.PortNumber(a.Port.StrVal); ok {
		a.Port = new(intstr.FromInt32(number))
		m.Actions = []Action{a}
	}
}

func (m *merger) refuse(cause Source, f Field, message, hint string) {
	d := m.diagnostic(CodeUnresolvable, f, string(f), message, hint)
	d.Cause = cause
	m.refusals = append(m.refusals, d)
	m.last = cause.Step
}
