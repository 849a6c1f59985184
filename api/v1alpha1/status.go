package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The types of a policy's conditions.
const (
	// ReadyCondition is true while new pods get the policy.
	ReadyCondition = "Ready"
	// FullyAppliedCondition is false if some part of the policy has no effect.
	FullyAppliedCondition = "FullyApplied"
	// HealthyCondition is false if a pod with the policy is unready, or is being killed by a probe.
	HealthyCondition = "Healthy"
)

// The reasons of the conditions, of events, and of skipped pods.
const (
	InForceReason           = "InForce"
	InvalidReason           = "Invalid"
	WebhookNotServingReason = "WebhookNotServing"

	AppliedReason   = "Applied"
	UnmatchedReason = "Unmatched"
	ShadowedReason  = "Shadowed"

	NoneUnhealthyReason = "NoneUnhealthy"
	UnreadyReason       = "PodsUnready"
	KilledReason        = "PodsKilledByProbe"
	// NotObservedReason is the health of pods after the last replica of the controller has stopped.
	NotObservedReason = "NotObserved"

	// ShorterStartReason is an event about a container that has less time to start than it had.
	ShorterStartReason = "ShorterStart"

	// RefusedReason is an override that breaks a lock, or would break the probe.
	RefusedReason = "Refused"
	// RewrittenReason is a probe that a service mesh had rewritten before the webhook saw it.
	RewrittenReason = "RewrittenByMesh"
	// InjectedReason is a container that was added after the webhook ran.
	InjectedReason = "InjectedLater"
	// ExcludedReason is a pod that the webhook's selectors leave out.
	ExcludedReason = "Excluded"
)

// PolicyStatus counts the pods that have not ended. Each matched pod is current, stale or skipped.
type PolicyStatus struct {
	// The generation that the rest is about.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Ready is true while new pods get the policy. FullyApplied is false, and says why, if some part of it has no effect.
	// Healthy is false if a pod with the policy is unready, or is being killed by a probe.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Pods with a container that the policy selects.
	// +optional
	Matched int32 `json:"matched"`

	// Pods that have the probes that they would get now.
	// +optional
	Current int32 `json:"current"`

	// Pods that would get other probes if they were created now.
	// +optional
	Stale int32 `json:"stale"`

	// Pods in which some override cannot be applied.
	// +optional
	Skipped int32 `json:"skipped"`

	// Pods with the policy, or with an earlier version of it, that are unready beyond their time to start or are being killed by a probe.
	// +optional
	Unhealthy int32 `json:"unhealthy"`

	// What the policy does that may harm a pod, such as shortening its time to start.
	// +listType=atomic
	Warnings []string `json:"warnings,omitempty"`

	// Why pods are skipped.
	// +listType=atomic
	SkipReasons []SkipReason `json:"skipReasons,omitempty"`
}

// SkipReason is one reason for which pods are skipped.
type SkipReason struct {
	// Refused, RewrittenByMesh, InjectedLater or Excluded.
	Reason string `json:"reason"`

	// The number of pods.
	Pods int32 `json:"pods"`

	// One of the cases, in words.
	Message string `json:"message"`
}
