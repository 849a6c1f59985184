package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
)

// Fate is what becomes of one pod.
type Fate struct {
	*Pod
	Way Way
	// Why is set for a pod that is blocked or left alone.
	Why string
	// Gone says that it has been replaced.
	Gone bool
}

// Way is how a pod is replaced, or that it is not.
type Way string

// The ways.
const (
	BySurge    Way = "surge"
	ByEviction Way = "evict"
	// ByRescue is an eviction that passes any disruption budget.
	ByRescue Way = "rescue"
	// ByAsking is an annotation on the pod, and ByRestart one on its owner.
	ByAsking  Way = "annotate-pod"
	ByRestart Way = "annotate-owner"
	// Blocked is a pod that should be replaced and will not be. LeftAlone is one that is only reported.
	Blocked   Way = "blocked"
	LeftAlone Way = "left-alone"
)

func (f *Fate) moves() bool { return f.Way != Blocked && f.Way != LeftAlone }

func (f *Fate) block(why string) {
	f.Way = Blocked
	f.Why = why
}

// inOrder puts first the pods that serve nobody or are about to be killed, then the highest ordinal, and the primary last.
func inOrder(w *Workload, pods []*Pod, now time.Time) []*Pod {
	isSound := func(p *Pod) bool { return p.Ready && p.BeingKilled(now) == nil }
	slices.SortFunc(pods, func(a, b *Pod) int {
		if w.Ordered && !a.Ready && !b.Ready {
			return cmp.Compare(a.Ordinal, b.Ordinal) // a higher one would not be made again
		}
		return cmp.Or(
			falseFirst(a.Ready, b.Ready),
			falseFirst(isSound(a), isSound(b)),
			falseFirst(a.Primary, b.Primary),
			cmp.Compare(b.Ordinal, a.Ordinal),
			cmp.Compare(b.Name, a.Name),
		)
	})
	return pods
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// command returns the command line that names the workload.
func (m *Member) command() string {
	kind := strings.ToLower(m.Kind)
	if m.ref().IsCustom() {
		kind += "." + m.ref().Group()
	}
	return fmt.Sprintf("probesmith rollout -n %s %s/%s", m.Namespace, kind, m.Name)
}

func (m *Member) needsNaming(because string) string {
	return because + "; to go ahead, name the workload: " + m.command()
}

// wayFor decides for one stale pod, by what that pod alone shows.
func (m *Member) wayFor(p *Pod) (Way, string) {
	isBroken := p.isBrokenByProbe(m.at)
	switch {
	case m.Caution == Never, m.Caution == IfNamedAndBroken && !isBroken:
		return LeftAlone, m.Because
	case m.Caution == IfNamed && !isBroken && !m.options.Named:
		return LeftAlone, m.needsNaming(m.Because)
	case m.Caution != Freely && !m.options.Named:
		return Blocked, m.needsNaming("a probe has broken " + p.Name + ", but " + m.Because)
	case p.Ready || p.Aside:
		return m.wayWhenReady(), ""
	case m.Restart.Unready == profile.UnreadyLeave:
		return Blocked, p.Name + " is not ready, and the operator's profile says to leave such a pod"
	}
	mayBeRecovering := m.isStateful() && p.IsWorking()
	switch {
	case mayBeRecovering && !isBroken:
		return m.wayWhenReady(), "" // it is waited for
	case mayBeRecovering && !m.options.Named:
		return Blocked, m.needsNaming(p.Name + " is running and not ready, so it may be recovering data")
	case !m.options.Named && m.brokenUpdate != "":
		return Blocked, m.needsNaming(m.brokenUpdate)
	case !isBroken:
		return ByEviction, ""
	case !m.mayRescue(p):
		return Blocked, lacksRightToDelete
	}
	return ByRescue, ""
}

// mayRescue reports whether the user can remove an unready pod: by deleting it, or by an eviction that its budgets allow.
func (m *Member) mayRescue(p *Pod) bool {
	refuses := func(b Budget) bool { return !b.AllowsUnready }
	return m.rights.Delete || (m.rights.Evict && !slices.ContainsFunc(p.Budgets, refuses))
}

func (m *Member) wayWhenReady() Way {
	switch {
	case m.Restart.Method == profile.RestartAnnotatePod:
		return ByAsking
	case m.room > 0:
		return BySurge
	}
	return ByEviction
}

const lacksRightToDelete = "a disruption budget forbids the eviction, and you may not delete pods"

// mostPodsInCommand keeps a printed command short. Each blocked pod repeats it in JSON.
const mostPodsInCommand = 50

// needsDeleting gives the command for someone who may pass a budget. Pods that may be recovering go one at a time.
func (m *Member) needsDeleting(pods []*Pod) string {
	most := mostPodsInCommand
	if m.isStateful() {
		most = 1
	}
	pods = inOrder(m.planned, slices.Clone(pods), m.at)
	command := "kubectl delete pod -n " + m.Namespace + " " + strings.Join(names(pods[:min(len(pods), most)]), " ")
	if len(pods) > most {
		return lacksRightToDelete + "; ask someone with that right to start with: " + command
	}
	return lacksRightToDelete + "; ask someone with that right to run: " + command
}

// findBrokenUpdate describes a pod that already has the new probes and is not well with them, or returns "".
func (m *Member) findBrokenUpdate() string {
	for _, p := range m.planned.updated() {
		if c := p.BeingKilled(m.at); c != nil {
			return fmt.Sprintf("%s already has the new probes, and its %s probe is killing container %s%s",
				p.Name, c.Kill.Probe, c.Name, caveatOf(c.Kill))
		}
		if !p.Ready && m.at.Sub(p.Since) > m.options.Timeout {
			return p.Name + " already has the new probes, and is not ready"
		}
	}
	return ""
}

// whenReady returns the fates of the pods that go while they are ready.
func (m *Member) whenReady() []*Fate {
	return slices.DeleteFunc(slices.Clone(m.Fates), func(f *Fate) bool {
		goesUnready := !f.Ready && !f.Aside && (f.Way == ByRescue || !m.isStateful() || !f.IsWorking())
		return !f.moves() || goesUnready
	})
}

// blockReadyPods finds what stands in the way of any ready pod.
func (m *Member) blockReadyPods() {
	ready := m.whenReady()
	for i, f := range ready {
		why := m.brokenUpdate
		switch {
		case why != "":
		case f.Way == ByAsking && !m.rights.Patch:
			why = "asking the operator to replace a pod needs the right to patch pods"
		case f.Way == ByEviction:
			why = m.obstacleToEvicting(f.Pod)
		case f.Way == ByRestart && m.hasTrial && i == 0 && m.room == 0 && m.obstacleToEvicting(f.Pod) != "":
			why = m.obstacleToEvicting(f.Pod) + "; with --soak 0 no pod is tried first"
		}
		if why != "" {
			for _, later := range ready[i:] {
				later.block(why)
			}
			return
		}
	}
}

func (m *Member) obstacleToEvicting(p *Pod) string {
	switch {
	case m.planned.Unavailable == 0:
		return "the workload's strategy allows no pod to be unavailable, and a surge needs the right to patch pods"
	case !m.rights.Evict:
		return "an eviction needs the right to create pods/eviction"
	case len(p.Budgets) > 1:
		return fmt.Sprintf("the disruption budgets %s and %s both cover %s, and Kubernetes evicts no pod that has two budgets",
			p.Budgets[0].Name, p.Budgets[1].Name, p.Name)
	case len(p.Budgets) == 1 && p.Budgets[0].NeverAllows:
		return "the disruption budget " + p.Budgets[0].Name + " never allows a ready pod to be evicted"
	}
	return ""
}
