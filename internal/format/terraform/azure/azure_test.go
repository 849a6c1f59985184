package azure_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/terraform"
	"github.com/probesmith/probesmith/internal/format/terraform/azure"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

var formats = []format.Format{terraform.Format{Types: azure.Types()}}

// azurerm returns a resource of some type whose container has a liveness probe with some more lines.
func azurerm(resourceType, lines string) string {
	return `resource "` + resourceType + `" "shop" {
  template {
    container {
      name = "web"
      env { value = range(5000) } # evaluating this would be an error
      liveness_probe {
        port = 80
        ` + lines + `
      }
    }
  }
}`
}

func azapi(resourceType, armType, body string) string {
	return fmt.Sprintf("resource %q \"shop\" {\n  type = %q\n  %s\n}\n", resourceType, armType, body)
}

const (
	appType = "Microsoft.App/containerApps@2025-01-01"
	body    = `{ properties = { template = { containers = [{ probes = [{ type = "Liveness", tcpSocket = { port = 80 } }] }] } } }`
)

func TestEachTypeYieldsItsKindOfWorkload(t *testing.T) {
	const tcp = `transport = "TCP"`
	for _, tt := range []struct{ text, kind, table, path string }{
		{azurerm("azurerm_container_app", tcp), "ContainerApp", "azurerm", "template.container[name=web]"},
		{azurerm("azurerm_container_app_job", tcp), "ContainerAppJob", "azurerm", "template.container[name=web]"},
		{azapi("azapi_resource", appType, "body = "+body), "ContainerApp", "arm", "body.properties.template.containers"},
		{azapi("azapi_update_resource", "Microsoft.App/jobs@1", "body = jsonencode("+body+")"), "ContainerAppJob", "arm", "body."},
	} {
		pod := pipelinetest.OnlyPod(t, pipelinetest.Files{"main.tf": tt.text}.Load(t, formats))
		testkit.Equal(t, "the kind", tt.kind, pod.Kind)
		testkit.Equal(t, "runs to its end", tt.kind == "ContainerAppJob", pod.RunsToEnd)
		testkit.Equal(t, "the table", tt.table, pod.Platform.Table().Name)
		testkit.Equal(t, "the probe", "tcpSocket port=80", pipelinetest.Written(pod.Containers[0].Probes[engine.Liveness]))
		testkit.Contains(t, pod.Containers[0].SetAt(engine.Liveness).Path, tt.path)
	}
}

func TestAzapiYieldsNothingForAnotherTypeOrWithNoContainers(t *testing.T) {
	text := azapi("azapi_resource", "Microsoft.Web/sites@1", "body = { a = 1 }") + azapi("azapi_resource", appType, "")
	text += azapi("azapi_update_resource", appType, "body = { properties = { configuration = {} } }")
	pods, coverage := pipelinetest.Read(t, pipelinetest.Files{"main.tf": text}.Load(t, formats))
	testkit.Equal(t, "pods", 0, len(pods))
	testkit.Equal(t, "errors", 0, len(coverage.Unreadable))
}

func TestAzurermProbesAreReadAsTheProviderSendsThem(t *testing.T) {
	const header = "header {\nname = \"X-Try\"\nvalue = 1\n}"
	for lines, want := range map[string]string{
		"transport = \"HTTPS\"\npath = \"/ok\"\n" + header:    "httpGet port=80 scheme=HTTPS path=/ok X-Try:1",
		"transport = \"TCP\"\npath = \"/ok\"\n" + header:      "tcpSocket port=80",
		"transport = \"TCP\"\nhost = \"\"\ntimeout = \"5\"":   "tcpSocket port=80 timeoutSeconds=5",
		"transport = \"TCP\"\ninterval_seconds = var.unknown": "tcpSocket port=80 ?periodSeconds",
		"transport = \"TCP\"\nperiod_seconds = 5":             "tcpSocket port=80 ?period_seconds",
		"transport = \"TCP\"\nsuccess_count_threshold = 1":    "tcpSocket port=80 ?success_count_threshold",
		"transport = var.unknown":                             "?transport",
	} {
		pod := pipelinetest.OnlyPod(t, pipelinetest.Files{"main.tf": azurerm("azurerm_container_app", lines)}.Load(t, formats))
		testkit.Equal(t, lines, want, pipelinetest.Written(pod.Containers[0].Probes[engine.Liveness]))
	}
}

