package cli_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

// seed adds the examples and the small files of the scripts that wanted picks.
func seed(f *testing.F, wanted func(name, text string) bool) {
	f.Helper()
	examples, _ := filepath.Glob(testkit.Root("examples", "*", "*.*"))
	scripts, _ := filepath.Glob("testdata/script/*.txtar")
	for _, path := range append(examples, scripts...) {
		text := testkit.Read(f, path)
		for _, file := range append(txtar.Parse([]byte(text)).Files, txtar.File{Name: path, Data: []byte(text)}) {
			if len(file.Data) < 3000 && !strings.HasPrefix(file.Name, "huge") && wanted(file.Name, string(file.Data)) {
				f.Add(string(file.Data))
			}
		}
	}
}

// commandsHold checks that no command crashes, and that what patch prints can be read and needs no second run.
func commandsHold(t *testing.T, text string) {
	for _, command := range []string{"lint", "explain", "convert --to=azurerm"} {
		runMain(t.Context(), text, strings.Fields(command)...)
	}
	patch := strings.Fields("patch --allow-unmatched --set=liveness.timeoutSeconds=7 --set=readiness.strategy=Remove --set=startup.from=liveness")
	first := runMain(t.Context(), text, patch...)
	if first.Code != 0 {
		testkit.Equal(t, "the output after a failure", "", first.Stdout)
	} else if second := runMain(t.Context(), first.Stdout, patch...); second.Code != 0 || second.Stdout != first.Stdout {
		t.Errorf("the first run gives %q, and the second %#v", first.Stdout, second)
	}
}

func FuzzTerraform(f *testing.F) {
	seed(f, func(name, _ string) bool { return filepath.Ext(name) == ".tf" })
	f.Add(`resource "azapi_resource" "a" {
  type = "Microsoft.App/jobs@1"
  body = { properties = { template = { containers = [{ name = "a", probes = [{ type = "Readiness" }, {
    type = "Liveness", httpGet = { port = local.p }
  }] }] } } }
}
locals { p = try(lookup({ a = 80 }, "a", 1), 2) }
`)
	f.Fuzz(commandsHold)
}

func FuzzDocuments(f *testing.F) {
	seed(f, func(name, text string) bool {
		return (filepath.Ext(name) == ".yaml" || filepath.Ext(name) == ".json") && !strings.Contains(text, "ProbePolicy")
	})
	f.Fuzz(commandsHold)
}

func FuzzPolicies(f *testing.F) {
	seed(f, func(name, text string) bool {
		return filepath.Ext(name) == ".yaml" && strings.Contains(text, "ProbePolicy")
	})
	manifest := testkit.Root("examples", "1-replace-handler", "deployment.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := source.New("p", []byte(text))
		if err != nil {
			return
		}
		if _, faults := policy.Read(file); faults != nil {
			return
		}
		if patched := runMain(t.Context(), text, "patch", "--no-profiles", "--allow-unmatched", "-p", "-", manifest); patched.Code == 0 {
			testkit.Equal(t, "lint's exit code on the result", 0, runMain(t.Context(), patched.Stdout, "lint", "--no-profiles").Code)
		}
	})
}
