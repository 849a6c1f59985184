package terraform_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/format/terraform"
	"github.com/probesmith/probesmith/internal/format/terraform/azure"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

var formats = []format.Format{
	documents.Format{Others: []format.Document{terraform.Plan{Types: azure.Types()}}},
	terraform.Format{Types: azure.Types()},
}

const shop = `resource "azurerm_container_app" "shop" {
  name = "shop"

  template {
    container {
      name = "web"

      liveness_probe {
        transport = "TCP"
        port      = 8080
        timeout   = 1
      }
    }
  }
}
`

// shopWith returns the resource with other lines in the place of its name.
func shopWith(lines string) string { return strings.Replace(shop, `name = "shop"`, lines, 1) }

func TestEachInstanceIsAWorkload(t *testing.T) {
	for lines, want := range map[string][]string{
		`name = "store"`:          {"ContainerApp/store"},
		`name = other.thing.name`: {"ContainerApp/shop"},
		"for_each = toset([\"a\", \"b\"])\nname = each.key": {"ContainerApp/a", "ContainerApp/b"},
	} {
		pods, _ := pipelinetest.Read(t, pipelinetest.Files{"main.tf": shopWith(lines)}.Load(t, formats))
		testkit.Equal(t, lines, want, pipelinetest.Workloads(pods))
	}
}

func TestWhatMayYieldProbesIsUnread(t *testing.T) {
	files := pipelinetest.Files{
		"main.tf": `module "local" { source = "./shop" }
module "remote" { source = "acme/app/azurerm" }
module "tuned" {
  source         = "acme/app/azurerm"
  liveness_probe = { timeout = 5 }
}
resource "helm_release" "db" {}
resource "acme_service" "api" {
  liveness_probe { timeout_seconds = 5 }
}
resource "azurerm_resource_group" "all" {}
resource "azapi_resource" "vault" { type = "Microsoft.KeyVault/vaults@2023-07-01" }
`,
		"shop/main.tf": shop,
	}
	pods, coverage := pipelinetest.Read(t, files.Load(t, formats))
	testkit.Equal(t, "workloads", []string{"ContainerApp/shop"}, pipelinetest.Workloads(pods))
	testkit.Equal(t, "unread", []string{
		"main.tf:2 module: module.remote",
		"main.tf:3 module-settings: module.tuned",
		"main.tf:7 terraform-resource: helm_release.db",
		"main.tf:8 unsupported-resource: acme_service.api",
	}, pipelinetest.Unread(coverage.Unread))
}

func TestABrokenFileIsAnErrorOnlyIfItMatters(t *testing.T) {
	const broken = "resource \"azurerm_resource_group\" {{\n"
	for name, tt := range map[string]struct {
		files pipelinetest.Files
		path  string
		want  []string
	}{
		"about something else":      {pipelinetest.Files{"main.tf": shop, "group.tf": broken}, ".", nil},
		"named":                     {pipelinetest.Files{"group.tf": broken}, "group.tf", []string{"group.tf"}},
		"with an app":               {pipelinetest.Files{"app.tf": `resource "azurerm_container_app" {{`}, ".", []string{"app.tf"}},
		"variables beside an app":   {pipelinetest.Files{"main.tf": shop, "terraform.tfvars": "a ="}, ".", []string{"terraform.tfvars"}},
		"variables beside no app":   {pipelinetest.Files{"main.tf": "locals {}", "terraform.tfvars": "a ="}, ".", nil},
		"beyond evaluation's limit": {pipelinetest.Files{"main.tf": shopWith("count = 5000")}, ".", []string{"main.tf"}},
	} {
		_, coverage := pipelinetest.Read(t, tt.files.Load(t, formats, tt.path))
		var got []string
		for _, err := range coverage.Unreadable {
			got = append(got, model.FindingFromError(err).Position.File)
		}
		testkit.Equal(t, name, tt.want, got)
	}
}

