package controller

import (
	"context"
	"sync"
	"sync/atomic"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/format/operator/profiles"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/internal/policy"
)

// view is what every replica knows of the cluster: the policies, the namespaces, and who owns the workloads.
type view struct {
	cache  cache.Cache
	live   client.Reader
	synced atomic.Bool

	// changes counts the changes to policies. compiled was built when it was compiledAt.
	changes    atomic.Int64
	mutex      sync.Mutex
	compiled   *policy.Stored
	compiledAt int64
}

// cachedKinds holds Namespace, and the built-in kinds that own pods or ReplicaSets.
var cachedKinds = func() map[string]schema.GroupVersionKind {
	cached := map[string]schema.GroupVersionKind{"Namespace": {Version: "v1", Kind: "Namespace"}}
	for _, kind := range kinds.BuiltIn() {
		if kind.SpecPath == kinds.TemplateSpecPath {
			cached[kind.Name] = schema.GroupVersionKind{Group: kind.Group, Version: "v1", Kind: kind.Name}
		}
	}
	return cached
}()

func metadataOf(kind string) *metav1.PartialObjectMetadata {
	object := &metav1.PartialObjectMetadata{}
	object.SetGroupVersionKind(cachedKinds[kind])
	return object
}

// NeedLeaderElection is false, because every replica serves.
func (v *view) NeedLeaderElection() bool { return false }

// Start fills the caches.
func (v *view) Start(ctx context.Context) error {
	for _, object := range []client.Object{&v1alpha1.ProbePolicy{}, &v1alpha1.ClusterProbePolicy{}} {
		informer, err := v.cache.GetInformer(ctx, object)
		if err != nil {
			return err
		}
		_, err = informer.AddEventHandler(v.changeCounter())
		if err != nil {
			return err
		}
	}
	// A replica that stops looks at the first two. By then an uninstall has taken away its right to list them.
	others := []client.Object{&admissionv1.MutatingWebhookConfiguration{}, &discoveryv1.EndpointSlice{}}
	for kind := range cachedKinds {
		others = append(others, metadataOf(kind))
	}
	for _, object := range others {
		if _, err := v.cache.GetInformer(ctx, object); err != nil {
			return err
		}
	}
	v.synced.Store(true)
	return nil
}

// changeCounter returns a handler that counts the changes to policies. A change to the status alone is none.
func (v *view) changeCounter() toolscache.ResourceEventHandler {
	count := func(any) { v.changes.Add(1) }
	return toolscache.ResourceEventHandlerFuncs{
		AddFunc:    count,
		DeleteFunc: count,
		UpdateFunc: func(oldObject, newObject any) {
			before, after := oldObject.(client.Object), newObject.(client.Object)
			if before.GetGeneration() != after.GetGeneration() || before.GetUID() != after.GetUID() {
				count(after)
			}
		},
	}
}

// policies returns the cluster's policies. It compiles them anew only after a change.
func (v *view) policies(ctx context.Context) (*policy.Stored, error) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	changes := v.changes.Load()
	if v.compiled == nil || changes != v.compiledAt {
		var cluster v1alpha1.ClusterProbePolicyList
		if err := v.cache.List(ctx, &cluster, client.UnsafeDisableDeepCopy); err != nil {
			return nil, err
		}
		var namespaced v1alpha1.ProbePolicyList
		if err := v.cache.List(ctx, &namespaced, client.UnsafeDisableDeepCopy); err != nil {
			return nil, err
		}
		v.compiled = policy.NewStored(cluster.Items, namespaced.Items)
		v.compiledAt = changes
	}
	return v.compiled, nil
}

// lookUp returns an object of one of the cachedKinds, or nil.
// With askLive, it asks the API server about one that is too new for the cache.
func (v *view) lookUp(ctx context.Context, name model.Workload, askLive bool) *metav1.PartialObjectMetadata {
	if _, cached := cachedKinds[name.Kind]; !cached {
		return nil
	}
	object := metadataOf(name.Kind)
	key := client.ObjectKey{Namespace: name.Namespace, Name: name.Name}
	err := v.cache.Get(ctx, key, object)
	if err != nil && askLive {
		err = v.live.Get(ctx, key, object)
	}
	if err != nil {
		return nil
	}
	return object
}

func (v *view) namespaceLabels(ctx context.Context, name string, askLive bool) map[string]string {
	if namespace := v.lookUp(ctx, model.Workload{Kind: "Namespace", Name: name}, askLive); namespace != nil {
		return namespace.Labels
	}
	return nil
}

// subject returns what the targets of some policies are tested against.
func (v *view) subject(ctx context.Context, pod *corev1.Pod, policies *policy.Set, askLive bool) *model.Subject {
	lookUp := func(w model.Workload) *metav1.PartialObjectMetadata { return v.lookUp(ctx, w, askLive) }
	subject := &model.Subject{
		Workload:        admission.WorkloadOf(pod, lookUp),
		PodLabels:       pod.Labels,
		NamespaceLabels: v.namespaceLabels(ctx, pod.Namespace, askLive),
	}
	if !policies.NamesResources() {
		return subject
	}
	var owners []metav1.OwnerReference
	if subject.Kind == "Pod" {
		owners = pod.OwnerReferences
	} else if workload := lookUp(subject.Workload); workload != nil {
		owners = workload.OwnerReferences
	}
	subject.OwnedBy = profiles.ResourcesBehind(subject.Workload, ownerAmong(owners, pod.Namespace), pod.Labels)
	return subject
}

// ownerAmong returns the controller, or else the only owner, or zero.
func ownerAmong(owners []metav1.OwnerReference, namespace string) model.Ref {
	for _, o := range owners {
		if len(owners) == 1 || ptr.Deref(o.Controller, false) {
			return model.Ref{Workload: model.Workload{Kind: o.Kind, Namespace: namespace, Name: o.Name}, APIVersion: o.APIVersion}
		}
	}
	return model.Ref{}
}
