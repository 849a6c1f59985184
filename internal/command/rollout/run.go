package rollout

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
)

// Cluster is what a run needs of a cluster. [Live] implements it with a real API server.
type Cluster interface {
	Observe(context.Context, *Task) ([]*Workload, error)
	CheckWebhook(ctx context.Context, namespace string) (string, error)
	Do(context.Context, Step) (instead *Step, err error)
	Now() time.Time
	// Sleep returns early if the context ends.
	Sleep(context.Context, time.Duration)
}

// Now returns the cluster's time.
func (l *Live) Now() time.Time { return l.Client.Now() }

// Sleep implements [Cluster].
func (*Live) Sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// Outcome is what came of a workload.
type Outcome string

// The outcomes.
const (
	// Planned is for a plan that is only shown, and NotReached for a workload after the one at which the run stopped.
	Planned    Outcome = "planned"
	NotReached Outcome = "not-reached"
	Replaced   Outcome = "replaced"
	// Stayed is a workload with a pod that was blocked, and Untouched one whose pods are only reported.
	Stayed      Outcome = "blocked"
	Untouched   Outcome = "left-alone"
	Failed      Outcome = "failed"
	Interrupted Outcome = "interrupted"
)

// Runner carries out a plan.
type Runner struct {
	Cluster Cluster
	// Say reports progress.
	Say func(format string, args ...any)
}

// Run takes one task at a time, and sets each member's outcome. It goes on after
// a task that is blocked, and stops at one that fails or when the context ends.
func (r *Runner) Run(ctx context.Context, plan Plan) {
	stopped := false
	for _, t := range plan {
		if stopped && t.Moves() {
			t.conclude(NotReached, "")
			continue
		}
		run := &taskRun{Runner: r, task: t, waitedFor: map[string]bool{}}
		outcome, reason := Replaced, ""
		if t.Moves() {
			outcome, reason = run.steps(ctx)
		}
		if outcome != Replaced || (!t.Moves() && t.hasAside()) {
			reason += run.tidyUp(ctx)
		}
		t.conclude(outcome, reason)
		if t.Moves() {
			r.Say("%s: %s", cmp.Or(run.last, t.Members[0]), strings.TrimSuffix(string(outcome)+": "+reason, ": "))
		}
		stopped = stopped || outcome == Failed || outcome == Interrupted
	}
}

func (t *Task) hasAside() bool {
	return slices.ContainsFunc(t.Members, func(m *Member) bool { return m.planned.aside() != nil })
}

// conclude sets the outcome of each member. One whose planned pods have all moved may still have others that are blocked.
func (t *Task) conclude(outcome Outcome, reason string) {
	for _, m := range t.Members {
		m.Outcome, m.Reason = outcome, reason
		if slices.ContainsFunc(m.Fates, (*Fate).moves) && outcome != Replaced && outcome != Planned {
			continue
		}
		if i := slices.IndexFunc(m.Fates, func(f *Fate) bool { return f.Way == Blocked }); i >= 0 {
			m.Outcome, m.Reason = Stayed, m.Fates[i].Why
		} else if len(m.Fates) > 0 && !slices.ContainsFunc(m.Fates, (*Fate).moves) {
			m.Outcome, m.Reason = Untouched, m.Fates[0].Why
		}
	}
}

// taskRun is the state of one task while it runs.
type taskRun struct {
	*Runner
	task *Task
	// last is the member that the last step was about, or nil.
	last *Member
	// waitedFor holds the reasons to wait since the last action. A new one counts as progress, and moves the deadline.
	waitedFor map[string]bool
	deadline  time.Time
	pause     time.Duration
}

const (
	shortestPause = 200 * time.Millisecond
	longestPause  = 2 * time.Second
	// webhookPatience covers a chart that has only just been installed.
	webhookPatience = 30 * time.Second
	// requestTime bounds a change, which an interrupt must not cut off halfway.
	requestTime = time.Minute
)

func (r *taskRun) steps(ctx context.Context) (Outcome, string) {
	for ctx.Err() == nil {
		step, patience := r.advance(ctx)
		r.last = cmp.Or(step.Member, r.last)
		switch step.Verb {
		case Finish:
			return Replaced, ""
		case Block:
			return Stayed, step.Reason
		case Fail:
			return Failed, step.Reason
		case Wait:
			hasTimeLeft := r.await(ctx, step, patience)
			if hasTimeLeft {
				continue
			}
			if step.IsOwnDoing {
				return Failed, "after " + patience.String() + ", " + step.why()
			}
			return Stayed, "after " + patience.String() + ", " + step.why()
		default:
			clear(r.waitedFor)
			r.pause = 0
		}
	}
	if r.task.awaited != nil {
		return Interrupted, "the operator goes on with its restart"
	}
	return Interrupted, ""
}

