//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

// wholeApp returns a resource that the provider takes, with some more attributes and the inside of its container.
func wholeApp(label, attributes, probes string) string {
	return fmt.Sprintf(`resource "azurerm_container_app" %q {
  %s
  resource_group_name = "shop"
  container_app_environment_id = %q
  revision_mode = "Single"
  %s
}
`, label, attributes, environmentID, templateWith(probes))
}

const environmentID = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/shop" +
	"/providers/Microsoft.App/managedEnvironments/shop"

func templateWith(probes string) string {
	return "template {\ncontainer {\nname = \"web\"\nimage = \"web\"\ncpu = 1\nmemory = \"2Gi\"\n" + probes + "\n}\n}"
}

func livenessWith(timeout string) string {
	return "liveness_probe {\ntransport = \"TCP\"\nport = 80\ntimeout = " + timeout + "\n}"
}

func namedApp(name, timeout string) string {
	return wholeApp(name, fmt.Sprintf("name = %q", name), livenessWith(timeout))
}

const requiredProvider = `terraform {
  required_providers {
    azurerm = { source = "registry.terraform.io/hashicorp/azurerm" }
  }
}
`

const callsAndVariables = `
variable "plain" { default = 2 }
variable "file" { default = 1 }
variable "auto" { default = 1 }
variable "named" { default = 1 }
variable "shell" { default = 1 }
variable "redeclared" { default = 1 }
variable "on" { default = true }

locals {
  timeouts = { local = 8, unused = 1 }
  replaced = 1
}

module "given" {
  source = "./app"
  name = "given"
  probe = {
    timeout = 11
  }
}
module "optional" {
  source = "./app"
  name = "optional"
  probe = {}
}
module "each" {
  source = "./app"
  for_each = { each-a = 12, each-b = 13 }
  name = each.key
  probe = { timeout = each.value }
}
module "none" {
  source = "./app"
  count = 0
  name = "none"
  probe = {}
}
module "overridden" {
  source = "./app"
  name = "argument-overridden"
  probe = { timeout = 1 }
}
module "installed" {
  source = "git::file://%s"
  name = "installed"
  probe = {
    timeout = 21
  }
}
`

// appModule takes its probe as an object.
var appModule = requiredProvider + `variable "name" {}
variable "probe" { type = object({ timeout = optional(number, 14) }) }
` + wholeApp("this", "name = var.name", dynamicLiveness("[var.probe]", "timeout = liveness_probe.value.timeout"))

func dynamicLiveness(forEach, line string) string {
	return "dynamic \"liveness_probe\" {\nfor_each = " + forEach + "\ncontent {\ntransport = \"TCP\"\nport = 80\n" + line + "\n}\n}"
}

const appInJSON = `{"resource": {"azurerm_container_app": {"json": {
  "name": "json", "resource_group_name": "shop", "revision_mode": "Single", "container_app_environment_id": "` + environmentID + `",
  "template": {"container": {"name": "web", "image": "web", "cpu": 1, "memory": "2Gi",
    "liveness_probe": {"transport": "TCP", "port": 80, "timeout": 19}}}
}}}}`

// writeEveryWayToSetATimeout fills the working folder. Each app has its liveness timeout from another place.
func writeEveryWayToSetATimeout(t *testing.T) (timeouts map[string]int) {
	published := filepath.Dir(testkit.Write(t, t.TempDir()+"/main.tf", appModule))
	for _, command := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm module"} {
		testkit.Run(t, "", "git", append([]string{"-C", published}, strings.Fields(command)...)...)
	}
	apps := namedApp("local", "local.timeouts.local") + namedApp("replaced", "local.replaced") + namedApp("merged", "1")
	for _, name := range []string{"plain", "file", "auto", "named", "shell", "redeclared"} {
		apps += namedApp(name, "var."+name)
	}
	apps += wholeApp("switch", `name = "switch"`, dynamicLiveness("var.on ? [1] : []", "timeout = 20"))
	apps += wholeApp("empty", "for_each = {}\nname = each.key", livenessWith("1"))
	overrides := "variable \"redeclared\" { default = 7 }\nlocals { replaced = 9 }\n" +
		"module \"overridden\" {\nprobe = { timeout = 15 }\n}\n" +
		"resource \"azurerm_container_app\" \"merged\" {\n" + templateWith(livenessWith("10")) + "\n}\n"
	for path, text := range map[string]string{
		"main.tf":            requiredProvider + fmt.Sprintf(callsAndVariables, published),
		"apps.tf":            apps,
		"override.tf":        overrides,
		"app/main.tf":        appModule,
		"twin.tf":            namedApp("twin", "1"),
		"twin.tofu":          namedApp("twin", "18"),
		"generated.tf.json":  appInJSON,
		"terraform.tfvars":   "file = 3\nauto = 1\nnamed = 1\n",
		"a.auto.tfvars.json": `{"auto": 4, "named": 1}`,
		"prod.tfvars":        "named = 5\n",
		"offline.tftest.hcl": "mock_provider \"azurerm\" {}\nrun \"plan\" {\n  command = plan\n}\n",
	} {
		testkit.Write(t, path, text)
	}
	t.Setenv("TF_VAR_shell", "6")
	t.Setenv("TF_VAR_file", "1")
	return map[string]int{
		"plain": 2, "file": 3, "auto": 4, "named": 5, "shell": 6, "redeclared": 7, "local": 8, "replaced": 9, "merged": 10,
		"given": 11, "each-a": 12, "each-b": 13, "optional": 14, "argument-overridden": 15,
		"twin": 18, "json": 19, "switch": 20, "installed": 21,
	}
}

