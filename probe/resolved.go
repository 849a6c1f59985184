package probe

import "slices"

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

// Platform returns the table that the probe was resolved against.
func (r *Resolved) Platform() *Platform { return r.platform }

// Value returns the effective value of one of the [NumberFields]. It is false
// for an unknown value, and for a grace period that is not set.
func (r *Resolved) Value(f Field) (int64, bool) {
	if r.Unknown(f) {
		return 0, false
	}
	if value, ok := r.explicit(f); ok {
		return value, true
	}
	return r.platform.Defaults.Setting(r.Kind, f).Default, f != FieldGracePeriod
}

// explicit returns a number that is written, and that the platform takes as written.
func (r *Resolved) explicit(f Field) (int64, bool) {
	value, set := r.Get(f)
	becomesDefault := value == 0 && r.platform.ZeroIsDefault && r.platform.Defaults.Setting(r.Kind, f).Default != 0
	return value, set && !becomesDefault
}

// EffectiveActions returns the handlers with their defaults filled in.
func (r *Resolved) EffectiveActions() []Action {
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

// Source returns where the effective value of a field comes from.
func (r *Resolved) Source(f Field) Source {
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
	return Source{Layer: LayerPlatformDefault}
}

// pathOf leads from the probe to a field.
func (r *Resolved) pathOf(f Field) string {
	if numbers := NumberFields(); slices.Contains(numbers[:], f) {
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
