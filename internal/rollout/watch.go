package rollout

import (
	"context"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/probesmith/probesmith/internal/admission"
	"github.com/probesmith/probesmith/internal/cluster"
	"github.com/probesmith/probesmith/internal/policy"
)

// pod is what a rollout needs to know of one.
type pod struct {
	name         string
	uid          types.UID
	ready, stale bool
}

func (p pod) is(other pod) bool { return p.uid == other.uid }

// watcher follows the pods of one workload.
type watcher struct {
	*Group
	runner *Runner
	// selector narrows the list, and may be empty.
	selector string
	between  map[policy.Workload]*metav1.PartialObjectMetadata
}

func (r *Runner) watch(ctx context.Context, g *Group) (*watcher, error) {
	w := &watcher{Group: g, runner: r, between: map[policy.Workload]*metav1.PartialObjectMetadata{}}
	if g.workload.Group() != "apps" {
		return w, nil
	}
	path, err := r.pathOf(g.workload)
	if err != nil {
		return nil, err
	}
	workload, err := cluster.Decode[struct {
		Spec struct{ Selector *metav1.LabelSelector }
	}](ctx, r.Client.Request(http.MethodGet, path))
	if err == nil {
		w.selector = metav1.FormatLabelSelector(workload.Spec.Selector)
	}
	return w, err
}

// pods leaves out those that are ending.
func (w *watcher) pods(ctx context.Context) (pods []pod, err error) {
	all, err := cluster.List[corev1.Pod](ctx, w.runner.Client, cluster.Pods.Path(w.Namespace), w.selector)
	for i := range all {
		p, subject := &all[i], w.Subject
		if subject.PodLabels = p.Labels; !admission.Counts(p) || w.Workload != admission.WorkloadOf(p, func(above policy.Workload) *metav1.PartialObjectMetadata { return w.get(ctx, above) }) {
			continue
		}
		pods = append(pods, pod{
			name: p.Name, uid: p.UID, stale: admission.JudgePod(p, w.runner.Policies.Set, &subject).Stale != nil,
			ready: slices.ContainsFunc(p.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue }),
		})
	}
	return pods, err
}

// get returns a ReplicaSet or the like, or nil.
func (w *watcher) get(ctx context.Context, name policy.Workload) *metav1.PartialObjectMetadata {
	if t, err := w.runner.Client.TypeNamed(name.Kind); err == nil && w.between[name] == nil {
		w.between[name], _ = cluster.Decode[metav1.PartialObjectMetadata](ctx, w.runner.Client.Request(http.MethodGet, t.Path(name.Namespace, name.Name)))
	}
	return w.between[name]
}
