// Package containerapps is the platform Azure Container Apps. Its probes are written in one of two shapes,
// that of the ARM API and that of Terraform's azurerm provider, and each has its own table.
package containerapps

import (
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/probe/engine"
)

// The kinds that policies and reports use, whichever way the resource is written.
const (
	KindApp = "ContainerApp"
	KindJob = "ContainerAppJob"
)

// implicitStartSeconds is about what the startup probe allows that Azure probably adds.
const implicitStartSeconds = 240

// Platform is Container Apps, as one of its tables has it.
type Platform struct{ table *engine.Platform }

var armTable = ARMTable()

// New returns the platform as the ARM API has it.
func New() Platform { return Platform{table: armTable} }

// Table implements [model.Platform].
func (p Platform) Table() *engine.Platform { return p.table }

// Timing implements [model.Platform].
func (Platform) Timing() model.Timing {
	return model.Timing{
		ImplicitStartSeconds: implicitStartSeconds,
		LosesTraffic:         "loses its traffic",
		RegainsTraffic:       "gets it back",
	}
}

// Holds implements [model.Platform].
func (Platform) Holds(rule string) bool { return generalRules[rule] }

// Rules implements [platform.Platform].
func (Platform) Rules() []platform.Rule { return ownRules }

// Targets implements [platform.Platform].
func (Platform) Targets() []platform.Target {
	return []platform.Target{
		{Table: armTable, AlwaysWrites: armAlwaysWrites, Skeleton: armSkeleton},
		{Table: Releases[0].Table(false), AlwaysWrites: providerAlwaysWrites, Skeleton: providerSkeleton},
	}
}
