package engine

import "slices"

// Part marks a container that something else completes, as a base completes a
// kustomize patch, and an operator a container in its resource. Whatever a part
// does not write is unknown: it gets no defaults, and a probe that it lacks may
// still be there.
type Part struct {
	// Deletes is indexed by [Kind]. It marks the probes that the part takes out of the whole, as with a null.
	Deletes [kindCount]bool
	// MayBeNew says that what completes the part may have no container of this name.
	MayBeNew bool
}

// IsPlain reports whether the rule only sets numbers. Such a rule means the same whatever else the probe holds.
func (r *Rule) IsPlain() bool {
	return r.AtLeast == nil && r.AtMost == nil && r.needsWholeFor() == ""
}

// needsWholeFor names what the rule does that depends on the whole probe, or
// returns "". Bounds are left to [merger.applyBounds], since a written value may meet them.
func (r *Rule) needsWholeFor() string {
	strategy := r.EffectiveStrategy()
	switch {
	case strategy == Remove:
		return "removing a probe"
	case strategy == Replace:
		return "replacing a probe"
	case strategy == AddIfMissing:
		return "adding a probe"
	case r.From != "":
		return "copying a probe with from"
	case r.Handler != (Handler{}):
		return "changing a handler"
	case r.BudgetSeconds != nil:
		return "a budget"
	case r.IfHandler != "":
		return "ifHandler"
	}
	return ""
}

// canAdd reports whether the step adds a probe that is missing.
func (s *Step) canAdd() bool {
	if s.Rule.From != "" || s.Rule.EffectiveStrategy() == AddIfMissing {
		return true
	}
	if s.Pattern && s.Rule.EffectiveStrategy() == Merge {
		return false
	}
	return s.Rule.hasCompleteHandler()
}

// screenForPart returns the steps that a part can take. Of the others, a step
// is refused if the part has a say in its outcome. Otherwise it is missed, and
// so left to whatever completes the part.
func (r *resolver) screenForPart(steps []*Step) (taken []*Step) {
	refused := false
	for _, step := range steps {
		need := step.Rule.needsWholeFor()
		switch {
		case need == "":
			taken = append(taken, step)
		case r.container.partAffects(step):
			refused = true
			r.Diagnostics = append(r.Diagnostics, Diagnostic{
				Code:      CodeUnresolvable,
				Severity:  SeverityError,
				Container: r.container.Name,
				Kind:      step.Kind,
				Message:   need + needsTheWhole,
				Cause:     step.Source(""),
			})
		default:
			r.Missed = append(r.Missed, step)
		}
	}
	if refused {
		return nil
	}
	return taken
}

// needsTheWhole ends the message of every refusal in a [Part].
const needsTheWhole = " needs the whole container, but the input has only a part of it"

// partAffects reports whether applying a step to the rest of the container alone could give a wrong result.
func (c *Container) partAffects(step *Step) bool {
	mentions := func(k Kind) bool { return c.Probes[k] != nil || c.Part.Deletes[k] }
	original, copies := ParseKind(step.Rule.From)
	switch {
	case mentions(step.Kind), copies && mentions(original):
		return true
	case step.Rule.Handler != (Handler{}) && len(c.Ports) > 0:
		return true // the part may give a port's name another number
	}
	return c.Part.MayBeNew && step.canAdd()
}

// IsPart reports whether the probe is of a container that is a [Part].
func (r *Resolved) IsPart() bool { return r.container != nil && r.container.Part != nil }

// Unknown is [Written.Unknown], and is also true for a field that a [Part] does not write.
func (r *Resolved) Unknown(f Field) bool {
	if r.Written.Unknown(f) {
		return true
	}
	if !r.IsPart() {
		return false
	}
	switch {
	case f.IsNumber():
		_, written := r.explicit(f)
		return !written
	case f == FieldHandler:
		return len(r.Actions) == 0
	}
	return !slices.ContainsFunc(r.Actions, func(a Action) bool { return a.Has(f) })
}
