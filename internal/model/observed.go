package model

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// State is what a Pod has and a template lacks.
type State struct {
	// Annotations include the records that the webhook and the service meshes leave.
	Annotations map[string]string
	// Address is its IP while it runs, and is otherwise empty.
	Address string
	// Ending says that the pod has ended, is being deleted, or only mirrors a kubelet's own.
	Ending bool
	// Observe reads the pod's status. It is nil for a Pod that has none, as in a manifest, and returns nil for one that is damaged.
	Observe func() *Observed
}

// Observed is what a cluster has recorded of a pod.
type Observed struct {
	UID, Node string
	// Created is by the API server's clock. Every other time is by the node's.
	Created time.Time
	// IsDeleted says that it is on its way out.
	IsDeleted     bool
	RestartPolicy corev1.RestartPolicy
	Status
}

// Status is the part of a pod's status that bears on its health. It has the API's names.
type Status struct {
	Phase      corev1.PodPhase   `json:"phase,omitempty"`
	Address    string            `json:"podIP,omitempty"`
	Started    time.Time         `json:"startTime,omitzero"`
	Conditions []Condition       `json:"conditions,omitempty"`
	Init       []ContainerStatus `json:"initContainerStatuses,omitempty"`
	Containers []ContainerStatus `json:"containerStatuses,omitempty"`
}

// Condition is one of a pod's. It is zero if the pod lacks it.
type Condition struct {
	Type    corev1.PodConditionType `json:"type"`
	Status  corev1.ConditionStatus  `json:"status"`
	Since   time.Time               `json:"lastTransitionTime,omitzero"`
	Message string                  `json:"message,omitempty"`
}

// Condition returns the one of a type.
func (s *Status) Condition(t corev1.PodConditionType) Condition {
	if i := slices.IndexFunc(s.Conditions, func(c Condition) bool { return c.Type == t }); i >= 0 {
		return s.Conditions[i]
	}
	return Condition{}
}

// Container returns the status of one, which is zero if the kubelet has reported none.
func (s *Status) Container(name string) ContainerStatus {
	for _, c := range slices.Concat(s.Init, s.Containers) {
		if c.Name == name {
			return c
		}
	}
	return ContainerStatus{}
}

// ContainerStatus is a container's present state, and the one before.
type ContainerStatus struct {
	Name  string `json:"name"`
	Ready bool   `json:"ready,omitzero"`
	// Started says that it is past its startup probe.
	Started  bool           `json:"started,omitzero"`
	Restarts int64          `json:"restartCount"`
	State    ContainerState `json:"state,omitzero"`
	Last     ContainerState `json:"lastState,omitzero"`
}

// LastRun returns the latest run that has ended, or nil.
func (c *ContainerStatus) LastRun() *Run { return cmp.Or(c.State.Terminated, c.Last.Terminated) }

// ContainerState has at most one field set.
type ContainerState struct {
	Waiting    *Waiting `json:"waiting,omitempty"`
	Running    *Run     `json:"running,omitempty"`
	Terminated *Run     `json:"terminated,omitempty"`
}

// Waiting is why a container does not run.
type Waiting struct {
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
}

// Run is one life of a container. It has only Started until it ends.
// What the container wrote as it ended is left out, since that may hold a secret.
type Run struct {
	Started  time.Time `json:"startedAt,omitzero"`
	Finished time.Time `json:"finishedAt,omitzero"`
	ExitCode int       `json:"exitCode"`
	Reason   string    `json:"reason,omitempty"`
}

// Length returns how long a run lasted that has ended.
func (r *Run) Length() time.Duration { return r.Finished.Sub(r.Started) }

// Event is something that the kubelet has lately said about a probe.
type Event struct {
	// Outcome is "failure", "warning", or "error" for an attempt that was discarded.
	Outcome string `json:"outcome"`
	Count   int64  `json:"count"`
	// Last is when it was last seen, in RFC 3339.
	Last    string `json:"last"`
	Message string `json:"message"`
}

// IsEnding reports whether a pod is not to be judged: it has ended or is about to, or only mirrors a kubelet's own.
func IsEnding(phase corev1.PodPhase, deleted, mirror bool) bool {
	return deleted || mirror || phase == corev1.PodSucceeded || phase == corev1.PodFailed
}
