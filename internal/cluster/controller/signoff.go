package controller

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/probesmith/probesmith/api/v1alpha1"
)

// signOff is the last act of a replica. If no other serves, nobody would be left to say so.
func signOff(ctx context.Context, v *view, api client.Client) error {
	if !v.synced.Load() {
		return nil
	}
	webhook, err := v.configured(ctx)
	if err != nil || webhook.obstacle == "" {
		return err
	}
	policies, err := v.policies(ctx)
	if err != nil {
		return err
	}
	unobserved := metav1.Condition{
		Type:    v1alpha1.HealthyCondition,
		Status:  metav1.ConditionUnknown,
		Reason:  v1alpha1.NotObservedReason,
		Message: "The controller has stopped, so the counts are not kept up to date.",
	}
	var errs []error
	for _, p := range policies.All {
		errs = append(errs, retry.RetryOnConflict(retry.DefaultBackoff, func() error {
			object, status, err := getPolicy(ctx, api, p)
			if err != nil {
				return client.IgnoreNotFound(err)
			}
			setConditions(status, p, notReady(v1alpha1.WebhookNotServingReason, webhook.obstacle), unobserved)
			return api.Status().Update(ctx, object)
		}))
	}
	return errors.Join(errs...)
}
