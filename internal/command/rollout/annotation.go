package rollout

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/probesmith/probesmith/internal/cluster/health"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/internal/support/words"
)

// An annotation hands the restart to an operator, which cannot be told to wait. So one pod of
// each workload is first replaced as a trial, and the annotation follows once that has soaked.

// needsAnnotation is false where replacing pods one by one is enough, or the annotation would not replace them.
func (t *Task) needsAnnotation() bool {
	if !t.Members[0].Restart.Method.RestartsAll() {
		return false
	}
	needed := false
	for _, m := range t.Members {
		ready := m.whenReady()
		if len(ready) > 0 && m.planned.HoldsBack {
			return false
		}
		isOnlyTheTrial := len(ready) == 1 && m.mayTry(ready[0].Pod) && m.obstacleToEvicting(ready[0].Pod) == ""
		needed = needed || (len(ready) > 0 && !isOnlyTheTrial)
	}
	return needed
}

// mayTry reports whether a ready pod can be replaced without its operator. Kubernetes' own controllers take
// pods blindly anyway. Of an operator's own pods, only one that is known to be no primary can be.
func (m *Member) mayTry(p *Pod) bool {
	return kinds.Named(m.Kind).BuiltIn || (m.planned.Desired > 1 && m.Restart.Primary != nil && !p.Primary)
}

func (t *Task) planAnnotation(mayAnnotate bool) {
	for _, m := range t.Members {
		ready := m.whenReady()
		needsTrial := len(ready) > 1 && len(ready) == len(m.Fates) && m.planned.updated() == nil && m.Soak != health.Watch{}
		m.hasTrial = needsTrial && m.mayTry(ready[0].Pod)
		m.lacksTrial = needsTrial && !m.hasTrial
		for _, f := range ready {
			f.Way = ByRestart
		}
		hasFate := map[*Pod]bool{}
		for _, f := range m.Fates {
			hasFate[f.Pod] = true
		}
		for _, p := range inOrder(m.planned, m.planned.counted(), m.at) {
			if !hasFate[p] && !m.isKept(p) {
				m.Fates = append(m.Fates, &Fate{Pod: p, Way: ByRestart})
			}
		}
		for _, f := range ready {
			if m.isKept(f.Pod) {
				f.block("the operator does not replace the primary; switch over to another pod, and run rollout again")
			}
		}
	}
	isStale := func(f *Fate) bool { return f.Way == ByRestart && f.Stale != nil }
	if !t.hasFate(isStale) {
		t.dropAnnotation("")
	} else if !mayAnnotate {
		t.dropAnnotation("the restart needs the right to patch " + t.Members[0].annotated())
	}
}

func (m *Member) isKept(p *Pod) bool { return m.KeepsPrimary && p.Primary }

func (m *Member) annotated() string { return m.Annotated.Kind + "/" + m.Annotated.Name }

// blockTogether gives up the annotation if it would restart a pod that is blocked.
func (t *Task) blockTogether() {
	for _, m := range t.Members {
		for _, f := range m.Fates {
			if t.Annotates && f.Way == Blocked && !m.isKept(f.Pod) {
				t.dropAnnotation(f.Why)
			}
		}
	}
}

// dropAnnotation blocks the chosen pods that it would have restarted, and forgets the others.
func (t *Task) dropAnnotation(why string) {
	t.Annotates = false
	for _, m := range t.Members {
		m.hasTrial, m.lacksTrial = false, false
		m.Fates = slices.DeleteFunc(m.Fates, func(f *Fate) bool { return !m.chosen.Has(f.Name) })
		for _, f := range m.Fates {
			if f.Way == ByRestart {
				f.block(why)
			}
		}
	}
}

// nextForAnnotation is [Task.Next] once the members have nothing to do by themselves.
func (t *Task) nextForAnnotation(workloads []*Workload, now time.Time) Step {
	isNeeded := false
	for i, m := range t.Members {
		isNeeded = isNeeded || slices.ContainsFunc(m.left(workloads[i], now), func(p *Pod) bool { return p.Stale != nil })
	}
	if !isNeeded {
		return Step{Verb: Finish}
	}
	for i, m := range t.Members {
		if step, holds := m.holdsUpReadyPods(workloads[i], now); holds {
			return step
		}
		if step, stops := m.unplannedChange(workloads[i].counted()); stops {
			return step
		}
	}
	return Step{Verb: Annotate, Member: t.Members[0]}
}

// nextAfterAnnotation only watches.
func (t *Task) nextAfterAnnotation(workloads []*Workload, now time.Time) Step {
	for i, m := range t.Members {
		if step, holds := m.holdsUpTheEnd(workloads[i], now); holds {
			return step
		}
	}
	for i, m := range t.Members {
		if old := workloads[i].where(func(p *Pod) bool { return t.awaited[p.UID] && !m.isKept(p) }); old != nil {
			return m.wait("the operator has yet to replace " + words.Count(len(old), "pod"))
		}
	}
	return Step{Verb: Finish}
}

func (t *Task) noteAnnotated(workloads []*Workload) {
	t.awaited = map[types.UID]bool{}
	for i, w := range workloads {
		t.Members[i].hasActed = true
		for _, p := range w.Pods {
			t.awaited[p.UID] = true
		}
	}
}
