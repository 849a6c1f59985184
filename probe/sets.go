package probe

import "github.com/probesmith/probesmith/probe/engine"

// The CEL rules in this package only test for presence or compare a number. The
// API server multiplies a rule's cost by the most items that a list could hold,
// and these stay within its budget in a list with no maxItems.

// TimingSet tunes the numbers of one container's probes. Their handlers stay the operator's.
//
// +kubebuilder:object:generate=true
type TimingSet struct {
	// Tunes the liveness probe.
	// +kubebuilder:validation:XValidation:rule="!has(self.successThreshold) || self.successThreshold == 1",message="successThreshold must be 1"
	LivenessProbe *Timing `json:"livenessProbe,omitempty"`

	// Tunes the readiness probe.
	// +kubebuilder:validation:XValidation:rule="!has(self.terminationGracePeriodSeconds)",message="a readiness probe takes no terminationGracePeriodSeconds"
	ReadinessProbe *Timing `json:"readinessProbe,omitempty"`

	// Tunes the startup probe.
	// +kubebuilder:validation:XValidation:rule="!has(self.successThreshold) || self.successThreshold == 1",message="successThreshold must be 1"
	StartupProbe *Timing `json:"startupProbe,omitempty"`
}

// OverrideSet overrides one container's probes, handlers included.
//
// +kubebuilder:object:generate=true
type OverrideSet struct {
	// Overrides the liveness probe.
	// +kubebuilder:validation:XValidation:rule="!has(self.successThreshold) || self.successThreshold == 1",message="successThreshold must be 1"
	LivenessProbe *Override `json:"livenessProbe,omitempty"`

	// Overrides the readiness probe.
	// +kubebuilder:validation:XValidation:rule="!has(self.terminationGracePeriodSeconds)",message="a readiness probe takes no terminationGracePeriodSeconds"
	ReadinessProbe *Override `json:"readinessProbe,omitempty"`

	// Overrides the startup probe.
	// +kubebuilder:validation:XValidation:rule="!has(self.successThreshold) || self.successThreshold == 1",message="successThreshold must be 1"
	StartupProbe *Override `json:"startupProbe,omitempty"`
}

// Set is a [*TimingSet] or an [*OverrideSet]. A nil one changes nothing.
type Set interface {
	steps() stepsByKind
}

// stepsByKind is indexed by [Kind]. It has nil for a probe with no override.
type stepsByKind [kindCount]*engine.Step

const kindCount = 3

func (s *TimingSet) steps() stepsByKind {
	if s == nil {
		return stepsByKind{}
	}
	return stepsByKind{
		Liveness:  s.LivenessProbe.step(),
		Readiness: s.ReadinessProbe.step(),
		Startup:   s.StartupProbe.step(),
	}
}

func (s *OverrideSet) steps() stepsByKind {
	if s == nil {
		return stepsByKind{}
	}
	return stepsByKind{
		Liveness:  s.LivenessProbe.step(),
		Readiness: s.ReadinessProbe.step(),
		Startup:   s.StartupProbe.step(),
	}
}
