package engine

// Strategy says how an override meets the probe that is already there.
type Strategy string

// The strategies.
const (
	// Merge lets the fields given win and keeps the rest. It is the default.
	Merge Strategy = "Merge"
	// Replace makes the probe exactly what is given. With no handler given, the old handler stays.
	Replace Strategy = "Replace"
	// AddIfMissing adds the probe, and leaves an existing one alone.
	AddIfMissing Strategy = "AddIfMissing"
	// Remove deletes the probe.
	Remove Strategy = "Remove"
)

// The values of "$patch", and the strategies that they stand for.
var patchStrategies = map[string]Strategy{"merge": Merge, "replace": Replace, "delete": Remove}

// Override changes one probe: its numbers, its handler or both. A handler of
// another type evicts the old one.
//
// +kubebuilder:object:generate=true
// +kubebuilder:validation:XValidation:rule="has(self.exec) ? !(has(self.httpGet) || has(self.tcpSocket) || has(self.grpc)) : has(self.httpGet) ? !(has(self.tcpSocket) || has(self.grpc)) : !(has(self.tcpSocket) && has(self.grpc))",message="may have only one of exec, httpGet, tcpSocket and grpc"
type Override struct {
	Timing  `json:",inline"`
	Handler `json:",inline"`

	// How the override meets the existing probe: Merge (the default), Replace, AddIfMissing or Remove.
	// +kubebuilder:validation:Enum=Merge;Replace;AddIfMissing;Remove
	Strategy Strategy `json:"strategy,omitempty"`

	// Another spelling of strategy: replace for Replace, delete for Remove, merge for Merge.
	// +kubebuilder:validation:Enum=merge;replace;delete
	Patch string `json:"$patch,omitempty"`
}

// EffectiveStrategy returns the strategy, however it is spelt. It is empty for a $patch that is not known.
func (o *Override) EffectiveStrategy() Strategy {
	if o == nil {
		return Merge
	}
	if o.Strategy != "" {
		return o.Strategy
	}
	if o.Patch != "" {
		return patchStrategies[o.Patch]
	}
	return Merge
}

// Rule is an override as a policy writes it: it may also have a condition, and
// values that are worked out from the probe that it meets.
//
// +kubebuilder:object:generate=true
type Rule struct {
	Override `json:",inline"`

	// Apply only where the probe has a handler of this type.
	// +kubebuilder:validation:Enum=exec;httpGet;tcpSocket;grpc
	IfHandler HandlerType `json:"ifHandler,omitempty"`

	// Copy the final handler and timeout of this other probe, such as livenessProbe.
	// +kubebuilder:validation:Enum=livenessProbe;readinessProbe;startupProbe
	From string `json:"from,omitempty"`

	// Set failureThreshold to the smallest value that tolerates this many seconds of failure.
	// +kubebuilder:validation:Minimum=1
	BudgetSeconds *int32 `json:"budgetSeconds,omitempty"`

	// Raise each of these timings that is below the value given.
	AtLeast *Bounds `json:"atLeast,omitempty"`

	// Lower each of these timings that is above the value given.
	AtMost *Bounds `json:"atMost,omitempty"`
}

// Bounds limit the effective values of the five timings.
//
// +kubebuilder:object:generate=true
type Bounds struct {
	// Bound on the initial delay.
	// +kubebuilder:validation:Minimum=0
	InitialDelaySeconds *int32 `json:"initialDelaySeconds,omitempty"`

	// Bound on the period.
	// +kubebuilder:validation:Minimum=1
	PeriodSeconds *int32 `json:"periodSeconds,omitempty"`

	// Bound on the timeout.
	// +kubebuilder:validation:Minimum=1
	TimeoutSeconds *int32 `json:"timeoutSeconds,omitempty"`

	// Bound on the success threshold.
	// +kubebuilder:validation:Minimum=1
	SuccessThreshold *int32 `json:"successThreshold,omitempty"`

	// Bound on the failure threshold.
	// +kubebuilder:validation:Minimum=1
	FailureThreshold *int32 `json:"failureThreshold,omitempty"`
}

func (b *Bounds) timing() Timing {
	if b == nil {
		return Timing{}
	}
	return Timing{
		InitialDelaySeconds: b.InitialDelaySeconds,
		PeriodSeconds:       b.PeriodSeconds,
		TimeoutSeconds:      b.TimeoutSeconds,
		SuccessThreshold:    b.SuccessThreshold,
		FailureThreshold:    b.FailureThreshold,
	}
}
