package engine

import "k8s.io/utils/ptr"

// Timing holds the numbers of a probe. A nil field is not set, which differs
// from zero: an initial delay of 0 overrides one of 30.
//
// +kubebuilder:object:generate=true
type Timing struct {
	// Seconds after the container starts during which it is not probed.
	// +kubebuilder:validation:Minimum=0
	InitialDelaySeconds *int32 `json:"initialDelaySeconds,omitempty"`

	// Seconds between attempts.
	// +kubebuilder:validation:Minimum=1
	PeriodSeconds *int32 `json:"periodSeconds,omitempty"`

	// Seconds after which an attempt counts as failed.
	// +kubebuilder:validation:Minimum=1
	TimeoutSeconds *int32 `json:"timeoutSeconds,omitempty"`

	// Successes in a row that count as healthy again. Must be 1 for liveness and startup.
	// +kubebuilder:validation:Minimum=1
	SuccessThreshold *int32 `json:"successThreshold,omitempty"`

	// Failures in a row that count as unhealthy.
	// +kubebuilder:validation:Minimum=1
	FailureThreshold *int32 `json:"failureThreshold,omitempty"`

	// Seconds between SIGTERM and SIGKILL when this probe kills the container. Not for readiness.
	// +kubebuilder:validation:Minimum=1
	TerminationGracePeriodSeconds *int64 `json:"terminationGracePeriodSeconds,omitempty"`
}

// Get returns one of the [NumberFields], and whether it is set.
func (t Timing) Get(f Field) (int64, bool) {
	if f == FieldGracePeriod && t.TerminationGracePeriodSeconds != nil {
		return *t.TerminationGracePeriodSeconds, true
	}
	slot := t.slot(f)
	if slot != nil && *slot != nil {
		return int64(**slot), true
	}
	return 0, false
}

// With returns a copy with one of the [NumberFields] set. The value must fit the field's type.
func (t Timing) With(f Field, value int64) Timing {
	if f == FieldGracePeriod {
		t.TerminationGracePeriodSeconds = ptr.To(value)
	}
	slot := t.slot(f)
	if slot != nil {
		*slot = ptr.To(int32(value))
	}
	return t
}

// Without returns a copy with one of the [NumberFields] not set.
func (t Timing) Without(f Field) Timing {
	if f == FieldGracePeriod {
		t.TerminationGracePeriodSeconds = nil
	}
	slot := t.slot(f)
	if slot != nil {
		*slot = nil
	}
	return t
}

// slot returns the address of one of the [TimingFields], or nil for any other field.
func (t *Timing) slot(f Field) **int32 {
	switch f {
	case FieldInitialDelay:
		return &t.InitialDelaySeconds
	case FieldPeriod:
		return &t.PeriodSeconds
	case FieldTimeout:
		return &t.TimeoutSeconds
	case FieldSuccessThreshold:
		return &t.SuccessThreshold
	case FieldFailureThreshold:
		return &t.FailureThreshold
	}
	return nil
}

func (t Timing) equal(other Timing) bool {
	for _, f := range NumberFields() {
		a, aSet := t.Get(f)
		b, bSet := other.Get(f)
		if a != b || aSet != bSet {
			return false
		}
	}
	return true
}
