//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

// compiledApp has expressions where Bicep's output has them. It takes a number.
const compiledApp = `    {
      "type": "Microsoft.App/containerApps",
      "apiVersion": "2024-03-01",
      "name": "[format('{0}-%d', parameters('prefix'))]",
      "location": "[resourceGroup().location]",
      "properties": {
        "environmentId": "[resourceId('Microsoft.App/managedEnvironments', parameters('prefix'))]",
        "configuration": {"ingress": {"external": true, "targetPort": "[parameters('port')]"}},
        "template": {
          "containers": [
            {
              "name": "web",
              "image": "[format('example.com/{0}:1', parameters('prefix'))]",
              "env": [{"name": "PORT", "value": "[string(parameters('port'))]"}, {"name": "MODE", "value": "live"}],
              "resources": {"cpu": "[json('0.5')]", "memory": "1Gi"},
              "probes": [
                {"type": "Liveness", "httpGet": {"path": "/live", "port": "[parameters('port')]"}, "timeoutSeconds": 5},
                {"type": "Readiness", "httpGet": {"path": "/ready", "port": "[parameters('port')]"}, "periodSeconds": 5},
                {"type": "Startup", "tcpSocket": {"port": "[parameters('port')]"}, "failureThreshold": 10}
              ]
            }
          ]
        }
      }
    }`

func armTemplate(apps int) string {
	return `{
  "$schema": "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#",
  "contentVersion": "1.0.0.0",
  "parameters": {"prefix": {"type": "string", "defaultValue": "shop"}, "port": {"type": "int", "defaultValue": 8080}},
  "resources": [
` + numbered(compiledApp, apps, ",\n") + "\n  ]\n}\n"
}

// armSuite times lint on a generated template, and on the public ones that Bicep has made.
func armSuite(in inputs) {
	public, err := filepath.Glob(filepath.Join(in.shared, "data", "azure", "arm", "*.json"))
	check(err)
	header("ARM templates", "Input", "probesmith lint", "Bare parse", "÷ parse")
	compare := func(name, path string) {
		costs := measure(21, []string{"probesmith", "lint", path}, []string{"bare-parse", path})
		row(name, costs[0].String(), costs[1].String(), costs[0].times(costs[1]))
	}
	for _, apps := range []int{1, 500, 2000} {
		compare(fmt.Sprint("Apps: ", apps), write(fmt.Sprint(in.made, "/arm/", apps, ".json"), armTemplate(apps)))
	}
	for _, path := range public {
		compare(strings.TrimSuffix(filepath.Base(path), ".json"), path)
	}
}
