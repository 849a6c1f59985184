// Package kubernetes is the platform whose probes the kubelet runs.
package kubernetes

import (
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/probe/engine"
)

// Platform is Kubernetes.
type Platform struct{}

var (
	table  = engine.Kubernetes()
	timing = model.Timing{
		HasKubelet:     true,
		Kill:           &model.Kill{LeastGraceSeconds: 2},
		LosesTraffic:   "leaves Services",
		RegainsTraffic: "rejoins them",
	}
)

// Table implements [model.Platform].
func (Platform) Table() *engine.Platform { return table }

// Timing implements [model.Platform].
func (Platform) Timing() model.Timing { return timing }

// Holds implements [model.Platform]. The general rules are written for Kubernetes.
func (Platform) Holds(string) bool { return true }

// Rules implements [platform.Platform].
func (Platform) Rules() []platform.Rule { return nil }

// Targets implements [platform.Platform].
func (Platform) Targets() []platform.Target {
	return []platform.Target{{Table: table, Skeleton: skeleton}}
}
