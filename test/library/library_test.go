//go:build e2e

// Package library_test builds what hack/library writes, as operators would. It
// needs no root and no cluster, but the Go command downloads toolchains and modules.
package library_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/schema"
)

const (
	libraryModule = "github.com/probesmith/probesmith/probe"
	oldestGo      = "go1.23.0"
	// newestKubernetes is pinned, so that a release of k8s.io cannot break the tests. Raise it by hand, and in docs/library.md too.
	newestKubernetes = "v0.37.2"
	// oldControllerGen is the version that Temporal's operator uses.
	oldControllerGen = "sigs.k8s.io/controller-tools/cmd/controller-gen@v0.16.3"
)

// writeLibrary returns a new folder with the library in it.
func writeLibrary(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	testkit.Run(t, "", testkit.Root("hack", "library"), dir)
	return dir
}

// enterModule makes the rest of the test run in a folder, with a value of GOTOOLCHAIN.
func enterModule(t *testing.T, dir, toolchain string) {
	t.Helper()
	t.Chdir(dir)
	t.Setenv("GOTOOLCHAIN", toolchain)
	t.Setenv("GOWORK", "off")
}

func runGo(t *testing.T, args ...string) string {
	t.Helper()
	return testkit.Run(t, "", "go", args...)
}

// extract returns a new folder with the files of an archive in testdata.
func extract(t *testing.T, name string) string {
	t.Helper()
	dir := t.TempDir()
	archive := txtar.Parse([]byte(testkit.Read(t, testkit.Root("test", "library", "testdata", name))))
	for _, file := range archive.Files {
		testkit.Write(t, filepath.Join(dir, file.Name), string(file.Data))
	}
	return dir
}

// requireLibrary adds to the current module the two lines that the guide asks for.
func requireLibrary(t *testing.T) {
	t.Helper()
	runGo(t, "mod", "edit", "-require", libraryModule+"@v0.0.0", "-replace", libraryModule+"="+writeLibrary(t))
}

