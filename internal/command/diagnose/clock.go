package diagnose

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/model"
)

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// newest returns the latest time that the pod's node has given.
func (p *Pod) newest() time.Time {
	newest := later(p.Started, p.Condition(corev1.ContainersReady).Since)
	for _, r := range p.Replicas {
		for _, run := range []*model.Run{r.State.Running, r.LastRun()} {
			if run != nil {
				newest = later(newest, later(run.Started, run.Finished))
			}
		}
	}
	for i := range p.Events {
		newest = later(newest, p.Events[i].Last)
	}
	return newest
}

// clockTolerance is how far two clocks may differ before that is worth a word.
const clockTolerance = 10 * time.Second

// clockAhead returns how far the node's clock is known to be ahead of the cluster's. It is negative if it is behind.
func (p *Pod) clockAhead(now time.Time) time.Duration {
	if ahead := p.newest().Sub(now); ahead > clockTolerance {
		return ahead
	}
	if behind := p.Created.Sub(p.Started); !p.Started.IsZero() && behind > clockTolerance {
		return -behind // no pod starts before it is made
	}
	return 0
}
