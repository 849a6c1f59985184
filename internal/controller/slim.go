package controller

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/probesmith/probesmith/internal/admission"
	"github.com/probesmith/probesmith/probe"
)

// slim drops from an object what the controller never reads, before it is cached.
func slim(object any) (any, error) {
	switch o := object.(type) {
	case *corev1.Pod:
		annotations := map[string]string{}
		for _, key := range [...]string{admission.TraceAnnotation, probe.LockAnnotation, corev1.MirrorPodAnnotationKey} {
			if value, set := o.Annotations[key]; set {
				annotations[key] = value
			}
		}
		spec := corev1.PodSpec{HostNetwork: o.Spec.HostNetwork, InitContainers: slimContainers(o.Spec.InitContainers), Containers: slimContainers(o.Spec.Containers)}
		*o = corev1.Pod{ObjectMeta: slimMeta(&o.ObjectMeta), Spec: spec, Status: corev1.PodStatus{Phase: o.Status.Phase}}
		if len(annotations) > 0 {
			o.Annotations = annotations
		}
	case *metav1.PartialObjectMetadata:
		o.ObjectMeta = slimMeta(&o.ObjectMeta)
	case metav1.Object:
		o.SetManagedFields(nil)
	}
	return object, nil
}

func slimMeta(m *metav1.ObjectMeta) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name: m.Name, Namespace: m.Namespace, UID: m.UID, ResourceVersion: m.ResourceVersion,
		Labels: m.Labels, OwnerReferences: m.OwnerReferences, DeletionTimestamp: m.DeletionTimestamp,
	}
}

func slimContainers(containers []corev1.Container) []corev1.Container {
	var slimmed []corev1.Container
	for i := range containers {
		c := &containers[i]
		kept := corev1.Container{
			Name: c.Name, Ports: c.Ports, RestartPolicy: c.RestartPolicy,
			LivenessProbe: c.LivenessProbe, ReadinessProbe: c.ReadinessProbe, StartupProbe: c.StartupProbe,
		}
		for _, variable := range c.Env {
			if variable.ValueFrom != nil {
				kept.Env = append(kept.Env, corev1.EnvVar{Name: variable.Name, ValueFrom: anySource})
			} else if variable.Name == admission.IstioVariable {
				kept.Env = append(kept.Env, variable)
			}
		}
		slimmed = append(slimmed, kept)
	}
	return slices.Clip(slimmed)
}

var anySource = &corev1.EnvVarSource{}

// newPagingInformer lists in pages, and slims each before it asks for the next.
// An informer's own first list holds every object whole, many times its final size.
func newPagingInformer(lister toolscache.ListerWatcher, example runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
	source := toolscache.ToListerWatcherWithContext(lister)
	return toolscache.NewSharedIndexInformer(&toolscache.ListWatch{
		WatchFuncWithContext: source.WatchWithContext,
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			// With a resource version, the API server ignores the limit.
			options.ResourceVersion, options.ResourceVersionMatch, options.Limit = "", "", 250
			page, err := source.ListWithContext(ctx, options)
			if err != nil {
				return nil, err
			}
			return page, meta.EachListItem(page, func(item runtime.Object) error {
				_, err := slim(item)
				return err
			})
		},
	}, example, resync, indexers)
}
