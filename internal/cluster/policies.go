package cluster

import (
	"context"
	"fmt"
	"net/http"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// ErrNotInstalled is the error for a cluster that lacks the CRDs.
var ErrNotInstalled = &source.Error{
	Message: "the cluster has no type ProbePolicy or ClusterProbePolicy",
	Hint:    "install the probesmith chart first",
}

// Policies returns the policies that could apply in a namespace, or all policies if the namespace is empty.
func (c *Client) Policies(ctx context.Context, namespace string) (*policy.Stored, error) {
	wide, err := policies[v1alpha1.ClusterProbePolicy](ctx, c, v1alpha1.KindClusterProbePolicy, "")
	if err != nil {
		return nil, err
	}
	namespaced, err := policies[v1alpha1.ProbePolicy](ctx, c, v1alpha1.KindProbePolicy, namespace)
	return policy.NewStored(wide, namespaced), err
}

func policies[T any](ctx context.Context, c *Client, kind, namespace string) ([]T, error) {
	t, served := c.Type(v1alpha1.Group, kind)
	if !served {
		return nil, ErrNotInstalled
	}
	all, err := List[T](ctx, c, Listing{Path: t.Path(namespace)})
	if err != nil {
		return nil, fmt.Errorf("could not see %s: %w", t, err)
	}
	return all, nil
}

// Reach returns the pods that the webhook sees. If its configuration cannot be read, that is taken to be all pods.
func (c *Client) Reach(ctx context.Context) admission.Reach {
	const path = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/" + admission.WebhookName
	configuration, err := Decode[admissionv1.MutatingWebhookConfiguration](ctx, c.Request(http.MethodGet, path))
	if err != nil {
		return admission.Reach{}
	}
	return admission.ReachOf(configuration)
}
