package controller

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/cluster/health"
	"github.com/probesmith/probesmith/internal/policy"
)

// reporter writes the status of the policies, on the leader. They bear on one
// another, so any change leads to one pass over them all.
type reporter struct {
	client.Client
	view     *view
	recorder events.EventRecorder
	// api is for the self-check, whose answer is in a header.
	api rest.Interface
	// silenced is set when the replica signs off.
	silenced *atomic.Bool

	// podsChanged and webhookChanged say that the last census, and the last self-check, are out of date.
	podsChanged, webhookChanged atomic.Bool
	census                      *census
	// restUntil is the time before which no pass starts, so that a busy cluster costs a share of one core.
	restUntil time.Time
	// reached is the result of the last self-check, and nextCheck is when another is due.
	reached   bool
	nextCheck time.Time
	unmatched patience
	// reported holds the problems that this replica has last put into each policy's status.
	reported map[policyID][]problem
	gauges   gauges
}

const (
	// gatherTime lets a burst of changes lead to one pass.
	gatherTime = 250 * time.Millisecond
	// checkTime is the pause between self-checks, and failedCheckTime the pause while they fail.
	checkTime       = 10 * time.Second
	failedCheckTime = 2 * time.Second
)

func addReporter(manager ctrl.Manager, view *view, silenced *atomic.Bool) error {
	config := rest.CopyConfig(manager.GetConfig())
	config.WarningHandlerWithContext = rest.NoWarnings{}
	kind := schema.FromAPIVersionAndKind(v1alpha1.APIVersion, v1alpha1.KindProbePolicy)
	codecs := serializer.NewCodecFactory(manager.GetScheme())
	api, err := apiutil.RESTClientForGVK(kind, false, false, config, codecs, manager.GetHTTPClient())
	if err != nil {
		return err
	}
	r := &reporter{
		Client:   manager.GetClient(),
		view:     view,
		recorder: manager.GetEventRecorder("probesmith"),
		api:      api,
		silenced: silenced,
		reported: map[policyID][]problem{},
	}
	count := passAfter(&r.podsChanged)
	check := passAfter(&r.podsChanged, &r.webhookChanged)
	specChanged := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	b := ctrl.NewControllerManagedBy(manager).Named("status").
		Watches(&v1alpha1.ProbePolicy{}, count, specChanged).
		Watches(&v1alpha1.ClusterProbePolicy{}, count, specChanged).
		Watches(&corev1.Pod{}, count, builder.WithPredicates(predicate.Funcs{UpdateFunc: podChanged})).
		Watches(&corev1.Event{}, count, builder.WithPredicates(predicate.NewPredicateFuncs(isKill))).
		Watches(&admissionv1.MutatingWebhookConfiguration{}, check).
		Watches(&discoveryv1.EndpointSlice{}, check)
	for kind := range cachedKinds {
		b.WatchesMetadata(metadataOf(kind), count, builder.WithPredicates(predicate.Funcs{UpdateFunc: labelsOrOwnersChanged}))
	}
	return b.Complete(r)
}

// passAfter returns a handler that sets some flags, and asks for a pass.
func passAfter(flags ...*atomic.Bool) handler.Funcs {
	type queue = workqueue.TypedRateLimitingInterface[ctrl.Request]
	soon := func(q queue) {
		for _, flag := range flags {
			flag.Store(true)
		}
		q.AddAfter(ctrl.Request{}, gatherTime)
	}
	return handler.Funcs{
		CreateFunc: func(_ context.Context, _ event.CreateEvent, q queue) { soon(q) },
		UpdateFunc: func(_ context.Context, _ event.UpdateEvent, q queue) { soon(q) },
		DeleteFunc: func(_ context.Context, _ event.DeleteEvent, q queue) { soon(q) },
	}
}

func podChanged(e event.UpdateEvent) bool {
	before, after := e.ObjectOld.(*cachedPod), e.ObjectNew.(*cachedPod)
	return before.counts != after.counts || before.likeness() != after.likeness() || before.status != after.status
}

func labelsOrOwnersChanged(e event.UpdateEvent) bool {
	return predicate.LabelChangedPredicate{}.Update(e) ||
		!equality.Semantic.DeepEqual(e.ObjectOld.GetOwnerReferences(), e.ObjectNew.GetOwnerReferences())
}

func isKill(object client.Object) bool {
	_, killed := health.KilledBy(object.(*corev1.Event))
	return killed
}

