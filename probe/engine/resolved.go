package engine

import (
	"cmp"
	"math"
	"slices"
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
	if value, ok := r.explicit(f); ok {
		return value, true
	}
	if value, layer := r.ownerDefault(f); layer != "" {
		return value, layer != LayerUnknown
	}
	return r.table().Defaults.setting(r.Kind, f).Default, f != FieldGracePeriod
}

// table is Kubernetes' for a Resolved that [Resolve] has not made.
func (r *Resolved) table() *Platform { return cmp.Or(r.platform, kubernetes) }

// explicit returns a number that is written, and that the platform takes as written.
func (r *Resolved) explicit(f Field) (int64, bool) {
	value, set := r.Get(f)
	becomesDefault := set && value == 0 && r.table().ZeroIsDefault && r.table().Defaults.setting(r.Kind, f).Default != 0
	return value, set && !becomesDefault
}

// ownerDefault returns what the container's owner gives a number that is not
// set. The layer is empty if it gives nothing.
func (r *Resolved) ownerDefault(f Field) (int64, Layer) {
	if _, written := r.Get(f); written || r.container == nil || r.container.Defaults == nil {
		return 0, "" // a written zero reaches the platform, and gets its default
	}
	setting := r.container.Defaults.setting(r.Kind, f)
	seconds := cmp.Or(r.container.Parameters[setting.Derive.From], setting.Derive.Default)
	if seconds <= 0 || !setting.Derive.fits(f) {
		if setting.Default == 0 {
			return 0, ""
		}
		return setting.Default, LayerOwnerDefault
	}
	seconds = min(seconds, math.MaxInt32)

	value := ceilDiv(seconds, 60)
	if f == FieldPeriod {
		value = ceilDiv(seconds, value)
	} else if setting.Derive.Formula != FormulaMinutes {
		span, period, known := r.budgetTerms(seconds)
		if !known {
			return 0, LayerUnknown
		}
		value = FailuresToSpan(span, period)
		if setting.Derive.Formula == FormulaPeriods {
			value = ceilDiv(seconds, period)
		}
	}
	return min(max(value, setting.Min), setting.ceiling(f)), LayerDerived
}

// budgetTerms returns the part of a budget that failures must span, and the period.
func (r *Resolved) budgetTerms(budget int64) (span, period int64, known bool) {
	delay, delayKnown := r.Value(FieldInitialDelay)
	period, periodKnown := r.Value(FieldPeriod)
	if r.Kind == Startup {
		budget = max(budget-Schedule{Delay: delay}.FirstAttempt().Earliest, 0)
	}
	return budget, period, periodKnown && period > 0 && (delayKnown || r.Kind != Startup)
}

// EffectiveActions returns the handlers with their defaults filled in. Those of a [Part] get none.
func (r *Resolved) EffectiveActions() []Action {
	if r == nil {
		return nil
	}
	if r.IsPart() {
		return slices.Clone(r.Actions)
	}
	actions := make([]Action, len(r.Actions))
	for i := range r.Actions {
		actions[i] = r.Actions[i].withDefaults()
		for _, g := range r.Gaps {
			if text := actions[i].Text(g.Field); text != nil && g.Handler == actions[i].Type {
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
	return EqualActions([]Action{r.Actions[0].withDefaults()}, []Action{merged.withDefaults()})
}

// Source returns where the effective value of a field comes from.
func (r *Resolved) Source(f Field) Source {
	if r == nil {
		return Source{}
	}
	if r.Unknown(f) {
		return Source{Layer: LayerUnknown, Key: r.pathOf(f)}
	}
	if i := r.overriddenIndex(f); i >= 0 {
		return r.overridden[i].source
	}
	_, written := r.explicit(f)
	if !written && len(r.Actions) > 0 {
		a := &r.Actions[0]
		text := a.Text(f)
		written = f == FieldHandler || (a.Has(f) && (text == nil || **text != ""))
	}
	if written {
		return Source{Layer: LayerWritten, Key: r.pathOf(f)}
	}
	if _, layer := r.ownerDefault(f); layer == LayerDerived {
		return Source{Layer: layer, Key: r.container.Defaults.setting(r.Kind, f).Derive.From}
	} else if layer != "" {
		return Source{Layer: layer}
	}
	return Source{Layer: LayerPlatformDefault}
}

// pathOf leads from the probe to a field.
func (r *Resolved) pathOf(f Field) string {
	if f.IsNumber() {
		return string(f)
	}
	if len(r.Actions) == 0 {
		return ""
	}
	return handlerPath(r.Actions[0].Type, f)
}

func handlerPath(t HandlerType, f Field) string {
	if f == FieldHandler {
		return string(t)
	}
	return string(t) + "." + string(f)
}

func (r *Resolved) overriddenIndex(f Field) int {
	return slices.IndexFunc(r.overridden, func(s fieldSource) bool { return s.field == f })
}

func (r *Resolved) setSource(f Field, source Source) {
	if i := r.overriddenIndex(f); i >= 0 {
		r.overridden[i].source = source
	} else {
		r.overridden = append(r.overridden, fieldSource{f, source})
	}
}

// dropGaps forgets the gaps that an override has taken the place of.
func (r *Resolved) dropGaps(replaced func(Gap) bool) {
	if slices.ContainsFunc(r.Gaps, replaced) {
		r.Gaps = slices.DeleteFunc(slices.Clone(r.Gaps), replaced)
	}
}

// diagnostic starts an error about this probe.
func (r *Resolved) diagnostic(code Code, f Field, path, message, hint string) Diagnostic {
	return Diagnostic{
		Code: code, Severity: SeverityError, Container: r.container.Name, Kind: r.Kind,
		Field: f, Path: path, Message: message, Hint: hint,
	}
}
