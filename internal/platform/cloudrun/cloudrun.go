// Package cloudrun is the platform Google Cloud Run. docs/cloud-run.md gives the source of each limit.
package cloudrun

import (
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/probe/engine"
)

const name = "cloud-run"

// Kind is what Cloud Run runs.
type Kind uint8

// The kinds.
const (
	Service Kind = iota
	Job
	WorkerPool
)

func (k Kind) String() string { return [...]string{"service", "job", "worker pool"}[k] }

// takes reports whether the kind has probes of a kind.
func (k Kind) takes(probe engine.Kind) bool {
	return k == Service || probe == engine.Startup || (k == WorkerPool && probe == engine.Liveness)
}

// implicitStartSeconds is what the TCP probe allows that a service gets in the place of a startup probe.
const implicitStartSeconds = 240

// Workload is what the limits of a probe depend on.
type Workload struct {
	Kind   Kind
	HasGPU bool
	// Dependencies names the containers that others wait for.
	Dependencies []string
	// RevisionName is empty unless the template fixes it.
	RevisionName string
	// LacksReadinessHeaders is for a file that has no way to give them.
	LacksReadinessHeaders bool
}

// Platform is Cloud Run, as it treats one workload.
type Platform struct{ table *engine.Platform }

// New returns the platform for a service with no GPU.
func New() Platform { return Platform{table: (&Workload{}).table()} }

// Table implements [model.Platform].
func (p Platform) Table() *engine.Platform { return p.table }

// Timing implements [model.Platform]. A kill has no grace period, and the notes of each probe say so.
func (p Platform) Timing() model.Timing {
	return model.Timing{
		ImplicitStartSeconds: p.table.ImplicitStartSeconds,
		LosesTraffic:         "gets no new requests",
		RegainsTraffic:       "gets them again",
	}
}

// generalRules are those that hold. The others are about what Cloud Run lacks, such as commands, Services and meshes.
var generalRules = []string{
	"multiple-handlers", "no-handler", "unknown-field", "invalid-value", "success-threshold", "probe-grace-invalid",
	"probe-not-allowed", "null-probe", "port-mismatch", "path-mismatch", "http-variable", "literal-credential",
	"liveness-tight-timeout", "slow-liveness-kill", "liveness-equals-readiness", "liveness-deep-path", "liveness-dependency",
}

// Holds implements [model.Platform].
func (Platform) Holds(rule string) bool { return slices.Contains(generalRules, rule) }

// Rules implements [platform.Platform].
func (Platform) Rules() []platform.Rule {
	return []platform.Rule{overCap, awaitedWithoutStartup, aboveOlderLimit}
}

// Targets implements [platform.Platform].
func (p Platform) Targets() []platform.Target {
	jobs := &Workload{Kind: Job}
	return []platform.Target{{Table: p.table, JobTable: jobs.table(), AlwaysWrites: alwaysWrites, Skeleton: skeleton}}
}

// Take makes a pod, which has its containers and their ports, one of Cloud Run.
func (w *Workload) Take(pod *model.Pod) {
	pod.Platform = Platform{table: w.table()}
	pod.RunsToEnd = w.Kind == Job
	for i, c := range pod.Containers {
		if slices.Contains(w.Dependencies, c.Name) {
			c.NeededFor[engine.Startup] = "another container waits for this one"
		}
		getsRequests := w.Kind == Service && (len(c.Ports) > 0 || (i == 0 && len(pod.Containers) == 1))
		c.ExtraNotes = func(k engine.Kind, p *engine.Resolved) []string { return notes(&c.Container, k, p, getsRequests) }
		c.AdaptFinding = adaptFinding
	}
	pod.AddRemarks(func() []model.Finding { return remarks(pod) })
}
