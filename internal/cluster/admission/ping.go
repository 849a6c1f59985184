package admission

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/probesmith/probesmith/internal/model"
)

// WebhookName names the MutatingWebhookConfiguration. Webhooks run in the order
// of these names, and this one must come before Istio's.
const WebhookName = "00-probesmith"

// To a dry run of a pod with PingAnnotation, the webhook answers with a warning:
// PingPrefix, and the digest of the policies that it has for that namespace. A
// warning comes back even if the pod is then refused, as by a quota.
// PingPrefix is thus a part of the protocol between the webhook and its callers, and must not be reworded.
const (
	PingAnnotation = "probesmith.dev/ping"
	PingPrefix     = "probesmith is serving policies "
)

// Reach tells the pods that the API server sends to the webhook. Its zero value takes all.
type Reach struct{ namespaces, pods labels.Selector }

// ReachOf reads the selectors of the webhook.
func ReachOf(configuration *admissionv1.MutatingWebhookConfiguration) (r Reach) {
	for _, webhook := range configuration.Webhooks {
		// The API server has checked them, and filled in those that were absent.
		r.namespaces, _ = metav1.LabelSelectorAsSelector(webhook.NamespaceSelector)
		r.pods, _ = metav1.LabelSelectorAsSelector(webhook.ObjectSelector)
	}
	return r
}

// Covers reports whether the webhook sees pods like this one.
func (r Reach) Covers(subject *model.Subject) bool {
	return r.CoversNamespace(subject.Namespace, subject.NamespaceLabels) && r.CoversLabels(subject.PodLabels)
}

// CoversNamespace reports whether the webhook sees anything in a namespace.
func (r Reach) CoversNamespace(name string, itsLabels map[string]string) bool {
	return r.namespaces == nil || r.namespaces.Matches(labels.Merge(itsLabels, labels.Set{corev1.LabelMetadataName: name}))
}

// CoversLabels reports whether the webhook sees objects with these labels.
func (r Reach) CoversLabels(set map[string]string) bool {
	return r.pods == nil || r.pods.Matches(labels.Set(set))
}
