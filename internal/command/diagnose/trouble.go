package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/cluster/health"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/probe/engine"
)

// condition is how a replica is doing.
type condition uint8

const (
	well condition = iota
	// starting is unready, and still within its time.
	starting
	stuck
	restarted
	unready
	// relapsed is ready now, and has lately dropped out of its Services.
	relapsed
)

// settledAfter is how long a run must last for its own trouble to matter more than the restart before it.
const settledAfter = 10 * time.Minute

// conditionAt takes times by the clock of the replica's node.
func (r *Replica) conditionAt(now, oldest time.Time) condition {
	running := r.State.Running
	isOverdue := running != nil && !r.Ready && r.failingProbe() != nil && now.Sub(running.Started) > r.allowance()
	switch {
	case r.cannotStart():
		return stuck
	case isOverdue && now.Sub(running.Started) > settledAfter && !r.isDying():
		return unready
	case r.hasRestartedSince(oldest) || r.isDying():
		return restarted
	case isOverdue:
		return unready
	case r.hasFinished():
		return well
	case running == nil && r.isNext() && r.hasWaitedTooLong(now):
		return stuck
	case !r.Ready:
		return starting
	case r.containersReady().Since.After(oldest) && r.hasRelapsed():
		return relapsed
	}
	return well
}

// failingProbe returns the probe that keeps a running container unready, or nil.
func (r *Replica) failingProbe() *Probe {
	if startup := r.Probes[engine.Startup]; startup != nil && !r.Started {
		return startup
	}
	return r.Probes[engine.Readiness]
}

// allowance returns how long a run may be unready before that is trouble.
func (r *Replica) allowance() time.Duration {
	if r.Probes[engine.Startup] != nil && r.wasReadySince(r.State.Running.Started) {
		return r.TimeToReady
	}
	// The status does not tell when the startup probe passed, so all its budget may have gone on that.
	return r.TimeToStart
}

func (r *Replica) hasRestartedSince(oldest time.Time) bool {
	if r.State.Running == nil && r.LastRun() != nil && !r.hasFinished() {
		return true // it is down, and waits for its next run
	}
	if r.hasFinished() && r.lastBadRun() == nil {
		return false // an init container runs again after a reboot, and that is no trouble of its own
	}
	latest := cmp.Or(r.State.Running, r.State.Terminated)
	return r.Restarts > 0 && latest != nil && latest.Started.After(oldest)
}

// ordinaryWaits are the reasons to wait that are no fault by themselves.
var ordinaryWaits = []string{"", "ContainerCreating", "PodInitializing", "CrashLoopBackOff"}

func (r *Replica) cannotStart() bool {
	if waiting := r.State.Waiting; waiting != nil && !slices.Contains(ordinaryWaits, waiting.Reason) {
		return true
	}
	last := r.LastRun()
	return r.State.Running == nil && last != nil && (last.Reason == "StartError" || last.Reason == "ContainerCannotRun")
}

func (r *Replica) hasWaitedTooLong(now time.Time) bool {
	since := cmp.Or(r.Pod.Started, r.Pod.Created)
	for _, other := range r.Pod.Replicas {
		if run := other.State.Terminated; run != nil {
			since = later(since, run.Finished)
		} else if other.State.Running != nil && other.Role != engine.RoleApp {
			since = later(since, other.State.Running.Started.Add(other.TimeToStart))
		}
	}
	return now.Sub(since) > health.TimeToCreate
}

// judgeStuck is for a container whose program has never run.
func (j *judge) judgeStuck() {
	j.cause = report.NotStarted
	waiting := cmp.Or(j.State.Waiting, &model.Waiting{})
	if scheduled := j.Pod.Condition(corev1.PodScheduled); scheduled.Status == corev1.ConditionFalse {
		j.say("Its pod was created %s, and still has no node: %s", j.ago(j.Pod.Created), j.quote(scheduled.Message))
	} else if last := j.LastRun(); last != nil && slices.Contains(ordinaryWaits, waiting.Reason) {
		j.say("The runtime could not start it (%s).", j.quote(last.Reason))
	} else {
		j.say("The container is waiting to start (%s).", j.quote(cmp.Or(waiting.Reason, "the kubelet has not said why")))
	}
	if message := cmp.Or(j.lastWarning(), waiting.Message); message != "" {
		j.say("The cluster says: %s", j.quote(message))
	}
	j.advise("No probe has run. Check the container's image, command, volumes and resources: %s.", j.kubectl("describe", "pod", j.Pod.Name))
}

// lastWarning returns the latest that says why the container does not start, or "".
func (r *Replica) lastWarning() string {
	var latest model.PodEvent
	for _, e := range r.Pod.Events {
		isRelevant := strings.HasPrefix(e.Reason, "Failed") && (e.Container == "" || e.Container == r.Name)
		// The kubelet follows a cause at once with a shorter message that has only its code.
		if isRelevant && cmp.Or(e.Last.Compare(latest.Last), cmp.Compare(len(e.Message), len(latest.Message))) > 0 {
			latest = *e
		}
	}
	return latest.Message
}

// judgeUnready is for a run that goes on, and that a probe keeps out of its Services, or lately has.
func (j *judge) judgeUnready() {
	p := j.failingProbe()
	started := j.State.Running.Started
	j.run = &report.Run{Seconds: whole(j.now.Sub(started)), AllowedSeconds: whole(j.allowance()), End: "unready"}
	answered := j.Ready || j.passedBeforeFailing(p) || j.wasReadySince(started)
	at := j.now
	switch {
	case j.Ready:
		at = j.containersReady().Since
		j.run.End = "ready again"
		j.say("It is ready now, but its readiness probe has taken it out of its Services at least once. It came back %s.", j.ago(at))
	case answered:
		j.say("It has run for %s. It was ready, and is not now.", report.FormatDuration(j.now.Sub(started)))
	default:
		j.say("It has run for %s, and is not known to have been ready.", report.FormatDuration(j.now.Sub(started)))
	}
	j.failed = j.failureAt(p, at)
	j.sayFailure(p)
	j.weigh(p, answered, false)
}

func whole(d time.Duration) int64 { return int64(max(d, 0) / time.Second) }
