package rollout

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/probesmith/probesmith/internal/cluster"
	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/cluster/health"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
)

// Live is a cluster, and the policies in it. Several goroutines may plan at once.
type Live struct {
	Client   *cluster.Client
	Policies *policy.Stored

	// loadedFor is the one namespace that Policies holds those of, after a reload.
	loadedFor  string
	mutex      sync.Mutex
	namespaces map[string]func() (*namespaceState, error)
}

// namespaceState is what the plans of one namespace share.
type namespaceState struct {
	rights  Rights
	budgets []policyv1.PodDisruptionBudget
	// notes says what could not be seen.
	notes []string
	view  *view
}

// view is where the observation of a workload gets its lists.
type view struct {
	// kills is nil if the user may not list events.
	kills health.Kills
	// These may return more than the selector asks for.
	pods        func(selector string) ([]corev1.Pod, error)
	replicaSets func(selector string) ([]replicaSet, error)
}

func (l *Live) view(ctx context.Context, namespace string) (*view, error) {
	kills, err := l.kills(ctx, namespace)
	return &view{
		kills:       kills,
		pods:        lister[corev1.Pod](ctx, l, cluster.Pods.Path(namespace)),
		replicaSets: lister[replicaSet](ctx, l, replicaSets.Path(namespace)),
	}, err
}

func lister[T any](ctx context.Context, l *Live, path string) func(selector string) ([]T, error) {
	return func(selector string) ([]T, error) {
		return cluster.List[T](ctx, l.Client, cluster.Listing{Path: path, Labels: selector})
	}
}

// listedOnce lists everything for the first caller. For each selector the API server would go through it all again.
func listedOnce[T any](list func(selector string) ([]T, error)) func(selector string) ([]T, error) {
	all := sync.OnceValues(func() ([]T, error) { return list("") })
	return func(string) ([]T, error) { return all() }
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
	var err error
	state.budgets, err = cluster.List[policyv1.PodDisruptionBudget](ctx, l.Client, cluster.Listing{Path: budgets.Path(name)})
	if apierrors.IsForbidden(err) {
		state.notes = append(state.notes, "you may not list disruption budgets, so one may block what is planned")
	} else if err != nil {
		return nil, err
	}
	state.view, err = l.view(ctx, name)
	state.view.pods = listedOnce(state.view.pods)
	state.view.replicaSets = listedOnce(state.view.replicaSets)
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

// Plan observes a group of targets, and makes its task.
func (l *Live) Plan(ctx context.Context, group []*Target, options Options) (*Task, error) {
	namespace, err := l.namespace(ctx, group[0].Namespace)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{Targets: group, Rights: namespace.rights, Now: l.Client.Now()}
	for _, target := range group {
		w, err := l.observe(ctx, target, namespace.view)
		if apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
			return unseenTask(group, err), nil
		}
		if err != nil {
			return nil, fmt.Errorf("could not see %s: %w", target, err)
		}
		for _, p := range w.Pods {
			p.Budgets = covering(namespace.budgets, p.labels)
		}
		s.Workloads = append(s.Workloads, w)
	}
	if first := group[0]; first.Restart.Method.RestartsAll() {
		s.MayAnnotate = l.mayPatch(ctx, first.Annotated)
	}
	task := NewTask(s, options)
	if task.Moves() {
		task.Members[0].Notes = append(task.Members[0].Notes, namespace.notes...)
	}
	return task, nil
}

func (l *Live) mayPatch(ctx context.Context, object model.Ref) bool {
	t, _ := l.Client.Type(object.Group(), object.Kind)
	return l.Client.May(ctx, authorizationv1.ResourceAttributes{
		Verb:      "patch",
		Group:     t.Group,
		Resource:  t.Plural,
		Namespace: object.Namespace,
		Name:      object.Name,
	})
}

// unseenTask blocks the pods of workloads that cannot be observed.
func unseenTask(group []*Target, cause error) *Task {
	t := &Task{}
	for _, target := range group {
		m := &Member{Target: target, planned: &Workload{}}
		for _, name := range target.Chosen {
			m.Fates = append(m.Fates, &Fate{Pod: &Pod{Name: name, Stale: []admission.Staleness{}}, Way: Blocked, Why: cause.Error()})
		}
		t.Members = append(t.Members, m)
	}
	return t
}

