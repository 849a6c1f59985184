package engine

import (
	"cmp"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"
)

// Resolved is a probe together with the source of each of its values. It may
// share memory with the arguments of [Resolve]: treat it as read-only.
type Resolved struct {
	Kind Kind
	// Written is what to store. Defaults are left out.
	Written

	platform  *Platform
	container *Container
	// overridden holds the sources of the fields that steps have set.
	overridden []fieldSource
}

type fieldSource struct {
	field  Field
	source Source
}

// Value returns the effective value of one of the [NumberFields]. It is false
// for an unknown value, and for a grace period that is not set.
func (r *Resolved) Value(f Field) (int64, bool) {
	if r == nil || r.Unknown(f) {
		return 0, false
	}
	value, isWritten := r.explicit(f)
	if isWritten {
		return value, true
	}
	value, layer := r.ownerDefault(f)
	if layer != "" {
		return value, layer != LayerUnknown
	}
	return r.platformDefault(f), f != FieldGracePeriod
}

// platformTable returns the probe's platform. That is Kubernetes for a Resolved that [Resolve] has not made.
func (r *Resolved) platformTable() *Platform { return cmp.Or(r.platform, kubernetes) }

func (r *Resolved) platformDefault(f Field) int64 {
	return r.platformTable().Defaults.setting(r.Kind, f).Default
}

// explicit returns a number that is written, and that the platform takes as written.
func (r *Resolved) explicit(f Field) (int64, bool) {
	value, set := r.Get(f)
	becomesDefault := set && value == 0 && r.platformTable().ZeroIsDefault && r.platformDefault(f) != 0
	return value, set && !becomesDefault
}

// ownerDefault returns what the container's owner gives a number that is not
// set. The layer is empty if it gives nothing.
func (r *Resolved) ownerDefault(f Field) (int64, Layer) {
	if r.container == nil || r.container.Defaults == nil {
		return 0, ""
	}
	_, isWritten := r.Get(f)
	if isWritten {
		return 0, "" // even a written zero reaches the platform, and gets the platform's default
	}

	setting := r.container.Defaults.setting(r.Kind, f)
	seconds := cmp.Or(r.container.Parameters[setting.Derive.From], setting.Derive.Default)
	if seconds > 0 && setting.Derive.worksFor(f) {
		value, known := r.derive(f, setting.Derive.Formula, min(seconds, math.MaxInt32))
		if !known {
			return 0, LayerUnknown
		}
		return min(max(value, setting.Min), setting.ceiling(f)), LayerDerived
	}
	if setting.Default == 0 {
		return 0, ""
	}
	return setting.Default, LayerOwnerDefault
}

// derive turns seconds into the failure threshold or, with [FormulaMinutes], into the period.
func (r *Resolved) derive(f Field, formula Formula, seconds int64) (value int64, known bool) {
	if formula == FormulaMinutes {
		minutes := ceilDiv(seconds, 60)
		if f == FieldPeriod {
			return ceilDiv(seconds, minutes), true
		}
		return minutes, true
	}
	span, period, known := r.budgetTerms(seconds)
	if !known {
		return 0, false
	}
	if formula == FormulaPeriods {
		return ceilDiv(seconds, period), true
	}
	return FailuresToSpan(span, period), true
}

// budgetTerms returns the part of a budget that failures must span, and the period.
func (r *Resolved) budgetTerms(budget int64) (span, period int64, known bool) {
	period, periodKnown := r.Value(FieldPeriod)
	known = periodKnown && period > 0
	if r.Kind != Startup {
		return budget, period, known
	}
	// The initial delay covers the first part of a startup probe's budget.
	delay, delayKnown := r.Value(FieldInitialDelay)
	covered := Schedule{Delay: delay}.FirstAttempt().Earliest
	return max(budget-covered, 0), period, known && delayKnown
}

// CompletedActions returns the handlers with what their platform fills in or puts in their place. The result must not be changed.
func (r *Resolved) CompletedActions() []Action {
	complete := r.platformTable().Complete
	if complete == nil || r.IsPart() || r.Unknown(FieldHandler) {
		return r.Actions
	}
	return complete(r, cmp.Or(r.container, noContainer))
}

