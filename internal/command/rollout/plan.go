package rollout

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/probesmith/probesmith/internal/cluster/health"
	"github.com/probesmith/probesmith/probe/engine"
)

// Options are the user's choices.
type Options struct {
	// Named says that the user has named the workloads.
	Named bool
	// Soak is nil to have it worked out from the probes.
	Soak *time.Duration
	// Timeout is how long to wait without any progress.
	Timeout time.Duration
}

// Snapshot is all that a task is planned from.
type Snapshot struct {
	// Targets and Workloads go together. There are several only if one annotation restarts them all.
	Targets   []*Target
	Workloads []*Workload
	Rights    Rights
	// MayAnnotate is the right to patch the object that gets the annotation.
	MayAnnotate bool
	Now         time.Time
}

// Task is the plan for some workloads that restart together, and what has come of it so far.
type Task struct {
	Members []*Member
	// Annotates says that an annotation restarts the ready pods, at the owner's pace.
	Annotates bool

	// awaited holds the pods that were there when the annotation was set. It is nil until then.
	awaited map[types.UID]bool
}

// Member is the plan for one workload.
type Member struct {
	*Target
	// Fates has an entry for each pod that is stale and chosen, or that the annotation reaches.
	Fates []*Fate
	// Changes says how the probes will change, and SideEffects what else will.
	Changes, SideEffects []string
	// Warnings and Notes hold what else the user should know.
	Warnings, Notes []string
	Soak            health.Watch
	// Waits says what must happen before anything can be done, or is empty.
	Waits string
	// Outcome and Reason are set once the task has been run.
	Outcome Outcome
	Reason  string

	options Options
	rights  Rights
	planned *Workload
	at      time.Time
	// plannedPods indexes the pods of planned.
	plannedPods map[types.UID]*Pod
	// chosen holds the names in Chosen.
	chosen sets.Set[string]
	// brokenUpdate describes a pod that already had the new probes and was not well with them, or is empty.
	brokenUpdate string
	// hasTrial says that one ready pod is replaced and soaked before the annotation is set.
	hasTrial bool
	// lacksTrial says that a trial is called for, and that no pod can safely be taken for it.
	lacksTrial bool
	// room is the most pods that may be set aside at once, and asideSince is when the present ones were.
	room       int
	asideSince time.Time
	// timesAside counts how often each pod has been set aside.
	timesAside map[types.UID]int
	// hasActed says that this run has changed something of the workload.
	hasActed bool
	// hasRetired says that a DaemonSet has been prompted to remove the pods that are aside.
	hasRetired bool
}

// NewTask makes the plan.
func NewTask(s *Snapshot, options Options) *Task {
	t := &Task{}
	for i, target := range s.Targets {
		t.Members = append(t.Members, newMember(target, s.Workloads[i], s, options))
	}
	t.Annotates = t.needsAnnotation()
	if t.Annotates {
		t.planAnnotation(s.MayAnnotate)
	}
	for _, m := range t.Members {
		m.blockReadyPods()
		m.noteSideEffects()
	}
	t.blockTogether()
	if !options.Named && slices.ContainsFunc(t.Members, func(m *Member) bool { return m.SideEffects != nil }) {
		t.Block(t.Members[0].needsNaming("replacing the pods has side effects"))
	}
	t.noteWaits(s)
	return t
}

func newMember(target *Target, w *Workload, s *Snapshot, options Options) *Member {
	m := &Member{
		Target:      target,
		options:     options,
		rights:      s.Rights,
		planned:     w,
		at:          s.Now,
		plannedPods: make(map[types.UID]*Pod, len(w.Pods)),
		chosen:      sets.New(target.Chosen...),
		timesAside:  map[types.UID]int{},
	}
	m.brokenUpdate = m.findBrokenUpdate()
	for _, p := range w.Pods {
		m.plannedPods[p.UID] = p
	}
	if s.Rights.Patch {
		m.room = w.Surge
	}
	chosen := w.where(func(p *Pod) bool { return p.Stale != nil && m.chosen.Has(p.Name) })
	for _, p := range inOrder(w, chosen, s.Now) {
		m.describeChanges(p)
		fate := &Fate{Pod: p}
		fate.Way, fate.Why = m.wayFor(p)
		m.Fates = append(m.Fates, fate)
	}
	m.blockAllIfOneIs()
	if options.Soak != nil {
		m.Soak = health.Watch{Window: *options.Soak}
	}
	if aside := w.aside(); aside != nil {
		m.Notes = append(m.Notes, "an earlier run of rollout has set "+strings.Join(names(aside), ", ")+" aside; "+
			"this run first undoes that, and removes the extra pods")
	}
	return m
}

