// Package drift compares what CRDs claim, what resources ask, and what pods have.
package drift

import (
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

var (
	documentedDefaultDiffers = model.Rule{
		Name:     "documented-default-differs",
		Severity: engine.SeverityWarning,
		Summary:  "The CRD promises a default, and the pods have another",
		Reason:   "A description is often copied from Kubernetes' own, while the operator's code has other numbers.",
		Hint:     "write the value that you want in the resource, and do not rely on the default",
	}
	defaultNeverApplies = model.Rule{
		Name:     "default-never-applies",
		Severity: engine.SeverityWarning,
		Summary:  "The CRD has a default whose parent object is absent",
		Reason:   "The API server applies a default only inside an object that is there.",
		Hint:     "write the value in the resource",
	}
	settingNotInPod = model.Rule{
		Name:     "setting-not-in-pod",
		Severity: engine.SeverityWarning,
		Summary:  "The resource asks for a value that the workload lacks",
		Reason:   "The operator has not applied the setting yet, has failed to apply it, or ignores it.",
		Hint:     "look at the resource's status and the operator's log; lint tells whether the operator takes the setting",
	}
	installedCRDDiffers = model.Rule{
		Name:     "installed-crd-differs",
		Severity: engine.SeverityWarning,
		Summary:  "A CRD file differs in its probe fields from the cluster's",
		Reason:   "helm upgrade leaves a CRD in crds/ as it was, and reports success.",
		Hint:     "helm upgrade leaves crds/ alone, so apply the CRD yourself: kubectl apply --server-side -f FILE",
	}
	stalePod = model.Rule{
		Name:     "stale-pod",
		Severity: engine.SeverityWarning,
		Summary:  "A pod's probes differ from its template's",
		Reason:   "A pod's probes never change. The pod is older than the template, or an admission webhook changed it.",
		Hint:     "replace the pod; a rollout that is stuck, paused or OnDelete will not replace it",
	}
	policyPending = model.Rule{
		Name:     "policy-pending",
		Severity: engine.SeverityWarning,
		Summary:  "A running pod lacks the changes of a policy in the cluster, or still has those of a deleted policy",
		Reason:   "A policy changes a pod only when the pod is created.",
		Hint:     "probesmith rollout replaces such pods",
	}
)

// Rules returns every rule.
func Rules() []model.Rule {
	return []model.Rule{documentedDefaultDiffers, defaultNeverApplies, settingNotInPod, installedCRDDiffers, stalePod, policyPending}
}

func finding(rule *model.Rule, message string, expected, actual model.Quantity) model.Finding {
	return model.Finding{
		Rule:       rule.Name,
		Severity:   rule.Severity,
		Message:    message,
		Hint:       rule.Hint,
		Comparison: &model.Comparison{Expected: expected, Actual: actual},
	}
}
