package rollout

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/probesmith/probesmith/internal/admission"
	"github.com/probesmith/probesmith/internal/cluster"
)

// webhookPatience covers a chart that has only just been installed.
const webhookPatience = 30 * time.Second

// Reach returns the pods that the webhook sees. If that cannot be read it is all, and the check before each restart decides.
func Reach(ctx context.Context, client *cluster.Client) admission.Reach {
	const path = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/" + admission.WebhookName
	configuration, err := cluster.Decode[admissionv1.MutatingWebhookConfiguration](ctx, client.Request(http.MethodGet, path))
	if err != nil {
		return admission.Reach{}
	}
	return admission.ReachOf(configuration)
}

// awaitWebhook returns once a pod made in the namespace would get the policies that the plan is based on.
func (r *Runner) awaitWebhook(ctx context.Context, namespace string) error {
	body, err := json.Marshal(&corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "probesmith-ping-", Annotations: map[string]string{admission.PingAnnotation: ""}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "ping", Image: "ping"}}},
	})
	if err != nil {
		return err
	}
	return r.await(ctx, min(r.Timeout, webhookPatience), func() (string, error) {
		result := r.Client.Request(http.MethodPost, cluster.Pods.Path(namespace)).Param("dryRun", metav1.DryRunAll).SetHeader("Content-Type", "application/json").Body(body).Do(ctx)
		for _, warning := range result.Warnings() {
			if digest, ours := strings.CutPrefix(warning.Text, admission.PingPrefix); ours && digest == r.Policies.Digest(namespace) {
				return "", nil
			} else if ours {
				return "the webhook has other policies than those that this plan is based on", nil
			}
		}
		if err := result.Error(); apierrors.IsForbidden(err) && strings.Contains(err.Error(), "cannot create resource") {
			return "", errors.Join(errors.New("cannot check the webhook, which takes a dry run of a pod"), err)
		}
		return fmt.Sprintf("the webhook is not serving namespace %s, so new pods would miss their policies", namespace), nil
	})
}
