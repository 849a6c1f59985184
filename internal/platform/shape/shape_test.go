package shape_test

import (
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/terraform"
	"github.com/probesmith/probesmith/internal/format/terraform/azure"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

// app returns a resource in ARM's shape, which stands for any shape here, with an expression for its list of containers.
func app(t *testing.T, containers string) *pipeline.Input {
	text := `resource "azapi_resource" "shop" {
  name = "store"
  type = "Microsoft.App/containerApps@2025-01-01"
  body = { properties = { template = { containers = ` + containers + ` } } }
}
locals {
  port = 8080
  none = []
  web  = { name = "web", probes = [{ type = "Liveness", tcpSocket = { port = 80 } }] }
}
`
	return pipelinetest.Files{"main.tf": text}.Load(t, []format.Format{terraform.Format{Types: azure.Types()}})
}

func withProbes(probes ...string) string {
	return `[{ name = "web", probes = [` + strings.Join(probes, ", ") + `] }]`
}

const liveness = `{ type = "Liveness", tcpSocket = { port = local.port }, timeoutSeconds = 2 }`

func TestNotesSayWhatIsNotKnownOfTheContainers(t *testing.T) {
	const hiddenByVariable = "is partly unknown: it is set by var.x, which the folder does not declare"
	for containers, want := range map[string][]string{
		withProbes(liveness): nil,
		withProbes("var.x"):  {"a probe of container web " + hiddenByVariable},
		"var.x":              {"a probe of container (unknown) " + hiddenByVariable},
		"local.none":         {"the workload has no container, according to local.none at main.tf:8"},
	} {
		testkit.Equal(t, containers, want, pipelinetest.OnlyPod(t, app(t, containers)).Notes)
	}
}

func TestASiteSaysWhereEachValueComesFrom(t *testing.T) {
	pod := pipelinetest.OnlyPod(t, app(t, withProbes(liveness)))
	site := pod.Containers[0]
	probe := pod.Resolve()[0].After[engine.Liveness]
	for field, want := range map[engine.Field]model.Origin{
		engine.FieldTimeout: {Layer: engine.LayerWritten, File: "main.tf", Line: 4},
		engine.FieldPort:    {Layer: engine.LayerWritten, File: "main.tf", Line: 4, Expression: "local.port at main.tf:7"},
		engine.FieldPeriod:  {Layer: engine.LayerPlatformDefault},
	} {
		testkit.Equal(t, string(field), want, site.Origin(probe, field))
	}
	testkit.Equal(t, "where to change it", model.SetAt{
		Kind: "azapi_resource",
		Name: "shop",
		Path: "body.properties.template.containers[name=web].probes[type=Liveness]",
		Note: "It is set, at least in part, by local.port at main.tf:7.",
	}, site.SetAt(engine.Liveness))
}

func TestASiteQuotesTheNearestThingThatIsWritten(t *testing.T) {
	site := pipelinetest.OnlyPod(t, app(t, "[{\nname = \"web\"\nprobes = [{\ntype = \"Liveness\"\ntcpSocket = {}\n}]\n}]")).Containers[0]
	for _, tt := range []struct {
		kind       engine.Kind
		path       string
		part       model.Part
		wantMarked string
	}{
		{engine.Liveness, "type", model.Value, `"Liveness"`},
		{engine.Liveness, "tcpSocket.port", model.Key, "tcpSocket"},
		{engine.Liveness, "type", model.Name, `"web"`},
		{engine.Startup, "timeoutSeconds", model.Key, "name"},
	} {
		_, excerpt := site.Quote(tt.kind, tt.path, tt.part)
		testkit.Equal(t, tt.path, tt.wantMarked, excerpt.Marked)
	}
}

func TestOnlyWhatIsLiteralIsEdited(t *testing.T) {
	computed := strings.Replace(liveness, "local.port", "local.port + 1", 1)
	for _, tt := range []struct{ containers, setting, want string }{
		{withProbes(liveness), "liveness.timeoutSeconds=5", "tcpSocket = { port = local.port }, timeoutSeconds = 5 }"},
		{withProbes(liveness), "readiness.from=liveness", `{ type = "Readiness", tcpSocket = { port = local.port }`},

		{withProbes(computed), "liveness.tcpSocket.port=81", "port is set by local.port at main.tf:7, and is not overwritten"},
		{withProbes(liveness), "liveness.strategy=Remove", "the probe is set by local.port at main.tf:7, and is not overwritten"},
		{withProbes(liveness, liveness), "liveness.timeoutSeconds=5", "the container has several liveness probes"},
		{"flatten([local.web])", "liveness.timeoutSeconds=5", "timeoutSeconds would be added to what comes from local.web"},
	} {
		changed, findings := pipelinetest.Edit(t, app(t, tt.containers), pipelinetest.Set(t, tt.setting))
		testkit.Contains(t, changed["main.tf"]+pipelinetest.Findings(findings), tt.want)
	}
}

func TestHasProbeWantsSettingsUnderAProbesName(t *testing.T) {
	for text, want := range map[string]bool{
		"{spec: [{livenessProbe: {timeoutSeconds: 1}}]}": true,
		"{startup_probe: [{port: 80}]}":                  true,
		"{startup_probe: []}":                            false,
		"{probe: {port: 80}}":                            false,
		"{liveness: {port: 80}}":                         false,
	} {
		tree, err := document.ParseValue(text)
		if err != nil {
			t.Fatal(err)
		}
		testkit.Equal(t, text, want, shape.HasProbe(tree))
	}
}
