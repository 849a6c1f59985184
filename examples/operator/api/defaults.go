package api

import "github.com/probesmith/probesmith/probe"

// CacheStartSeconds names the parameter that the cache's startup probe is worked out from.
const CacheStartSeconds = "spec.cacheStartSeconds"

// FrontendDefaults feeds the controller, the CRD and the README.
var FrontendDefaults = &probe.Defaults{
	Liveness: probe.Settings{InitialDelaySeconds: probe.Setting{Default: 30}},
}

// CacheDefaults feeds the controller, the CRD and the README.
var CacheDefaults = &probe.Defaults{
	Liveness: probe.Settings{
		PeriodSeconds:    probe.Setting{Default: 15, Max: 300},
		TimeoutSeconds:   probe.Setting{Default: 5},
		FailureThreshold: probe.Setting{Default: 5},
	},
	Startup: probe.Settings{
		TimeoutSeconds:   probe.Setting{Default: 5},
		FailureThreshold: probe.Setting{Derive: probe.Derivation{From: CacheStartSeconds, Default: 300}},
	},
}
