package terraform_test

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

type files = pipelinetest.Files

// shopTaking returns the resource with an expression for its timeout.
func shopTaking(timeout string) string {
	return strings.Replace(shop, "timeout   = 1", "timeout   = "+timeout, 1)
}

func patchTimeout(t *testing.T, all files, paths ...string) (changed files, findings string) {
	t.Helper()
	changed, found := pipelinetest.Edit(t, all.Load(t, formats, paths...), pipelinetest.Set(t, "liveness.timeoutSeconds=5"))
	return changed, pipelinetest.Findings(found)
}

const timeoutVariable = "variable \"t\" {\n  default = 2\n}\n"

func TestAValueIsFollowedToItsLiteral(t *testing.T) {
	for _, tt := range []struct{ expression, before, after string }{
		{"local.a", "2", "5"},
		{`"${local.a}"`, "2", "5"},
		{"local.a.b[1]", "{ b = [2, 2] }", "{ b = [2, 5] }"},
		{`local.a[lower("B")]`, "{ a = 2, b = 2 }", "{ a = 2, b = 5 }"},
		{"local.a", "1 > 2 ? 2 : 3", "1 > 2 ? 2 : 5"},
		{"try(local.a.t, null)", "{ b = 2 }", "{ b = 2, t = 5 }"},
		{`lookup(local.a, "t", 3)`, "{ b = 2 }", "{ b = 2, t = 5 }"},
		{"try(local.a.p.t, 3)", "{ b = 2 }", "{ b = 2, p = { t = 5 } }"},
		{"coalesce(local.a.t, 3)", "{ t = null }", "{ t = 5 }"},
		{"local.a.t", "merge({ t = 2 }, { t = 3 }, { u = 4 })", "merge({ t = 2 }, { t = 5 }, { u = 4 })"},
		{"local.a[1]", "concat([2], [2, 2])", "concat([2], [5, 2])"},
		{"one(local.a)", "[for n in [0, 2] : n if n > 0]", "[for n in [0, 5] : n if n > 0]"},
		{"local.a.x.t", `{ for p in [{ k = "x", t = 2 }] : p.k => p }`, `{ for p in [{ k = "x", t = 5 }] : p.k => p }`},
	} {
		locals := func(value string) string { return "locals {\n  a = " + value + "\n}\n" }
		changed, findings := patchTimeout(t, files{"main.tf": shopTaking(tt.expression), "locals.tf": locals(tt.before)})
		testkit.Equal(t, tt.expression+" "+findings, files{"locals.tf": locals(tt.after)}, changed)
	}
}

func TestTheEditGoesToWhatWins(t *testing.T) {
	const override = "resource \"azurerm_container_app\" \"shop\" {\n  template {\n    container {\n      name = \"web\"\n" +
		"      liveness_probe {\n        transport = \"TCP\"\n        port      = 1\n        timeout   = 3\n      }\n    }\n  }\n}\n"
	for name, text := range map[string]string{
		"terraform.tfvars":      "other = 1\nt     = 3 # seconds\n",
		"a.auto.tfvars.json":    `{"t": 3}`,
		"override.tf":           override,
		"vars_override.tf.json": `{"variable": {"t": {"default": 3}}}`,
	} {
		changed, findings := patchTimeout(t, files{"main.tf": shopTaking("var.t") + timeoutVariable, name: text})
		testkit.Equal(t, name+" "+findings, files{name: strings.Replace(text, "3", "5", 1)}, changed)
	}

	in := files{"app/main.tf": shopTaking("var.t") + timeoutVariable, "app/terraform.tfvars": "t = 3\n"}.Load(t, formats, "app")
	in.VarFiles = []*source.File{pipelinetest.File("prod.tfvars", "t = 4\n")}
	changed, _ := pipelinetest.Edit(t, in, pipelinetest.Set(t, "liveness.timeoutSeconds=5"))
	testkit.Equal(t, "a file that is named", files{"prod.tfvars": "t = 5\n"}, changed)
}

