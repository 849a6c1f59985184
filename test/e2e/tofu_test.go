//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/probesmith/probesmith/internal/testkit"
)

// validate runs the real provider on a file, and returns what it says.
func validate(t *testing.T, text string) testkit.Outcome {
	tofu, err := exec.LookPath("tofu")
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("TF_CLI_CONFIG_FILE", os.DevNull)
	in := "-chdir=" + filepath.Dir(testkit.Write(t, t.TempDir()+"/main.tf", text))
	testkit.Run(t, "", tofu, in, "fmt", "-check")
	testkit.Run(t, "", tofu, in, "init", "-backend=false", "-plugin-dir="+filepath.Join(tofu, "..", "..", "plugins"))
	return testkit.Try(t, "", tofu, in, "validate", "-no-color")
}

func TestTheProviderTakesWhatPatchAndConvertWrite(t *testing.T) {
	example := testkit.Root("examples", "5-container-apps")
	patchedExample := testkit.Run(t, "", "probesmith", "patch", "-p", example+"/policy.yaml", example+"/main.tf")
	_, patched, _ := strings.Cut(patchedExample, "\nvariable")
	text := ""
	for i := range 40 {
		converted := testkit.Run(t, rapid.Custom(testkit.PortablePod).Example(i), "probesmith", "convert", "--to", "azurerm")
		policy := testkit.Write(t, t.TempDir()+"/p.json", rapid.Custom(testkit.PortablePolicy).Example(i))
		changed := testkit.Try(t, converted, "probesmith", "patch", "--allow-unmatched", "-p", policy).Stdout
		for j, file := range []string{converted, changed} {
			if head, resource, found := strings.Cut(file, `resource "azurerm_container_app" "app"`); found {
				if text == "" {
					text = head + "variable" + patched
				}
				text += fmt.Sprintf("\nresource \"azurerm_container_app\" \"app%d-%d\"%s", i, j, resource)
			}
		}
	}
	job := testkit.Run(t, `
kind: Job
metadata: {name: job}
spec: {template: {spec: {containers: [{name: a, image: a, livenessProbe: {tcpSocket: {port: 80}}}]}}}
`, "probesmith", "convert", "--to", "azurerm")
	_, job, _ = strings.Cut(job, "\nvariable \"location\"")
	text += "\nvariable \"location\"" + job
	if out := validate(t, text); out.Code != 0 || strings.Count(text, "\nresource ") < 70 {
		t.Errorf("%s%s\n%s", out.Stdout, out.Stderr, text)
	}
	// The provider does look: it refuses what lint does.
	onlyTheExample, _, _ := strings.Cut(text, "\nresource \"azurerm_container_app\" \"app0")
	testkit.Contains(t, validate(t, strings.Replace(onlyTheExample, "= 31", "= 241", 1)).Stderr, "(1 - 240)")
}

// appWithPath takes an expression.
const appWithPath = `
resource "azurerm_container_app" "a" {
  template {
    container {
      liveness_probe {
        transport = "HTTP"
        port      = 80
        path      = %s
      }
    }
  }
}`

func TestFunctionsGiveWhatOpenTofuGives(t *testing.T) {
	t.Setenv("TF_CLI_CONFIG_FILE", os.DevNull)
	t.Chdir(t.TempDir())
	for _, expression := range []string{
		`try(lookup(null, "k", 1), 2)`,
		`try(lookup([1], "k", 1), 2)`,
		`lookup({ a = 1 }, "b", null) == null`,
		`lookup(tomap({ a = "x" }), "b", 1) == "1"`,
		`coalesce("", null, "a")`,
		`coalesce(1, "2") == "1"`,
		`coalesce(null, 0, 1)`,
		`try(coalesce("", null), "none")`,
		`length({ a = 1, b = 2 })`,
		`length("é世")`,
		`format("%03d-%s", 7, "a")`,
		`join(",", flatten([["a"], [range(2)]]))`,
		`merge({ a = 1 }, null, { a = 2 }).a`,
		`element(tolist(toset(["b", "a", "b"])), 3)`,
		`tonumber("08") + ceil(1.2)`,
		`substr(title("ab cd"), 1, 3)`,
		`replace(replace("a-b12", "-", "."), "/[0-9](.)/", "$1")`,
		`join(",", concat(regexall("[a-z]", "a1b"), [regex("[0-9]+", "a12")]))`,
		`join(",", reverse(sort(distinct(["b", "a", "b"]))))`,
		`format("%v %v %v", one([]) == null, one(toset([7, 7])), try(one([1, 2]), "two"))`,
		`format("%v %v %v %v", alltrue([]), alltrue([true, null]), anytrue([]), anytrue([null, "true"]))`,
		`format("%v %v %v", startswith("ab", "a"), endswith("ab", "a"), strcontains("abc", "b"))`,
		`format("%v%s", abs(-2), trim(chomp("?a?\n"), "?"))`,
	} {
		path := `"/${` + expression + `}"`
		want := strings.TrimSpace(testkit.Run(t, path, "tofu", "console"))
		app := fmt.Sprintf(appWithPath, path)
		testkit.Contains(t, testkit.Run(t, app, "probesmith", "explain", "-o", "json"), `"path":`+want)
	}
}
