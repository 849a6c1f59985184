package diagnose

import (
	"cmp"
	"slices"
	"time"

	"github.com/probesmith/probesmith/internal/cluster/health"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/probe/engine"
)

// kill is a probe's ending of a run.
type kill struct {
	probe *Probe
	at    time.Time
}

// lastKill returns the latest that an event tells of, or nil.
func (r *Replica) lastKill() (last *kill) {
	for _, e := range r.events() {
		k, isKill := model.KillingProbe(e.Reason, e.Message)
		if isKill && r.Probes[k] != nil && (last == nil || e.Last.After(last.at)) {
			last = &kill{probe: r.Probes[k], at: e.Last}
		}
	}
	return last
}

// dying returns the kill of the present run, which has yet to stop, or nil.
func (r *Replica) dying() *kill {
	if k := r.lastKill(); k != nil && r.State.Running != nil && k.at.After(r.State.Running.Started.Add(time.Second)) {
		return k
	}
	return nil
}

// lastBadRun returns the latest run that has led to a restart, or nil.
func (r *Replica) lastBadRun() *model.Run {
	if r.hasFinished() {
		return r.Last.Terminated
	}
	return r.LastRun()
}

// judgeRestart is for a run that has ended, or is being ended.
func (j *judge) judgeRestart() {
	if k := j.dying(); k != nil {
		j.say("The kubelet began to stop it %s, because it failed its %s probe.", j.ago(k.at), k.probe.Kind)
		j.judgeKill(k, j.State.Running.Started)
		return
	}
	run := j.lastBadRun()
	if run == nil || run.Started.IsZero() || run.Reason == "Unknown" || run.Reason == "ContainerStatusUnknown" {
		j.say("It has restarted, and the runtime has no record of how its last run ended. That is usual after a node's reboot.")
		j.giveUp()
		return
	}
	j.say("Its last run lasted %s, and ended %s with exit code %d (%s).",
		report.FormatDuration(run.Length()), j.ago(run.Finished), run.ExitCode, j.quote(run.Reason))
	j.run = &report.Run{Seconds: whole(run.Length()), End: "ended"}
	if guard := j.guard(); guard != nil {
		j.run.AllowedSeconds = guard.SafeStart()
	}
	earlier := j.lastKill()
	switch {
	case run.Reason == "OOMKilled":
		j.judgeOutOfMemory()
	case earlier != nil && earlier.at.After(run.Started.Add(time.Second)):
		j.say("The kubelet stopped it, because it failed its %s probe.", earlier.probe.Kind)
		j.judgeKill(earlier, run.Started)
	case j.excusesProbes(run):
		j.judgeCrash(run)
	case earlier != nil && j.endsAsKillsDo(run, earlier.probe):
		j.say("Its %s probe has killed it before, last %s, and this run fits that. The kubelet drops most events of a pod in a loop.",
			earlier.probe.Kind, j.ago(earlier.at))
		j.judgeKill(&kill{probe: earlier.probe, at: j.signalledAt(run)}, run.Started)
	default:
		j.say("It ran long enough for a probe to kill it, and no event says whether one did: %s.", j.whyNoEvents())
		j.sayIfItFits(run)
		j.giveUp()
	}
}

// signalledAt returns when a run that a probe has killed got its SIGTERM.
func (r *Replica) signalledAt(run *model.Run) time.Time {
	if run.ExitCode == health.BySIGKILL {
		return later(run.Finished.Add(-r.Pod.Grace), run.Started)
	}
	return run.Finished
}

// endsAsKillsDo is true for a run that was stopped by a signal, or else just when a probe that never passes would stop it.
func (r *Replica) endsAsKillsDo(run *model.Run, p *Probe) bool {
	if run.ExitCode == health.BySIGKILL && run.Length() < r.Pod.Grace {
		return false // the kubelet sends that signal only after the grace period
	}
	return health.EndsOnSignal(run.ExitCode) || run.Length() <= r.longestUnanswered(p)+r.Pod.Grace
}

// eventBurst is how many ordinary events the kubelet sends for one pod, before it starts to drop them.
const eventBurst = 25

// excusesProbes reports whether no probe can have ended a run, and says why.
func (j *judge) excusesProbes(run *model.Run) bool {
	var soonest []int64
	for _, p := range []*Probe{j.Probes[engine.Startup], j.Probes[engine.Liveness]} {
		if p != nil {
			soonest = append(soonest, p.SafeStart())
		}
	}
	var ordinary int64
	var newest time.Time
	for _, e := range j.Pod.Events {
		newest = later(newest, e.Last)
		if !e.IsWarning {
			ordinary += e.Count
		}
	}
	isStartOfRun := func(e model.PodEvent) bool { return !e.IsWarning && !e.Last.Before(run.Started.Add(-lag)) }
	switch {
	case soonest == nil:
		j.say("It has no probe that can kill it.")
	case run.Length() < seconds(slices.Min(soonest)-1):
		j.say("No probe can kill it in less than %d s.", slices.Min(soonest))
	case ordinary < eventBurst && slices.ContainsFunc(j.events(), isStartOfRun):
		j.say("The events of that run are there, and none says that a probe killed it.")
	case j.lastKill() == nil && j.hasEventsFromTheStart():
		j.say("Its events go back to its first run, and none says that a probe has ever killed it.")
	default:
		return false
	}
	return true
}

