package tfconfig_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-version"

	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/syntax/tfconfig"
	"github.com/probesmith/probesmith/internal/testkit"
)

const portVariable = "variable \"port\" {\n  default  = 1\n  nullable = false\n}\n"

func TestTheLastValueOfAVariableWins(t *testing.T) {
	for name, tt := range map[string]struct {
		beside        files
		varFile, want string
	}{
		"the default":                    {want: "1"},
		"terraform.tfvars":               {beside: files{"terraform.tfvars": "port = 2"}, want: "2"},
		"as JSON":                        {beside: files{"terraform.tfvars.json": `{"port": 2}`}, want: "2"},
		"JSON holds no expression":       {beside: files{"terraform.tfvars.json": `{"port": "${1}"}`}, want: `"${1}"`},
		"an automatic file comes later":  {beside: files{"terraform.tfvars": "port = 2", "a.auto.tfvars": "port = 3"}, want: "3"},
		"a named file comes last":        {beside: files{"z.auto.tfvars": "port = 3"}, varFile: "port = 4", want: "4"},
		"another file is not read":       {beside: files{"prod.tfvars": "port = 5"}, want: "1"},
		"null gives way to the default":  {varFile: "port = null", want: "1"},
		"an override is merged in":       {beside: files{"my_override.tf": `variable "port" { default = 6 }`}, want: "6"},
		"a broken neighbour has no say":  {beside: files{"broken.tf": "variable {{"}, want: "1"},
		"a hidden neighbour is not read": {beside: files{".old.tf": portVariable}, want: "1"},
	} {
		all := files{"main.tf": resourceWith("port = var.port"), "variables.tf": portVariable}
		maps.Copy(all, tt.beside)
		varFile := &source.File{Name: "given.tfvars", Text: []byte(tt.varFile)}
		_, resource := firstResource(t, workspaceOf(t, all, []string{"main.tf"}, varFile))
		testkit.Equal(t, name, tt.want, show(resource.Instances()[0].Attribute("port")))
	}
}

func TestTheEnvironmentComesBetweenADefaultAndAFile(t *testing.T) {
	for _, tt := range []struct{ settings, text, file, want string }{
		{settings: "default = 1", text: "2", want: `"2"`},
		{settings: "type = number", text: "2", want: `2`},
		{settings: "type = number", text: "2", file: "port = 3", want: `3`},
		{settings: "type = string", text: "[2]", want: `"[2]"`},
		{settings: "type = list(number)", text: "[2]", want: `[2]`},
		{settings: "type = list", text: `[2, "a"]`, want: `["2","a"]`},
		{settings: "type = any", text: "{ a = 2 }", want: `{"a":2}`},
		{settings: "type = any", text: "{ a =", want: `?`},
		{settings: "sensitive = true", text: "2", want: `?`},
	} {
		t.Setenv("TF_VAR_port", tt.text)
		all := files{"main.tf": resourceWith("port = var.port") + `variable "port" { ` + tt.settings + " }", "terraform.tfvars": tt.file}
		_, resource := firstResource(t, workspaceOf(t, all, []string{"main.tf"}))
		testkit.Equal(t, tt.settings+" with "+tt.text, tt.want, show(resource.Instances()[0].Attribute("port")))
	}
}

func TestOverridesAreMergedAsTerraformMergesThem(t *testing.T) {
	const dynamicProbe = "dynamic \"probe\" {\nfor_each = [1]\ncontent { d = 4 }\n}"
	original := resourceWith("a = local.a", "probe { b = 2 }", "other { c = 3 }") + "locals { a = 1 }"
	for want, overrides := range map[string]files{
		`{"a":5,"probe":[{"b":2}],"other":[{"c":3}]}`: {"override.tf": "locals { a = 5 }"},
		`{"a":7,"probe":[{"b":2}],"other":[{"c":3}]}`: {"a_override.tf": resourceWith("a = 6"), "b_override.tofu": resourceWith("a = 7")},
		`{"a":1,"other":[{"c":3}],"probe":[{"d":4}]}`: {"override.tf": resourceWith(dynamicProbe)},
		`{"a":1,"other":[{"c":3}],"probe":[{"e":5}]}`: {"override.tf.json": `{"resource": {"thing": {"a": {"probe": {"e": 5}}}}}`},
		`{"z":9}`: {"main.tofu": resourceWith("z = 9")},
	} {
		overrides["main.tf"] = original
		_, resource := firstResource(t, workspaceOf(t, overrides, []string{"main.tf"}))
		testkit.Equal(t, "the values", want, show(resource.Instances()[0].Values(everything)))
	}
}

