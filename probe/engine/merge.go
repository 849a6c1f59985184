package engine

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// merger folds the steps for one probe into one result.
//
// Steps that meet a missing probe are merged all the same, and take effect if a
// later step adds it. Otherwise a second run, which finds the probe there,
// would give another result than the first.
type merger struct {
	Resolved
	resolver *resolver
	// exists says that the probe is there, after the steps so far.
	exists bool
	goals  goals

	// waiting holds the steps that have met no probe so far.
	waiting []*Step
	// missed holds the steps that will never apply.
	missed []*Step
	// last is the last step that applied or was refused.
	last     *Step
	refusals []Diagnostic
}

func newMerger(r *resolver, k Kind) merger {
	m := merger{resolver: r}
	m.Resolved = Resolved{
		Kind:       k,
		platform:   r.platform,
		container:  r.container,
		overridden: make([]fieldSource, 0, 2),
	}
	if r.Before[k] != nil {
		m.Written = r.Before[k].Written
		m.exists = true
	}
	return m
}

func (m *merger) merge(steps []*Step) {
	for i, step := range steps {
		copies := step.Rule.From != "" && !slices.ContainsFunc(steps[i+1:], cancelsCopy)
		m.apply(step, copies)
	}
	m.missed = append(m.missed, m.waiting...)
}

// cancelsCopy reports whether a step is sure to throw away the handler that an earlier "from" would copy.
func cancelsCopy(step *Step) bool {
	if step.Rule.IfHandler != "" {
		return false
	}
	strategy := step.Rule.EffectiveStrategy()
	if strategy == Merge {
		return step.Rule.hasCompleteHandler()
	}
	return strategy == Replace || strategy == Remove
}

// apply merges one step. copies says that the step has a "from" that no later step cancels.
func (m *merger) apply(step *Step, copies bool) {
	rule := &step.Rule
	strategy := rule.EffectiveStrategy()
	if strategy == Remove {
		// What is to be removed need not be there, so that a second run passes too.
		m.waiting = nil
		m.missed = nil
	}
	if rule.IfHandler != "" && (!m.exists || FindAction(m.Actions, rule.IfHandler) == nil) {
		return
	}
	if strategy == AddIfMissing && m.exists {
		return
	}
	var original *Resolved
	if copies {
		original = m.probeToCopy(step)
		if original == nil {
			return
		}
	}

	switch strategy {
	case Remove:
		m.remove(step)
		return
	case Replace:
		m.clearNumbers()
	}

	if original != nil {
		m.copyHandler(step, original)
		m.exists = true
	} else if rule.Handler != (Handler{}) {
		m.mergeHandler(step, &rule.Actions()[0], strategy == Replace)
		m.exists = m.exists || step.canAdd()
	}
	m.mergeNumbers(step)

	if !m.exists {
		m.waiting = append(m.waiting, step)
		return
	}
	m.waiting = nil
	m.last = step
}

func (m *merger) remove(step *Step) {
	m.Written = Written{}
	m.overridden = nil
	m.goals = goals{}
	m.exists = false
	m.last = step
}

func (m *merger) mergeNumbers(step *Step) {
	for _, f := range NumberFields() {
		value, set := step.Rule.Get(f)
		if set {
			m.setNumber(f, value, step.Source(string(f)))
			m.goals.cancel(f)
		}
	}
	m.goals.add(step)
}

// clearNumbers returns the numbers to their defaults, and drops stray keys beside them.
func (m *merger) clearNumbers() {
	m.Timing = Timing{}
	m.goals = goals{}
	m.overridden = slices.DeleteFunc(m.overridden, func(s fieldSource) bool { return s.field.IsNumber() })
	m.dropGaps(func(g Gap) bool { return !g.isInHandler() && !g.isWholeProbe() })
}

func (m *merger) setNumber(f Field, value int64, source Source) {
	m.Timing = m.With(f, value)
	m.setSource(f, source)
	m.dropGaps(func(g Gap) bool { return g.Field == f })
}

// mergeHandler leaves the probe with one handler, of the type given.
func (m *merger) mergeHandler(step *Step, given *Action, replace bool) {
	merged := Action{Type: given.Type}
	sameType := FindAction(m.Actions, given.Type)
	if sameType != nil && !replace {
		merged = *sameType
		m.dropGaps(func(g Gap) bool {
			return g.Handler != "" && (g.Handler != given.Type || g.Field == FieldHandler || given.Has(g.Field))
		})
		if merged.Port == nil {
			m.inherit(&merged, FieldPort)
		}
	} else {
		inheritedGaps := m.addressGaps(given)
		m.clearHandler(replace)
		m.Gaps = append(slices.Clip(m.Gaps), inheritedGaps...)
		for _, f := range addressFields {
			m.inherit(&merged, f)
		}
	}
	for _, f := range given.Type.Fields() {
		if given.Has(f) {
			merged.take(given, f)
			m.setSource(f, step.Source(given.Type.PathTo(f)))
		}
	}
	m.Actions = []Action{merged}
	m.setSource(FieldHandler, step.Source(string(given.Type)))
}

// addressFields say where a handler connects. A new handler inherits them from the old one.
var addressFields = [...]Field{FieldPort, FieldHost}

