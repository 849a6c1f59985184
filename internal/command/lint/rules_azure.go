package lint

import (
	"github.com/probesmith/probesmith/internal/azure"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

func azExample(probes string) string {
	return "properties:\n  template:\n    containers:\n      - name: web\n        probes:\n" + probes
}

func azurermExample(transport string) string {
	return "resource \"azurerm_container_app\" \"shop\" {\n  template {\n    container {\n      liveness_probe {\n        transport = \"" + transport +
		"\"\n        port      = 8080\n        path      = \"/healthz\"\n      }\n    }\n  }\n}"
}

const azProbe = "          - {tcpSocket: {port: 8080}, type: "

// azureRules are about Azure Container Apps.
var azureRules = []*Rule{
	{
		Rule: model.Rule{
			Name: azure.RuleDuplicateProbe, Severity: engine.SeverityError,
			Summary: "A Container App's container has two probes of one type",
			Reason:  "Azure takes one. With two blocks the azurerm provider sends neither, although validate passes.",
			Hint:    "keep one",
		},
		Bad:  azExample(azProbe + "Liveness}\n" + azProbe + "Liveness}"),
		Good: azExample(azProbe + "Liveness}\n" + azProbe + "Readiness}"),
	},
	{
		Rule: model.Rule{
			Name: azure.RuleNotSent, Severity: engine.SeverityWarning,
			Summary: "The azurerm provider takes a setting and does not send it",
			Reason:  "It drops path and header on a TCP probe and, before 4.62, the delay of a job's readiness and startup probes. Nothing reports that.",
			Hint:    "remove it, or change the transport or the provider's version",
		},
		Bad:  azurermExample("TCP"),
		Good: azurermExample("HTTP"),
	},
	{
		Rule: model.Rule{
			Name: azure.RuleAboveSpec, Severity: engine.SeverityInfo,
			Summary: "A failure threshold is above the ARM specification's limit",
			Reason:  "The service is reported to take more, but the Azure Verified Modules refuse it.",
			Hint:    "if you deploy through those modules, lengthen the period instead",
		},
		Bad:  azExample(azProbe + "Startup, failureThreshold: 11}"),
		Good: azExample(azProbe + "Startup, failureThreshold: 10}"),
	},
}