func TestAnOverrideChangesOnlyWhatALifecycleIgnores(t *testing.T) {
	for _, tt := range []struct{ original, override, want string }{
		{"ignore_changes = [probe]", "prevent_destroy = true", "[probe] []"},
		{"ignore_changes = [probe]", "ignore_changes = []", "[probe] []"},
		{"ignore_changes = [probe]", "ignore_changes = [tags]", "[tags] []"},
		{"ignore_changes = all", "ignore_changes = [tags]", "[] []"},
		{"replace_triggered_by = [thing.b]", "replace_triggered_by = [thing.c]", "[] [thing.b]"},
	} {
		_, resource := firstResource(t, workspaceOf(t, files{
			"main.tf":     resourceWith("lifecycle { " + tt.original + " }"),
			"override.tf": resourceWith("lifecycle { " + tt.override + " }"),
		}, []string{"main.tf"}))
		testkit.Equal(t, tt.original+" and "+tt.override, tt.want, fmt.Sprint(resource.IgnoredChanges(), resource.Triggers()))
	}
}

func TestAVariableFileFromAPipeMayBeJSON(t *testing.T) {
	piped := &source.File{Name: "/dev/fd/63", Text: []byte(` {"port": 4}`)}
	all := files{"main.tf": resourceWith("port = var.port") + portVariable}
	_, resource := firstResource(t, workspaceOf(t, all, []string{"main.tf"}, piped))
	testkit.Equal(t, "the port", "4", show(resource.Instances()[0].Attribute("port")))
}

func TestACallIsReadAsOpenTofuReadsIt(t *testing.T) {
	const installed = `{"Modules": [{"Key": "a", "Source": "example.com/acme/app/any", "Version": "1.0.0", "Dir": "app"}]}`
	for name, tt := range map[string]struct {
		file, text string
		resources  int
	}{
		"a source with backslashes": {"main.tf", `module "b" { source = ".\\app" }`, 1},
		"a disabled call":           {"main.tf", "module \"b\" {\nsource = \"./app\"\nlifecycle { enabled = false }\n}", 0},
		"a disabled call in JSON":   {"main.tf.json", `{"module": {"b": {"source": "./app", "lifecycle": {"enabled": false}}}}`, 0},
		"a computed version":        {"main.tf", "module \"a\" {\nsource = \"acme/app/any\"\nversion = \"${1}.0.0\"\n}", 1},
		"one that is not installed": {"main.tf", "module \"a\" {\nsource = \"acme/app/any\"\nversion = \"${2}.0.0\"\n}", 0},
	} {
		all := files{tt.file: tt.text, "app/main.tf": resourceWith(), ".terraform/modules/modules.json": installed}
		module := workspaceOf(t, all, []string{tt.file}).Roots[0].Module()
		testkit.Equal(t, name, tt.resources, len(resourcesIn(t, module)))
	}
}

func TestAnInstalledModuleCountsOnlyForItsOwnSource(t *testing.T) {
	const recorded = "git::ssh://git@example.com/org/app.git//web?ref=release%2F1.x"
	for address, resources := range map[string]int{
		"git@example.com:org/app.git//web?ref=release/1.x": 1,
		"git@example.com:org/app.git//web?ref=release/2.x": 0,
		"git@example.com:org/app.git//web":                 0,
		"git@example.com:org/app.git?ref=release/1.x":      0,
	} {
		all := files{
			"main.tf":                         `module "a" { source = "` + address + `" }`,
			"app/main.tf":                     resourceWith(),
			".terraform/modules/modules.json": `{"Modules": [{"Key": "a", "Source": "` + recorded + `", "Dir": "app"}]}`,
		}
		testkit.Equal(t, address, resources, len(resourcesIn(t, workspaceOf(t, all, []string{"main.tf"}).Roots[0].Module())))
	}
}

