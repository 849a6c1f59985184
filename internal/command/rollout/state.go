// Package rollout replaces the pods whose probes are not those that they would get now.
//
// [NewTask] and [Task.Next] decide everything, and are pure functions of what was observed.
// The rest reads a cluster, and carries out their steps. A step rests on the state of the pods
// and not on what an earlier run did, so the command can be stopped and run again at any time.
package rollout

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/cluster/health"
	"github.com/probesmith/probesmith/probe/engine"
)

// Workload is a workload's state at some moment.
type Workload struct {
	UID types.UID
	// Pods leaves out those that have ended.
	Pods []*Pod
	// Desired is how many pods it is meant to have.
	Desired int
	Strategy
	// Busy says what its own controller is in the middle of, or is empty.
	Busy string
	// KillsUnseen says that the user may not list events.
	KillsUnseen bool

	// isSizeGuessed says that nothing tells how many pods it is meant to have, so Desired is how many it has.
	isSizeGuessed bool
}

// Strategy is what a workload's own rolling update would allow.
type Strategy struct {
	// Surge and Unavailable are the pods that it may have too many, and too few.
	Surge, Unavailable int
	MinReady           time.Duration
	// Ordered says that a pod is made only once those with lower ordinals are ready.
	Ordered bool
	// HoldsBack says that a change to its template does not reach all its pods.
	HoldsBack bool
	// PerNode is for a DaemonSet, whose controller itself removes a pod that was set aside.
	PerNode bool
}

// Pod is a pod's state at some moment.
type Pod struct {
	Name    string
	UID     types.UID
	Created time.Time
	health.Pod
	// Stale is nil if it has the probes that it would get now.
	Stale []admission.Staleness
	// Leaving says that it is being deleted, and Asked that its operator has been told to replace it.
	Leaving, Asked bool
	// Aside says that it still serves, and that its controller no longer counts it and so makes another.
	Aside   bool
	Primary bool
	// Ordinal counts from zero in a StatefulSet, and is otherwise zero.
	Ordinal int
	// Pending lists what else would change if it were made again.
	Pending []string
	// Budgets are the disruption budgets that cover it. They are read only for the plan.
	Budgets []Budget

	address    string
	replicaSet types.UID
	labels     map[string]string
}

// Budget is what a PodDisruptionBudget means for an eviction.
type Budget struct {
	Name string
	// NeverAllows says that it lets no ready pod go, even with all its pods ready.
	NeverAllows bool
	// AllowsReady and AllowsUnready say whether it would let such a pod go now.
	AllowsReady, AllowsUnready bool
}

// Rights is what the user may do in a namespace.
type Rights struct {
	Evict, Delete, Patch bool
}

// where returns the pods that pass a test, and are not being deleted.
func (w *Workload) where(test func(*Pod) bool) (pods []*Pod) {
	for _, p := range w.Pods {
		if !p.Leaving && test(p) {
			pods = append(pods, p)
		}
	}
	return pods
}

// counted returns the pods that the workload's controller counts.
func (w *Workload) counted() []*Pod { return w.where(func(p *Pod) bool { return !p.Aside }) }

func (w *Workload) aside() []*Pod { return w.where(func(p *Pod) bool { return p.Aside }) }

func (w *Workload) updated() []*Pod { return w.where((*Pod).isUpdated) }

func (p *Pod) isUpdated() bool { return p.Stale == nil && !p.Aside }

// isBrokenByProbe reports whether a probe keeps killing a stale pod, or one that is about to change keeps it unready.
func (p *Pod) isBrokenByProbe(now time.Time) bool {
	if p.BeingKilled(now) != nil {
		return true
	}
	return slices.ContainsFunc(p.Containers, func(c health.Container) bool {
		failing, isFailing := c.FailingProbe()
		return isFailing && p.changes(c.Name, failing)
	})
}

func (p *Pod) changes(container string, k engine.Kind) bool {
	return slices.ContainsFunc(p.Stale, func(s admission.Staleness) bool { return s.Container.Name == container && s.Kind == k })
}

// restarting returns a container that has been restarted or killed and has not run quietly since, or nil.
func (p *Pod) restarting(now time.Time) *health.Container {
	for i := range p.Containers {
		if c := &p.Containers[i]; c.IsRestarting(now) {
			return c
		}
	}
	return nil
}

// provenAt returns when a ready pod will have outlived a soak.
func (p *Pod) provenAt(soak health.Watch) time.Time {
	from := p.Since
	for i := range p.Containers {
		if probed := p.Containers[i].Since.Add(soak.Delay); probed.After(from) {
			from = probed
		}
	}
	return from.Add(soak.Window)
}

func names(pods []*Pod) (all []string) {
	for _, p := range pods {
		all = append(all, p.Name)
	}
	return all
}
