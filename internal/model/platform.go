package model

import "github.com/probesmith/probesmith/probe/engine"

// Platform is what runs a pod's probes.
type Platform interface {
	// Table returns its defaults and limits. The table is shared: do not change it.
	Table() *engine.Platform
	Timing() Timing
	// Holds reports whether a general lint rule holds on it. Its own rules always do.
	Holds(rule string) bool
}

// Timing is what a platform does around the attempts of a probe.
type Timing struct {
	// ImplicitStartSeconds is the time to start that it may give a container which declares no startup probe.
	ImplicitStartSeconds int64
	// HasKubelet says that a kubelet runs the probes, which may be up to 2 s late.
	HasKubelet bool
	// Kill is nil where it is not known how a container is stopped.
	Kill *Kill
	// LosesTraffic and RegainsTraffic say what readiness decides, as in "leaves Services" and "rejoins them".
	LosesTraffic, RegainsTraffic string
}

// Kill is SIGTERM, and SIGKILL once the grace period is over.
type Kill struct {
	// LeastGraceSeconds holds whatever the pod or the probe asks for.
	LeastGraceSeconds int64
}