func TestJSONIsReadAsTheNativeSyntaxIs(t *testing.T) {
	const text = `{
  "//": "a comment",
  "variable": {"ports": {"type": "list(number)", "default": ["80"]}, "raw": {"default": "${kept}"}},
  "locals": [{"path": "/${var.ports[0]}"}],
  "resource": {"thing": {"a": {
    "labels": {"app": "${var.raw}"},
    "args": ["$${a}", 1],
    "dynamic": {"probe": {"for_each": "${var.ports}", "iterator": "it", "content": {"port": "${it.value}", "path": "${local.path}"}}},
    "lifecycle": {"ignore_changes": ["probe[0].port"]}
  }}}
}`
	_, resource := firstResource(t, workspaceOf(t, files{"main.tf.json": text}, []string{"main.tf.json"}))
	instance := resource.Instances()[0]
	values := instance.Values(func(_, name string) bool { return name != "lifecycle" })
	testkit.Equal(t, "the values", `{"labels":{"app":"${kept}"},"args":["${a}",1],"probe":[{"port":80,"path":"/80"}]}`, show(values))
	testkit.Equal(t, "ignored", []tfconfig.Path{{"probe", "0", "port"}}, resource.IgnoredChanges())
	at, _ := instance.QuoteKey(instance.Attribute("args"))
	testkit.Equal(t, "a position", "main.tf.json:7:5", at.String())
}

func TestBadJSONHasAnErrorWithItsPlace(t *testing.T) {
	for text, want := range map[string]string{
		`{"resource": 1}`:             "main.tf.json:1:14: invalid HCL: An object is required",
		`{"resource": `:               "main.tf.json:1:14: invalid HCL",
		`{"locals": {"a": "${1 +}"}}`: "main.tf.json:1:",
	} {
		_, contents := workspaceOf(t, files{"main.tf.json": text}, []string{"main.tf.json"}).Roots[0].Part(0)
		testkit.Contains(t, contents.Failures[0].Err.Error(), want)
	}
}

func TestTheErrorOfAVariableFileDoesNotQuoteIt(t *testing.T) {
	for name, text := range map[string]string{
		"terraform.tfvars":      `password = "hunter2`,
		"block.auto.tfvars":     `login { password = "hunter2" }`,
		"terraform.tfvars.json": `{"password": hunter2}`,
	} {
		module := workspaceOf(t, files{"main.tf": resourceWith(), name: text}, []string{"main.tf"}).Roots[0].Module()
		located, isLocated := errors.AsType[*source.Error](errors.Join(module.Errors()...))
		if !isLocated {
			t.Fatalf("%s gives no error", name)
		}
		testkit.Contains(t, located.Error(), name+":1:", "invalid HCL")
		testkit.Equal(t, name+": the hint", "", located.Hint)
		testkit.Equal(t, located.Message+" has the secret", false, strings.Contains(located.Message, "hunter2"))
	}
}

