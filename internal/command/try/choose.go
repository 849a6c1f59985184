// Package try chooses probes to run, and sums up how they did.
package try

import (
	"path"
	"slices"

	"github.com/probesmith/probesmith/internal/cluster"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/apply"
	"github.com/probesmith/probesmith/internal/prober"
	"github.com/probesmith/probesmith/probe/engine"
)

// Filter chooses probes. A nil list takes all.
type Filter struct {
	// Containers holds names or patterns.
	Containers []string
	Kinds      []engine.Kind
}

// Chosen is a container, and those of its probes that are to run.
type Chosen struct {
	Pod       *model.Pod
	Container *model.Container
	Probes    []*prober.Probe
}

// Choose returns the containers of an input that have a probe to run, as the applier's policies leave them.
func (f *Filter) Choose(in *pipeline.Input, applier *apply.Applier, at *prober.Target) (*apply.Visited[Chosen], error) {
	pods, err := apply.Visit(in, applier, "Reading", func(pod *model.Pod, resolutions []engine.Resolution) (all []Chosen) {
		for i, c := range pod.Containers {
			if probes := f.probesOf(c, &resolutions[i], at); probes != nil {
				all = append(all, Chosen{Pod: pod, Container: c, Probes: probes})
			}
		}
		return all
	})
	if err != nil {
		return nil, err
	}
	return &apply.Visited[Chosen]{Results: slices.Concat(pods.Results...), Findings: pods.Findings, Coverage: pods.Coverage}, nil
}

// probesOf returns them in the order in which they start.
func (f *Filter) probesOf(c *model.Container, r *engine.Resolution, at *prober.Target) (probes []*prober.Probe) {
	if !f.takesContainer(c.Name) {
		return nil
	}
	for _, k := range [...]engine.Kind{engine.Startup, engine.Liveness, engine.Readiness} {
		if r.After[k] == nil || (f.Kinds != nil && !slices.Contains(f.Kinds, k)) {
			continue
		}
		p := &prober.Probe{Target: at, Container: &c.Container, Resolved: r.After[k]}
		if c.UnknownBy != nil {
			p.UnknownBy = c.UnknownBy(k)
		}
		probes = append(probes, p)
	}
	return probes
}

func (f *Filter) takesContainer(name string) bool {
	return f.Containers == nil || slices.ContainsFunc(f.Containers, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}

// OnlyRunning narrows an input that has been read from a cluster to the pods that have an address.
func OnlyRunning(in *pipeline.Input) {
	isNamed := in.Keep
	in.Keep = func(pod *model.Pod) bool { return pod.State.Address != "" && isNamed(pod) }
}

// InOnePodEach keeps the containers of the first pod of each workload, and aims their probes at that pod.
// runsCommands allows exec probes.
func InOnePodEach(all []Chosen, client *cluster.Client, runsCommands bool) (kept []Chosen) {
	first := map[model.Workload]*model.Pod{}
	for _, c := range all {
		pod := c.Pod
		if first[pod.Workload] == nil {
			first[pod.Workload] = pod
		}
		if first[pod.Workload] != pod {
			continue
		}
		c.Aim(client, runsCommands)
		kept = append(kept, c)
	}
	return kept
}

// Aim points the probes at their running pod.
func (c *Chosen) Aim(client *cluster.Client, runsCommands bool) {
	for _, p := range c.Probes {
		p.Target = client.Target(c.Pod.Namespace, c.Pod.Object.Name, c.Pod.State.Address, c.Container.Name, runsCommands)
	}
}
