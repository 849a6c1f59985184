package engine

import (
	"cmp"
	"fmt"
	"math"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Defaults declares the values, ranges and derivations of the three probes. An
// operator declares them once, for its code, its CRD and its docs. What it
// leaves out is the platform's.
type Defaults struct {
	Liveness  Settings `json:"liveness,omitzero"`
	Readiness Settings `json:"readiness,omitzero"`
	Startup   Settings `json:"startup,omitzero"`
}

// Settings declares the numbers of one probe.
type Settings struct {
	InitialDelaySeconds           Setting `json:"initialDelaySeconds,omitzero"`
	PeriodSeconds                 Setting `json:"periodSeconds,omitzero"`
	TimeoutSeconds                Setting `json:"timeoutSeconds,omitzero"`
	SuccessThreshold              Setting `json:"successThreshold,omitzero"`
	FailureThreshold              Setting `json:"failureThreshold,omitzero"`
	TerminationGracePeriodSeconds Setting `json:"terminationGracePeriodSeconds,omitzero"`
}

// Setting declares one number. A zero field declares nothing.
type Setting struct {
	// Default applies when nothing sets the number.
	Default int64 `json:"default,omitempty"`
	// Min and Max bound it, both included.
	Min int64 `json:"min,omitempty"`
	Max int64 `json:"max,omitempty"`
	// Unsupported means that it cannot be set at all.
	Unsupported bool `json:"unsupported,omitempty"`
	// Derive works the default out from a parameter. With no value for that, Default applies.
	Derive Derivation `json:"derive,omitzero"`
}

// Derivation works a failure threshold out from a number of seconds.
type Derivation struct {
	// From names the parameter, best by its path in the resource, as in "spec.startBudgetSeconds".
	From string `json:"from"`
	// Default is the parameter's value when none is given.
	Default int64 `json:"default,omitempty"`
	// Formula is [FormulaBudget] unless it is set.
	Formula Formula `json:"formula,omitempty"`
}

// Formula is a way to turn seconds into a failure threshold.
type Formula string

// The formulas.
const (
	// FormulaBudget gives the smallest threshold that is sure to allow that long, as [Rule.BudgetSeconds] does.
	FormulaBudget Formula = ""
	// FormulaPeriods divides by the effective period and rounds up, which allows about one period less.
	FormulaPeriods Formula = "periods"
	// FormulaMinutes gives one attempt for each minute begun. On the period, it spreads the seconds over those.
	FormulaMinutes Formula = "minutes"
)

// Setting returns the declaration for one of the [NumberFields] of one probe.
func (d *Defaults) Setting(k Kind, f Field) Setting { return *d.setting(k, f) }

var nothingDeclared Setting

// setting is [Defaults.Setting] without the copy. What it points to must not be changed.
func (d *Defaults) setting(k Kind, f Field) *Setting {
	s := d.For(k).Of(f)
	if s == nil {
		return &nothingDeclared
	}
	return s
}

// For returns the address of one probe's settings, or nil.
func (d *Defaults) For(k Kind) *Settings {
	if d == nil {
		return nil
	}
	switch k {
	case Liveness:
		return &d.Liveness
	case Readiness:
		return &d.Readiness
	case Startup:
		return &d.Startup
	}
	return nil
}

// Of returns the address of the setting for one of the [NumberFields], or nil.
func (s *Settings) Of(f Field) *Setting {
	if s == nil {
		return nil
	}
	switch f {
	case FieldInitialDelay:
		return &s.InitialDelaySeconds
	case FieldPeriod:
		return &s.PeriodSeconds
	case FieldTimeout:
		return &s.TimeoutSeconds
	case FieldSuccessThreshold:
		return &s.SuccessThreshold
	case FieldFailureThreshold:
		return &s.FailureThreshold
	case FieldGracePeriod:
		return &s.TerminationGracePeriodSeconds
	}
	return nil
}

// ceiling is the largest value that f may take.
func (s *Setting) ceiling(f Field) int64 {
	switch {
	case s.Max != 0:
		return s.Max
	case f == FieldGracePeriod:
		return math.MaxInt64
	}
	return math.MaxInt32
}

// Validate returns the mistakes in a declaration, such as a default outside its own range.
func (d *Defaults) Validate() field.ErrorList {
	var errs field.ErrorList
	for _, k := range Kinds() {
		for _, f := range NumberFields() {
			err := d.validateSetting(k, f)
			if err != nil {
				errs = append(errs, err)
			}
		}
	}
	return errs
}

func (d *Defaults) validateSetting(k Kind, f Field) *field.Error {
	own := d.setting(k, f)
	declaresNoValue := *own == Setting{Unsupported: own.Unsupported}
	if declaresNoValue {
		return nil
	}
	path := field.NewPath(k.String(), string(f))
	platform := kubernetes.Defaults.setting(k, f)
	if platform.Unsupported {
		return field.Forbidden(path, "Kubernetes does not allow this field on this probe")
	}

	low, high := d.Range(k, f)
	value := cmp.Or(own.Default, platform.Default)
	// A grace period of 0 is none: the pod's applies.
	hasDefault := value != 0 || f != FieldGracePeriod
	if low > high || (hasDefault && (value < low || value > high)) {
		return field.Invalid(path, value, fmt.Sprintf("the default must be from %d to %d", low, high))
	}
	if own.Derive != (Derivation{}) && !own.Derive.worksFor(f) {
		return field.Invalid(path.Child("derive"), own.Derive.Formula, "needs a parameter, and a formula for this field")
	}
	return nil
}

// Range returns the values that both the declaration and Kubernetes allow for one of the [NumberFields].
func (d *Defaults) Range(k Kind, f Field) (low, high int64) {
	own := d.setting(k, f)
	platform := kubernetes.Defaults.setting(k, f)
	return max(own.Min, platform.Min), min(own.ceiling(f), platform.ceiling(f))
}

// worksFor reports whether the derivation names a parameter, and a formula that can give a value for f.
func (d Derivation) worksFor(f Field) bool {
	if d.From == "" {
		return false
	}
	switch d.Formula {
	case FormulaMinutes:
		return f == FieldFailureThreshold || f == FieldPeriod
	case FormulaBudget, FormulaPeriods:
		return f == FieldFailureThreshold
	}
	return false
}
