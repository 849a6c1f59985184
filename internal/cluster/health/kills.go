package health

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

// KillEvents is the field selector for the events that [Kills] takes.
const KillEvents = "involvedObject.kind=Pod,reason=Killing"

// Kill is a probe's killing of a container. It is zero if there was none.
type Kill struct {
	Probe engine.Kind
	At    time.Time
}

// Kills holds the last kill that an event tells of, for each container.
type Kills map[containerID]Kill

type containerID struct {
	pod  types.UID
	name string
}

// Note takes an event, which may be about anything.
func (k Kills) Note(e *corev1.Event) {
	kind, isKill := KilledBy(e)
	id := containerID{e.InvolvedObject.UID, model.ContainerIn(e.InvolvedObject.FieldPath)}
	if isKill && LastSeen(e).After(k[id].At) {
		k[id] = Kill{Probe: kind, At: LastSeen(e)}
	}
}

// KilledBy returns the probe that an event says has killed a container.
func KilledBy(e *corev1.Event) (engine.Kind, bool) { return model.KillingProbe(e.Reason, e.Message) }

// LastSeen returns when an event last happened, whichever API recorded it.
func LastSeen(e *corev1.Event) time.Time {
	if e.Series != nil {
		return e.Series.LastObservedTime.Time
	}
	return cmp.Or(e.LastTimestamp.Time, e.EventTime.Time, e.CreationTimestamp.Time)
}

// The exit codes of a process that a signal has ended.
const (
	BySIGKILL = 137
	bySIGTERM = 143
)

// EndsOnSignal reports whether an exit code is one that a probe's kill usually leaves. A program that handles SIGTERM gives 0.
func EndsOnSignal(exitCode int) bool {
	return exitCode == 0 || exitCode == BySIGKILL || exitCode == bySIGTERM
}

// inferKill judges a run that no event tells of. The kubelet drops most events of a pod that
// keeps restarting, and they expire. earlier is the last kill that it did report, or zero.
//
// The run must have lasted as long as a probe takes to kill a container that never answers.
// Unless that probe is known to have killed it before, it must also have ended as on a signal.
func inferKill(run *corev1.ContainerStateTerminated, probes Probes, grace time.Duration, earlier Kill) Kill {
	onSignal := EndsOnSignal(int(run.ExitCode))
	lasted := run.FinishedAt.Sub(run.StartedAt.Time)
	var latest time.Duration
	for _, k := range [...]engine.Kind{engine.Startup, engine.Liveness} {
		s, present := probes.schedule(k)
		if !present || run.Reason == "OOMKilled" {
			continue
		}
		latest += seconds(s.Kill(engine.Hanging).Latest) + lag
		fits := lasted >= seconds(s.SafeStart()) && lasted <= latest+grace
		if fits && (onSignal || (!earlier.At.IsZero() && earlier.Probe == k)) {
			return Kill{Probe: k, At: run.FinishedAt.Time}
		}
	}
	return Kill{}
}
