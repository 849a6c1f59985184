package patch_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/builtin"
	"github.com/probesmith/probesmith/internal/command/patch"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

func deployment(name string) string {
	return `apiVersion: apps/v1
kind: Deployment
metadata: {name: ` + name + `}
spec:
  selector: {}
  template:
    spec:
      containers: [{name: app, image: app, livenessProbe: {tcpSocket: {port: 80}}}]
`
}

const (
	terraformApp = `resource "azurerm_container_app" "shop" {
  template {
    container {
      liveness_probe {
        transport = "TCP"
        port      = 80
      }
    }
  }
}
`
	azFile = "properties: {template: {containers: [{name: app, probes: [{type: Liveness, tcpSocket: {port: 80}}]}]}}\n"
)

// run patches a repository with one setting, and prepares for kustomize.
func run(t *testing.T, files pipelinetest.Files, setting string) *patch.Result {
	t.Helper()
	result, err := patch.Run(files.Load(t, builtin.All().Formats(nil)), pipelinetest.Set(t, setting), patch.Options{Kustomize: true})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestTheSummaryNamesFilesOnlyIfThereAreSeveral(t *testing.T) {
	one := pipelinetest.Files{"web.yaml": deployment("web")}
	testkit.Equal(t, "one file", []string{
		"Deployment/web, container app, liveness: timeoutSeconds 1 -> 5",
		"Changed 1 probe in 1 file.",
	}, run(t, one, "liveness.timeoutSeconds=5").Summary("Changed"))
	testkit.Equal(t, "no change", []string{"No probe needed changing."}, run(t, one, "liveness.tcpSocket.port=80").Summary("Changed"))

	many := pipelinetest.Files{"role.yaml": "apiVersion: v1\nkind: Role\n", "web.yaml": strings.Repeat("---\n"+deployment("web"), 12)}
	summary := run(t, many, "liveness.timeoutSeconds=5").Summary("Would change")
	testkit.Equal(t, "the end of a long summary", []string{
		"web.yaml: Deployment/web, container app, liveness: timeoutSeconds 1 -> 5",
		"... and 2 more; --diff shows them all",
		"Would change 12 probes in 1 file.",
	}, summary[9:])
}

func TestNothingIsEditedIfSomeInputCannotBeRead(t *testing.T) {
	result := run(t, pipelinetest.Files{"web.yaml": deployment("web"), "api.yaml": deployment("[")}, "liveness.timeoutSeconds=5")
	testkit.Equal(t, "errors", 1, len(result.Unreadable))
	testkit.Equal(t, "edits and changes", 0, len(result.Edits)+len(result.Changes))
}

func TestKustomizeCanRestateOnlyChangesToKubernetesObjects(t *testing.T) {
	const untouched = "locals {}\n"
	for _, tt := range []struct{ name, text, want string }{
		{"main.tf", untouched, "patches:\n  - patch: |\n"},
		{"main.tf", terraformApp, "main.tf: kustomize cannot patch Terraform"},
		{"app.yaml", azFile, "app.yaml:1:1: kustomize can patch only Kubernetes objects"},
	} {
		result := run(t, pipelinetest.Files{"web.yaml": deployment("web"), tt.name: tt.text}, "liveness.timeoutSeconds=5")
		patches, err := result.KustomizePatches()
		testkit.Contains(t, fmt.Sprint(patches, err), tt.want)
	}
}

func TestAFunctionTakesItsPolicyFromItsResourceList(t *testing.T) {
	const list = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\n"
	config := func(override string) string {
		return list + `functionConfig:
  apiVersion: probesmith.dev/v1alpha1
  kind: ProbePolicy
  metadata: {name: slow}
  spec: {containers: [{name: app, livenessProbe: ` + override + "}]}\n"
	}
	for text, want := range map[string]string{
		config("{timeoutSeconds: 5}") + "items: [{kind: Pod}]": "slow, has items: true",
		config("{timeoutSeconds: 5}") + "items: []":            "slow, has items: false",
		config("{timeout: 5}"):                                 `no field "timeout"`,
		list:                                                   "needs a ProbePolicy as its functionConfig",
		list + "functionConfig:":                               "needs a ProbePolicy as its functionConfig",
		list + "items: [":                                      "<stdin>:3",
		deployment("web"):                                      patch.ErrNoResourceList.Error(),
		terraformApp:                                           patch.ErrNoResourceList.Error(),
	} {
		p, hasItems, err := patch.FunctionConfig(pipeline.New(builtin.All().Formats(nil), pipelinetest.File(source.StdinName, text)))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%s, has items: %v", p.Name, hasItems)
		}
		testkit.Contains(t, got, want)
	}
}