func TestACalledModuleTakesItsCallersArgumentsAndLockFile(t *testing.T) {
	all := files{
		"main.tf": `module "app" {
  source = "./app"
  port   = 9090
}
module "remote" {
  source = "acme/app/azurerm"
}`,
		".terraform.lock.hcl": `provider "example.com/hashicorp/azurerm" { version = "4.10.0" }`,
		"app/main.tf":         resourceWith("port = var.port") + portVariable,
		"app/versions.tf": `terraform {
  required_providers {
    azurerm = { version = ">= 4.0" }
    azapi   = "~> 2.0"
  }
}`,
	}
	workspace := workspaceOf(t, all, []string{"app/main.tf", "main.tf"})
	testkit.Equal(t, "roots", 1, len(workspace.Roots))
	_, resource := firstResource(t, workspace)
	instance := resource.Instances()[0]
	port := instance.Attribute("port")
	testkit.Equal(t, "the port", "9090", show(port))
	testkit.Equal(t, "its source", "var.port at main.tf:3", instance.Origins().ComputedIn(port))
	at, _ := instance.QuoteValue(port)
	testkit.Equal(t, "where a finding points", "main.tf:3:12", at.String())
	called := resource.Module()
	testkit.Equal(t, "azurerm", tfconfig.Versions{Locked: "4.10.0", Constraints: []string{">= 4.0"}}, called.Provider("azurerm"))
	testkit.Equal(t, "azapi", tfconfig.Versions{Constraints: []string{"~> 2.0"}}, called.Provider("azapi"))

	_, alone := firstResource(t, workspaceOf(t, all, []string{"app/main.tf"}))
	testkit.Equal(t, "the port without the caller", "1", show(alone.Instances()[0].Attribute("port")))
}

func TestEveryConstraintOnAProviderCounts(t *testing.T) {
	requires := func(constraint string) string {
		return "terraform {\nrequired_providers {\nazurerm = { version = \"" + constraint + "\" }\n}\n}\n"
	}
	four := version.Must(version.NewVersion("4.0.0"))
	for name, tt := range map[string]struct {
		others     files
		allowsFour bool
	}{
		"any later one":    {files{"a.tf": requires(">= 3.0")}, true},
		"only a major":     {files{"a.tf": requires("~> 3")}, false},
		"a provider block": {files{"a.tf": "provider \"azurerm\" {\nversion = \"~> 3.100\"\n}"}, false},
		"another module":   {files{"a.tf": requires(">= 3.0") + `module "a" { source = "./a" }`, "a/a.tf": requires("~> 3.100")}, false},
	} {
		tt.others["main.tf"] = resourceWith()
		versions := workspaceOf(t, tt.others, []string{"main.tf"}).Roots[0].Module().Provider("azurerm")
		testkit.Equal(t, name, tt.allowsFour, versions.NewestAllowed(four).GreaterThanOrEqual(four))
	}
}

func TestEachCallHasItsOwnInstances(t *testing.T) {
	const manifest = `{"Modules": [{"Key": "a", "Source": "registry.opentofu.org/acme/app/azurerm", "Version": "1.2.0", "Dir": "app"}]}`
	call := func(name string, lines ...string) string {
		return "module \"" + name + "\" {\n" + strings.Join(lines, "\n") + "\n}\n"
	}
	const local, remote = `source = "./app"`, `source = "acme/app/azurerm"`
	for text, want := range map[string]string{
		call("a", local) + call("b", local, "port = 2"):                    "module.a.thing.a=1 module.b.thing.a=2",
		call("a", local, "port = null"):                                    "module.a.thing.a=1",
		call("a", local, "count = 2", "port = count.index"):                "module.a[0].thing.a=0 module.a[1].thing.a=1",
		call("a", local, "for_each = { x = 7 }", "port = each.value"):      `module.a["x"].thing.a=7`,
		call("a", local, "for_each = other.all", "port = each.value"):      "module.a.thing.a=?",
		call("a", local, "count = 0"):                                      "",
		call("a", local, "port = module.b.next") + call("b", local):        "module.a.thing.a=2 module.b.thing.a=1",
		call("a", `source = "./outer"`, "port = 5"):                        "module.a.module.inner.thing.a=5",
		call("a", remote, `version = "~> 1.0"`, "port = 3"):                "module.a.thing.a=3",
		call("a", remote, `version = "~> 2.0"`):                            "",
		call("a", `source = "acme/other/azurerm"`) + call("b", remote):     "",
		"# " + local + "\n" + call("a", `source = "./absent"`, "port = 3"): "",
	} {
		all := files{
			"main.tf":                         text,
			"terraform.tfvars":                "port = 99",
			"app/main.tf":                     resourceWith("port = var.port") + portVariable + `output "next" { value = var.port + 1 }`,
			"outer/main.tf":                   portVariable + call("inner", `source = "../app"`, "port = var.port"),
			".terraform/modules/modules.json": manifest,
		}
		var got []string
		for _, resource := range resourcesIn(t, workspaceOf(t, all, []string{"main.tf"}).Roots[0].Module()) {
			instance := resource.Instances()[0]
			got = append(got, instance.Address()+"="+show(instance.Attribute("port")))
		}
		testkit.Equal(t, text, want, strings.Join(got, " "))
	}
}

