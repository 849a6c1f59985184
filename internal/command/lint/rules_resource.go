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
				"Nothing reports that.",
			Hint: "remove it, or use a ProbePolicy in the cluster",
		},
		Bad:  cnpgExample + "{timeoutSeconds: 0}",
		Good: cnpgExample + "{timeoutSeconds: 30}",
	},
	{
		Rule: model.Rule{
			Name:     operator.RuleBreaksOperator,
			Severity: engine.SeverityError,
			Summary:  "A probe setting breaks the operator that reads it",
			Reason:   "The CRD takes the field, and the operator's code fails on it.",
			Hint:     "remove it, and use a ProbePolicy in the cluster",
		},
		Bad:  nvidiaExample + "livenessProbe: {periodSeconds: 30}",
		Good: nvidiaExample + "startupProbe: {periodSeconds: 30}",
	},
	{
		Rule: model.Rule{
			Name:     operator.RuleDropsDefaults,
			Severity: engine.SeverityWarning,
			Summary:  "A probe setting drops the operator's other defaults",
			Reason:   "Some operators take a stanza in place of their defaults, so setting one field changes the others.",
			Hint:     "write those values too; patch does so by itself",
		},
		Bad:  connectExample + "{timeoutSeconds: 10}",
		Good: connectExample + "{timeoutSeconds: 10, initialDelaySeconds: 60}",
	},
}
