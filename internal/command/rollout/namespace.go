package rollout

import (
	"context"
	"sync"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/probesmith/probesmith/internal/cluster"
	"github.com/probesmith/probesmith/internal/cluster/health"
)

// namespaceState is what the plans of one namespace share.
type namespaceState struct {
	rights  Rights
	budgets []scopedBudget
	// notes says what could not be seen.
	notes []string
	view  *view
}

// view is where the observation of a workload gets its lists.
type view struct {
	// kills is nil if the user may not list events.
	kills       health.Kills
	pods        list[corev1.Pod]
	replicaSets list[replicaSet]
}

// list returns at least the objects that have a label selector's labels and one of some controllers. nil stands for any controller.
type list[T any] func(selector string, controllers []types.UID) ([]T, error)

func (l *Live) view(ctx context.Context, namespace string) (*view, error) {
	kills, err := l.kills(ctx, namespace)
	return &view{
		kills:       kills,
		pods:        lister[corev1.Pod](ctx, l, cluster.Pods.Path(namespace)),
		replicaSets: lister[replicaSet](ctx, l, replicaSets.Path(namespace)),
	}, err
}

func lister[T any](ctx context.Context, l *Live, path string) list[T] {
	return func(selector string, _ []types.UID) ([]T, error) {
		return cluster.List[T](ctx, l.Client, cluster.Listing{Path: path, Labels: selector})
	}
}

// listedOnce lists everything for the first caller, and indexes it by controller.
// For each selector, the API server would go through the whole namespace again.
func listedOnce[T any](fresh list[T], metadataOf func(*T) metav1.Object) list[T] {
	byController := map[types.UID][]*T{}
	listAll := sync.OnceValues(func() ([]T, error) {
		all, err := fresh("", nil)
		for i := range all {
			if controller := metav1.GetControllerOfNoCopy(metadataOf(&all[i])); controller != nil {
				byController[controller.UID] = append(byController[controller.UID], &all[i])
			}
		}
		return all, err
	})
	return func(_ string, controllers []types.UID) (found []T, err error) {
		all, err := listAll()
		if controllers == nil {
			return all, err
		}
		for _, uid := range controllers {
			for _, object := range byController[uid] {
				found = append(found, *object)
			}
		}
		return found, err
	}
}

var budgets = cluster.Type{Group: "policy", Version: "v1", Kind: "PodDisruptionBudget", Plural: "poddisruptionbudgets", Namespaced: true}

func (l *Live) namespace(ctx context.Context, name string) (*namespaceState, error) {
	l.mutex.Lock()
	if l.namespaces == nil {
		l.namespaces = map[string]func() (*namespaceState, error){}
	}
	if l.namespaces[name] == nil {
		l.namespaces[name] = sync.OnceValues(func() (*namespaceState, error) { return l.readNamespace(ctx, name) })
	}
	read := l.namespaces[name]
	l.mutex.Unlock()
	return read()
}

func (l *Live) readNamespace(ctx context.Context, name string) (*namespaceState, error) {
	may := func(verb, subresource string) bool {
		return l.Client.May(ctx, authorizationv1.ResourceAttributes{
			Namespace:   name,
			Verb:        verb,
			Resource:    "pods",
			Subresource: subresource,
		})
	}
	state := &namespaceState{rights: Rights{
		Evict:  may("create", "eviction"),
		Delete: may("delete", ""),
		Patch:  may("patch", ""),
	}}
	stored, err := cluster.List[policyv1.PodDisruptionBudget](ctx, l.Client, cluster.Listing{Path: budgets.Path(name)})
	if apierrors.IsForbidden(err) {
		state.notes = append(state.notes, "you may not list disruption budgets, so a budget may still block this plan")
	} else if err != nil {
		return nil, err
	}
	state.budgets = scoped(stored)
	state.view, err = l.view(ctx, name)
	state.view.pods = listedOnce(state.view.pods, func(pod *corev1.Pod) metav1.Object { return pod })
	state.view.replicaSets = listedOnce(state.view.replicaSets, func(set *replicaSet) metav1.Object { return &set.Metadata })
	if state.view.kills == nil {
		state.notes = append(state.notes, "you may not list events, so a probe's kill shows only once the container has stopped")
	}
	return state, err
}

// kills returns nil if the user may not list events.
func (l *Live) kills(ctx context.Context, namespace string) (health.Kills, error) {
	listing := cluster.Listing{Path: cluster.Events.Path(namespace), Fields: health.KillEvents}
	events, err := cluster.List[corev1.Event](ctx, l.Client, listing)
	if apierrors.IsForbidden(err) {
		return nil, nil
	}
	kills := health.Kills{}
	for i := range events {
		kills.Note(&events[i])
	}
	return kills, err
}

// scopedBudget is a disruption budget, and the pods that it selects.
type scopedBudget struct {
	Budget
	selector labels.Selector
}

// covering returns the disruption budgets that select a pod.
func covering(all []scopedBudget, podLabels labels.Set) (found []Budget) {
	for i := range all {
		if all[i].selector.Matches(podLabels) {
			found = append(found, all[i].Budget)
		}
	}
	return found
}

func scoped(all []policyv1.PodDisruptionBudget) (found []scopedBudget) {
	for i := range all {
		selector, err := metav1.LabelSelectorAsSelector(all[i].Spec.Selector)
		if err != nil {
			continue
		}
		status := &all[i].Status
		isMet := status.DesiredHealthy > 0 && status.CurrentHealthy >= status.DesiredHealthy
		alwaysAllows := ptr.Deref(all[i].Spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow
		budget := Budget{
			Name:          all[i].Name,
			NeverAllows:   status.ExpectedPods > 0 && status.DesiredHealthy >= status.ExpectedPods,
			AllowsReady:   status.DisruptionsAllowed > 0,
			AllowsUnready: status.DisruptionsAllowed > 0 || isMet || alwaysAllows,
		}
		found = append(found, scopedBudget{Budget: budget, selector: selector})
	}
	return found
}
