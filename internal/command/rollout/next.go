package rollout

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/cluster/health"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/probe/engine"
)

// Step is the one thing to do next.
type Step struct {
	Verb   Verb
	Member *Member
	Pods   []*Pod
	// Discard holds, for PutBack, the pods that were made in their place.
	Discard []*Pod
	// Reason is set for Wait, Block, Fail and PutBack.
	Reason string
	// Until is when a wait will be over, if only time is needed.
	Until time.Time
	// IsOwnDoing says that the wait is for a pod that this run has caused. To time out is then to fail.
	IsOwnDoing bool
	// Cause is the error behind a wait, or nil. It is kept out of Reason, since a new reason counts as progress.
	Cause error

	// lacksRoom says, for PutBack, that the next surge must be smaller.
	lacksRoom bool
}

// why returns the reason, with its cause.
func (s Step) why() string {
	if s.Cause == nil {
		return s.Reason
	}
	return s.Reason + ": " + s.Cause.Error()
}

// Verb is a kind of step.
type Verb uint8

// The verbs.
const (
	Finish Verb = iota
	Wait
	// Block gives up the task, and Fail the whole run.
	Block
	Fail
	// Evict keeps to disruption budgets, and Rescue does not.
	Evict
	Rescue
	// Ask annotates a pod, and Annotate its owner.
	Ask
	Annotate
	// SetAside starts a surge. Retire ends it by removing the old pods, and PutBack by removing the new ones.
	SetAside
	Retire
	PutBack
)

// acts reports whether the verb changes something in the cluster.
func (v Verb) acts() bool { return v != Finish && v != Wait && v != Block && v != Fail }

// Next returns what to do, given the state of each member's workload.
func (t *Task) Next(workloads []*Workload, now time.Time) Step {
	for i, m := range t.Members {
		if why := m.failure(workloads[i]); why != "" {
			return Step{Verb: Fail, Member: m, Reason: why}
		}
	}
	if t.awaited != nil {
		return t.nextAfterAnnotation(workloads, now)
	}
	for i, m := range t.Members {
		if step := m.next(workloads[i], now, t.Annotates); step.Verb != Finish {
			return step
		}
	}
	if t.Annotates {
		return t.nextForAnnotation(workloads, now)
	}
	return Step{Verb: Finish}
}

// Did notes a step that has been carried out on the workloads that it was chosen for.
func (t *Task) Did(step Step, workloads []*Workload, now time.Time) {
	m := step.Member
	m.hasActed = true
	switch step.Verb {
	case Annotate:
		t.noteAnnotated(workloads)
	case SetAside:
		m.asideSince = now
		m.hasRetired = false
		for _, p := range step.Pods {
			m.timesAside[p.UID]++
		}
	case Retire:
		m.hasRetired = m.planned.PerNode
	case PutBack:
		if step.lacksRoom {
			m.room = min(len(step.Pods)-1, 1)
		}
	default:
	}
}

// atPlan returns a pod as it was when the plan was made, or nil if it is newer.
func (m *Member) atPlan(p *Pod) *Pod { return m.plannedPods[p.UID] }

func (m *Member) isNew(p *Pod) bool { return m.atPlan(p) == nil }

// left returns, in order, the pods that the plan replaces and that are still there.
func (m *Member) left(w *Workload, now time.Time) []*Pod {
	moves := make(map[types.UID]bool, len(m.Fates))
	for _, f := range m.Fates {
		moves[f.UID] = f.moves()
	}
	isPlanned := func(p *Pod) bool { return moves[p.UID] }
	return inOrder(w, w.where(isPlanned), now)
}

// mostRestarts lets a program fail once as it starts, as many do until what they need is up.
const mostRestarts = 1

// failure says how the new probes have gone wrong during this run, or returns "".
func (m *Member) failure(w *Workload) string {
	for _, p := range w.counted() {
		old := m.atPlan(p)
		if p.Stale != nil && old == nil {
			return "the new pod " + p.Name + " is stale too: " +
				"it missed the webhook, a policy has changed since, or a later webhook changes its probes"
		}
		if p.Stale != nil || (old != nil && m.Changes == nil) {
			continue
		}
		for _, c := range p.Containers {
			if c.Kill.Happened() && (old == nil || (old.BeingKilled(m.at) == nil && c.Kill.At.After(m.at))) {
				return fmt.Sprintf("the new %s probe has killed container %s of %s%s", c.Kill.Probe, c.Name, p.Name, caveatOf(c.Kill))
			}
		}
		if old == nil && p.Restarts() > mostRestarts {
			return fmt.Sprintf("the new pod %s has restarted %d times", p.Name, p.Restarts())
		}
	}
	return ""
}

// caveatOf returns what to add to a message that blames a probe for a kill.
func caveatOf(kill health.Kill) string {
	if kill.IsConfirmed() {
		return ""
	}
	return " (judging by when and how it stopped; no event confirms this)"
}

