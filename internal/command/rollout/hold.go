package rollout

import (
	"slices"
	"time"

	"github.com/probesmith/probesmith/internal/cluster/health"
	"github.com/probesmith/probesmith/internal/support/words"
)

// The functions here say what a step must wait for. Each returns the wait, and whether there is one.

func (m *Member) wait(reason string) Step { return Step{Verb: Wait, Member: m, Reason: reason} }

func (m *Member) waitFor(p *Pod, reason string, until time.Time) Step {
	if m.isNew(p) {
		return Step{Verb: Wait, Member: m, Reason: "the new pod " + p.Name + " " + reason, Until: until, IsOwnDoing: m.hasActed}
	}
	return Step{Verb: Wait, Member: m, Reason: p.Name + " " + reason, Until: until}
}

func (m *Member) waitForMissing(pods int) Step {
	return Step{Verb: Wait, Member: m, Reason: words.Count(pods, "pod") + " still to be created", IsOwnDoing: m.hasActed}
}

// holdsUpRescue keeps a stateful workload's unready pods to one at a time.
func (m *Member) holdsUpRescue(w *Workload, next *Pod, now time.Time) (Step, bool) {
	if missing := min(len(m.planned.Pods), w.Desired) - len(w.counted()); missing > 0 {
		return m.waitForMissing(missing), true
	}
	for _, p := range w.counted() {
		// Members that need a quorum never turn ready alone, so a later run does not wait for an earlier run's pod.
		isStarting := p.isUpdated() && (m.isNew(p) || now.Sub(p.Since) <= m.options.Timeout)
		if !p.Ready && (isStarting || (w.Ordered && p.Ordinal < next.Ordinal)) {
			return m.waitFor(p, "is not ready", time.Time{}), true
		}
	}
	return Step{}, false
}

// holdsUpReadyPods returns what to wait for before a ready pod may go: all are available, and the new probes have proved themselves.
func (m *Member) holdsUpReadyPods(w *Workload, now time.Time) (Step, bool) {
	if step, holds := m.holdsUpSurge(w, now); holds {
		return step, true
	}
	for _, p := range w.counted() {
		if available := p.Since.Add(w.MinReady); w.MinReady > 0 && now.Before(available) {
			return m.waitFor(p, "has not been ready for minReadySeconds", available), true
		}
	}
	return Step{}, false
}

// holdsUpSurge asks less, since to start a surge takes no pod away.
func (m *Member) holdsUpSurge(w *Workload, now time.Time) (Step, bool) {
	counted := w.counted()
	switch {
	case w.Busy != "":
		return m.wait(w.Busy), true
	case len(counted) > w.Desired && !w.PerNode:
		return m.wait("the workload has more pods than its replica count"), true
	}
	for _, p := range counted {
		if step, holds := m.holdsUpWhileUnwell(p, now); holds {
			return step, true
		}
	}
	if missing := w.Desired - len(counted); missing > 0 {
		return m.waitForMissing(missing), true
	}
	return m.holdsUpForSoak(w, now)
}

// holdsUpTheEnd returns what to wait for before the member counts as done: the pods that this run has caused are well.
func (m *Member) holdsUpTheEnd(w *Workload, now time.Time) (Step, bool) {
	if !m.hasActed {
		return Step{}, false
	}
	for _, p := range w.where(m.isNew) {
		if step, holds := m.holdsUpWhileUnwell(p, now); holds {
			return step, true
		}
	}
	if missing := min(len(m.planned.Pods), w.Desired) - len(w.counted()); missing > 0 {
		return m.waitForMissing(missing), true
	}
	// An ordered StatefulSet makes its later pods only now.
	if missing := w.Desired - len(w.counted()); missing > 0 && w.Ordered {
		return m.waitForMissing(missing), true
	}
	return m.holdsUpForSoak(w, now)
}

func (m *Member) holdsUpWhileUnwell(p *Pod, now time.Time) (Step, bool) {
	c := p.restarting(now)
	switch {
	case p.Unschedulable:
		return m.waitFor(p, "has no node", time.Time{}), true
	case !p.Ready:
		return m.waitFor(p, "is not ready", time.Time{}), true
	case c != nil && (p.isUpdated() || !m.chosen.Has(p.Name)):
		quiet, _ := c.QuietAt()
		return m.waitFor(p, "has restarted recently", quiet), true
	}
	return Step{}, false
}

// holdsUpForSoak holds while there are pods with the new probes, and none has outlived the soak.
func (m *Member) holdsUpForSoak(w *Workload, now time.Time) (Step, bool) {
	ready := w.where(func(p *Pod) bool { return p.isUpdated() && p.Ready })
	if ready == nil || m.Soak == (health.Watch{}) {
		return Step{}, false
	}
	first := slices.MinFunc(ready, func(a, b *Pod) int { return a.provenAt(m.Soak).Compare(b.provenAt(m.Soak)) })
	if proven := first.provenAt(m.Soak); now.Before(proven) {
		return m.waitFor(first, "is soaking", proven), true
	}
	return Step{}, false
}