// blockAllIfOneIs keeps every pod if one is blocked: while that pod stays unready, no other may go.
func (m *Member) blockAllIfOneIs() {
	i := slices.IndexFunc(m.Fates, func(f *Fate) bool { return f.Way == Blocked })
	if i < 0 {
		return
	}
	why := m.Fates[i].Why
	if why == lacksRightToDelete {
		needsRescue := func(p *Pod) bool { return p.Stale != nil && !p.Ready && p.isBrokenByProbe(m.at) }
		why = m.needsDeleting(m.planned.where(needsRescue))
	}
	for _, f := range m.Fates {
		if f.Way != LeftAlone {
			f.block(why)
		}
	}
}

// isStateful counts an operator's Deployment that may not surge: that is how they run a database.
func (m *Member) isStateful() bool {
	return m.Stateful || (m.Operated && m.planned.Surge == 0 && !m.planned.PerNode)
}

func (m *Member) describeChanges(p *Pod) {
	for i := range p.Stale {
		s := &p.Stale[i]
		m.Changes = appendNew(m.Changes, s.String())
		if shorter := engine.ShorterStart(s.Have, s.Wanted); shorter != "" {
			m.Warnings = appendNew(m.Warnings, "container "+s.Container.Name+": "+shorter)
		}
		// A pod is ready only after its startup probe has passed. What that leaves to be seen is liveness.
		watch := s.Wanted.Watch(engine.Liveness)
		if s.Kind == engine.Readiness {
			watch = s.Wanted.Watch(engine.Readiness)
		} else if m.planned.KillsUnseen && watch.Window > 0 {
			watch.Window += p.Grace // the kill shows only once the container has stopped
		}
		m.Soak = m.Soak.And(watch)
	}
}

func appendNew(lines []string, line string) []string {
	if slices.Contains(lines, line) {
		return lines
	}
	return append(lines, line)
}

func (m *Member) noteSideEffects() {
	for _, f := range m.Fates {
		if f.moves() {
			for _, change := range f.Pending {
				m.SideEffects = appendNew(m.SideEffects, "a new pod also gets a held-back change: "+change)
			}
		}
	}
	if slices.ContainsFunc(m.whenReady(), func(f *Fate) bool { return m.stopsAll(f.Way) }) {
		m.SideEffects = append(m.SideEffects, "downtime: for a while the workload has no ready pod")
	}
}

// stopsAll reports whether taking ready pods in some way leaves the workload with none.
func (m *Member) stopsAll(way Way) bool {
	w := m.planned
	switch way {
	case BySurge:
		return false
	case ByRestart:
		return w.Unavailable >= w.Desired
	default:
		return w.Desired <= 1
	}
}

func (m *Member) block(why string) {
	for _, f := range m.Fates {
		if f.moves() {
			f.block(why)
		}
	}
}

// Block keeps every pod of the task where it is.
func (t *Task) Block(why string) {
	t.dropAnnotation(why)
	for _, m := range t.Members {
		m.block(why)
		m.Waits = ""
	}
}

func (t *Task) noteWaits(s *Snapshot) {
	if !t.Moves() {
		return
	}
	step := t.Next(s.Workloads, s.Now)
	if step.Verb == Wait && step.Until.IsZero() {
		step.Member.Waits = step.Reason
	}
	if step.Verb == Evict && step.Pods[0].Ready {
		if i := slices.IndexFunc(step.Pods[0].Budgets, func(b Budget) bool { return !b.AllowsReady }); i >= 0 {
			pod := step.Pods[0]
			step.Member.Waits = "the disruption budget " + pod.Budgets[i].Name + " does not allow the eviction of " + pod.Name
		}
	}
}

func (t *Task) hasFate(test func(*Fate) bool) bool {
	return slices.ContainsFunc(t.Members, func(m *Member) bool { return slices.ContainsFunc(m.Fates, test) })
}

// Moves reports whether the task replaces any pod.
func (t *Task) Moves() bool { return t.hasFate((*Fate).moves) }

// Plan is the tasks, in the order in which they are run.
type Plan []*Task

// NewPlan puts first what ends an outage, and last what may have to wait or may well fail.
func NewPlan(tasks []*Task) Plan {
	urgency := func(t *Task) int {
		rescues := t.hasFate(func(f *Fate) bool { return f.Way == ByRescue })
		switch {
		case rescues && !t.Members[0].isStateful():
			return 0
		case rescues:
			return 1
		case t.hasFate(func(f *Fate) bool { return f.moves() && !f.Ready }):
			return 4
		case slices.ContainsFunc(t.Members, func(m *Member) bool { return m.Waits != "" }):
			return 3
		}
		return 2
	}
	slices.SortStableFunc(tasks, func(a, b *Task) int { return cmp.Compare(urgency(a), urgency(b)) })
	return tasks
}
