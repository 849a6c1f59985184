package admission

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
)

// Counts is the opposite of [model.IsEnding], for a whole pod.
func Counts(pod *corev1.Pod) bool {
	return !model.IsEnding(pod.Status.Phase, pod.DeletionTimestamp != nil, pod.Annotations[corev1.MirrorPodAnnotationKey] != "")
}

// WorkloadOf returns a pod's workload. get returns a ReplicaSet, a Job or the like, or nil.
func WorkloadOf(pod *corev1.Pod, get func(model.Workload) *metav1.PartialObjectMetadata) model.Workload {
	controllerOf := func(object metav1.Object) model.Workload {
		if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
			return model.Workload{Kind: owner.Kind, Namespace: pod.Namespace, Name: owner.Name}
		}
		return model.Workload{}
	}
	itself := model.Workload{Kind: "Pod", Namespace: pod.Namespace, Name: cmp.Or(pod.Name, pod.GenerateName)}
	return kinds.WorkloadOf(itself, controllerOf(pod), pod.Labels, func(w model.Workload) (model.Workload, bool) {
		if object := get(w); object != nil {
			return controllerOf(object), true
		}
		return model.Workload{}, false
	})
}

// Running returns a pod that has been read as admission and the meshes have left it.
func Running(pod *model.Pod) Pod {
	return Pod{Containers: pod.Engine(), Annotations: pod.State.Annotations}
}
