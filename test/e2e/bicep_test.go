//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/probesmith/probesmith/internal/testkit"
)

// useBicep sets what conda-forge's wrapper of the compiler needs, and gives it an empty cache. It returns the folder of the test's files.
func useBicep(t *testing.T) string {
	t.Helper()
	program, err := exec.LookPath("bicep")
	if err != nil {
		t.Fatal(err)
	}
	prefix := filepath.Dir(filepath.Dir(program))
	t.Setenv("CONDA_PREFIX", prefix)
	t.Setenv("DOTNET_ROOT", filepath.Join(prefix, "lib", "dotnet"))
	t.Setenv("HOME", t.TempDir())
	testkit.Run(t, "", program, "--version")
	return testkit.Root("internal", "format", "bicep", "testdata")
}

func TestTheRealCompilerReadsModulesAndParameters(t *testing.T) {
	t.Chdir(useBicep(t))
	t.Setenv("SHOP_REGION", "hunter4")
	testkit.Contains(t, testkit.Run(t, "", "probesmith", "explain", "union.bicep"), "/live", "param livePath at union.bicep:1")

	explained := testkit.Run(t, "", "probesmith", "explain", "--var-file", "shop/prod.bicepparam", "shop/main.bicep")
	testkit.Contains(t, explained, "ContainerApp/web.app", "ContainerApp/workers.app", "9000")
	testkit.Contains(t, explained, "param slowSeconds at shop/prod.bicepparam:4")

	terraform := testkit.Root("examples", "5-container-apps", "main.tf")
	testkit.Run(t, "", "probesmith", "explain", "--var-file", "shop/prod.bicepparam", terraform) // which passes over that file

	linted := testkit.Try(t, "", "probesmith", "lint", "shop")
	testkit.Equal(t, "the exit code", 1, linted.Code)
	testkit.Contains(t, linted.Stdout, "shop/main.bicep:20:9: error: timeoutSeconds is 300")
	if all := explained + linted.Stdout + linted.Stderr; strings.Contains(all, "hunter") {
		t.Errorf("a secret is printed:\n%s", all)
	}
}

func TestTheRealCompilerAsksNoRegistryAndObeysNoConfiguration(t *testing.T) {
	union := testkit.Read(t, filepath.Join(useBicep(t), "union.bicep"))
	registry, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer registry.Close()
	t.Chdir(t.TempDir())
	testkit.Write(t, "bicepconfig.json", `{"cacheRootDirectory": "cache",
"analyzers": {"core": {"rules": {"no-unused-vars": {"level": "error"}}}}}`)
	testkit.Write(t, "main.bicep", union+fmt.Sprintf(`module remote 'br:%s/app:1' = {
  name: 'remote'
  params: { size: 1 }
}
var unused = remote.outputs.url
`, registry.Addr()))

	out := testkit.Try(t, "", "probesmith", "explain", ".")
	testkit.Contains(t, out.Stdout+out.Stderr, "/live", "a Bicep module in a registry: main.bicep:17")
	files, _ := os.ReadDir(".")
	testkit.Equal(t, "the files in the repository", 2, len(files))
	_ = registry.SetDeadline(time.Now().Add(50 * time.Millisecond))
	if _, err := registry.Accept(); err == nil {
		t.Error("the compiler has connected to the registry")
	}
}

func TestTheRealCompilersErrorHasItsPlaceAndNoSecret(t *testing.T) {
	union := testkit.Read(t, filepath.Join(useBicep(t), "union.bicep"))
	t.Chdir(t.TempDir())
	testkit.Write(t, "app.bicep", union+"param port int = 'hunter2'\n")
	testkit.Write(t, "main.bicep", "module app 'app.bicep' = { name: 'app' }\n")
	out := testkit.Try(t, "", "probesmith", "lint", "main.bicep")
	testkit.Equal(t, "the exit code", 2, out.Code)
	testkit.Contains(t, out.Stdout+out.Stderr, "Bicep that does not compile: app.bicep:17 (BCP0", `"'…'"`)
}

// The compiler evaluates the variables that a parameter file imports from a template, and does so with Azure's own library.
func TestTheValuesOfARMsFunctionsAreThoseOfMicrosoftsEvaluator(t *testing.T) {
	useBicep(t)
	cases := testkit.Read(t, testkit.Root("internal", "format", "arm", "testdata", "functions.txt"))
	variables, wants := map[string]string{}, map[string]string{}
	var exports []map[string]string
	var declarations, assignments strings.Builder
	for line := range strings.Lines(cases) {
		expression, want, isCase := strings.Cut(line, " => ")
		if !isCase {
			continue
		}
		name := fmt.Sprint("v", len(exports))
		variables[name] = "[" + expression + "]"
		wants[name] = "[" + want + "]"
		exports = append(exports, map[string]string{"name": name})
		fmt.Fprintf(&declarations, "param %s array\n", name)
		fmt.Fprintf(&assignments, "import { %[1]s as i%[1]s } from 'cases.json'\nparam %[1]s = [i%[1]s]\n", name)
	}
	template, err := json.Marshal(map[string]any{
		"$schema":        "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#",
		"contentVersion": "1.0.0.0",
		"metadata":       map[string]any{"__bicep_exported_variables!": exports},
		"variables":      variables,
		"resources":      []any{},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	testkit.Write(t, "cases.json", string(template))
	testkit.Write(t, "main.bicep", declarations.String())
	testkit.Write(t, "main.bicepparam", "using 'main.bicep'\n"+assignments.String())
	testkit.Run(t, "", "bicep", "build-params", "main.bicepparam", "--no-restore", "--outfile", "values.json")

	var got struct {
		Parameters map[string]struct{ Value any }
	}
	if err := json.Unmarshal([]byte(testkit.Read(t, "values.json")), &got); err != nil || len(wants) < 100 {
		t.Fatalf("%d cases, and the error %v", len(wants), err)
	}
	for name, text := range wants {
		var want any
		if err := json.Unmarshal([]byte(text), &want); err != nil {
			t.Fatal(err)
		}
		testkit.Equal(t, variables[name], want, got.Parameters[name].Value)
	}
}

func TestTheRealCompilerUsesWhatIsRestoredAndDoesWithoutTheRest(t *testing.T) {
	testdata := useBicep(t)
	t.Chdir(t.TempDir())
	testkit.Write(t, "main.bicep", `module web 'br:example.com/web:1' = {
  name: 'web'
  params: { livePath: '/restored' }
}
`)
	restored := filepath.Join(os.Getenv("HOME"), ".bicep", "br", "example.com", "web", "1$")
	testkit.Write(t, restored+"/main.json", testkit.Read(t, filepath.Join(testdata, "compiled", "union.json.txt")))
	testkit.Write(t, restored+"/manifest", "{}")
	testkit.Write(t, restored+"/metadata", "{}")
	testkit.Contains(t, testkit.Run(t, "", "probesmith", "explain", "main.bicep"), "/restored", "param livePath at main.bicep:3")

	imports := "import { lockType, roleType as role } from 'br:example.com/types:1'\nparam lock lockType?\nparam roles role[] = []\n"
	testkit.Write(t, "typed.bicep", imports+testkit.Read(t, filepath.Join(testdata, "union.bicep")))
	testkit.Contains(t, testkit.Run(t, "", "probesmith", "explain", "typed.bicep"), "param livePath at typed.bicep:4")
}
