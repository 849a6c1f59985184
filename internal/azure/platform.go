// Package azure finds the containers of Azure Container Apps in Terraform, in
// plans, in ARM templates and in the az command's files, and writes probes back.
//
// Each of those is first evaluated into one kind of tree, whose nodes remember
// where they came from. Probes are then read in one of two shapes: ARM's or azurerm's.
package azure

import (
	"github.com/hashicorp/go-version"

	"github.com/probesmith/probesmith/probe/engine"
)

// The names of the platforms.
const (
	NameARM     = "arm"
	NameAzurerm = "azurerm"
)

// specFailureCeiling is what the ARM specification says. The service takes more.
const specFailureCeiling = 10

// ARM returns the table of the Container Apps API.
func ARM() *engine.Platform {
	settings := func(failures, successes int64) engine.Settings {
		return engine.Settings{
			InitialDelaySeconds:           engine.Setting{Max: 60},
			PeriodSeconds:                 engine.Setting{Default: 10, Min: 1, Max: 240},
			TimeoutSeconds:                engine.Setting{Default: 1, Min: 1, Max: 240},
			SuccessThreshold:              engine.Setting{Default: 1, Min: 1, Max: successes},
			FailureThreshold:              engine.Setting{Default: 3, Min: 1, Max: failures},
			TerminationGracePeriodSeconds: engine.Setting{Max: 3600},
		}
	}
	return &engine.Platform{
		Name:     NameARM,
		Defaults: engine.Defaults{Liveness: settings(30, 1), Readiness: settings(48, 10), Startup: settings(240, 1)},
		Handlers: []engine.HandlerType{engine.HandlerHTTPGet, engine.HandlerTCPSocket},
		Lacks:    map[engine.Field]string{engine.FieldProtocol: "Container Apps have no httpGet.protocol"},
	}
}

// Release is a range of azurerm's versions that treat probes alike.
type Release struct {
	Name  string
	since *version.Version
	// failureCeiling, if set, holds for all three probes.
	failureCeiling int64
	// noDelay says that only liveness has initial_delay, and jobsDropDelay that a job's other probes take it and do not send it.
	noDelay, jobsDropDelay bool
}

// Releases lists them, newest first.
var Releases = []*Release{
	{Name: "4.66 and later", since: version.Must(version.NewVersion("4.66"))},
	{Name: "4.62 to 4.65", since: version.Must(version.NewVersion("4.62")), failureCeiling: 30},
	{Name: "4.7 to 4.61", since: version.Must(version.NewVersion("4.7")), failureCeiling: 30, jobsDropDelay: true},
	{Name: "before 4.7", since: version.Must(version.NewVersion("0")), failureCeiling: 10, noDelay: true},
}

// Platform returns the provider's table, for an app or a job.
func (r *Release) Platform(job bool) *engine.Platform {
	p := ARM()
	p.Name = NameAzurerm
	for _, k := range engine.Kinds() {
		s := p.Defaults.For(k)
		s.TerminationGracePeriodSeconds = engine.Setting{Unsupported: true}
		if r.failureCeiling != 0 {
			s.FailureThreshold.Max = r.failureCeiling
		}
		s.InitialDelaySeconds.Unsupported = k != engine.Liveness && (r.noDelay || (job && r.jobsDropDelay))
	}
	p.Defaults.Readiness.SuccessThreshold.Default = 3
	if p.Defaults.Liveness.InitialDelaySeconds.Default = 1; r.noDelay {
		p.Defaults.Liveness.InitialDelaySeconds.Min = 1
	}
	return p
}