// covering returns the disruption budgets that select a pod.
func covering(all []policyv1.PodDisruptionBudget, podLabels labels.Set) (found []Budget) {
	for i := range all {
		selector, err := metav1.LabelSelectorAsSelector(all[i].Spec.Selector)
		if err != nil || !selector.Matches(podLabels) {
			continue
		}
		status := &all[i].Status
		isMet := status.DesiredHealthy > 0 && status.CurrentHealthy >= status.DesiredHealthy
		alwaysAllows := ptr.Deref(all[i].Spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow
		found = append(found, Budget{
			Name:          all[i].Name,
			NeverAllows:   status.ExpectedPods > 0 && status.DesiredHealthy >= status.ExpectedPods,
			AllowsReady:   status.DisruptionsAllowed > 0,
			AllowsUnready: status.DisruptionsAllowed > 0 || isMet || alwaysAllows,
		})
	}
	return found
}

// Observe returns the present state of each of a task's workloads.
func (l *Live) Observe(ctx context.Context, t *Task) (workloads []*Workload, err error) {
	namespace := t.Members[0].Namespace
	if l.loadedFor != "" && l.loadedFor != namespace {
		if err := l.reloadPolicies(ctx, namespace); err != nil {
			return nil, err
		}
	}
	v, err := l.view(ctx, namespace)
	if err != nil {
		return nil, err
	}
	for _, m := range t.Members {
		w, err := l.observe(ctx, m.Target, v)
		if err != nil {
			return nil, err
		}
		if w.isSizeGuessed {
			w.Desired = m.planned.Desired
		}
		workloads = append(workloads, w)
	}
	return workloads, nil
}

func (l *Live) path(ref model.Ref, subresource ...string) (string, error) {
	t, served := l.Client.Type(ref.Group(), ref.Kind)
	if !served {
		return "", fmt.Errorf("the cluster has no type %s", ref.Kind)
	}
	return t.Path(ref.Namespace, append([]string{ref.Name}, subresource...)...), nil
}

func get[T any](ctx context.Context, l *Live, ref model.Ref, subresource ...string) (*T, error) {
	path, err := l.path(ref, subresource...)
	if err != nil {
		return nil, err
	}
	return cluster.Decode[T](ctx, l.Client.Request(http.MethodGet, path))
}

func (l *Live) observe(ctx context.Context, target *Target, v *view) (*Workload, error) {
	d, err := l.describe(ctx, target, v)
	if err != nil {
		return nil, err
	}
	pods, err := v.pods(d.selector)
	if err != nil {
		return nil, err
	}
	w := &d.Workload
	w.KillsUnseen = v.kills == nil
	for i := range pods {
		pod := &pods[i]
		hasEnded := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
		if hasEnded || !d.has(pod) {
			continue
		}
		p := l.podOf(pod, target, v.kills)
		if target.Kind == "StatefulSet" {
			p.Ordinal = ordinalOf(pod) - d.firstOrdinal
		}
		if d.pending != nil && !p.Leaving {
			p.Pending = d.pending(pod)
		}
		w.Pods = append(w.Pods, p)
	}
	if w.isSizeGuessed {
		w.Desired = len(w.Pods)
	}
	return w, nil
}

func (l *Live) podOf(pod *corev1.Pod, target *Target, kills health.Kills) *Pod {
	running := admission.Read(pod)
	restart := &target.Restart
	subject := target.Subject
	subject.PodLabels = pod.Labels
	_, isAnnotated := pod.Annotations[restart.Annotation]
	p := &Pod{
		Name:    pod.Name,
		UID:     pod.UID,
		Created: pod.CreationTimestamp.Time,
		Pod:     health.Of(pod, running.Containers, kills),
		Stale:   admission.Judge(running, l.Policies.Set, &subject).Stale,
		Leaving: pod.DeletionTimestamp != nil,
		Asked:   restart.Method == profile.RestartAnnotatePod && isAnnotated,
		Aside:   isAside(pod),
		Primary: restart.Primary != nil && labels.SelectorFromSet(restart.Primary).Matches(labels.Set(pod.Labels)),
		address: pod.Status.PodIP,
		labels:  pod.Labels,
	}
	if i := slices.IndexFunc(pod.OwnerReferences, isReplicaSet); i >= 0 {
		p.replicaSet = pod.OwnerReferences[i].UID
	}
	return p
}

func ordinalOf(pod *corev1.Pod) int {
	ordinal, _ := strconv.Atoi(pod.Name[strings.LastIndex(pod.Name, "-")+1:])
	return ordinal
}
