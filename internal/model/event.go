package model

import (
	"cmp"
	"strings"
	"time"

	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/probe/engine"
)

// PodEvent is something that has been said of a pod, once or many times.
type PodEvent struct {
	// Name is the event's own. Pod and UID are the pod's.
	Namespace, Name, Pod, UID string
	// Container is empty for an event about the whole pod.
	Container string
	IsWarning bool
	Reason    string
	// Message may hold a probe's output, which is not to be trusted and may have secrets in it.
	Message     string
	Count       int64
	First, Last time.Time
}

// EventObject is an Event as either API writes it: v1, or events.k8s.io/v1.
type EventObject struct {
	Metadata struct {
		Name    string    `json:"name"`
		Created time.Time `json:"creationTimestamp"`
	} `json:"metadata"`
	Type      string    `json:"type"`
	Reason    string    `json:"reason"`
	EventTime time.Time `json:"eventTime"`
	Series    struct {
		Count int64     `json:"count"`
		Last  time.Time `json:"lastObservedTime"`
	} `json:"series"`

	Involved eventSubject `json:"involvedObject"`
	Message  string       `json:"message"`
	Count    int64        `json:"count"`
	First    time.Time    `json:"firstTimestamp"`
	Last     time.Time    `json:"lastTimestamp"`

	Regarding       eventSubject `json:"regarding"`
	Note            string       `json:"note"`
	DeprecatedCount int64        `json:"deprecatedCount"`
	DeprecatedFirst time.Time    `json:"deprecatedFirstTimestamp"`
	DeprecatedLast  time.Time    `json:"deprecatedLastTimestamp"`
}

type eventSubject struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	UID       string `json:"uid"`
	FieldPath string `json:"fieldPath"`
}

// OfPod is false for an event about anything else.
func (o *EventObject) OfPod() (PodEvent, bool) {
	subject := cmp.Or(o.Involved, o.Regarding)
	e := PodEvent{
		Namespace: subject.Namespace,
		Name:      o.Metadata.Name,
		Pod:       subject.Name,
		UID:       subject.UID,
		Container: ContainerIn(subject.FieldPath),
		IsWarning: o.Type == "Warning",
		Reason:    o.Reason,
		Message:   strings.TrimPrefix(cmp.Or(o.Message, o.Note), "(combined from similar events): "),
		Count:     max(o.Series.Count, o.Count, o.DeprecatedCount, 1),
		First:     cmp.Or(o.First, o.DeprecatedFirst, o.EventTime, o.Metadata.Created),
	}
	e.Last = cmp.Or(o.Series.Last, o.Last, o.DeprecatedLast, e.First)
	return e, subject.Kind == "Pod"
}

// ContainerIn returns the name in an event's field path, such as "spec.containers{app}", or "".
func ContainerIn(fieldPath string) string {
	_, name, _ := strings.Cut(strings.TrimSuffix(fieldPath, "}"), "{")
	return name
}

// KillingProbe returns the probe in an event such as "Container app failed liveness probe, will be restarted".
// The kubelet gives every stop of a container the reason Killing, so only its text tells a probe's kill from the others.
func KillingProbe(reason, message string) (engine.Kind, bool) {
	for _, k := range engine.Kinds() {
		if reason == "Killing" && strings.Contains(message, " failed "+k.String()+" probe") {
			return k, true
		}
	}
	return 0, false
}

// Attempt is what an event says of attempts that did not simply pass.
type Attempt struct {
	Probe engine.Kind
	// Outcome is as in [Event].
	Outcome string
	Output  string
}

// The kubelet writes "Liveness probe failed: …", "… probe warning: …" and "… probe errored and resulted in unknown state: …".
// No field of the event names the probe or the outcome, so its text is parsed.
var attemptMessage = lazy.Regexp(`^(\w+) probe (failed|warning|errored)[^:]*: ?`)

var outcomes = map[string]string{"failed": "failure", "warning": "warning", "errored": "error"}

// Attempt is false for an event that is not about one.
func (e *PodEvent) Attempt() (Attempt, bool) {
	match := attemptMessage().FindStringSubmatch(e.Message)
	if match == nil {
		return Attempt{}, false
	}
	k, isProbe := engine.ParseKind(strings.ToLower(match[1]))
	return Attempt{Probe: k, Outcome: outcomes[match[2]], Output: strings.TrimSpace(e.Message[len(match[0]):])}, isProbe
}
