package convert

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/probesmith/probesmith/internal/azure"
	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/syntax/document"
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

func terraform(apps []App) string {
	text, taken := hclwrite.Format([]byte(terraformHead)), names{}
	if slices.ContainsFunc(apps, func(app App) bool { return app.Job }) {
		text = append(text, hclwrite.Format([]byte(terraformLocation))...)
	}
	resources := make([][]byte, len(apps))
	cpu := parse("0.25").Root()
	for i, app := range apps {
		var containers []*document.Node
		containerNames := names{}
		for _, c := range app.Containers {
			container := c.start(containerNames, containerNameLength).Set("cpu", cpu).Set("memory", document.NewString("0.5Gi")).Node
			for k, written := range c.Probes {
				if written != nil {
					container = azure.PutProviderProbe(container, engine.Kind(k), written)
				}
			}
			containers = append(containers, container)
		}
		resource := terraformResource
		if app.Job {
			resource = terraformJob
		}
		resources[i] = fmt.Appendf(nil, resource, taken.take(app.Name, appNameLength), azure.Body(document.NewMap(nil).Set("container", document.NewList(containers...)).Node))
	}
	parallel.For(len(resources), func(i int) { resources[i] = hclwrite.Format(resources[i]) })
	return string(text) + string(slices.Concat(resources...))
}
