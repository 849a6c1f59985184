package probe

import "github.com/probesmith/probesmith/probe/engine"

// Kind tells the three probes of a container apart.
type Kind = engine.Kind

// The kinds of probe.
const (
	Liveness  = engine.Liveness
	Readiness = engine.Readiness
	Startup   = engine.Startup
)

// Field names one setting of a probe, for [Result.Source]. Its value is the key that Kubernetes uses.
type Field = engine.Field

// The numbers of a probe.
const (
	FieldInitialDelay     = engine.FieldInitialDelay
	FieldPeriod           = engine.FieldPeriod
	FieldTimeout          = engine.FieldTimeout
	FieldSuccessThreshold = engine.FieldSuccessThreshold
	FieldFailureThreshold = engine.FieldFailureThreshold
	FieldGracePeriod      = engine.FieldGracePeriod
)

// The handler as a whole, and the fields inside one.
const (
	FieldHandler  = engine.FieldHandler
	FieldCommand  = engine.FieldCommand
	FieldPath     = engine.FieldPath
	FieldPort     = engine.FieldPort
	FieldHost     = engine.FieldHost
	FieldScheme   = engine.FieldScheme
	FieldHeaders  = engine.FieldHeaders
	FieldProtocol = engine.FieldProtocol
	FieldService  = engine.FieldService
	FieldMode     = engine.FieldMode
)

// Source says where a value comes from. Its field Layer is a [Layer]. Its field
// Key is the path within the user's override, such as "httpGet.path", or for
// [LayerDerived] the parameter's name.
type Source = engine.Source

// Layer is the kind of place that a value comes from.
type Layer = engine.Layer

// The layers.
const (
	// LayerWritten marks a value that the user wrote in an override.
	LayerWritten = engine.LayerWritten
	// LayerDerived marks a value that a [Derivation] gave.
	LayerDerived = engine.LayerDerived
	// LayerOwnerDefault marks a value from the operator's base or its [Defaults].
	LayerOwnerDefault = engine.LayerOwnerDefault
	// LayerPlatformDefault marks a value that Kubernetes fills in.
	LayerPlatformDefault = engine.LayerPlatformDefault
)
