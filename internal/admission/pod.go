package admission

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/probesmith/probesmith/internal/policy"
)

// Ending reports whether a pod is not to be judged: it has ended or is about to, or only mirrors a kubelet's own.
func Ending(phase corev1.PodPhase, deleted, mirror bool) bool {
	return deleted || mirror || phase == corev1.PodSucceeded || phase == corev1.PodFailed
}

// Counts is the opposite of [Ending], for a whole pod.
func Counts(pod *corev1.Pod) bool {
	return !Ending(pod.Status.Phase, pod.DeletionTimestamp != nil, pod.Annotations[corev1.MirrorPodAnnotationKey] != "")
}

// WorkloadOf returns a pod's workload. get returns a ReplicaSet, a Job or the like, or nil.
func WorkloadOf(pod *corev1.Pod, get func(policy.Workload) *metav1.PartialObjectMetadata) policy.Workload {
	controllerOf := func(object metav1.Object) policy.Workload {
		if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
			return policy.Workload{Kind: owner.Kind, Namespace: pod.Namespace, Name: owner.Name}
		}
		return policy.Workload{}
	}
	itself := policy.Workload{Kind: "Pod", Namespace: pod.Namespace, Name: cmp.Or(pod.Name, pod.GenerateName)}
	return policy.WorkloadOf(itself, controllerOf(pod), pod.Labels, func(w policy.Workload) (policy.Workload, bool) {
		if object := get(w); object != nil {
			return controllerOf(object), true
		}
		return policy.Workload{}, false
	})
}