// probeModule takes its probe as an object, as published modules do.
const probeModule = `variable "probe" {
  type = object({ transport = string, port = number, path = optional(string), timeout = optional(number, 1) })
}
resource "azurerm_container_app" "this" {
  template {
    container {
      name = "web"
      dynamic "liveness_probe" {
        for_each = var.probe == null ? [] : [var.probe]
        content {
          transport = liveness_probe.value.transport
          port      = liveness_probe.value.port
          path      = liveness_probe.value.path
          timeout   = liveness_probe.value.timeout
        }
      }
    }
  }
}
`

const installed = `{"Modules": [{"Key": "app", "Source": "registry.terraform.io/acme/app/azurerm", "Dir": ".terraform/modules/app"}]}`

func TestAnInstalledModuleIsChangedThroughItsArguments(t *testing.T) {
	call := func(lines string) string {
		return "module \"app\" {\n  source = \"acme/app/azurerm\"\n  probe = {\n" + lines + "  }\n}\n"
	}
	const http = "    transport = \"HTTP\"\n    port      = 80\n    path      = \"/\"\n"
	all := files{"main.tf": call(http), ".terraform/modules/modules.json": installed, ".terraform/modules/app/main.tf": probeModule}
	pods, coverage := pipelinetest.Read(t, all.Load(t, formats))
	testkit.Equal(t, "notes",
		[]string{"this workload is module.app.azurerm_container_app.this, from the module call at main.tf:1"}, pods[0].Notes)
	testkit.Equal(t, "unread", nil, pipelinetest.Unread(coverage.Unread))

	for settings, want := range map[string]string{
		"liveness.timeoutSeconds=5":                               call(http + "    timeout   = 5\n"),
		"liveness.tcpSocket.port=81":                              call("    transport = \"TCP\"\n    port      = 81\n"),
		"liveness.periodSeconds=5":                                "which terraform init has downloaded",
		"startup.tcpSocket.port=80 startup.strategy=AddIfMissing": "which terraform init has downloaded",
	} {
		changed, findings := pipelinetest.Edit(t, all.Load(t, formats), pipelinetest.Set(t, strings.Fields(settings)...))
		testkit.Contains(t, changed["main.tf"]+pipelinetest.Findings(findings), want)
		testkit.Equal(t, "the module's file", "", changed[".terraform/modules/app/main.tf"])
	}
}

func TestAModulesDefaultGivesWayToANewArgument(t *testing.T) {
	module := shopTaking("var.t") + timeoutVariable
	changed, _ := patchTimeout(t, files{"main.tf": "module \"a\" {\n  source = \"./app\"\n}\n", "app/main.tf": module})
	testkit.Equal(t, "the files", files{"main.tf": "module \"a\" {\n  source = \"./app\"\n  t      = 5\n}\n"}, changed)

	_, findings := patchTimeout(t, files{"main.tf": `module "a" { source = "./app" }`, "app/main.tf": module})
	testkit.Contains(t, findings, "laid out in a way that cannot be edited")
}

func TestAnOptionalAttributeIsSetInTheCall(t *testing.T) {
	const probe = "object({ t = optional(number, 3) })"
	call := func(lines string) string { return "module \"a\" {\n  source = \"./app\"\n" + lines + "}\n" }
	for name, tt := range map[string]struct{ expression, variable, before, want string }{
		"of an empty default": {"var.p.t", "type = " + probe + "\ndefault = {}", "", "  p      = { t = 5 }\n"},
		"inside another": {
			"var.p.probe.t", "type = object({ a = number, probe = optional(" + probe + ", {}) })",
			"  p      = { a = 1 }\n", "  p      = { a = 1, probe = { t = 5 } }\n",
		},
	} {
		module := shopTaking(tt.expression) + "variable \"p\" {\n" + tt.variable + "\n}\n"
		changed, findings := patchTimeout(t, files{"main.tf": call(tt.before), "app/main.tf": module})
		testkit.Equal(t, name+" "+findings, files{"main.tf": call(tt.want)}, changed)
	}
}