func TestAnAzapiBodyIsEditedWhereItIsWrittenOut(t *testing.T) {
	edit := func(text string) (string, string) {
		in := pipelinetest.Files{"main.tf": text}.Load(t, formats)
		changed, findings := pipelinetest.Edit(t, in, pipelinetest.Set(t, "liveness.tcpSocket.port=81"))
		return changed["main.tf"], pipelinetest.Findings(findings)
	}

	inline := azapi("azapi_resource", appType, "body = jsonencode("+body+")")
	edited, _ := edit(inline)
	testkit.Equal(t, "a body that is written out", strings.Replace(inline, "port = 80", "port = 81", 1), edited)

	inLocal := azapi("azapi_resource", appType, "body = local.body") + "locals {\n  body = jsonencode(" + body + ")\n}\n"
	edited, _ = edit(inLocal)
	testkit.Equal(t, "a body in a local", strings.Replace(inLocal, "port = 80", "port = 81", 1), edited)

	_, refusal := edit(azapi("azapi_resource", appType, "body = tostring(jsonencode("+body+"))"))
	testkit.Contains(t, refusal, "error not-settable: port is set by the expression at main.tf:3")

	for path, isRefused := range map[string]bool{
		"properties.template":                   true,
		"properties.template.containers.probes": true,
		"tags":                                  false,
	} {
		_, refusal = edit(azapi("azapi_resource", appType, "body = "+body+"\nignore_body_changes = [\""+path+"\"]"))
		testkit.Equal(t, path+" is refused", isRefused, strings.Contains(refusal, "ignore_body_changes covers"))
	}
}

// repaired returns a text with every repair that its first container has.
func repaired(t *testing.T, text string) string {
	in := pipelinetest.Files{"main.tf": text}.Load(t, formats)
	results, _, err := pipeline.Visit(in, "", func(unit *format.Unit) string {
		for _, k := range engine.Kinds() {
			for _, repair := range unit.Pods[0].Containers[0].Repairs(k, func(engine.Code) bool { return true }) {
				repair.Apply()
			}
		}
		edits, err := unit.Edits()
		if len(edits) == 0 {
			return fmt.Sprint("no edit, ", err)
		}
		return string(edits[0].Text())
	})
	if err != nil {
		t.Fatal(err)
	}
	return results[0]
}

func TestFaultsWithOneRightAnswerAreRepaired(t *testing.T) {
	provider := func(lines string) string {
		return azurerm("azurerm_container_app", strings.ReplaceAll(lines, "\n", "\n        "))
	}
	probes := func(list string) string {
		return azapi("azapi_resource", appType, "body = { properties = { template = { containers = [{ probes = ["+list+"] }] } } }")
	}
	const none, readiness = "no edit, <nil>", `, { type = "Readiness", httpGet = { port = 80, scheme = "%s" } }`
	for before, after := range map[string]string{
		provider(`transport = "tcp"`):                                    provider(`transport = "TCP"`),
		provider("transport = \"TCP\"\nperiod_seconds = 5"):              provider("transport = \"TCP\"\ninterval_seconds = 5"),
		provider("transport = \"TCP\"\ntimeoutSeconds = 5\ntimeout = 6"): none,
		provider(`transport = "udp"`):                                    none,
		provider(`transport = local.t`) + "\nlocals { t = \"tcp\" }":     none,

		probes(`{ type = "Liveness", httpGet = { port = "80", scheme = "http" } }` + fmt.Sprintf(readiness, "https")): probes(
			`{ type = "Liveness", httpGet = { port = "80", scheme = "HTTP" } }` + fmt.Sprintf(readiness, "HTTPS")),
		probes(`{ type = "Liveness", tcpSocket = { timeoutSeconds = 5, port = 80 } }`): probes(
			`{ type = "Liveness", tcpSocket = { port = 80 }, timeoutSeconds = 5 }`),
		probes(`{ type = "Liveness", tcpSocket = { port = "80" } }`): none,
	} {
		testkit.Equal(t, before, after, repaired(t, before))
	}
}