func TestTheLibraryIsMadeOfTheSameSourceFiles(t *testing.T) {
	library := writeLibrary(t)
	err := fs.WalkDir(os.DirFS(testkit.Root("probe")), ".", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			testkit.Equal(t, path, testkit.Read(t, testkit.Root("probe", path)), testkit.Read(t, filepath.Join(library, path)))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheScriptReplacesOnlyAnOlderLibrary(t *testing.T) {
	script := testkit.Root("hack", "library")
	library := writeLibrary(t)
	stale := testkit.Write(t, filepath.Join(library, "stale.go"), "package probe")
	testkit.Run(t, "", script, library)
	_, err := os.Stat(stale)
	testkit.Equal(t, "the stale file is gone", true, os.IsNotExist(err))

	other := testkit.Write(t, filepath.Join(t.TempDir(), "go.mod"), "module example.com/other\n")
	testkit.Contains(t, testkit.Try(t, "", script, filepath.Dir(other)).Stderr, "does not hold the library")
	testkit.Equal(t, "the other folder's file", "module example.com/other\n", testkit.Read(t, other))
}

func TestTheLibraryPassesAtItsFloor(t *testing.T) {
	enterModule(t, writeLibrary(t), oldestGo)
	testkit.Contains(t, runGo(t, "version"), oldestGo)
	testkit.Contains(t, testkit.Read(t, "go.mod"), "\ngo 1.23\n", "k8s.io/api v0.29.0\n", "k8s.io/apimachinery v0.29.0\n")

	runGo(t, "mod", "tidy", "-diff")
	runGo(t, "vet", "./...")
	runGo(t, "test", "./...")
}

func TestTheLibraryPassesWithTheNewestKubernetes(t *testing.T) {
	// The newest k8s.io may need a newer Go than the one that runs this test.
	enterModule(t, writeLibrary(t), "auto")
	runGo(t, "get", "k8s.io/api@"+newestKubernetes, "k8s.io/apimachinery@"+newestKubernetes,
		"k8s.io/apiextensions-apiserver@"+newestKubernetes)
	runGo(t, "mod", "tidy")
	t.Log(runGo(t, "version"), runGo(t, "list", "-m", "k8s.io/api"))

	runGo(t, "test", "./...")
}

func TestTheReleasedExampleOperatorCompilesUnchanged(t *testing.T) {
	enterModule(t, extract(t, "released-operator.txtar"), "auto")
	// The example has no go.mod of its own, so it takes the requirements of the root module.
	testkit.Write(t, "go.mod", testkit.Read(t, testkit.Root("go.mod")))
	testkit.Write(t, "go.sum", testkit.Read(t, testkit.Root("go.sum")))
	runGo(t, "mod", "edit", "-module", "github.com/probesmith/probesmith/examples/operator")
	requireLibrary(t)

	// Vet compiles the example's test too.
	runGo(t, "vet", "./...")
}

func TestAnOldOperatorTakesTheLibraryWithNoUpgrade(t *testing.T) {
	enterModule(t, extract(t, "old-operator.txtar"), oldestGo)
	// The operator starts without the types that import the library.
	types := testkit.Read(t, "v1/types.go")
	testkit.Write(t, "v1/types.go", "package v1\n")
	runGo(t, "mod", "tidy")
	before := runGo(t, "list", "-m", "all")

	testkit.Write(t, "v1/types.go", types)
	requireLibrary(t)
	runGo(t, "mod", "tidy")
	after := runGo(t, "list", "-m", "all")
	for line := range strings.Lines(after) {
		if !strings.HasPrefix(line, libraryModule) && !strings.Contains(before, line) {
			t.Errorf("the library adds or upgrades %s", line)
		}
	}
	testkit.Contains(t, testkit.Read(t, "go.mod"), "\ngo 1.23\n")

	runGo(t, "run", oldControllerGen, "object", "crd", "paths=./v1", "output:crd:dir=config")
	runGo(t, "vet", "./v1")
	checkFleetSchema(t, testkit.Read(t, "config/example.com_fleets.yaml"))
}

func readSpecSchema(t *testing.T, crdText string) map[string]apiextensionsv1.JSONSchemaProps {
	t.Helper()
	var crd apiextensionsv1.CustomResourceDefinition
	err := yaml.UnmarshalStrict([]byte(crdText), &crd)
	if err != nil {
		t.Fatal(err)
	}
	return crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties
}

func readShopSchema(t *testing.T) map[string]apiextensionsv1.JSONSchemaProps {
	t.Helper()
	return readSpecSchema(t, testkit.Read(t, testkit.Root("examples", "operator", "config", "example.probesmith.dev_shops.yaml")))
}

// checkFleetSchema compares what the old controller-gen wrote with the example's CRD, which the current one wrote.
func checkFleetSchema(t *testing.T, crdText string) {
	t.Helper()
	annotated, err := schema.AnnotateYAML([]byte(crdText), schema.Binding{Path: "spec.overrides"})
	if err != nil {
		t.Fatal(err)
	}
	fleet := readSpecSchema(t, string(annotated))
	shop := readShopSchema(t)

	// The example declares no defaults for readiness, so those schemas can be compared.
	const key = "readinessProbe"
	override := shop["frontend"].Properties[key]
	timing := shop["cache"].Properties[key]
	testkit.Equal(t, "OverrideSet", override, fleet["overrides"].Items.Schema.Properties[key])
	testkit.Equal(t, "TimingSet", timing, fleet["timings"].Items.Schema.Properties[key])
	testkit.Equal(t, "the fields of Override", len(override.Properties), len(fleet["override"].Properties))
	testkit.Equal(t, "Timing", timing.Properties, fleet["timing"].Properties)
}

// probe.Override repeats the fields and the markers of engine.Override, which a policy embeds.
func TestAnOverrideHasTheSameSchemaAsInAPolicy(t *testing.T) {
	const key = "readinessProbe"
	override := readShopSchema(t)["frontend"].Properties[key]
	// The template has two CRDs, and only the first is read.
	policy := readSpecSchema(t, testkit.Read(t, testkit.Root("charts", "probesmith", "templates", "crds.yaml")))
	rule := policy["containers"].Items.Schema.Properties[key]

	for name, property := range override.Properties {
		testkit.Equal(t, "the description of "+name, rule.Properties[name].Description, property.Description)
		testkit.Equal(t, "the values of "+name, rule.Properties[name].Enum, property.Enum)
	}
	for _, validation := range override.XValidations {
		if !slices.Contains(rule.XValidations, validation) {
			t.Errorf("a policy does not have the rule %s", validation.Rule)
		}
	}
}