func TestALinkedFileBelongsToEachFolderThatHasIt(t *testing.T) {
	app := strings.Replace(shopWith("name = var.name"), "timeout   = 1", "timeout   = var.t", 1) + timeoutVariable + `variable "name" {}`
	files{"dev/app.tf": app, "dev/terraform.tfvars": `name = "dev"`, "prod/terraform.tfvars": "name = \"prod\"\nt    = 3\n"}.Enter(t)
	if err := os.Symlink("../dev/app.tf", "prod/shared.tf"); err != nil {
		t.Fatal(err)
	}
	forProd := func(setting string) (files, string) {
		in := pipeline.Load(formats, []string{"."}, nil, pipeline.Scope{})
		in.Workloads = []string{"prod"}
		changed, findings := pipelinetest.Edit(t, in, pipelinetest.Set(t, setting))
		return changed, pipelinetest.Findings(findings)
	}
	pods, _ := pipelinetest.Read(t, pipeline.Load(formats, []string{"."}, nil, pipeline.Scope{}))
	testkit.Equal(t, "workloads", []string{"ContainerApp/dev", "ContainerApp/prod"}, pipelinetest.Workloads(pods))
	changed, _ := forProd("liveness.timeoutSeconds=5")
	testkit.Equal(t, "its own value", files{"prod/terraform.tfvars": "name = \"prod\"\nt    = 5\n"}, changed)
	_, findings := forProd("liveness.periodSeconds=5")
	testkit.Contains(t, findings, "would also reach")
}

func TestAFolderThatOnlyKeepsALinkedFileIsNoRoot(t *testing.T) {
	files{"common/app.tf": shopTaking("var.t"), "prod/variables.tf": timeoutVariable}.Enter(t)
	if err := os.Symlink("../common/app.tf", "prod/app.tf"); err != nil {
		t.Fatal(err)
	}
	in := pipeline.Load(formats, []string{"."}, nil, pipeline.Scope{})
	changed, _ := pipelinetest.Edit(t, in, pipelinetest.Set(t, "liveness.timeoutSeconds=5"))
	testkit.Equal(t, "the files", files{"prod/variables.tf": strings.Replace(timeoutVariable, "2", "5", 1)}, changed)
}

func TestALiteralInAnExpressionInJSONIsSet(t *testing.T) {
	const locals = `{"locals": {"t": "${1 < 2 ? 10 : 20}"}}`
	changed, findings := patchTimeout(t, files{"main.tf": shopTaking("local.t"), "locals.tf.json": locals})
	testkit.Equal(t, "the files "+findings, files{"locals.tf.json": strings.Replace(locals, "10", "5", 1)}, changed)
}

func TestTheCallersOfAModuleMustAgreeOnItsText(t *testing.T) {
	call := func(name string) string {
		return "module \"app\" {\n  source = \"../app\"\n  name   = \"" + name + "\"\n}\n"
	}
	module := shopWith("name = var.name") + `variable "name" {}`
	all := files{"dev/main.tf": call("dev"), "prod/main.tf": call("prod"), "app/main.tf": module, "other/main.tf": "broken {{"}
	changed, _ := patchTimeout(t, all)
	testkit.Equal(t, "for all", files{"app/main.tf": strings.Replace(module, "= 1", "= 5", 1)}, changed)

	_, findings := pipelinetest.Edit(t, all.Load(t, formats), pipelinetest.Policies(t, `
apiVersion: probesmith.dev/v1alpha1
kind: ProbePolicy
metadata: {name: slow}
spec:
  target: {names: [dev]}
  containers: [{name: web, livenessProbe: {timeoutSeconds: 5}}]`))
	testkit.Contains(t, pipelinetest.Findings(findings), "would also reach module.app.azurerm_container_app.shop.template.0.container.0")

	_, refusal := patchTimeout(t, all, "dev")
	testkit.Contains(t, refusal, "main.tf, which is not among the inputs")
}

