package lint

import (
	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

const (
	cnpgExample    = "apiVersion: postgresql.cnpg.io/v1\nkind: Cluster\nspec:\n  probes:\n    liveness: "
	nvidiaExample  = "apiVersion: nvidia.com/v1\nkind: ClusterPolicy\nspec:\n  driver:\n    "
	connectExample = "apiVersion: kafka.strimzi.io/v1\nkind: KafkaConnect\nspec:\n  livenessProbe: "
)

// resourceRules are about the probe settings in an operator's resource.
var resourceRules = []*Rule{
	{
		Rule: model.Rule{
			Name:     operator.RuleSettingIgnored,
			Severity: engine.SeverityWarning,
			Summary:  "An operator ignores a probe setting in its resource",
			Reason: "The container has no such probe, the operator does not take that field, or it takes 0 as not set. " +
				"The operator does not report any of these.",
			Hint: "remove the setting, or use a ProbePolicy in the cluster",
		},
		Bad:  cnpgExample + "{timeoutSeconds: 0}",
		Good: cnpgExample + "{timeoutSeconds: 30}",
	},
	{
		Rule: model.Rule{
			Name:     operator.RuleBreaksOperator,
			Severity: engine.SeverityError,
			Summary:  "A probe setting breaks the operator that reads it",
			Reason:   "The CRD accepts the field, but the operator's code fails on it.",
			Hint:     "remove the setting, and use a ProbePolicy in the cluster",
		},
		Bad:  nvidiaExample + "livenessProbe: {periodSeconds: 30}",
		Good: nvidiaExample + "startupProbe: {periodSeconds: 30}",
	},
	{
		Rule: model.Rule{
			Name:     operator.RuleDropsDefaults,
			Severity: engine.SeverityWarning,
			Summary:  "A probe setting drops the operator's other defaults",
			Reason:   "Some operators drop all their defaults for a probe once you set any of its fields, so the other fields change too.",
			Hint:     "write the operator's defaults next to your setting; probesmith patch does this for you",
		},
		Bad:  connectExample + "{timeoutSeconds: 10}",
		Good: connectExample + "{timeoutSeconds: 10, initialDelaySeconds: 60}",
	},
}
