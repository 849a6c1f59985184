package controller

import (
	"cmp"
	"context"
	"errors"
	"hash/maphash"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/admission"
	"github.com/probesmith/probesmith/internal/policy"
)

// reporter writes the status of the policies, on the leader. They bear on one
// another, so any change leads to one pass over them all.
type reporter struct {
	client.Client
	view     *view
	recorder events.EventRecorder
	// rest is the time before which no pass starts, so that a busy cluster costs a share of one core.
	rest time.Time
}

const gatherTime = 250 * time.Millisecond

func addReporter(manager ctrl.Manager, view *view) error {
	type queue = workqueue.TypedRateLimitingInterface[ctrl.Request]
	soon := func(q queue) { q.AddAfter(ctrl.Request{}, gatherTime) }
	pass := handler.Funcs{
		CreateFunc: func(_ context.Context, _ event.CreateEvent, q queue) { soon(q) },
		UpdateFunc: func(_ context.Context, _ event.UpdateEvent, q queue) { soon(q) },
		DeleteFunc: func(_ context.Context, _ event.DeleteEvent, q queue) { soon(q) },
	}
	podChanged := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		before, after := e.ObjectOld.(*corev1.Pod), e.ObjectNew.(*corev1.Pod)
		return admission.Counts(before) != admission.Counts(after) || likeness(before) != likeness(after)
	}}
	specChanged := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	return ctrl.NewControllerManagedBy(manager).Named("status").
		Watches(&v1alpha1.ProbePolicy{}, pass, specChanged).
		Watches(&v1alpha1.ClusterProbePolicy{}, pass, specChanged).
		Watches(&corev1.Pod{}, pass, builder.WithPredicates(podChanged)).
		Watches(&admissionv1.MutatingWebhookConfiguration{}, pass).
		Watches(&discoveryv1.EndpointSlice{}, pass).
		WatchesMetadata(metadataOf("Namespace"), pass).
		Complete(&reporter{Client: manager.GetClient(), view: view, recorder: manager.GetEventRecorder("probesmith")})
}

var seed = maphash.MakeSeed()

// likeness is the same for slimmed pods that every policy treats alike.
func likeness(pod *corev1.Pod) uint64 {
	same := corev1.Pod{Spec: pod.Spec, ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Labels: pod.Labels, Annotations: pod.Annotations, OwnerReferences: pod.OwnerReferences}}
	if metav1.GetControllerOfNoCopy(pod) == nil {
		same.Name = pod.Name
	}
	encoded, _ := same.Marshal() // it sorts maps, and cannot fail
	return maphash.Bytes(seed, encoded)
}

func (r *reporter) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	if wait := time.Until(r.rest); wait > 0 {
		return ctrl.Result{RequeueAfter: wait}, nil
	}
	policies, err := r.view.policies(ctx)
	if err != nil {
		return ctrl.Result{}, err
	}
	reach, notServing, err := r.webhook(ctx)
	if err != nil {
		return ctrl.Result{}, err
	}
	start := time.Now()
	census, err := r.count(ctx, policies, reach)
	if err != nil {
		return ctrl.Result{}, err
	}
	r.rest = time.Now().Add(3 * time.Since(start))

	policyPods.Reset()
	problems := census.problems()
	var errs []error
	for _, p := range policies.All {
		t := census.tallies[p]
		for state, pods := range map[string]int32{"current": t.current, "stale": t.stale, "skipped": t.skipped} {
			policyPods.WithLabelValues(p.Namespace, p.Name, state).Set(float64(pods))
		}
		ready := metav1.Condition{Type: v1alpha1.ReadyCondition, Status: metav1.ConditionFalse, Reason: v1alpha1.WebhookNotServingReason, Message: notServing}
		if fault := policies.Faults[p]; fault != "" {
			ready.Reason, ready.Message, problems[p] = v1alpha1.InvalidReason, fault, []problem{{v1alpha1.InvalidReason, fault}}
		} else if notServing == "" {
			ready.Status, ready.Reason, ready.Message = metav1.ConditionTrue, v1alpha1.InForceReason, "New pods get this policy."
		}
		errs = append(errs, r.write(ctx, p, t, ready, problems[p]))
	}
	return ctrl.Result{}, errors.Join(errs...)
}

// webhook returns which pods the webhook sees, and why the API server cannot call it if that is so.
func (r *reporter) webhook(ctx context.Context) (reach admission.Reach, notServing string, err error) {
	var configuration admissionv1.MutatingWebhookConfiguration
	if err := r.Get(ctx, client.ObjectKey{Name: admission.WebhookName}, &configuration); apierrors.IsNotFound(err) {
		return reach, "There is no MutatingWebhookConfiguration " + admission.WebhookName + ".", nil
	} else if err != nil {
		return reach, "", err
	}
	var endpoints discoveryv1.EndpointSliceList
	err = r.List(ctx, &endpoints)
	isReady := func(e discoveryv1.Endpoint) bool { return e.Conditions.Ready == nil || *e.Conditions.Ready }
	switch {
	case len(configuration.Webhooks) == 0 || len(configuration.Webhooks[0].ClientConfig.CABundle) == 0:
		notServing = "The webhook has no certificate yet."
	case configuration.Webhooks[0].ClientConfig.Service != nil &&
		!slices.ContainsFunc(endpoints.Items, func(s discoveryv1.EndpointSlice) bool { return slices.ContainsFunc(s.Endpoints, isReady) }):
		notServing = "No replica of the webhook is ready."
	}
	return admission.ReachOf(&configuration), notServing, err
}

func (r *reporter) count(ctx context.Context, policies *policy.Stored, reach admission.Reach) (*census, error) {
	// The informer's own store spares a copy of every pod.
	informer, err := r.view.cache.GetInformer(ctx, &corev1.Pod{})
	if err != nil {
		return nil, err
	}
	alike, sizes := map[uint64]*corev1.Pod{}, map[uint64]int32{}
	for _, object := range informer.(toolscache.SharedInformer).GetStore().List() {
		if pod := object.(*corev1.Pod); admission.Counts(pod) && len(policies.All) > 0 {
			key := likeness(pod)
			alike[key] = pod
			sizes[key]++
		}
	}

	// A message names the first workload that shows a problem, so the order must not vary.
	type group struct {
		key     uint64
		pod     *corev1.Pod
		subject *policy.Subject
	}
	var groups []group
	for key, pod := range alike {
		groups = append(groups, group{key, pod, r.view.subject(ctx, pod, false)})
	}
	slices.SortFunc(groups, func(a, b group) int {
		return cmp.Or(cmp.Compare(a.subject.Namespace, b.subject.Namespace), cmp.Compare(a.subject.Name, b.subject.Name), cmp.Compare(a.subject.Kind, b.subject.Kind), cmp.Compare(a.key, b.key))
	})
	c := newCensus(policies)
	for _, g := range groups {
		verdict := admission.JudgePod(g.pod, policies.Set, g.subject)
		c.add(g.subject, &verdict, reach.Covers(g.subject), sizes[g.key])
	}
	return c, nil
}
