package containerapps

import (
	"fmt"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/probe/engine"
)

// generalRules are those that hold. The others are about what Container Apps lack, such as commands,
// Services and feature gates, or about where attempts come from, which Azure does not document.
var generalRules = map[string]bool{
	"multiple-handlers":           true,
	"no-handler":                  true,
	"unknown-field":               true,
	"invalid-value":               true,
	"success-threshold":           true,
	"probe-grace-invalid":         true,
	"probe-not-allowed":           true,
	"port-name-unresolved":        true,
	"loopback-bind":               true,
	"scheme-mismatch":             true,
	"http-variable":               true,
	"literal-credential":          true,
	"liveness-tight-timeout":      true,
	"liveness-no-start-allowance": true,
	"startup-adds-nothing":        true,
	"startup-over-deadline":       true,
	"timeout-over-period":         true,
	"slow-liveness-kill":          true,
	"liveness-equals-readiness":   true,
	"liveness-deep-path":          true,
	"liveness-dependency":         true,
}

// The rules that only Container Apps can break.
const (
	ruleDuplicateProbe = "duplicate-probe"
	ruleNotSent        = "setting-not-sent"
	ruleAboveSpec      = "above-arm-spec"
)

var ownRules = []platform.Rule{
	{
		Rule: model.Rule{
			Name:     ruleDuplicateProbe,
			Severity: engine.SeverityError,
			Summary:  "A Container App's container has two probes of one type",
			Reason:   "Azure takes one. With two blocks the azurerm provider sends neither, although validate passes.",
			Hint:     "keep one",
		},
		Bad:  azExample(azProbe + "Liveness}\n" + azProbe + "Liveness}"),
		Good: azExample(azProbe + "Liveness}\n" + azProbe + "Readiness}"),
	},
	{
		Rule: model.Rule{
			Name:     ruleNotSent,
			Severity: engine.SeverityWarning,
			Summary:  "The azurerm provider takes a setting and does not send it",
			Reason: "It drops path and header on a TCP probe and, before 4.62, " +
				"the delay of a job's readiness and startup probes. Nothing reports that.",
			Hint: "remove it, or change the transport or the provider's version",
		},
		Bad:  azurermExample("TCP"),
		Good: azurermExample("HTTP"),
	},
	{
		Rule: model.Rule{
			Name:     ruleAboveSpec,
			Severity: engine.SeverityInfo,
			Summary:  "A failure threshold is above the ARM specification's limit",
			Reason:   "The service is reported to take more, but the Azure Verified Modules refuse it.",
			Hint:     "if you deploy through those modules, lengthen the period instead",
		},
		Bad:  azExample(azProbe + "Startup, failureThreshold: 11}"),
		Good: azExample(azProbe + "Startup, failureThreshold: 10}"),
	},
}

const azProbe = "          - {tcpSocket: {port: 8080}, type: "

func azExample(probes string) string {
	return "properties:\n  template:\n    containers:\n      - name: web\n        probes:\n" + probes
}

func azurermExample(transport string) string {
	return fmt.Sprintf(`resource "azurerm_container_app" "shop" {
  template {
    container {
      liveness_probe {
        transport = %q
        port      = 8080
        path      = "/healthz"
      }
    }
  }
}`, transport)
}
