package engine

import "fmt"

// LockAnnotation is the pod annotation that holds a [Lock].
const LockAnnotation = "probesmith.dev/lock"

// Lock limits what overrides may do to a pod's probes. A value that is not
// known counts as [LockAll], so that a misspelt lock still protects.
type Lock string

// The locks.
const (
	Unlocked Lock = ""
	// LockHandlers allows changes to the numbers only.
	LockHandlers Lock = "handlers"
	// LockAll allows no change.
	LockAll Lock = "all"
)

// enforce compares what the probes do, not how they are written, so a change
// with no effect passes. It returns the probe to keep, whose locked parts stay
// as written, or else the refusal. last is the last step that applied.
func (l Lock) enforce(before, after *Resolved, last *Step) (*Resolved, []Diagnostic) {
	switch {
	case l == Unlocked || (before == nil && after == nil):
		return after, nil
	case before == nil:
		return nil, l.refusal(after, FieldHandler, "adding a probe", last)
	case after == nil:
		return nil, l.refusal(before, FieldHandler, "removing a probe", last)
	case !sameHandler(before, after):
		return nil, l.refusal(after, FieldHandler, "changing the handler", last)
	case l == LockHandlers:
		after.Actions = before.Actions
		return after, nil
	}
	for _, f := range NumberFields() {
		was, wasKnown := before.Value(f)
		now, nowKnown := after.Value(f)
		if now != was || nowKnown != wasKnown {
			return nil, l.refusal(after, f, "changing "+string(f), last)
		}
	}
	return before, nil
}

func sameHandler(a, b *Resolved) bool {
	return EqualActions(a.EffectiveActions(), b.EffectiveActions()) && a.Unknown(FieldHandler) == b.Unknown(FieldHandler)
}

func (l Lock) refusal(probe *Resolved, f Field, forbidden string, last *Step) []Diagnostic {
	message := fmt.Sprintf("the annotation %s: %q forbids %s", LockAnnotation, string(l), forbidden)
	hint := "change the pod's annotation, or leave this workload out of the policy's target"
	if l != LockHandlers && l != LockAll {
		hint = "the annotation's value is neither handlers nor all, so it counts as all"
	}
	d := probe.newError(CodeLocked, f, message, hint)
	d.Cause = probe.cause(last, f)
	return []Diagnostic{d}
}