func TestALiteralThatSomethingElseUsesIsNotChanged(t *testing.T) {
	using := func(expression string) string { return "resource \"thing\" \"b\" {\n  x = " + expression + "\n}\n" }
	const hidden = "would also reach the expression at "
	const unknownBlocks = "resource \"thing\" \"b\" {\ndynamic \"x\" {\nfor_each = other.all\ncontent { y = var.t }\n}\n}"
	for other, want := range map[string]string{
		using("var.t"):                                            "would also reach thing.b.x at other.tf:2",
		using(`"${other.a.id}:${var.t}"`):                         hidden + "other.tf:2",
		using("unheard_of(var.t)"):                                hidden + "other.tf:2",
		using("other.a.on ? var.t : 0"):                           hidden + "other.tf:2",
		using("local.l") + "locals {\n  l = other.a.n + var.t\n}": hidden + "other.tf:5",
		using("[for h in other.a.all : [h, var.t]]"):              hidden + "other.tf:2",
		using(`"%{for h in other.a.all}${var.t}%{endfor}"`):       hidden + "other.tf:2",
		using("try(other.a.t, var.t)"):                            hidden + "other.tf:2",
		unknownBlocks:                                             "would also reach thing.b.x.0.y",
		`output "t" { value = var.t }`:                            "would also reach output.t.value",
		`provider "a" { t = var.t }`:                              "would also reach provider.a.t",
		`resource "thing" "b" { count = var.t }`:                  "would also reach thing.b[0].count",
		"module \"m\" {\nsource = \"acme/m/a\"\nt = var.t\n}":     "would also reach module.m.t",
		"module \"m\" {\nsource = \"./secret\"\nt = var.t\n}":     hidden + "other.tf:3",
		"broken {{": "cannot check what else the change would affect: other.tf:1",
		using(`"${other.a.id}:${var.u}"`) + "locals { l = var.t }": "",
	} {
		all := files{
			"main.tf":        shopTaking("var.t") + timeoutVariable,
			"other.tf":       other,
			"secret/main.tf": using("var.t") + `variable "t" { sensitive = true }`,
		}
		changed, findings := patchTimeout(t, all)
		testkit.Contains(t, findings, want)
		testkit.Equal(t, other+" is edited", want == "", len(changed) == 1)
	}

	_, findings := patchTimeout(t, files{"main.tf": strings.Replace(shopTaking("var.t"), "8080", "var.t", 1) + timeoutVariable})
	testkit.Contains(t, findings, "would not give the probes the requested settings")
}

func TestProbesInDifferentPartsMayShareALiteralIfAllChange(t *testing.T) {
	var many strings.Builder
	for i := range 200 {
		many.WriteString(strings.ReplaceAll(shopTaking("var.t"), `"shop"`, fmt.Sprintf(`"shop%d"`, i)))
	}
	changed, _ := patchTimeout(t, files{"main.tf": many.String(), "variables.tf": timeoutVariable})
	testkit.Equal(t, "the files", files{"variables.tf": strings.Replace(timeoutVariable, "2", "5", 1)}, changed)
}

func TestWhatHasNoLiteralInTheInputsIsRefused(t *testing.T) {
	t.Setenv("TF_VAR_fromShell", "2")
	for expression, want := range map[string]string{
		"var.t * 2":     "timeout is set by var.t at",
		"var.secret":    "the sensitive var.secret",
		"var.fromShell": "var.fromShell, from TF_VAR_fromShell",
		"var.t":         "the change belongs in terraform.tfvars, which is not among the inputs",
	} {
		all := files{"main.tf": shopTaking(expression) + timeoutVariable, "terraform.tfvars": "t = 3\nsecret = 3\n"}
		maps.Copy(all, files{"more.tf": "variable \"fromShell\" {}\nvariable \"secret\" { sensitive = true }"})
		_, findings := patchTimeout(t, all, "main.tf")
		testkit.Contains(t, findings, "not-settable", want)
	}
}

