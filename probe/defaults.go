package probe

import "github.com/probesmith/probesmith/probe/engine"

// Defaults declares the values, ranges and derivations of a container's probes.
// Declare them once, for your code, your CRD and your docs. What you leave out
// is Kubernetes' own.
//
// Its fields are Liveness, Readiness and Startup, each a [Settings]. Its method
// Validate returns the mistakes in a declaration, such as a default outside its own range.
type Defaults = engine.Defaults

// Settings declares the numbers of one probe. It has a [Setting] for each field
// of [Timing], under the same name.
type Settings = engine.Settings

// Setting declares one number. A zero field declares nothing.
//
//   - Default applies when the user does not set the number.
//   - Min and Max bound it, both included.
//   - Unsupported means that the user cannot set it at all.
//   - Derive, a [Derivation], works the default out from a parameter. If the parameter has no value, Default applies.
type Setting = engine.Setting

// Derivation works a failure threshold out from a number of seconds.
//
//   - From is the parameter's key in [Change.Parameters]. It is shown in the docs, so use a path such as "spec.startSeconds".
//   - Default is the parameter's value when none is given.
//   - Formula is [FormulaBudget] unless it is set.
type Derivation = engine.Derivation

// Formula is a way to turn seconds into a failure threshold.
type Formula = engine.Formula

// The formulas.
const (
	// FormulaBudget gives the smallest threshold that is sure to allow that many seconds.
	FormulaBudget = engine.FormulaBudget
	// FormulaPeriods divides by the effective period and rounds up, which allows about one period less.
	FormulaPeriods = engine.FormulaPeriods
	// FormulaMinutes gives one attempt for each minute begun. On PeriodSeconds, it spreads the seconds over those attempts.
	FormulaMinutes = engine.FormulaMinutes
)
