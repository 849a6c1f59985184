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
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"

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
	pods, err := v.pods(d.selector, d.controllers)
	if err != nil {
		return nil, err
	}
	w := &d.Workload
	w.KillsUnseen = v.kills == nil
	for i := range pods {
		pod := &pods[i]
		hasEnded := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
		if hasEnded || !d.owns(pod) {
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
