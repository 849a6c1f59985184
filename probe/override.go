package probe

import "github.com/probesmith/probesmith/probe/engine"

// Timing and Override are embedded in operators' resources, so they are defined
// types, and their fields name the engine's types directly. Older versions of
// controller-gen fail on an alias of a type in another package.

// Timing holds the numbers of a probe. A nil field is not set, which differs
// from zero: an initial delay of 0 overrides one of 30.
//
// Its fields are InitialDelaySeconds, PeriodSeconds, TimeoutSeconds,
// SuccessThreshold and FailureThreshold, each an *int32, and
// TerminationGracePeriodSeconds, an *int64.
//
// +kubebuilder:object:generate=true
type Timing engine.Timing

// Override changes one probe: its numbers, its handler or both. A handler of
// another type evicts the old one.
//
// +kubebuilder:object:generate=true
// +kubebuilder:validation:XValidation:rule="has(self.exec) ? !(has(self.httpGet) || has(self.tcpSocket) || has(self.grpc)) : has(self.httpGet) ? !(has(self.tcpSocket) || has(self.grpc)) : !(has(self.tcpSocket) && has(self.grpc))",message="may have only one of exec, httpGet, tcpSocket and grpc"
type Override struct {
	Timing         `json:",inline"`
	engine.Handler `json:",inline"`

	// How the override meets the existing probe: Merge (the default), Replace, AddIfMissing or Remove.
	// +kubebuilder:validation:Enum=Merge;Replace;AddIfMissing;Remove
	Strategy engine.Strategy `json:"strategy,omitempty"`

	// Another spelling of strategy: replace for Replace, delete for Remove, merge for Merge.
	// +kubebuilder:validation:Enum=merge;replace;delete
	Patch string `json:"$patch,omitempty"`
}

// Overrider is a [*Timing] or an [*Override]. A nil one changes nothing.
type Overrider interface {
	// step returns a new step that is not yet aimed at a probe, or nil.
	step() *engine.Step
}

func (t *Timing) step() *engine.Step {
	if t == nil {
		return nil
	}
	override := Override{Timing: *t}
	return override.step()
}

func (o *Override) step() *engine.Step {
	if o == nil {
		return nil
	}
	override := engine.Override{
		Timing:   engine.Timing(o.Timing),
		Handler:  o.Handler,
		Strategy: o.Strategy,
		Patch:    o.Patch,
	}
	return &engine.Step{Rule: engine.Rule{Override: override}}
}

// Strategy says how an [Override] meets the probe that is already there.
type Strategy = engine.Strategy

// The strategies.
const (
	// Merge lets the fields given win and keeps the rest. It is the default.
	Merge = engine.Merge
	// Replace makes the probe what is given, plus your [Defaults]. With no handler given, the old handler stays.
	Replace = engine.Replace
	// AddIfMissing adds the probe, and leaves an existing one alone.
	AddIfMissing = engine.AddIfMissing
	// Remove deletes the probe.
	Remove = engine.Remove
)

// Handler says how an [Override] probes the container. Set one of its fields
// Exec, HTTPGet, TCPSocket and GRPC. Inside each, a nil field keeps the old
// value, and "" or an empty list clears it.
type Handler = engine.Handler

// Exec runs a command in the container. Its field is Command.
type Exec = engine.Exec

// HTTPGet sends an HTTP GET. Its fields are Path, Port, Host, Scheme, HTTPHeaders
// and Protocol. Setting Protocol is an error unless your k8s.io/api has that field.
type HTTPGet = engine.HTTPGet

// TCPSocket opens a TCP connection. Its fields are Port and Host.
type TCPSocket = engine.TCPSocket

// GRPC calls the gRPC health service. Its fields are Port, which may be a name,
// Service and Mode. Setting Mode is an error unless your k8s.io/api has that field.
type GRPC = engine.GRPC
