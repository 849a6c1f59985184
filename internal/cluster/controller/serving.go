package controller

import (
	"context"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/policy"
)

// serving says which pods the webhook is meant to see, and whether it does.
type serving struct {
	reach admission.Reach
	// obstacle says why the API server does not reach it, and is empty if it does.
	obstacle string
}

// configured looks at what the API server needs to call the webhook.
func (v *view) configured(ctx context.Context) (serving, error) {
	var configuration admissionv1.MutatingWebhookConfiguration
	err := v.cache.Get(ctx, client.ObjectKey{Name: admission.WebhookName}, &configuration)
	if apierrors.IsNotFound(err) {
		return serving{obstacle: "There is no MutatingWebhookConfiguration " + admission.WebhookName + "."}, nil
	}
	if err != nil {
		return serving{}, err
	}
	var endpoints discoveryv1.EndpointSliceList
	if err := v.cache.List(ctx, &endpoints); err != nil {
		return serving{}, err
	}
	return serving{reach: admission.ReachOf(&configuration), obstacle: obstacleIn(configuration.Webhooks, endpoints.Items)}, nil
}

func obstacleIn(webhooks []admissionv1.MutatingWebhook, endpoints []discoveryv1.EndpointSlice) string {
	takesPods := func(r admissionv1.RuleWithOperations) bool { return slices.Contains(r.Resources, "pods") }
	isReady := func(e discoveryv1.Endpoint) bool { return e.Conditions.Ready == nil || *e.Conditions.Ready }
	hasReady := func(s discoveryv1.EndpointSlice) bool { return slices.ContainsFunc(s.Endpoints, isReady) }
	switch {
	case len(webhooks) == 0 || !slices.ContainsFunc(webhooks[0].Rules, takesPods):
		return "The MutatingWebhookConfiguration " + admission.WebhookName + " has no rule for pods."
	case len(webhooks[0].ClientConfig.CABundle) == 0:
		return "The webhook has no certificate yet."
	case webhooks[0].ClientConfig.Service != nil && !slices.ContainsFunc(endpoints, hasReady):
		return "No replica of the webhook is ready."
	}
	return ""
}

const notReached = "The API server gets no answer from the webhook. " +
	"Check that it may connect to the webhook's port, and that the certificate is valid. The API server's log has the cause."

// selfCheck makes the API server call the webhook, and reports whether the answer came through.
//
// It is a dry run of an empty change to a policy's status, which the chart also sends to the
// webhook. A dry run of a pod would need the right to create pods, which is far too much.
func selfCheck(ctx context.Context, api rest.Interface, p *policy.Policy) (bool, error) {
	request := api.Patch(types.MergePatchType).Resource("probepolicies").Namespace(p.Namespace)
	if p.Scope == policy.ScopeCluster {
		request = api.Patch(types.MergePatchType).Resource("clusterprobepolicies")
	}
	result := request.Name(p.Name).SubResource("status").Param("dryRun", metav1.DryRunAll).Body([]byte("{}")).Do(ctx)
	for _, warning := range result.Warnings() {
		if strings.HasPrefix(warning.Text, strings.TrimSpace(admission.PingPrefix)) {
			return true, nil
		}
	}
	if apierrors.IsInternalError(result.Error()) {
		return false, nil // someone has set failurePolicy to Fail
	}
	return false, result.Error()
}
