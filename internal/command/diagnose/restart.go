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

// lastKill returns the latest kill that an event reports, or zero.
func (r *Replica) lastKill() (last health.Kill) {
	for _, e := range r.events() {
		k, isKill := model.KillingProbe(e.Reason, e.Message)
		if isKill && r.Probes[k] != nil && e.Last.After(last.At) {
			last = health.Kill{Probe: k, At: e.Last}
		}
	}
	return last
}

// isDying reports whether a probe has killed the present run, which has yet to stop.
func (r *Replica) isDying() bool {
	return r.State.Running != nil && r.lastKill().Ends(r.State.Running.Started)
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
	reported := j.lastKill()
	if j.isDying() {
		j.say("The kubelet began to stop it %s, because it failed its %s probe.", j.ago(reported.At), reported.Probe)
		j.judgeReportedKill(reported, j.State.Running.Started)
		return
	}
	run := j.lastBadRun()
	if run == nil || run.Started.IsZero() || run.Reason == "Unknown" || run.Reason == "ContainerStatusUnknown" {
		j.judgeUnrecorded(reported)
		return
	}
	j.say("Its last run lasted %s, and ended %s with exit code %d (%s).",
		report.FormatDuration(run.Length()), j.ago(run.Finished), run.ExitCode, j.quote(run.Reason))
	j.run = &report.Run{Seconds: whole(run.Length()), End: "ended"}
	if guard := j.guard(); guard != nil {
		j.run.AllowedSeconds = guard.SafeStart()
	}
	kill := j.killers.KillOf(run, reported)
	switch {
	case run.Reason == "OOMKilled":
		j.judgeOutOfMemory()
	case kill.Happened() && kill.Evidence == health.FromEvent:
		j.say("The kubelet stopped it, because it failed its %s probe.", kill.Probe)
		j.judgeReportedKill(kill, run.Started)
	case j.excusesProbes(run):
		j.judgeCrash(run)
	case kill.IsConfirmed():
		j.say("Its %s probe killed it %s, and this run fits another kill. The kubelet drops most events of a pod in a restart loop.",
			kill.Probe, j.ago(reported.At))
		j.judgeKill(kill, run.Started)
	default:
		j.judgeUnexplained(kill)
	}
}

// eventBurst is how many ordinary events the kubelet sends for one pod, before it starts to drop them.
const eventBurst = 25

// excusesProbes reports whether no probe can have ended a run, and says why.
func (j *judge) excusesProbes(run *model.Run) bool {
	killers := slices.DeleteFunc(slices.Clone(j.killers[:]), func(k health.Killer) bool { return !k.Exists() })
	if len(killers) == 0 {
		j.say("It has no probe that can kill it.")
		return true
	}
	quickest := slices.MinFunc(killers, func(a, b health.Killer) int { return cmp.Compare(a.Earliest, b.Earliest) })
	var ordinary int64
	for _, e := range j.Pod.Events {
		if !e.IsWarning {
			ordinary += e.Count
		}
	}
	isStartOfRun := func(e *model.PodEvent) bool { return !e.IsWarning && !e.Last.Before(run.Started.Add(-lag)) }
	switch {
	case quickest.IsTooShort(run.Length()):
		j.say("No probe can kill it in less than %d s.", whole(quickest.Earliest))
	case ordinary < eventBurst && slices.ContainsFunc(j.events(), isStartOfRun):
		j.say("The events of that run are complete, and none says that a probe killed it.")
	case !j.lastKill().Happened() && j.hasEventsFromTheStart():
		j.say("Its events go back to its first run, and none says that a probe has ever killed it.")
	default:
		return false
	}
	return true
}

// hasEventsFromTheStart is true while the first runs, whose events the kubelet does not drop, are still on record.
func (r *Replica) hasEventsFromTheStart() bool {
	return slices.ContainsFunc(r.events(), func(e *model.PodEvent) bool { return e.Reason == "Started" && e.Count > 1 })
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
		j.say("The program ended by itself, with no error. The pod's restartPolicy restarts it even so.")
	case health.BySIGKILL:
		j.say("Exit code 137 is a SIGKILL. The runtime reports no lack of memory, but it can miss that in a child process.")
	}
	j.sayFailuresAreIncidental()
	j.advise("No probe is the cause. See why the program ends: %s.", j.lastLogs())
}

func (j *judge) sayFailuresAreIncidental() {
	if slices.ContainsFunc(j.Probes[:], func(p *Probe) bool { return p != nil && j.failuresOf(p) != nil }) {
		j.say("Probes have failed too, as they do while a program is down. That did not end the run.")
	}
}

// judgeUnexplained is for a run that a probe may or may not have ended. possible is the kill that its timing fits, or zero.
func (j *judge) judgeUnexplained(possible health.Kill) {
	j.say("It ran long enough for a probe to kill it, but no event says whether a probe did: %s.", j.whyNoEvents())
	if possible.Happened() {
		j.say("The run fits a kill by its %s probe while it was starting. But the program may also have exited by itself.", possible.Probe)
	}
	if j.hasEvents {
		j.advise("The kubelet keeps all events of a new pod's first restarts, so replacing this pod would show the cause.")
	}
	j.giveUp()
}

// judgeUnrecorded is for a run whose length and end are lost. Without its length, even a known kill has no known cause.
func (j *judge) judgeUnrecorded(reported health.Kill) {
	j.say("It has restarted, and the runtime has no record of how its last run ended.")
	j.say("That happens after a node's reboot, and when the kubelet has removed the dead container.")
	if reported.Happened() {
		j.say("Its %s probe killed it %s.", reported.Probe, j.ago(reported.At))
	}
	j.giveUp()
}

// giveUp is for evidence that is gone.
func (j *judge) giveUp() {
	j.cause = report.Unknown
	j.advise("Just after the next restart, run diagnose again with the pod's events. Also read the log of the last run: %s.", j.lastLogs())
}

// judgeReportedKill is for a kill whose time an event gives. The kubelet restarts its count of a probe's failures only after
// a success or a kill. So a kill that comes too soon has counted the failures of earlier runs, which something else ended.
func (j *judge) judgeReportedKill(k health.Kill, started time.Time) {
	killer := j.killers[k.Probe]
	lasted := k.At.Sub(started)
	if !killer.IsTooShort(lasted) {
		j.judgeKill(k, started)
		return
	}
	j.say("The kill came after %s, though the probe allows %d s. So the kubelet also counted failures from earlier runs.",
		report.FormatDuration(lasted), whole(killer.Earliest))
	j.say("Something else ended those runs, such as a crash or a lack of memory. The pod's status no longer says what.")
	j.giveUp()
}

// judgeKill is for a run that a probe has ended.
func (j *judge) judgeKill(k health.Kill, started time.Time) {
	p := j.Probes[k.Probe]
	lasted := k.At.Sub(started)
	j.run = &report.Run{Seconds: whole(lasted), AllowedSeconds: p.SafeStart(), End: "killed"}
	j.failed = j.failureAt(p, k.At)
	j.sayFailure(p)
	answered := j.answeredBefore(p, started, lasted)
	if !answered {
		j.say("That probe allows %d s to start, and the kill came after %s. So the probe may never have passed.",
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
		j.say("The probe had passed before: otherwise the kill would have come within %s.", report.FormatDuration(j.longestUnanswered(p)))
	case p.ChecksAlike(readiness) && j.wasReadySince(started) && !j.Ready:
		j.say("The readiness probe makes the same check, and had passed.")
	default:
		return false
	}
	return true
}
