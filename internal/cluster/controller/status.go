package controller

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/support/words"
)

// policyReport is what a pass has found out about one policy.
type policyReport struct {
	policy *policy.Policy
	*tally
	ready    metav1.Condition
	problems []problem
}

// mostProblems bounds those in a condition, and the events of one pass.
const mostProblems = 10

// getPolicy returns a policy's object, and the status in it.
func getPolicy(ctx context.Context, from client.Reader, p *policy.Policy) (client.Object, *v1alpha1.PolicyStatus, error) {
	key := client.ObjectKey{Namespace: p.Namespace, Name: p.Name}
	if p.Scope == policy.ScopeCluster {
		object := &v1alpha1.ClusterProbePolicy{}
		return object, &object.Status, from.Get(ctx, key, object)
	}
	object := &v1alpha1.ProbePolicy{}
	return object, &object.Status, from.Get(ctx, key, object)
}

// write updates a policy's status if it has changed, and records an event for each new trouble.
func (r *reporter) write(ctx context.Context, found *policyReport) error {
	object, status, err := getPolicy(ctx, r, found.policy)
	// A policy that has changed meanwhile has a pass of its own coming.
	if err != nil || object.GetGeneration() != found.policy.Generation {
		return client.IgnoreNotFound(err)
	}
	before := status.DeepCopy()
	reported := r.alreadyReported(found, before)
	found.problems = r.lasting(found, before, reported)
	found.fill(status)
	if equality.Semantic.DeepEqual(before, status) {
		r.reported[idOf(found.policy)] = found.problems
		return nil
	}
	err = r.Status().Update(ctx, object)
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil // the cache is behind, and the next pass will see that
	}
	if err != nil {
		return err
	}
	r.reported[idOf(found.policy)] = found.problems
	for _, news := range found.newSince(before, reported) {
		r.recorder.Eventf(object, nil, corev1.EventTypeWarning, news.reason, "Override", "%.1000s", news.message)
	}
	return nil
}

// alreadyReported returns the problems that a policy's status tells of.
func (r *reporter) alreadyReported(found *policyReport, status *v1alpha1.PolicyStatus) []problem {
	if !meta.IsStatusConditionFalse(status.Conditions, v1alpha1.FullyAppliedCondition) {
		return nil
	}
	if problems, isOwn := r.reported[idOf(found.policy)]; isOwn {
		return problems
	}
	// An earlier leader wrote the status. If that was for the same spec, it is taken to have found the same problems,
	// so that a restart neither repeats the events nor withdraws a problem for a while.
	if status.ObservedGeneration == found.policy.Generation {
		return found.problems
	}
	return nil
}

// lasting returns the problems to report. It leaves out an entry that has only just stopped matching.
func (r *reporter) lasting(found *policyReport, before *v1alpha1.PolicyStatus, reported []problem) (problems []problem) {
	for _, p := range found.problems {
		entry := unmatchedEntry{policyID: idOf(found.policy), generation: found.policy.Generation, problem: p}
		wasMatched := before.ObservedGeneration == found.policy.Generation && !slices.Contains(reported, p)
		if p.reason != v1alpha1.UnmatchedReason || r.unmatched.isOver(entry, wasMatched, time.Now()) {
			problems = append(problems, p)
		}
	}
	return problems[:min(len(problems), mostProblems)]
}

func (r *policyReport) fill(status *v1alpha1.PolicyStatus) {
	// With no pod to judge by, what was found of this generation still holds.
	var warnings []string
	if status.ObservedGeneration == r.policy.Generation && r.current+r.stale+r.skipped == 0 {
		warnings = status.Warnings
	}
	*status = v1alpha1.PolicyStatus{
		ObservedGeneration: r.policy.Generation,
		Conditions:         status.Conditions,
		Matched:            r.current + r.stale + r.skipped,
		Current:            r.current,
		Stale:              r.stale,
		Skipped:            r.skipped,
		Unhealthy:          r.unready.pods + r.killed.pods,
		SkipReasons:        r.skipReasons(),
		Warnings:           warnings,
	}
	if r.shorterStart != "" {
		status.Warnings = []string{r.shorterStart}
	}
	setConditions(status, r.policy, r.ready, fullyApplied(r.problems), r.healthy())
}

func setConditions(status *v1alpha1.PolicyStatus, p *policy.Policy, conditions ...metav1.Condition) {
	for _, condition := range conditions {
		condition.ObservedGeneration = p.Generation
		meta.SetStatusCondition(&status.Conditions, condition)
	}
}

// newSince returns what an earlier status, which had the reported problems, did not tell.
func (r *policyReport) newSince(before *v1alpha1.PolicyStatus, reported []problem) []problem {
	news := slices.DeleteFunc(slices.Clone(r.problems), func(p problem) bool { return slices.Contains(reported, p) })
	if r.shorterStart != "" && !slices.Contains(before.Warnings, r.shorterStart) {
		news = append(news, problem{v1alpha1.ShorterStartReason, r.shorterStart})
	}
	healthy := r.healthy()
	if healthy.Status == metav1.ConditionFalse && !meta.IsStatusConditionFalse(before.Conditions, healthy.Type) {
		news = append(news, problem{healthy.Reason, healthy.Message})
	}
	return news
}

func notReady(reason, message string) metav1.Condition {
	return metav1.Condition{Type: v1alpha1.ReadyCondition, Status: metav1.ConditionFalse, Reason: reason, Message: message}
}

func fullyApplied(problems []problem) metav1.Condition {
	condition := metav1.Condition{Type: v1alpha1.FullyAppliedCondition, Status: metav1.ConditionTrue, Reason: v1alpha1.AppliedReason}
	var lines []string
	for _, p := range problems {
		lines = append(lines, fmt.Sprintf("%.1000s", p.message))
	}
	if lines != nil {
		condition.Status = metav1.ConditionFalse
		condition.Reason = problems[0].reason
		condition.Message = strings.Join(lines, "\n")
	}
	return condition
}

func (t *tally) healthy() metav1.Condition {
	unhealthy := func(reason, example string) metav1.Condition {
		pods := words.Count(int(t.unready.pods+t.killed.pods), "unhealthy pod")
		return metav1.Condition{
			Type:    v1alpha1.HealthyCondition,
			Status:  metav1.ConditionFalse,
			Reason:  reason,
			Message: pods + ": " + example + ".",
		}
	}
	switch {
	case t.killed.pods > 0:
		return unhealthy(v1alpha1.KilledReason, t.killed.example)
	case t.unready.pods > 0:
		return unhealthy(v1alpha1.UnreadyReason, t.unready.example)
	}
	return metav1.Condition{Type: v1alpha1.HealthyCondition, Status: metav1.ConditionTrue, Reason: v1alpha1.NoneUnhealthyReason}
}
