package containerapps

import (
	"bytes"
	"encoding/json"

	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// The longest names that Container Apps take.
const (
	longestAppName       = 32
	longestContainerName = 46
)

const armTemplate = `
$schema: "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#"
contentVersion: "1.0.0.0"
parameters:
  environmentId: {type: string}`

const armResource = `
type: Microsoft.App/%s
apiVersion: "2025-01-01"
name: %q
location: "[resourceGroup().location]"
properties:
  environmentId: "[parameters('environmentId')]"`

const armJobConfiguration = `
  configuration:
    triggerType: Manual
    replicaTimeout: 1800
    manualTriggerConfig: {parallelism: 1}`

// armAlwaysWrites is true for the success threshold, which the portal would otherwise show empty.
func armAlwaysWrites(_ engine.Kind, f engine.Field) bool { return f == engine.FieldSuccessThreshold }

// armSkeleton returns a template with a resource for each app.
func armSkeleton(apps []platform.App) string {
	var resources []*node
	names := platform.NewNames(longestAppName)
	for _, app := range apps {
		head, armType := armResource, "containerApps"
		if app.RunsToEnd {
			head, armType = armResource+armJobConfiguration, "jobs"
		}
		resource := platform.Draft(head, armType, names.Take(app.Name))
		resource.Open(document.ParsePath("properties.template")).Set("containers", EscapeForARM(armContainers(app.Containers)))
		resources = append(resources, resource.Root())
	}
	template := platform.Draft(armTemplate).Open(nil).Set("resources", document.NewList(resources...))
	var out bytes.Buffer
	_ = json.Indent(&out, []byte(document.JSON(template.Node)), "", "  ") // it is JSON
	return out.String() + "\n"
}

func armContainers(containers []platform.Container) *node {
	var items []*node
	names := platform.NewNames(longestContainerName)
	for _, c := range containers {
		var probes []*node
		for _, k := range engine.Kinds() {
			if written := c.Probes[k]; written != nil {
				probes = append(probes, armShape{}.Write(nil, k, nil, written))
			}
		}
		items = append(items, c.Start(names).Set("probes", document.NewList(probes...)).Node)
	}
	return document.NewList(items...)
}
