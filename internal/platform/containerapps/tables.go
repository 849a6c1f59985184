package containerapps

import (
	"github.com/hashicorp/go-version"

	"github.com/probesmith/probesmith/probe/engine"
)

// ProviderName is that of Terraform's provider, and of its table.
const ProviderName = "azurerm"

// specFailureCeiling is what the ARM specification says. The service takes more.
const specFailureCeiling = 10

// ARMTable returns the table of the Container Apps API.
func ARMTable() *engine.Platform {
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
		Name:     "arm",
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
	failureCeiling       int64
	onlyLivenessHasDelay bool
	// jobsDropDelay says that a job's readiness and startup probes take initial_delay, and do not send it.
	jobsDropDelay bool
}

// Releases lists them, newest first.
var Releases = []*Release{
	{Name: "4.66 and later", since: version.Must(version.NewVersion("4.66"))},
	{Name: "4.62 to 4.65", since: version.Must(version.NewVersion("4.62")), failureCeiling: 30},
	{Name: "4.7 to 4.61", since: version.Must(version.NewVersion("4.7")), failureCeiling: 30, jobsDropDelay: true},
	{Name: "before 4.7", since: version.Must(version.NewVersion("0")), failureCeiling: 10, onlyLivenessHasDelay: true},
}

// Table returns the provider's, for an app or a job.
func (r *Release) Table(job bool) *engine.Platform {
	table := ARMTable()
	table.Name = ProviderName
	for _, k := range engine.Kinds() {
		s := table.Defaults.For(k)
		s.TerminationGracePeriodSeconds = engine.Setting{Unsupported: true}
		if r.failureCeiling != 0 {
			s.FailureThreshold.Max = r.failureCeiling
		}
		s.InitialDelaySeconds.Unsupported = k != engine.Liveness && (r.onlyLivenessHasDelay || (job && r.jobsDropDelay))
	}
	table.Defaults.Readiness.SuccessThreshold.Default = 3
	table.Defaults.Liveness.InitialDelaySeconds.Default = 1
	if r.onlyLivenessHasDelay {
		table.Defaults.Liveness.InitialDelaySeconds.Min = 1
	}
	return table
}