// EffectiveActions returns the completed handlers with their defaults filled in. Those of a [Part] get none.
func (r *Resolved) EffectiveActions() []Action {
	if r == nil {
		return nil
	}
	if r.IsPart() {
		return slices.Clone(r.Actions)
	}
	completed := r.CompletedActions()
	actions := make([]Action, len(completed))
	for i := range completed {
		actions[i] = completed[i].withDefaults()
		for _, g := range r.Gaps {
			text := actions[i].Text(g.Field)
			if text != nil && g.Handler == actions[i].Type {
				*text = nil
			}
		}
	}
	return actions
}

// HasHandler reports whether the probe's only handler has every field that asked gives.
func (r *Resolved) HasHandler(asked *Action) bool {
	if r == nil || asked == nil || len(r.Actions) != 1 || r.Actions[0].Type != asked.Type {
		return false
	}
	merged := r.Actions[0].Merged(asked)
	return equalAction(r.Actions[0].withDefaults(), merged.withDefaults())
}

// Source returns where the effective value of a field comes from.
func (r *Resolved) Source(f Field) Source {
	if r == nil {
		return Source{}
	}
	if foreign := r.ForeignHandler(); foreign != "" && f == FieldHandler {
		return Source{Layer: LayerWritten, Key: foreign}
	}
	if r.Unknown(f) {
		return Source{Layer: LayerUnknown, Key: r.pathOf(f)}
	}
	if f == FieldPort && r.platformReplacesPort() {
		return Source{Layer: LayerPlatformDefault}
	}
	i := r.overriddenIndex(f)
	if i >= 0 {
		return r.overridden[i].source
	}
	if r.isWritten(f) {
		return Source{Layer: LayerWritten, Key: r.pathOf(f)}
	}
	_, layer := r.ownerDefault(f)
	if layer == LayerDerived {
		return Source{Layer: layer, Key: r.container.Defaults.setting(r.Kind, f).Derive.From}
	}
	return Source{Layer: cmp.Or(layer, LayerPlatformDefault)}
}

func (r *Resolved) platformReplacesPort() bool {
	if r.platformTable().Complete == nil || len(r.Actions) == 0 || r.Actions[0].Port == nil {
		return false
	}
	written := r.Actions[0].Port
	return written.Type == intstr.Int && *written != deref(r.CompletedActions()[0].Port)
}

// isWritten reports whether the probe gives a field a value that no default replaces.
func (r *Resolved) isWritten(f Field) bool {
	if f.IsNumber() {
		_, set := r.explicit(f)
		return set
	}
	if len(r.Actions) == 0 {
		return false
	}
	if f == FieldHandler {
		return true
	}
	text := r.Actions[0].Text(f)
	if text != nil {
		return deref(*text) != ""
	}
	return r.Actions[0].Has(f)
}

// pathOf leads from the probe to a field.
func (r *Resolved) pathOf(f Field) string {
	if f.IsNumber() {
		return string(f)
	}
	if len(r.Actions) == 0 {
		return ""
	}
	return r.Actions[0].Type.PathTo(f)
}

// isOverridden reports whether a step has set a field.
func (r *Resolved) isOverridden(f Field) bool { return r.overriddenIndex(f) >= 0 }

func (r *Resolved) overriddenIndex(f Field) int {
	return slices.IndexFunc(r.overridden, func(s fieldSource) bool { return s.field == f })
}

func (r *Resolved) setSource(f Field, source Source) {
	i := r.overriddenIndex(f)
	if i >= 0 {
		r.overridden[i].source = source
	} else {
		r.overridden = append(r.overridden, fieldSource{field: f, source: source})
	}
}

// dropGaps forgets the gaps that an override has taken the place of.
func (r *Resolved) dropGaps(replaced func(Gap) bool) {
	if slices.ContainsFunc(r.Gaps, replaced) {
		r.Gaps = slices.DeleteFunc(slices.Clone(r.Gaps), replaced)
	}
}

// newError returns an error about this probe, with no path and no cause yet.
func (r *Resolved) newError(code Code, f Field, message, hint string) Diagnostic {
	return Diagnostic{
		Code:      code,
		Severity:  SeverityError,
		Container: cmp.Or(r.container, noContainer).Name,
		Kind:      r.Kind,
		Field:     f,
		Message:   message,
		Hint:      hint,
	}
}