// advance observes, decides and acts once. It returns the step that was taken, and for a wait how long that may last.
func (r *taskRun) advance(ctx context.Context) (Step, time.Duration) {
	first := r.task.Members[0]
	timeout := first.options.Timeout
	now := r.Cluster.Now()
	workloads, err := r.Cluster.Observe(ctx, r.task)
	if apierrors.IsNotFound(err) {
		return Step{Verb: Block, Member: first, Reason: "the workload has been deleted"}, 0
	}
	if err != nil { // an API server may be restarting
		return Step{Verb: Wait, Member: first, Reason: "the cluster does not answer", Cause: err, IsOwnDoing: true}, timeout
	}
	r.task.noteGone(workloads)
	step := r.task.Next(workloads, now)
	if !step.Verb.acts() {
		return step, timeout
	}
	if step.Verb != PutBack {
		obstacle, err := r.Cluster.CheckWebhook(ctx, first.Namespace)
		if err != nil {
			return Step{Verb: Block, Member: step.Member, Reason: err.Error()}, 0
		}
		if obstacle != "" || ctx.Err() != nil {
			return Step{Verb: Wait, Member: step.Member, Reason: obstacle, IsOwnDoing: true}, min(timeout, webhookPatience)
		}
	}
	taken := r.do(ctx, step)
	if taken.Verb == step.Verb {
		r.task.Did(step, workloads, now)
	}
	return taken, timeout
}

// do returns the step, or what has taken its place.
func (r *taskRun) do(ctx context.Context, step Step) Step {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTime)
	defer cancel()
	instead, err := r.Cluster.Do(ctx, step)
	switch {
	case err != nil:
		return Step{Verb: Fail, Member: step.Member, Reason: err.Error()}
	case instead != nil:
		return *instead
	}
	r.Say("%s: %s", step.Member, step.describe())
	return step
}

// await pauses, and reports whether there is still time to wait.
func (r *taskRun) await(ctx context.Context, step Step, patience time.Duration) bool {
	now := r.Cluster.Now()
	left := step.Until.Sub(now)
	switch {
	case ctx.Err() != nil:
		return true
	case r.waitedFor[step.Reason]:
		if now.After(r.deadline) {
			return false
		}
	case left > 0:
		r.deadline = step.Until.Add(patience)
		r.Say("  waiting %v: %s", left.Round(time.Second), step.Reason)
	default:
		r.deadline = now.Add(patience)
		r.Say("  waiting: %s", step.why())
	}
	r.waitedFor[step.Reason] = true
	r.pause = min(max(r.pause*3/2, shortestPause), longestPause)
	r.Cluster.Sleep(ctx, r.pause)
	return true
}

// tidyUp puts back any pod that is set aside. If it cannot, it returns what to add to the outcome's reason.
func (r *taskRun) tidyUp(ctx context.Context) string {
	const attempts = 5
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTime)
	defer cancel()
	if !r.task.hasAside() && !slices.ContainsFunc(r.task.Members, func(m *Member) bool { return m.room > 0 }) {
		return ""
	}
	for range attempts {
		isTidy := r.putBack(ctx)
		if isTidy {
			return ""
		}
		r.Cluster.Sleep(ctx, longestPause)
	}
	return "; an old pod may still run beside its replacement, until you run: " + r.task.Members[0].command()
}

func (r *taskRun) putBack(ctx context.Context) (isTidy bool) {
	workloads, err := r.Cluster.Observe(ctx, r.task)
	if err != nil {
		return apierrors.IsNotFound(err)
	}
	isTidy = true
	for i, m := range r.task.Members {
		step := m.PutBack(workloads[i], "the rollout ends here")
		if step.Pods == nil {
			continue
		}
		taken := r.do(ctx, step)
		if taken.Verb != PutBack {
			isTidy = false
		}
	}
	return isTidy
}

func (t *Task) noteGone(workloads []*Workload) {
	for i, m := range t.Members {
		stays := map[types.UID]bool{}
		for _, p := range workloads[i].Pods {
			stays[p.UID] = !p.Leaving
		}
		for _, f := range m.Fates {
			f.Gone = !stays[f.UID]
		}
	}
}

func (s *Step) describe() string {
	pods := strings.Join(names(s.Pods), ", ")
	switch s.Verb {
	case Evict:
		return "evicting " + pods
	case Rescue:
		return "removing " + pods + ", which a probe has broken"
	case Ask:
		return "asking the operator to replace " + pods
	case Annotate:
		return "setting " + s.Member.annotationPlace()
	case SetAside:
		return "starting a replacement for " + pods
	case Retire:
		return "retiring " + pods
	default:
		return "keeping " + pods + ", since " + s.Reason
	}
}
