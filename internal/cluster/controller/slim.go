package controller

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/cluster/health"
	"github.com/probesmith/probesmith/internal/cluster/mesh"
	"github.com/probesmith/probesmith/probe/engine"
)

// slim drops from an object what the controller never reads, before it is cached. A pod becomes a [cachedPod].
// An informer may pass the result to slim again.
func slim(object any) (any, error) {
	switch o := object.(type) {
	case *corev1.Pod:
		return packPod(o), nil
	case *cachedPod:
		return o, nil
	case *corev1.Event:
		*o = slimEvent(o)
	case *metav1.PartialObjectMetadata:
		o.ObjectMeta = slimMeta(&o.ObjectMeta)
		if o.Namespace != "" {
			o.Labels = nil // only the labels of a Namespace are read, and not those of a workload
		}
	case metav1.Object:
		o.SetManagedFields(nil)
	}
	return object, nil
}

// keptAnnotations are those that are read to judge a running pod.
var keptAnnotations = append(
	[]string{engine.LockAnnotation, corev1.MirrorPodAnnotationKey, admission.TraceAnnotation},
	mesh.Annotations[:]...,
)

func slimPod(pod *corev1.Pod) corev1.Pod {
	slimmed := corev1.Pod{
		ObjectMeta: slimMeta(&pod.ObjectMeta),
		Spec: corev1.PodSpec{
			HostNetwork:                   pod.Spec.HostNetwork,
			TerminationGracePeriodSeconds: pod.Spec.TerminationGracePeriodSeconds,
			InitContainers:                slimContainers(pod.Spec.InitContainers),
			Containers:                    slimContainers(pod.Spec.Containers),
		},
		Status: slimStatus(&pod.Status),
	}
	slimmed.CreationTimestamp = pod.CreationTimestamp
	for _, key := range keptAnnotations {
		if value, set := pod.Annotations[key]; set {
			metav1.SetMetaDataAnnotation(&slimmed.ObjectMeta, key, mesh.Shorten(key, value))
		}
	}
	return slimmed
}

// slimStatus keeps the states of the containers only for a pod that may be unhealthy.
func slimStatus(status *corev1.PodStatus) corev1.PodStatus {
	slimmed := corev1.PodStatus{Phase: status.Phase}
	for _, c := range status.Conditions {
		if c.Type == corev1.PodReady {
			slimmed.Conditions = []corev1.PodCondition{{Type: c.Type, Status: c.Status, LastTransitionTime: c.LastTransitionTime}}
		}
	}
	if mayBeUnhealthy(status) {
		slimmed.InitContainerStatuses = slimStates(status.InitContainerStatuses)
		slimmed.ContainerStatuses = slimStates(status.ContainerStatuses)
	}
	return slimmed
}

// mayBeUnhealthy is false for a pod that is ready, and has never been restarted.
func mayBeUnhealthy(status *corev1.PodStatus) bool {
	isReady := func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue }
	hasRestarted := func(c corev1.ContainerStatus) bool { return c.RestartCount > 0 }
	return !slices.ContainsFunc(status.Conditions, isReady) ||
		slices.ContainsFunc(status.InitContainerStatuses, hasRestarted) || slices.ContainsFunc(status.ContainerStatuses, hasRestarted)
}

func slimStates(statuses []corev1.ContainerStatus) (slimmed []corev1.ContainerStatus) {
	slimState := func(state corev1.ContainerState) corev1.ContainerState {
		if state.Terminated == nil {
			return corev1.ContainerState{Running: state.Running}
		}
		ended := *state.Terminated
		ended.Message, ended.ContainerID = "", ""
		return corev1.ContainerState{Terminated: &ended}
	}
	for i := range statuses {
		s := &statuses[i]
		slimmed = append(slimmed, corev1.ContainerStatus{
			Name:                 s.Name,
			Ready:                s.Ready,
			Started:              s.Started,
			RestartCount:         s.RestartCount,
			State:                slimState(s.State),
			LastTerminationState: slimState(s.LastTerminationState),
		})
	}
	return slimmed
}

// slimEvent keeps only the name of an event that is not about a probe's kill.
func slimEvent(e *corev1.Event) corev1.Event {
	slimmed := corev1.Event{ObjectMeta: slimMeta(&e.ObjectMeta)}
	if _, isKill := health.KilledBy(e); isKill {
		slimmed.Reason = e.Reason
		slimmed.Message = e.Message
		slimmed.InvolvedObject = corev1.ObjectReference{UID: e.InvolvedObject.UID, FieldPath: e.InvolvedObject.FieldPath}
		slimmed.LastTimestamp = metav1.NewTime(health.LastSeen(e))
	}
	return slimmed
}

func slimMeta(m *metav1.ObjectMeta) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name:              m.Name,
		Namespace:         m.Namespace,
		UID:               m.UID,
		ResourceVersion:   m.ResourceVersion,
		Labels:            m.Labels,
		OwnerReferences:   m.OwnerReferences,
		DeletionTimestamp: m.DeletionTimestamp,
	}
}

func slimContainers(containers []corev1.Container) []corev1.Container {
	var slimmed []corev1.Container
	for i := range containers {
		c := &containers[i]
		kept := corev1.Container{
			Name:           c.Name,
			Ports:          c.Ports,
			RestartPolicy:  c.RestartPolicy,
			LivenessProbe:  c.LivenessProbe,
			ReadinessProbe: c.ReadinessProbe,
			StartupProbe:   c.StartupProbe,
		}
		for _, variable := range c.Env {
			if variable.ValueFrom != nil {
				kept.Env = append(kept.Env, corev1.EnvVar{Name: variable.Name, ValueFrom: anySource})
			} else if variable.Name == mesh.IstioVariable {
				kept.Env = append(kept.Env, variable)
			}
		}
		slimmed = append(slimmed, kept)
	}
	return slices.Clip(slimmed)
}

// anySource stands for wherever a variable's value comes from. Only the fact that it has a source is read.
var anySource = &corev1.EnvVarSource{}

// newPagingInformer lists in pages, and slims each before it asks for the next.
// An informer's own first list holds every object whole, many times its final size.
func newPagingInformer(
	lister toolscache.ListerWatcher,
	example runtime.Object,
	resync time.Duration,
	indexers toolscache.Indexers,
) toolscache.SharedIndexInformer {
	source := toolscache.ToListerWatcherWithContext(lister)
	return toolscache.NewSharedIndexInformer(&toolscache.ListWatch{
		WatchFuncWithContext: source.WatchWithContext,
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			// With a resource version, the API server ignores the limit.
			options.ResourceVersion = ""
			options.ResourceVersionMatch = ""
			options.Limit = 250
			page, err := source.ListWithContext(ctx, options)
			if err != nil {
				return nil, err
			}
			return slimPage(page)
		},
	}, example, resync, indexers)
}

// slimPage slims the items of a list. A PodList cannot hold a [cachedPod], so it becomes a list of any type.
func slimPage(page runtime.Object) (runtime.Object, error) {
	if pods, isPods := page.(*corev1.PodList); isPods {
		packed := &internalversion.List{ListMeta: pods.ListMeta}
		for i := range pods.Items {
			packed.Items = append(packed.Items, packPod(&pods.Items[i]))
		}
		return packed, nil
	}
	return page, meta.EachListItem(page, func(item runtime.Object) error {
		_, err := slim(item)
		return err
	})
}
