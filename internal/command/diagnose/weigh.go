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
		j.advise("If port %d only opens later, give that probe more time in place of another port.", p.Port)
	case s == timedOut && (answered || passing != nil || !killed):
		j.blameSlowAnswers(answered, passing)
	case s == unclear && (answered || !killed):
		j.leaveOpen("See how it fails now: %s.", j.probesmith("try", "--live"))
	case killed && !answered && j.mayBeStarting(s):
		j.blameTheStart(s)
	case s == closed && !answered:
		j.say("Nothing listens on port %d. The program may still be starting, or may never open that port.", p.Port)
		j.leaveOpen("No probe kills it, so more time would change nothing. Its log tells which it is: %s.", j.logs())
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
		j.say("In %s it did start, in up to %s.", words.Count(seen.count, "run"), report.FormatDuration(seen.slowest))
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
	j.say("It has never been seen to start. So this fits a slow start, and also %s.", cmp.Or(other[s], "a check that can never pass"))
	j.advise("If it is still killed with more time, see how far it gets: %s.", j.lastLogs())
}

// startsSeen covers this replica and its peers.
func (j *judge) startsSeen() starts { return j.peers.starts.with(j.Replica) }

func (j *judge) blameSlowAnswers(answered bool, passing *Probe) {
	j.cause = report.SlowAnswers
	j.say("Attempts now outlast the timeout of %d s.", j.probe.Timeout)
	switch {
	case answered:
	case passing != nil:
		j.say("The program has started, since its %s probe passes.", passing.Kind)
	default:
		j.say("No attempt is known to have passed. So this fits slow answers, and also a program that hangs.")
	}
	j.advise("If no answer comes at all, the program hangs and the probe is right. To time them: %s.", j.probesmith("tune", "--live"))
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
		j.say("The check runs, and fails. It gives no reason, so the check itself could be at fault too.")
	default:
		j.say("The check reaches the program, and the program says that it is unwell.")
	}
	j.advise("The probe is right, so leave it. See what ails the program: %s.", logs)
	if killed && !answered {
		j.advise("If it gives that answer while it warms up, it needs a startup probe.")
	}
}