func TestValuesInJSONAreSet(t *testing.T) {
	const text = `{"resource": {"azurerm_container_app": {"shop": {"template": {"container": [{"name": "web", "liveness_probe": {
  "transport": "HTTP",
  "path": "/a",
  "port": 80
}}]}}}}}`
	for setting, want := range map[string]string{
		"liveness.timeoutSeconds=5":   strings.Replace(text, "{\n", "{\n  \"timeout\": 5,\n", 1),
		"liveness.httpGet.path=/${b}": strings.Replace(text, "/a", "/$${b}", 1),
		"readiness.from=liveness":     `"readiness_probe": [{`,
		"liveness.strategy=Remove":    "in a JSON file",
	} {
		changed, findings := pipelinetest.Edit(t, files{"main.tf.json": text}.Load(t, formats), pipelinetest.Set(t, setting))
		testkit.Contains(t, changed["main.tf.json"]+pipelinetest.Findings(findings), want)
	}
}

func TestAnOverrideOfNothingIsAnError(t *testing.T) {
	_, coverage := pipelinetest.Read(t, files{"override.tf": shop}.Load(t, formats))
	testkit.Contains(t, fmt.Sprint(coverage.Unreadable), "override.tf:1:1: no other file has the resource azurerm_container_app.shop")
}

func TestAValueThatItsVariableWouldRefuseIsNotWritten(t *testing.T) {
	const refusal = "not-settable: the new value would fail the validation at app/variables.tf:3"
	for condition, isRefused := range map[string]bool{"var.t < 4": true, "var.t < 9": false, "var.t > 9": false} {
		changed, findings := patchTimeout(t, files{
			"main.tf":          "module \"a\" {\nsource = \"./app\"\nt = 2\n}",
			"app/main.tf":      shopTaking("var.t"),
			"app/variables.tf": "variable \"t\" {\nvalidation {\ncondition = " + condition + "\n}\n}",
		})
		testkit.Equal(t, condition+": refused", isRefused, strings.Contains(findings, refusal))
		testkit.Equal(t, condition+": edited", !isRefused, len(changed) == 1)
	}
}

func TestAFileThatIsNoTextMattersInACalledModule(t *testing.T) {
	all := files{"main.tf": shop + `module "a" { source = "./app" }`, "notes.tf": "\x00", "app/main.tf": "", "app/app.tf": "\x00"}
	_, coverage := pipelinetest.Read(t, all.Load(t, formats, "main.tf"))
	testkit.Equal(t, "errors", 1, len(coverage.Unreadable))
	testkit.Contains(t, fmt.Sprint(coverage.Unreadable), "app.tf:1:1: not a text file")
}

func TestTheBlocksOfADynamicBlockShareOneEdit(t *testing.T) {
	text := strings.Replace(shop, "container {\n      name = \"web\"",
		"dynamic \"container\" {\nfor_each = [\"web\", \"api\"]\ncontent {\nname = container.value", 1) + "}\n"
	changed, _ := patchTimeout(t, files{"main.tf": text})
	testkit.Equal(t, "for both", files{"main.tf": strings.Replace(text, "= 1", "= 5", 1)}, changed)

	_, findings := pipelinetest.Edit(t, files{"main.tf": text}.Load(t, formats), pipelinetest.Policies(t, `
apiVersion: probesmith.dev/v1alpha1
kind: ProbePolicy
metadata: {name: slow}
spec:
  containers: [{name: web, livenessProbe: {timeoutSeconds: 5}}]`))
	testkit.Contains(t, pipelinetest.Findings(findings), "the containers of this resource share one block")
}
