// Package probe gives an operator correct overrides for the health probes of its containers.
package probe

import "github.com/probesmith/probesmith/probe/engine"

// The types that an operator uses.
type (
	Timing      = engine.Timing
	TimingSet   = engine.TimingSet
	Override    = engine.Override
	OverrideSet = engine.OverrideSet
	Defaults    = engine.Defaults
	Settings    = engine.Settings
	Setting     = engine.Setting
	Derivation  = engine.Derivation
	Change      = engine.Change
	Result      = engine.Result
)

// The functions that an operator uses.
var (
	ApplyToTemplate  = engine.ApplyToTemplate
	ApplyToContainer = engine.ApplyToContainer
	ApplyToProbe     = engine.ApplyToProbe
	Join             = engine.Join
	MergePodTemplate = engine.MergePodTemplate
)
