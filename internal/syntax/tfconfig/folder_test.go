package tfconfig_test

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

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
		"an override is not merged in":   {beside: files{"my_override.tf": portVariable}, want: "?"},
		"a broken neighbour has no say":  {beside: files{"broken.tf": "variable {{"}, want: "1"},
		"a hidden neighbour is not read": {beside: files{".old.tf": portVariable}, want: "1"},
	} {
		all := files{"main.tf": resourceWith("port = var.port"), "variables.tf": portVariable}
		maps.Copy(all, tt.beside)
		varFile := &source.File{Name: "given.tfvars", Text: []byte(tt.varFile)}
		module, resource := firstResource(t, foldersOf(t, all, []string{"main.tf"}, varFile)[0])
		testkit.Equal(t, name, tt.want, show(resource.Instances()[0].Attribute("port")))
		testkit.Equal(t, name+" has an override", all["my_override.tf"] != "", module.HasOverride)
	}
}

func TestALocalThatAnOverrideSetsIsUnknown(t *testing.T) {
	all := files{"main.tf": resourceWith("port = local.port") + "locals { port = 1 }", "override.tf": "locals { port = 2 }"}
	_, resource := firstResource(t, foldersOf(t, all, []string{"main.tf"})[0])
	instance := resource.Instances()[0]
	port := instance.Attribute("port")
	testkit.Equal(t, "the port", "?", show(port))
	testkit.Equal(t, "why", "local.port, from the override at override.tf:1, which only a plan shows", instance.Origins().ComputedIn(port))
}

func TestTheErrorOfAVariableFileDoesNotQuoteIt(t *testing.T) {
	for name, text := range map[string]string{
		"terraform.tfvars":      `password = "hunter2`,
		"block.auto.tfvars":     `login { password = "hunter2" }`,
		"terraform.tfvars.json": `{"password": hunter2}`,
	} {
		module, _ := foldersOf(t, files{"main.tf": resourceWith(), name: text}, []string{"main.tf"})[0].Parse()
		located, isLocated := errors.AsType[*source.Error](errors.Join(module.Declare()...))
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
	folders := foldersOf(t, all, []string{"main.tf", "app/main.tf"})
	root, _ := folders[0].Parse()
	testkit.Equal(t, "the local module is an input", true, folders[0].Includes(root.Blocks[0].Block))
	testkit.Equal(t, "the remote module is an input", false, folders[0].Includes(root.Blocks[1].Block))

	called, resource := firstResource(t, folders[1])
	instance := resource.Instances()[0]
	port := instance.Attribute("port")
	testkit.Equal(t, "the port", "?", show(port))
	testkit.Contains(t, instance.Origins().ComputedIn(port), "from the calling module at main.tf:3")
	testkit.Equal(t, "azurerm", tfconfig.Versions{Locked: "4.10.0", Constraints: []string{">= 4.0"}}, called.Provider("azurerm"))
	testkit.Equal(t, "azapi", tfconfig.Versions{Constraints: []string{"~> 2.0"}}, called.Provider("azapi"))

	_, alone := firstResource(t, foldersOf(t, all, []string{"app/main.tf"})[0])
	testkit.Equal(t, "the port without the caller", "1", show(alone.Instances()[0].Attribute("port")))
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
		module, errs := foldersOf(t, files{"main.tf": text}, []string{"main.tf"})[0].Parse()
		testkit.Contains(t, fmt.Sprint(errs[0]), want)
		testkit.Equal(t, "blocks", 0, len(module.Blocks))
	}
}

// A large file is cut before lines that start a resource, and such a line may stand in a comment.
func TestALargeFileKeepsItsBlocksAndTheirLines(t *testing.T) {
	const resources = 1000
	many := strings.Repeat(resourceWith("  port = 8080"), resources)
	for _, text := range []string{many, "/*\n" + many + "*/\n" + many} {
		module, _ := read(t, text)
		testkit.Equal(t, "blocks", resources, len(module.Blocks))
		last := module.Blocks[resources-1]
		testkit.Equal(t, "the last block's line", strings.Count(text, "\n")-2, last.Position().Line)
		testkit.Equal(t, "the last block", resourceWith("  port = 8080"), string(last.Text())+"\n")
	}
}