// next leaves the ready pods to the annotation if there is one, but for a trial.
func (m *Member) next(w *Workload, now time.Time, annotates bool) Step {
	// What another run has made in such a pod's place may have any probes, and has proved nothing.
	if slices.ContainsFunc(w.aside(), func(p *Pod) bool { return m.timesAside[p.UID] == 0 }) {
		return m.PutBack(w, "an earlier run of rollout had set it aside")
	}
	left := m.left(w, now)
	if step, stops := m.unplannedChange(left); stops {
		return step
	}
	if annotates {
		left = slices.DeleteFunc(left, func(p *Pod) bool { return !m.chosen.Has(p.Name) })
	}
	if len(w.counted()) > w.Desired && !w.PerNode && m.hasActed {
		return m.wait("the workload's controller has yet to remove a pod")
	}
	unready := slices.DeleteFunc(slices.Clone(left), func(p *Pod) bool { return p.Ready || p.Aside })
	if len(unready) > 0 {
		return m.nextUnready(w, unready, now)
	}
	if w.aside() != nil {
		return m.nextInSurge(w, now)
	}
	// A pod that was to be rescued serves as the trial, also if it is ready for the moment.
	wantsTrial := !m.hasActed && (m.hasTrial || slices.ContainsFunc(m.Fates, func(f *Fate) bool { return f.Way == ByRescue }))
	if len(left) == 0 || (annotates && !wantsTrial) {
		step, _ := m.holdsUpTheEnd(w, now)
		return step
	}
	holdsUp := m.holdsUpReadyPods
	if m.wayWhenReady() == BySurge {
		holdsUp = m.holdsUpSurge
	}
	if step, holds := holdsUp(w, now); holds {
		return step
	}
	return m.take(w, left)
}

// unplannedChange stops at a pod whose replacement would no longer be what the plan has shown.
func (m *Member) unplannedChange(pods []*Pod) (Step, bool) {
	for _, p := range pods {
		old := m.atPlan(p)
		switch {
		case old == nil:
		case !slices.Equal(p.Pending, old.Pending):
			return Step{Verb: Block, Member: m, Reason: "the pod template has changed since the plan was made"}, true
		case !slices.EqualFunc(p.Stale, old.Stale, wantsTheSame):
			return Step{Verb: Block, Member: m, Reason: "the workload's policies have changed since the plan was made"}, true
		}
	}
	return Step{}, false
}

func wantsTheSame(a, b admission.Staleness) bool {
	between := engine.Resolution{Before: a.Wanted, After: b.Wanted}
	return a.Container.Name == b.Container.Name && a.Kind == b.Kind && !between.Changed(a.Kind)
}

// take picks the ready pods that go next.
func (m *Member) take(w *Workload, left []*Pod) Step {
	way := m.wayWhenReady()
	switch {
	case left[0].Asked:
		return m.wait("the operator has yet to replace " + left[0].Name)
	case way == BySurge && m.timesAside[left[0].UID] >= mostTimesAside:
		return Step{Verb: Fail, Member: m, Reason: "the workload's controller keeps removing the new pod instead of " + left[0].Name}
	case way == BySurge && w.updated() == nil:
		return Step{Verb: SetAside, Member: m, Pods: left[:1]}
	case way == BySurge:
		return Step{Verb: SetAside, Member: m, Pods: left[:min(len(left), m.room)]}
	case w.Unavailable == 0:
		return Step{Verb: Block, Member: m, Reason: m.obstacleToEvicting(left[0])}
	case w.Desired <= 1 && !m.options.Named:
		return Step{Verb: Block, Member: m, Reason: m.needsNaming("for a while the workload would have no ready pod")}
	case way == ByAsking:
		return Step{Verb: Ask, Member: m, Pods: left[:1]}
	}
	return Step{Verb: Evict, Member: m, Pods: left[:1]}
}

// mostTimesAside ends a run in which the controller keeps the old pod and removes its replacement, again and again.
const mostTimesAside = 4

// nextUnready deals with the stale pods that serve nobody.
func (m *Member) nextUnready(w *Workload, unready []*Pod, now time.Time) Step {
	if !m.isStateful() {
		broken := slices.DeleteFunc(slices.Clone(unready), func(p *Pod) bool { return !p.isBrokenByProbe(now) })
		if len(broken) > 0 {
			return Step{Verb: Rescue, Member: m, Pods: broken}
		}
		return Step{Verb: Evict, Member: m, Pods: unready[:1]}
	}
	p := unready[0]
	if step, holds := m.holdsUpRescue(w, p, now); holds {
		return step
	}
	isBroken := p.isBrokenByProbe(now)
	switch {
	case m.Restart.Unready == profile.UnreadyLeave, p.IsWorking() && (!isBroken || !m.options.Named):
		return m.wait(p.Name + " is not ready, and may be recovering data")
	case isBroken:
		return Step{Verb: Rescue, Member: m, Pods: unready[:1]}
	}
	return Step{Verb: Evict, Member: m, Pods: unready[:1]}
}

// roomTime is how long an extra pod may lack a node or a quota, before the surge is made smaller.
const roomTime = 15 * time.Second

// nextInSurge goes on from pods that are set aside.
func (m *Member) nextInSurge(w *Workload, now time.Time) Step {
	aside := w.aside()
	lacksRoom := len(w.counted()) < w.Desired || slices.ContainsFunc(w.updated(), func(p *Pod) bool { return p.Unschedulable })
	canDoWithLess := len(aside) > 1 || (w.Unavailable > 0 && w.Desired > 1)
	switch {
	case w.Busy != "":
		return m.PutBack(w, w.Busy)
	case lacksRoom && canDoWithLess && now.Sub(m.asideSince) > roomTime:
		step := m.PutBack(w, "there is no room for the extra pods")
		step.lacksRoom = true
		return step
	}
	if step, holds := m.holdsUpReadyPods(w, now); holds {
		return step
	}
	if m.hasRetired {
		return m.wait("the DaemonSet has yet to remove " + aside[0].Name)
	}
	return Step{Verb: Retire, Member: m, Pods: aside}
}

// PutBack returns the step that undoes a surge. It has no pods if there is none.
func (m *Member) PutBack(w *Workload, reason string) Step {
	newest := w.counted()
	slices.SortStableFunc(newest, func(a, b *Pod) int { return b.Created.Compare(a.Created) })
	extra := max(len(w.counted())+len(w.aside())-w.Desired, 0)
	return Step{Verb: PutBack, Member: m, Pods: w.aside(), Discard: newest[:min(extra, len(newest))], Reason: reason}
}