// plannedTimeouts returns the liveness timeout of each app in a plan. A mock with the real provider's schema needs no cloud.
func plannedTimeouts(t *testing.T) map[string]int {
	type app struct {
		Name     string
		Template []struct {
			Container []struct {
				Liveness []struct{ Timeout int } `json:"liveness_probe"`
			}
		}
	}
	type message struct {
		Plan struct {
			Changes []struct{ Change struct{ After app } } `json:"resource_changes"`
		} `json:"test_plan"`
	}
	timeouts := map[string]int{}
	for line := range strings.Lines(testkit.Run(t, "", "tofu", "test", "-verbose", "-json", "-var-file=prod.tfvars")) {
		for _, c := range testkit.Decode[message](t, line).Plan.Changes {
			timeouts[c.Change.After.Name] = c.Change.After.Template[0].Container[0].Liveness[0].Timeout
		}
	}
	return timeouts
}

func explainedTimeouts(t *testing.T) map[string]int {
	type explanation struct {
		Probes []struct {
			Workload struct{ Name string }
			Probe    struct{ TimeoutSeconds int } `json:"effective"`
		}
	}
	timeouts := map[string]int{}
	text := testkit.Run(t, "", "probesmith", "explain", "-o", "json", "--var-file", "prod.tfvars", ".")
	for _, p := range testkit.Decode[explanation](t, text).Probes {
		timeouts[p.Workload.Name] = p.Probe.TimeoutSeconds
	}
	return timeouts
}

func TestOpenTofuPlansWhatExplainReadsAndPatchMeans(t *testing.T) {
	tofu, err := exec.LookPath("tofu")
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("TF_CLI_CONFIG_FILE", os.DevNull)
	t.Chdir(t.TempDir())
	want := writeEveryWayToSetATimeout(t)
	testkit.Run(t, "", tofu, "fmt", "-recursive")
	testkit.Run(t, "", tofu, "init", "-backend=false", "-plugin-dir="+filepath.Join(tofu, "..", "..", "plugins"))
	testkit.Equal(t, "the plan", want, plannedTimeouts(t))
	testkit.Equal(t, "what explain reads", want, explainedTimeouts(t))

	patch := []string{"patch", "--set", "liveness.timeoutSeconds=30", "--var-file", "prod.tfvars", "-w", "."}
	testkit.Contains(t, testkit.Try(t, "", "probesmith", patch...).Stderr, "from TF_VAR_shell", "nothing was changed")
	if err := os.Unsetenv("TF_VAR_shell"); err != nil {
		t.Fatal(err)
	}
	installed := testkit.Read(t, ".terraform/modules/installed/main.tf")
	testkit.Run(t, "", "probesmith", patch...)
	for name := range want {
		want[name] = 30
	}
	testkit.Run(t, "", tofu, "fmt", "-check", "-recursive")
	testkit.Run(t, "", tofu, "validate")
	testkit.Equal(t, "the plan after patch", want, plannedTimeouts(t))
	testkit.Equal(t, "the installed module", installed, testkit.Read(t, ".terraform/modules/installed/main.tf"))
	testkit.Equal(t, "the local module keeps its default", true, strings.Contains(testkit.Read(t, "app/main.tf"), "optional(number, 14)"))
}

func TestOpenTofuTakesWhatLintRepairs(t *testing.T) {
	probe := "liveness_probe {\ntransport = \"tcp\"\nport = 80\nperiod_seconds = 20\n}"
	broken := testkit.Run(t, requiredProvider+wholeApp("a", `name = "shop"`, probe), "tofu", "fmt", "-")
	testkit.Contains(t, validate(t, broken).Stderr, "period_seconds")

	file := testkit.Write(t, t.TempDir()+"/main.tf", broken)
	testkit.Contains(t, testkit.Try(t, "", "probesmith", "lint", "--fix", file).Stderr, "Made 2")
	testkit.Equal(t, "what validate says of the repaired file", 0, validate(t, testkit.Read(t, file)).Code)
}
