package rollout

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/probesmith/probesmith/internal/cluster"
	"github.com/probesmith/probesmith/internal/cluster/admission"
)

// CheckWebhook says why a pod made in a namespace would not get the policies that the run goes by, or returns "".
func (l *Live) CheckWebhook(ctx context.Context, namespace string) (string, error) {
	ping, _ := json.Marshal(&corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "probesmith-ping-", Annotations: map[string]string{admission.PingAnnotation: ""}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "ping", Image: "ping"}}},
	})
	result := l.Client.Post(cluster.Pods.Path(namespace), ping).Param("dryRun", metav1.DryRunAll).Do(ctx)
	for _, warning := range result.Warnings() {
		digest, isOurs := strings.CutPrefix(warning.Text, admission.PingPrefix)
		if isOurs && digest == l.Policies.Digest(namespace) {
			return "", nil
		}
		if isOurs {
			return "the policies have just changed", l.reloadPolicies(ctx, namespace)
		}
	}
	// A quota or another webhook also answers Forbidden. Only the API server's text tells that the user lacks the right.
	if err := result.Error(); apierrors.IsForbidden(err) && strings.Contains(err.Error(), "cannot create resource") {
		return "", fmt.Errorf("cannot check the webhook, because that needs the right to create a pod as a dry run: %w", err)
	}
	return fmt.Sprintf("the webhook is not serving namespace %s, so new pods would miss their policies", namespace), nil
}

// reloadPolicies takes up a change. Most bear on other workloads, and [Task.Next] stops at one that bears on its own.
func (l *Live) reloadPolicies(ctx context.Context, namespace string) error {
	policies, err := l.Client.Policies(ctx, namespace)
	if err == nil {
		l.Policies = policies
		l.loadedFor = namespace
	}
	return err
}
