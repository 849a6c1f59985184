package diagnose

import (
	"cmp"

	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/support/words"
	"github.com/probesmith/probesmith/probe/engine"
)

// weigh finds the cause behind a probe that fails. answered says that it is known to have passed in that run.
func (j *judge) weigh(p *Probe, answered, killed bool) {
	j.probe = p
	s := cmp.Or(j.failed, &failure{}).symptom
	passing := j.passingProbeBeside(p)
	isProven := answered || j.peers.count > 0
	switch {
	case s.canNeverPass() && !answered, s == rejected && !isProven:
		j.blameTheCheck()
	case s == closed && !isProven && passing != nil && passing.Port != p.Port && passing.Port != 0:
		j.say("Port %d is closed, while the %s probe passes on port %d.", p.Port, passing.Kind, passing.Port)
		j.blameTheCheck()
		j.advise("If port %d only opens later, keep the port, and give the probe more time instead.", p.Port)
	case s == timedOut && (answered || passing != nil || !killed):
		j.blameSlowAnswers(answered, passing)
	case s == unclear && (answered || !killed):
		j.leaveOpen("To see how the probe fails now: %s.", j.probesmith("try", "--live"))
	case killed && !answered && j.mayBeStarting(s):
		j.blameTheStart(s)
	case s == closed && !answered:
		j.say("Nothing listens on port %d. The program may still be starting, or may never open that port.", p.Port)
		j.leaveOpen("No probe kills the container, so more time would not help. See in its log whether it is still starting: %s.", j.logs())
	default:
		j.blameTheProgram(s, answered, killed)
	}
}

// mayBeStarting is false for an answer that only a program which has started would give.
func (j *judge) mayBeStarting(s symptom) bool {
	return s < notYet || j.peers.count > 0 || (s == notYet && j.probe.Kind == engine.Startup)
}

// passingProbeBeside returns another probe of the container that is known to pass, or nil.
func (j *judge) passingProbeBeside(p *Probe) *Probe {
	startup, liveness := j.Probes[engine.Startup], j.Probes[engine.Liveness]
	run := cmp.Or(j.LastRun(), j.State.Running)
	switch {
	case p.Kind == engine.Startup:
		return nil // it holds back the others
	case startup != nil:
		return startup
	case p.Kind == engine.Liveness && j.wasReadySince(run.Started):
		return j.Probes[engine.Readiness]
	case p.Kind == engine.Readiness && liveness != nil && j.now.Sub(j.State.Running.Started) > j.longestUnanswered(liveness):
		return liveness
	}
	return nil
}

func (j *judge) leaveOpen(advice string, args ...any) {
	j.cause = report.Unknown
	j.probe = nil
	j.advise(advice, args...)
}

func (j *judge) blameTheStart(s symptom) {
	j.cause = report.KilledWhileStarting
	if seen := j.startsSeen(); seen.count > 0 {
		j.say("The container did start in %s, and took up to %s.", words.Count(seen.count, "run"), report.FormatDuration(seen.slowest))
		return
	}
	if j.peers.count > 0 {
		j.say("The same check passes in %s.", words.Count(j.peers.count, "other pod"))
		return
	}
	other := map[symptom]string{
		closed:   "a port that never opens",
		timedOut: "answers that always take longer than the timeout",
		notYet:   "a program that waits for something which never comes",
	}
	j.say("No successful start is on record. The cause may be a slow start, or %s.", cmp.Or(other[s], "a check that can never pass"))
	j.advise("If it is still killed with more time, see how far it gets: %s.", j.lastLogs())
}

// startsSeen covers this replica and its peers.
func (j *judge) startsSeen() starts { return j.peers.starts.with(j.Replica) }

func (j *judge) blameSlowAnswers(answered bool, passing *Probe) {
	j.cause = report.SlowAnswers
	j.say("The probe's attempts now take longer than its timeout of %d s.", j.probe.Timeout)
	switch {
	case answered:
	case passing != nil:
		j.say("The program has started, since its %s probe passes.", passing.Kind)
	default:
		j.say("No attempt is known to have passed. The cause may be slow answers, or a program that hangs.")
	}
	j.advise("If no answer comes at all, the program hangs and the probe is right. To time the answers: %s.",
		j.probesmith("tune", "--live"))
}

func (j *judge) blameTheProgram(s symptom, answered, killed bool) {
	j.cause = report.Unhealthy
	logs := j.logs()
	if killed {
		logs = j.lastLogs()
	}
	switch {
	case s == closed:
		j.say("The program has stopped listening on port %d.", j.probe.Port)
	case s == refusing && !answered:
		j.say("The check runs, and fails without a reason. So the check itself could be at fault too.")
	default:
		j.say("The check reaches the program, and the program reports a failure.")
	}
	j.advise("The probe is right, so do not change it. Look for the cause in the program's log: %s.", logs)
	if killed && !answered {
		j.advise("If the program gives that answer while it warms up, add a startup probe.")
	}
}
