package containerapps

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/tfconfig"
	"github.com/probesmith/probesmith/probe/engine"
)

const terraformHead = `terraform {
required_providers {
azurerm = {
source = "registry.terraform.io/hashicorp/azurerm"
version = ">= 4.66"
}
}
}

variable "resource_group_name" {
type = string
}

variable "container_app_environment_id" {
type = string
}
`

const terraformResource = `
resource "azurerm_container_app" %[1]q {
name = %[1]q
resource_group_name = var.resource_group_name
container_app_environment_id = var.container_app_environment_id
revision_mode = "Single"

template {%[2]s}
}
`

const terraformLocation = `
variable "location" {
type = string
}
`

const terraformJob = `
resource "azurerm_container_app_job" %[1]q {
name = %[1]q
resource_group_name = var.resource_group_name
location = var.location
container_app_environment_id = var.container_app_environment_id
replica_timeout_in_seconds = 1800

manual_trigger_config {}

template {%[2]s}
}
`

// providerAlwaysWrites adds the one default in which the provider's liveness probe differs from Azure's own.
func providerAlwaysWrites(k engine.Kind, f engine.Field) bool {
	return armAlwaysWrites(k, f) || (k == engine.Liveness && f == engine.FieldInitialDelay)
}

// providerSkeleton returns a Terraform file with a resource for each app.
func providerSkeleton(apps []platform.App) string {
	parts := [][]byte{[]byte(terraformHead)}
	if slices.ContainsFunc(apps, func(app platform.App) bool { return app.RunsToEnd }) {
		parts = append(parts, []byte(terraformLocation))
	}
	names := platform.NewNames(longestAppName)
	cpu := platform.Draft("0.25").Root()
	for _, app := range apps {
		resource := terraformResource
		if app.RunsToEnd {
			resource = terraformJob
		}
		template := document.NewMap(nil).Set("container", providerContainers(app.Containers, cpu))
		parts = append(parts, fmt.Appendf(nil, resource, names.Take(app.Name), tfconfig.RenderBody(template.Node)))
	}
	parallel.For(len(parts), func(i int) { parts[i] = hclwrite.Format(parts[i]) })
	return string(slices.Concat(parts...))
}

func providerContainers(containers []platform.Container, cpu *node) *node {
	var blocks []*node
	var s providerShape
	names := platform.NewNames(longestContainerName)
	for _, c := range containers {
		block := c.Start(names).Set("cpu", cpu).Set("memory", document.NewString("0.5Gi")).Node
		for _, k := range engine.Kinds() {
			if written := c.Probes[k]; written != nil {
				block = s.Put(block, k, nil, s.Write(nil, k, nil, written))
			}
		}
		blocks = append(blocks, block)
	}
	return document.NewList(blocks...)
}
