package model

import (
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
}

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
