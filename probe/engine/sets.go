package engine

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

// Overrider is a [*Timing], an [*Override] or a [*Rule]. A nil one changes nothing.
type Overrider interface{ step() *Step }

func (r *Rule) step() *Step {
	if r == nil {
		return nil
	}
	return &Step{Rule: *r}
}

func (o *Override) step() *Step {
	if o == nil {
		return nil
	}
	return &Step{Rule: Rule{Override: *o}}
}

func (t *Timing) step() *Step {
	if t == nil {
		return nil
	}
	return &Step{Rule: Rule{Override: Override{Timing: *t}}}
}

// Set is a [*TimingSet] or an [*OverrideSet]. A nil one changes nothing.
type Set interface{ steps() [kindCount]*Step }

func (s *TimingSet) steps() (steps [kindCount]*Step) {
	if s == nil {
		return steps
	}
	return [...]*Step{s.LivenessProbe.step(), s.ReadinessProbe.step(), s.StartupProbe.step()}
}

func (s *OverrideSet) steps() (steps [kindCount]*Step) {
	if s == nil {
		return steps
	}
	return [...]*Step{s.LivenessProbe.step(), s.ReadinessProbe.step(), s.StartupProbe.step()}
}
