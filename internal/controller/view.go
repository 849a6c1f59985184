package controller

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/admission"
	"github.com/probesmith/probesmith/internal/policy"
)

// view is what every replica knows of the cluster: the policies, the namespaces, and who controls the ReplicaSets and Jobs.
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

var cachedKinds = map[string]schema.GroupVersionKind{
	"Namespace":             {Version: "v1", Kind: "Namespace"},
	"ReplicationController": {Version: "v1", Kind: "ReplicationController"},
	"ReplicaSet":            {Group: "apps", Version: "v1", Kind: "ReplicaSet"},
	"Job":                   {Group: "batch", Version: "v1", Kind: "Job"},
}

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
		changed := func(any) { v.changes.Add(1) }
		if _, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: changed, DeleteFunc: changed, UpdateFunc: func(before, after any) {
			if a, b := before.(client.Object), after.(client.Object); a.GetGeneration() != b.GetGeneration() || a.GetUID() != b.GetUID() {
				changed(after)
			}
		}}); err != nil {
			return err
		}
	}
	for kind := range cachedKinds {
		if _, err := v.cache.GetInformer(ctx, metadataOf(kind)); err != nil {
			return err
		}
	}
	v.synced.Store(true)
	return nil
}

// policies compiles them anew only after a change.
func (v *view) policies(ctx context.Context) (*policy.Stored, error) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	changes := v.changes.Load()
	if v.compiled == nil || changes != v.compiledAt {
		var cluster v1alpha1.ClusterProbePolicyList
		var namespaced v1alpha1.ProbePolicyList
		if err := cmp.Or(v.cache.List(ctx, &cluster, client.UnsafeDisableDeepCopy), v.cache.List(ctx, &namespaced, client.UnsafeDisableDeepCopy)); err != nil {
			return nil, err
		}
		v.compiled, v.compiledAt = policy.NewStored(cluster.Items, namespaced.Items), changes
	}
	return v.compiled, nil
}

// subject returns what a policy's target is tested against. With askLive, it
// asks the API server about a ReplicaSet, a Job or a namespace that is too new for the cache.
func (v *view) subject(ctx context.Context, pod *corev1.Pod, askLive bool) *policy.Subject {
	get := func(kind string, key client.ObjectKey) *metav1.PartialObjectMetadata {
		object := metadataOf(kind)
		if v.cache.Get(ctx, key, object) != nil && (!askLive || v.live.Get(ctx, key, object) != nil) {
			return nil
		}
		return object
	}
	subject := &policy.Subject{PodLabels: pod.Labels}
	subject.Workload = admission.WorkloadOf(pod, func(w policy.Workload) *metav1.PartialObjectMetadata {
		return get(w.Kind, client.ObjectKey{Namespace: w.Namespace, Name: w.Name})
	})
	if namespace := get("Namespace", client.ObjectKey{Name: pod.Namespace}); namespace != nil {
		subject.NamespaceLabels = namespace.Labels
	}
	return subject
}
