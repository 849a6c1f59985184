package health

import (
	"time"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

// The exit codes of a process that a signal has ended.
const (
	BySIGKILL = 137
	bySIGTERM = 143
)

// StatusLag is how much later than its schedule a status or an event may date something: the kubelet's lag, and the rounding to seconds.
const StatusLag = lag + 2*time.Second

// Killers holds, by kind, when each of a container's probes can kill it. The entry is zero for a probe that cannot.
type Killers [3]Killer

// Killer says when a probe ends a run in which it never passes.
type Killer struct {
	// Earliest and Latest count from the start of the run to the SIGTERM. Latest includes the wait for a startup probe.
	Earliest, Latest time.Duration
	// Grace is the time from the SIGTERM to the SIGKILL.
	Grace time.Duration
}

// Exists is false for a probe that is absent, or that never kills.
func (k Killer) Exists() bool { return k.Latest > 0 }

// killingKinds are in the order in which they run.
var killingKinds = [...]engine.Kind{engine.Startup, engine.Liveness}

// Killers takes the pod's grace period, which a probe's own replaces.
func (p Probes) Killers(podGrace time.Duration) (killers Killers) {
	var latest time.Duration
	for _, k := range killingKinds {
		s, present := p.schedule(k)
		if !present {
			continue
		}
		latest += seconds(s.Kill(engine.Hanging).Latest) + StatusLag
		killers[k] = Killer{Earliest: seconds(s.SafeStart()), Latest: latest, Grace: podGrace}
		if own, _ := p[k].Value(engine.FieldGracePeriod); own > 0 {
			killers[k].Grace = seconds(own)
		}
	}
	return killers
}

// KillOf returns the kill that ended a run, or zero. reported is the container's latest kill that has an event, or zero.
//
// The kubelet drops most events of a pod that keeps restarting, and events expire. So a run with no event is judged by how it ended.
func (killers *Killers) KillOf(run *model.Run, reported Kill) Kill {
	if run.Reason == "OOMKilled" {
		return Kill{}
	}
	if reported.Ends(run.Started) {
		return reported
	}
	if earlier := killers[reported.Probe]; reported.Happened() && earlier.couldEnd(run) {
		if endsOnSignal(run) || earlier.isInTime(run) {
			return Kill{Probe: reported.Probe, At: earlier.signalledAt(run), Evidence: FromEarlierKill}
		}
	}
	for _, k := range killingKinds {
		if killer := killers[k]; killer.couldEnd(run) && endsOnSignal(run) && killer.isInTime(run) {
			return Kill{Probe: k, At: killer.signalledAt(run), Evidence: FromTimingAlone}
		}
	}
	return Kill{}
}

// IsTooShort reports whether a run of that length is over before the probe can have failed often enough in it.
func (k Killer) IsTooShort(length time.Duration) bool { return length < k.Earliest-time.Second }

func (k Killer) couldEnd(run *model.Run) bool {
	isEarlySIGKILL := run.ExitCode == BySIGKILL && run.Length() < k.Grace // the kubelet sends that only after the grace period
	return k.Exists() && !k.IsTooShort(run.Length()) && !isEarlySIGKILL
}

// isInTime reports whether a run was no longer than the probe allows if it never passes.
func (k Killer) isInTime(run *model.Run) bool { return run.Length() <= k.Latest+k.Grace }

// signalledAt returns when a run that the probe has killed got its SIGTERM.
func (k Killer) signalledAt(run *model.Run) time.Time {
	if run.ExitCode == BySIGKILL {
		return run.Finished.Add(-k.Grace)
	}
	return run.Finished
}

// endsOnSignal reports whether a run's exit code is one that a kill usually leaves. A program that handles SIGTERM gives 0.
func endsOnSignal(run *model.Run) bool {
	return run.ExitCode == 0 || run.ExitCode == BySIGKILL || run.ExitCode == bySIGTERM
}