func (r *reporter) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	if r.silenced.Load() {
		return ctrl.Result{}, nil
	}
	if wait := time.Until(r.restUntil); wait > 0 {
		return ctrl.Result{RequeueAfter: wait}, nil
	}
	// An error is not returned, since the back-off after it would put off the next self-check.
	if err := r.pass(ctx); err != nil {
		ctrl.Log.Error(err, "Cannot report on the policies")
		return ctrl.Result{RequeueAfter: time.Second}, nil
	}
	return ctrl.Result{RequeueAfter: failedCheckTime}, nil
}

func (r *reporter) pass(ctx context.Context) error {
	policies, err := r.view.policies(ctx)
	if err != nil {
		return err
	}
	webhook, err := r.view.configured(ctx)
	if err != nil {
		return err
	}
	if webhook.obstacle == "" {
		webhook.obstacle, err = r.check(ctx, policies, webhook.reach)
	}
	if err != nil {
		return err
	}
	if err := r.recount(ctx, policies, webhook.reach); err != nil {
		return err
	}
	problems := r.census.problems()
	var reports []policyReport
	for _, p := range policies.All {
		report := policyReport{
			policy:   p,
			tally:    r.census.tallies[p],
			ready:    r.readiness(ctx, p, policies.Faults[p], webhook),
			problems: problems[p],
		}
		if fault := policies.Faults[p]; fault != "" {
			report.problems = []problem{{v1alpha1.InvalidReason, fault}}
		}
		reports = append(reports, report)
	}
	r.gauges.set(reports)
	r.unmatched.startPass()
	maps.DeleteFunc(r.reported, func(id policyID, _ []problem) bool { return r.census.byID[id] == nil })
	var errs []error
	for i := range reports {
		errs = append(errs, r.write(ctx, &reports[i]))
	}
	return errors.Join(errs...)
}

// check returns why the API server does not reach the webhook, or "". It makes a self-check when one is due.
func (r *reporter) check(ctx context.Context, policies *policy.Stored, reach admission.Reach) (string, error) {
	i := slices.IndexFunc(policies.All, func(p *policy.Policy) bool { return r.isInReach(ctx, p, reach) })
	if i < 0 || !reach.CoversLabels(nil) {
		r.nextCheck = time.Time{}
		return "", nil // there is no policy that the API server would send
	}
	if r.webhookChanged.Swap(false) || time.Now().After(r.nextCheck) {
		r.nextCheck = time.Time{}
		reached, err := selfCheck(ctx, r.api, policies.All[i])
		if !reached && err == nil && r.reached {
			reached, err = selfCheck(ctx, r.api, policies.All[i]) // one lost call is no outage
		}
		if err != nil {
			return "", err
		}
		r.reached = reached
		r.nextCheck = time.Now().Add(failedCheckTime)
		if reached {
			r.nextCheck = time.Now().Add(checkTime)
		}
	}
	if !r.reached {
		return notReached, nil
	}
	return "", nil
}

func (r *reporter) isInReach(ctx context.Context, p *policy.Policy, reach admission.Reach) bool {
	return p.Scope == policy.ScopeCluster || reach.CoversNamespace(p.Namespace, r.view.namespaceLabels(ctx, p.Namespace, false))
}

// recount takes a new census if the last one is out of date.
func (r *reporter) recount(ctx context.Context, policies *policy.Stored, reach admission.Reach) error {
	start := time.Now()
	podsChanged := r.podsChanged.Swap(false)
	if !podsChanged && r.census != nil && r.census.holdsFor(policies, start) {
		return nil
	}
	var err error
	r.census, err = r.view.count(ctx, policies, reach)
	r.restUntil = time.Now().Add(3 * time.Since(start))
	return err
}

// readiness takes the fault of a policy that is not valid, or "".
func (r *reporter) readiness(ctx context.Context, p *policy.Policy, fault string, webhook serving) metav1.Condition {
	switch {
	case fault != "":
		return notReady(v1alpha1.InvalidReason, fault)
	case webhook.obstacle != "":
		return notReady(v1alpha1.WebhookNotServingReason, webhook.obstacle)
	case !r.isInReach(ctx, p, webhook.reach):
		return notReady(v1alpha1.ExcludedReason, "The webhook leaves this namespace out.")
	}
	return metav1.Condition{
		Type:    v1alpha1.ReadyCondition,
		Status:  metav1.ConditionTrue,
		Reason:  v1alpha1.InForceReason,
		Message: "New pods get this policy.",
	}
}
