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

// judge compares what the probes do, not how they are written, so a no-op
// passes. It returns the probe to keep: locked parts stay as written.
func (l Lock) judge(before, after *Resolved, last *Step) (*Resolved, []Diagnostic) {
	if l == Unlocked || (before == nil && after == nil) {
		return after, nil
	}
	refuse := func(r *Resolved, f Field, what string) (*Resolved, []Diagnostic) {
		hint := "change the pod's annotation, or leave this workload out of the policy's target"
		if l != LockHandlers && l != LockAll {
			hint = "the lock is neither handlers nor all, so it counts as all"
		}
		d := r.diagnostic(CodeLocked, f, "", fmt.Sprintf("the annotation %s: %q forbids %s", LockAnnotation, string(l), what), hint)
		d.Cause = r.cause(last, f)
		return nil, []Diagnostic{d}
	}
	switch {
	case before == nil:
		return refuse(after, FieldHandler, "adding a probe")
	case after == nil:
		return refuse(before, FieldHandler, "removing a probe")
	case !EqualActions(before.EffectiveActions(), after.EffectiveActions()) || before.Unknown(FieldHandler) != after.Unknown(FieldHandler):
		return refuse(after, FieldHandler, "changing the handler")
	case l == LockHandlers:
		after.Actions = before.Actions
		return after, nil
	}
	for _, f := range NumberFields() {
		was, wasKnown := before.Value(f)
		if now, known := after.Value(f); now != was || known != wasKnown {
			return refuse(after, f, "changing "+string(f))
		}
	}
	return before, nil
}