// inherit copies one of the addressFields from the old handlers, if the new one takes it.
// Where the probe wrongly has several handlers, the one of the same type comes first.
func (m *merger) inherit(handler *Action, f Field) {
	if !slices.Contains(handler.Type.Fields(), f) || m.Unknown(f) {
		return
	}
	sameType := FindAction(m.Actions, handler.Type)
	if sameType != nil && sameType.Has(f) {
		handler.take(sameType, f)
		return
	}
	for i := range m.Actions {
		if m.Actions[i].Has(f) {
			handler.take(&m.Actions[i], f)
			return
		}
	}
}

// addressGaps returns a gap for each of the addressFields that a new handler inherits as an expression.
func (m *merger) addressGaps(given *Action) []Gap {
	// A port that is an expression may turn out to be a name, which gRPC cannot take.
	if given.Type != HandlerHTTPGet && given.Type != HandlerTCPSocket {
		return nil
	}
	var gaps []Gap
	for _, f := range addressFields {
		isExpression := func(g Gap) bool { return g.Field == f && g.Code == "" }
		if !given.Has(f) && slices.ContainsFunc(m.Gaps, isExpression) {
			gaps = append(gaps, Gap{Path: given.Type.PathTo(f), Handler: given.Type, Field: f})
		}
	}
	return gaps
}

// clearHandler forgets what is known of the old handler, but for the sources of
// its addressFields, which the new one may inherit. With wholeProbe it drops every gap.
func (m *merger) clearHandler(wholeProbe bool) {
	m.overridden = slices.DeleteFunc(m.overridden, func(s fieldSource) bool {
		return !s.field.IsNumber() && !slices.Contains(addressFields[:], s.field)
	})
	m.dropGaps(func(g Gap) bool { return wholeProbe || g.isInHandler() })
}

// probeToCopy returns the finished probe that a step's "from" names. It returns
// nil, and notes why, if there is none to copy.
func (m *merger) probeToCopy(step *Step) *Resolved {
	r := m.resolver
	source := step.Source("from")
	k, known := ParseKind(step.Rule.From)
	if !known {
		m.refuse(source, "", fmt.Sprintf("from names no probe: %q", step.Rule.From), "")
		return nil
	}

	r.resolve(k)
	if !r.progress[k].finished || r.progress[k].copiesAnother {
		r.progress[m.Kind].copiesAnother = true
		m.refuse(source, "", "from names "+k.Key()+", which is itself copied with from", "copy a probe that has its own handler")
		return nil
	}
	original := r.After[k]
	if original == nil {
		m.missed = append(m.missed, step)
		return nil
	}
	timeoutIsUnknown := original.Unknown(FieldTimeout) && step.Rule.TimeoutSeconds == nil
	if original.Unknown(FieldHandler) || timeoutIsUnknown {
		m.refuse(source, "", "from names "+k.Key()+", whose handler or timeout is not known", "give a handler instead of from")
		return nil
	}
	r.progress[m.Kind].copiesAnother = true
	return original
}

// copyHandler takes the handler and the timeout of another probe.
func (m *merger) copyHandler(step *Step, original *Resolved) {
	source := step.Source("from")
	m.clearHandler(step.Rule.EffectiveStrategy() == Replace)
	m.Actions = original.Actions
	// A platform may fill in, for the original, what it does not for the copy.
	if completed := original.CompletedActions(); !EqualActions(m.CompletedActions(), completed) {
		m.Actions = completed
	}
	m.setSource(FieldHandler, source)
	for i := range m.Actions {
		for _, f := range m.Actions[i].Type.Fields() {
			if m.Actions[i].Has(f) {
				m.setSource(f, source)
			}
		}
	}

	// A timeout that is only a default is copied where this probe would have another.
	timeout, _ := original.Value(FieldTimeout)
	_, isWritten := original.explicit(FieldTimeout)
	ownTimeout, ownIsKnown := m.Value(FieldTimeout)
	if isWritten || !ownIsKnown || ownTimeout != timeout {
		m.setNumber(FieldTimeout, timeout, source)
	}
}

// finish works out what depends on the merged result. It returns nil for an absent probe.
func (m *merger) finish() *Resolved {
	if !m.exists {
		return nil
	}
	m.turnPortNameIntoNumber()
	m.applyBounds()
	m.applyBudget()
	if slices.ContainsFunc(m.Gaps, Gap.isWholeProbe) {
		const message = "the probe cannot be read, so its fields cannot be changed one by one"
		m.refuse(m.last.Source(""), "", message, "use strategy: Replace with a handler")
	}
	return ptr.To(m.Resolved)
}

// turnPortNameIntoNumber is for a handler that a step has set and that cannot take a name.
func (m *merger) turnPortNameIntoNumber() {
	if !m.isOverridden(FieldHandler) || len(m.Actions) != 1 {
		return
	}
	action := m.Actions[0]
	if action.Port == nil || action.Port.Type != intstr.String || m.platform.takesPortName(action.Type) {
		return
	}
	number, declared := m.container.PortNumber(action.Port.StrVal)
	if declared {
		action.Port = ptr.To(intstr.FromInt32(number))
		m.Actions = []Action{action}
	}
}

// refuse notes that the part of a step that cause names cannot be carried out.
func (m *merger) refuse(cause Source, f Field, message, hint string) {
	d := m.newError(CodeUnresolvable, f, message, hint)
	d.Path = string(f)
	d.Cause = cause
	m.refusals = append(m.refusals, d)
	m.last = cause.Step
}
