package tfconfig_test

import (
	"os"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

func TestFunctionsReadOnlyDataInTheRepository(t *testing.T) {
	for expression, want := range map[string]string{
		`yamldecode(file("${path.module}/own.yaml")).port`:      `80`,
		`jsondecode(file("../shared.json")).port`:               `81`,
		`file("${path.root}/root.txt")`:                         `"root"`,
		`templatefile("ports.tftpl", { ports = [1, 2] })`:       `"1;2;"`,
		`templatefile("ports.tftpl", { ports = other.a.b })`:    `?`,
		`try(templatefile("ports.tftpl", {}), "not given")`:     `"notgiven"`,
		`[fileexists("root.txt"), fileexists("absent.yaml")]`:   `[true,false]`,
		`try(file("absent.yaml"), "a build may make the file")`: `?`,
		`templatefile("self.tftpl", {})`:                        `?`,

		`file("../../outside.txt")`:       `?`,
		`fileexists("../../outside.txt")`: `?`,
		`file("link.txt")`:                `?`,
		`file("../.hidden/a.txt")`:        `?`,
		`file("server.key")`:              `?`,
		`file("prod.tfvars.json")`:        `?`,
		`file("large.txt")`:               `?`,
	} {
		workspace := workspaceOf(t, files{
			"outside.txt":                 "outside",
			"repo/.git/HEAD":              "",
			"repo/.hidden/a.txt":          "hidden",
			"repo/shared.json":            `{"port": 81}`,
			"repo/app/main.tf":            resourceWith("a = " + expression),
			"repo/app/own.yaml":           "port: 80",
			"repo/infra/main.tf":          `module "app" { source = "../app" }`,
			"repo/infra/root.txt":         "root",
			"repo/infra/ports.tftpl":      "%{ for p in ports }${p};%{ endfor }",
			"repo/infra/self.tftpl":       `a${templatefile("self.tftpl", {})}`,
			"repo/infra/server.key":       "key",
			"repo/infra/prod.tfvars.json": "{}",
			"repo/infra/large.txt":        strings.Repeat("a", 128<<10+1),
		}, []string{"repo/infra/main.tf"})
		if err := os.Symlink("../../outside.txt", "repo/infra/link.txt"); err != nil {
			t.Skip("no links here:", err)
		}
		module, resource := firstResource(t, workspace)
		testkit.Equal(t, expression, want, show(resource.Instances()[0].Attribute("a")))
		testkit.Equal(t, expression+" stops evaluation", nil, module.Err())
	}
}
