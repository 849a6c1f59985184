package controller

import (
	"cmp"
	"fmt"
	"unique"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/probesmith/probesmith/internal/cluster/admission"
)

// cachedPod is what the cache holds in place of a [corev1.Pod], which takes over 1 KiB even when it is empty.
// Read pods from the informer's store, and call [cachedPod.unpack]: the cache's Get and List cannot return this type.
type cachedPod struct {
	metav1.TypeMeta
	// ObjectMeta has the name, the namespace, the UID, the resource version and the timestamps.
	metav1.ObjectMeta

	// template is a pod in protobuf, with only the labels, the annotations, the owners and the spec.
	// Pods for which these are equal, such as those of one ReplicaSet, share one copy.
	template unique.Handle[string]
	// status is the pod's status in protobuf.
	status string

	// These are known without unpacking the pod. counts is the result of [admission.Counts].
	counts, hasController, mayBeUnhealthy bool
}

// packPod keeps the parts of a pod that [slimPod] keeps.
func packPod(whole *corev1.Pod) *cachedPod {
	pod := slimPod(whole)
	template := corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Labels:          pod.Labels,
			Annotations:     pod.Annotations,
			OwnerReferences: pod.OwnerReferences,
		},
		Spec: pod.Spec,
	}
	// Marshal cannot fail. It sorts maps, so equal values have equal bytes.
	encodedTemplate, _ := template.Marshal()
	encodedStatus, _ := pod.Status.Marshal()
	return &cachedPod{
		ObjectMeta: metav1.ObjectMeta{
			Name:              pod.Name,
			Namespace:         pod.Namespace,
			UID:               pod.UID,
			ResourceVersion:   pod.ResourceVersion,
			CreationTimestamp: pod.CreationTimestamp,
			DeletionTimestamp: pod.DeletionTimestamp,
		},
		template:       unique.Make(string(encodedTemplate)),
		status:         string(encodedStatus),
		counts:         admission.Counts(&pod),
		hasController:  metav1.GetControllerOfNoCopy(&pod) != nil,
		mayBeUnhealthy: mayBeUnhealthy(&pod.Status),
	}
}

// unpack returns the slimmed pod. Each call decodes a new copy.
func (p *cachedPod) unpack() *corev1.Pod {
	pod := &corev1.Pod{}
	err := cmp.Or(pod.Unmarshal([]byte(p.template.Value())), pod.Status.Unmarshal([]byte(p.status)))
	if err != nil {
		panic(fmt.Sprintf("cannot decode what packPod encoded for pod %s/%s: %v", p.Namespace, p.Name, err))
	}
	pod.Name = p.Name
	pod.Namespace = p.Namespace
	pod.UID = p.UID
	pod.ResourceVersion = p.ResourceVersion
	pod.CreationTimestamp = p.CreationTimestamp
	pod.DeletionTimestamp = p.DeletionTimestamp
	return pod
}

// DeepCopyObject implements [runtime.Object].
func (p *cachedPod) DeepCopyObject() runtime.Object {
	copied := *p
	p.DeepCopyInto(&copied.ObjectMeta)
	return &copied
}

// likeness is equal for pods that every policy treats alike.
type likeness struct {
	namespace string
	// name is set only for a pod without a controller, which is a workload of its own.
	name     string
	template unique.Handle[string]
}

func (p *cachedPod) likeness() likeness {
	same := likeness{namespace: p.Namespace, template: p.template}
	if !p.hasController {
		same.name = p.Name
	}
	return same
}

func (l likeness) compare(other likeness) int {
	return cmp.Or(
		cmp.Compare(l.namespace, other.namespace),
		cmp.Compare(l.name, other.name),
		cmp.Compare(l.template.Value(), other.template.Value()),
	)
}