func TestNotesSayWhyWhatIsWrittenMayNotRun(t *testing.T) {
	ignoring := func(what string) pipelinetest.Files {
		return pipelinetest.Files{"main.tf": shopWith("lifecycle { ignore_changes = " + what + " }")}
	}
	for name, tt := range map[string]struct {
		files pipelinetest.Files
		want  string
	}{
		"all is ignored":    {ignoring("all"), "ignore_changes"},
		"the template is":   {ignoring("[template]"), "ignore_changes"},
		"a probe is":        {ignoring("[template[0].container[0].liveness_probe[0].timeout]"), "ignore_changes"},
		"only the image is": {ignoring("[template[0].container[0].image]"), ""},
	} {
		notes := pipelinetest.OnlyPod(t, tt.files.Load(t, formats)).Notes
		testkit.Equal(t, name+" gives a note", tt.want != "", notes != nil)
		testkit.Contains(t, fmt.Sprint(notes), tt.want)
	}
}

func TestInstancesShareOneEdit(t *testing.T) {
	text := shopWith("count = 2\n  name  = \"shop-${count.index}\"")
	files := pipelinetest.Files{"main.tf": text}
	changed, _ := pipelinetest.Edit(t, files.Load(t, formats), pipelinetest.Set(t, "liveness.timeoutSeconds=5"))
	testkit.Equal(t, "the files", pipelinetest.Files{"main.tf": strings.Replace(text, "timeout   = 1", "timeout   = 5", 1)}, changed)

	onlyOne := pipelinetest.Policies(t, `
apiVersion: probesmith.dev/v1alpha1
kind: ProbePolicy
metadata: {name: slow}
spec:
  target: {names: [shop-1]}
  containers: [{name: web, livenessProbe: {timeoutSeconds: 5}}]`)
	_, findings := pipelinetest.Edit(t, files.Load(t, formats), onlyOne)
	testkit.Contains(t, pipelinetest.Findings(findings), "shop-1 and shop-0 would need different edits")
}

func TestWhatCannotBeEditedIsRefused(t *testing.T) {
	withContainer := func(body string) string {
		return "resource \"azurerm_container_app\" \"shop\" {\ntemplate {\ncontainer " + body + "\n}\n}\n"
	}
	const dynamicProbe = `{
  dynamic "startup_probe" {
    for_each = [8000 + 80]
    content {
      transport = "TCP"
      port      = startup_probe.value
    }
  }
}`
	for text, want := range map[string]string{
		withContainer(`{ name = "web" }`): "laid out in a way that cannot be edited",
		withContainer(dynamicProbe):       "port is set by the dynamic block at main.tf:4, and is not overwritten",
	} {
		applier := pipelinetest.Set(t, "startup.strategy=Replace", "startup.tcpSocket.port=80")
		_, findings := pipelinetest.Edit(t, pipelinetest.Files{"main.tf": text}.Load(t, formats), applier)
		testkit.Contains(t, pipelinetest.Findings(findings), want)
	}
}

func TestSettingsInALoadedFileAreRead(t *testing.T) {
	all := files{
		"main.tf":       shopTaking(`yamldecode(file("settings.yaml")).livenessProbe.timeoutSeconds`),
		"settings.yaml": "livenessProbe: {timeoutSeconds: 7}\n",
	}
	pods, coverage := pipelinetest.Read(t, all.Load(t, formats))
	testkit.Equal(t, "the probe", "tcpSocket port=8080 timeoutSeconds=7",
		pipelinetest.Written(pods[0].Containers[0].Probes[engine.Liveness]))
	testkit.Equal(t, "unread", 0, len(coverage.Unread))

	changed, findings := patchTimeout(t, all)
	testkit.Equal(t, "files changed", 0, len(changed))
	testkit.Contains(t, findings, "error not-settable")
}

func TestAHiddenFileIsNoPartOfAModule(t *testing.T) {
	pods, _ := pipelinetest.Read(t, files{"main.tf": shop, ".old.tf": shop}.Load(t, formats))
	testkit.Equal(t, "workloads", []string{"ContainerApp/shop"}, pipelinetest.Workloads(pods))
}
