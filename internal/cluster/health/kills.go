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
	// At is when the kubelet began to stop the container.
	At       time.Time
	Evidence Evidence
}

// Evidence is how a kill is known.
type Evidence uint8

const (
	// FromEvent means that an event reports the kill.
	FromEvent Evidence = iota
	// FromEarlierKill means that an event reports an earlier kill by the same probe, and that this run ended as a kill does.
	FromEarlierKill
	// FromTimingAlone means only that the run ended when and how a kill would end it. The program may have exited by itself.
	FromTimingAlone
)

// Happened is false for the zero Kill.
func (k Kill) Happened() bool { return !k.At.IsZero() }

// IsConfirmed reports whether the evidence is enough to tell a user that the probe is the cause.
func (k Kill) IsConfirmed() bool { return k.Happened() && k.Evidence != FromTimingAlone }

// Ends reports whether the kill hit the run that started at a time, or a later run.
// Times are in whole seconds, so a kill in a run's first second belongs to the run before.
func (k Kill) Ends(runStart time.Time) bool { return k.At.After(runStart.Add(time.Second)) }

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
