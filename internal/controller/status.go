package controller

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/policy"
)

// write updates a policy's status if it has changed, and records an event for each new problem.
func (r *reporter) write(ctx context.Context, p *policy.Policy, t *tally, ready metav1.Condition, problems []problem) error {
	cluster, namespaced := &v1alpha1.ClusterProbePolicy{}, &v1alpha1.ProbePolicy{}
	object, status := client.Object(namespaced), &namespaced.Status
	if p.Scope == policy.ScopeCluster {
		object, status = cluster, &cluster.Status
	}
	// A policy that has changed meanwhile has a pass of its own coming.
	if err := r.Get(ctx, client.ObjectKey{Namespace: p.Namespace, Name: p.Name}, object); err != nil || object.GetGeneration() != p.Generation {
		return client.IgnoreNotFound(err)
	}
	before := status.DeepCopy()
	*status = v1alpha1.PolicyStatus{
		ObservedGeneration: p.Generation, Conditions: status.Conditions, SkipReasons: t.skipReasons(),
		Matched: t.current + t.stale + t.skipped, Current: t.current, Stale: t.stale, Skipped: t.skipped,
	}
	for _, condition := range []metav1.Condition{ready, fullyApplied(problems)} {
		condition.ObservedGeneration = p.Generation
		meta.SetStatusCondition(&status.Conditions, condition)
	}
	if equality.Semantic.DeepEqual(before, status) {
		return nil
	}
	if err := r.Status().Update(ctx, object); err != nil {
		return client.IgnoreNotFound(err)
	}
	known := meta.FindStatusCondition(before.Conditions, v1alpha1.FullyAppliedCondition)
	for _, problem := range problems[:min(len(problems), 10)] {
		if known == nil || !strings.Contains(known.Message, problem.message) {
			r.recorder.Eventf(object, nil, corev1.EventTypeWarning, problem.reason, "Override", "%.1000s", problem.message)
		}
	}
	return nil
}

func fullyApplied(problems []problem) metav1.Condition {
	condition := metav1.Condition{Type: v1alpha1.FullyAppliedCondition, Status: metav1.ConditionTrue, Reason: v1alpha1.AppliedReason}
	var lines []string
	for _, p := range problems[:min(len(problems), 10)] {
		lines = append(lines, fmt.Sprintf("%.1000s", p.message))
	}
	if lines != nil {
		condition.Status, condition.Reason, condition.Message = metav1.ConditionFalse, problems[0].reason, strings.Join(lines, "\n")
	}
	return condition
}