func TestCallsStopAtTheirLimits(t *testing.T) {
	const many = "module \"a\" {\nsource = \"./a\"\ncount = 100\n}"
	for want, all := range map[string]files{
		"that it is called from":   {"main.tf": `module "a" { source = "./a" }`, "a/main.tf": `module "b" { source = "../" }`},
		"limit of 5,000 instances": {"main.tf": many, "a/main.tf": many, "a/a/main.tf": resourceWith()},
	} {
		workspace := workspaceOf(t, all, []string{"main.tf", "a/main.tf"})
		module := workspace.Roots[0].Module()
		resourcesIn(t, module)
		testkit.Equal(t, "roots", 1, len(workspace.Roots))
		testkit.Contains(t, fmt.Sprint(module.Err()), "main.tf:1", want)
	}
}

func TestAModuleOutsideTheRepositoryIsNotRead(t *testing.T) {
	all := files{"repo/.git": "", "repo/main.tf": `module "a" { source = "../app" }`, "app/main.tf": resourceWith()}
	testkit.Equal(t, "resources", 0, len(resourcesIn(t, workspaceOf(t, all, []string{"repo/main.tf"}).Roots[0].Module())))
}

func TestStandardInputIsTerraformIfItStartsSo(t *testing.T) {
	for text, want := range map[string]bool{
		"# The shop\n/* old */\nresource \"a\" \"b\" {}": true,
		"locals {}":            true,
		"resource: a\nkind: B": false,
		"":                     false,
	} {
		testkit.Equal(t, text, want, tfconfig.IsConfiguration(&source.File{Name: source.StdinName, Text: []byte(text)}))
	}
	testkit.Equal(t, "MAIN.TF", true, tfconfig.IsConfiguration(&source.File{Name: "MAIN.TF"}))
	testkit.Equal(t, "main.yaml", false, tfconfig.IsConfiguration(&source.File{Name: "main.yaml", Text: []byte("locals {}")}))
}

func TestAFileThatCannotBeParsedHasAnErrorAndNoBlocks(t *testing.T) {
	for want, text := range map[string]string{
		"main.tf:2:3: invalid HCL": "locals {\n  a \n}",
		"1,000 levels":             "a = " + strings.Repeat("[", 1001),
		"100,000 operators":        "a = " + strings.Repeat("1+", 100_001),
		"100,000 values":           "a = [" + strings.Repeat("1,", 100_001),
	} {
		_, contents := workspaceOf(t, files{"main.tf": text}, []string{"main.tf"}).Roots[0].Part(0)
		testkit.Contains(t, contents.Failures[0].Err.Error(), want)
		testkit.Equal(t, "blocks", 0, len(contents.Blocks))
	}
}

// A large file is cut before lines that start a resource, and such a line may stand in a comment or a heredoc.
func TestALargeFileKeepsItsBlocksAndTheirLines(t *testing.T) {
	const resources = 1000
	many := strings.Repeat(resourceWith("  port = 8080"), resources)
	for _, text := range []string{many, "/*\n" + many + "*/\n" + many, "locals {\n  a = <<-END\n" + many + "  END\n}\n" + many} {
		module, _ := read(t, text)
		blocks := slices.DeleteFunc(module.Contents().Blocks, func(b tfconfig.Block) bool { return !b.IsResource() })
		testkit.Equal(t, "blocks", resources, len(blocks))
		last := blocks[resources-1]
		testkit.Equal(t, "the last block's line", strings.Count(text, "\n")-2, last.Position().Line)
		testkit.Equal(t, "the last block", resourceWith("  port = 8080"), string(last.Text())+"\n")
	}
}