// hasEventsFromTheStart is true while the first runs, whose events the kubelet does not drop, are still on record.
func (r *Replica) hasEventsFromTheStart() bool {
	return slices.ContainsFunc(r.events(), func(e model.PodEvent) bool { return e.Reason == "Started" && e.Count > 1 })
}

func (j *judge) judgeOutOfMemory() {
	j.cause = report.OutOfMemory
	j.run.End = "out of memory"
	j.say("The kernel killed it for lack of memory.")
	j.sayFailuresAreIncidental()
	j.advise("No probe is the cause. Raise its memory limit, or find what takes the memory: %s.", j.lastLogs())
}

func (j *judge) judgeCrash(run *model.Run) {
	j.cause = report.Crashed
	j.run.End = "exited"
	switch run.ExitCode {
	case 0:
		j.say("The program ended by itself, with no error, and the pod restarts whatever ends.")
	case health.BySIGKILL:
		j.say("Exit code 137 is a SIGKILL. The runtime has not put it down to memory, though it may miss that for a child process.")
	}
	j.sayFailuresAreIncidental()
	j.advise("No probe is the cause. See why the program ends: %s.", j.lastLogs())
}

func (j *judge) sayFailuresAreIncidental() {
	if slices.ContainsFunc(j.Probes[:], func(p *Probe) bool { return p != nil && j.failuresOf(p) != nil }) {
		j.say("Probes have failed too, as they do while a program is down. That did not end the run.")
	}
}

// sayIfItFits tells of a run that has ended just when a probe that never passes would end it.
func (j *judge) sayIfItFits(run *model.Run) {
	guard := j.guard()
	isEarly := j.signalledAt(run).Sub(run.Started) <= j.longestUnanswered(guard)
	if health.EndsOnSignal(run.ExitCode) && isEarly && j.endsAsKillsDo(run, guard) {
		j.say("The run fits a kill by its %s probe while it was starting. But a program may also end so by itself.", guard.Kind)
	}
	if j.hasEvents {
		j.advise("The kubelet records the first restarts of a new pod in full, so replacing this one would show the cause.")
	}
}

// giveUp is for evidence that is gone.
func (j *judge) giveUp() {
	j.cause = report.Unknown
	j.advise("Just after the next restart, run this again with the pod's events. Also collect: %s.", j.lastLogs())
}

// judgeKill is for a run that a probe has ended.
func (j *judge) judgeKill(k *kill, started time.Time) {
	p := k.probe
	lasted := k.at.Sub(started)
	j.run = &report.Run{Seconds: whole(lasted), AllowedSeconds: p.SafeStart(), End: "killed"}
	j.failed = j.failureAt(p, k.at)
	j.sayFailure(p)
	answered := j.answeredBefore(p, started, lasted)
	if !answered {
		j.say("That probe allows %d s to start, and the kill came after %s. So it may never have passed.",
			p.SafeStart(), report.FormatDuration(lasted))
	}
	j.weigh(p, answered, true)
}

// answeredBefore reports whether a check is known to have passed in a run that it has ended, and says how that is known.
func (j *judge) answeredBefore(p *Probe, started time.Time, lasted time.Duration) bool {
	readiness := j.Probes[engine.Readiness]
	// On a busy node a kill may come late. Readiness that has never passed on that port shows that the port never opened.
	neverOpened := cmp.Or(j.failed, &failure{}).symptom == closed && readiness != nil && readiness.Port == p.Port &&
		len(j.Pod.Replicas) == 1 && !j.wasReadySince(j.Pod.Started) && lasted < 2*j.longestUnanswered(p)
	switch {
	case p.Kind == engine.Startup || neverOpened:
		return false
	case p.ChecksAlike(j.Probes[engine.Startup]):
		j.say("The startup probe makes the same check, and had passed.")
	case lasted > j.longestUnanswered(p):
		j.say("It had passed before: otherwise the kill would have come within %s.", report.FormatDuration(j.longestUnanswered(p)))
	case p.ChecksAlike(readiness) && j.wasReadySince(started) && !j.Ready:
		j.say("The readiness probe makes the same check, and had passed.")
	default:
		return false
	}
	return true
}
