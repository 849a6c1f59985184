//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/internal/testkit"
)

// randomValue matches what the idioms make anew in each render.
var randomValue = regexp.MustCompile(`(RANDOM_[^"]*")[^"]*`)

// With the values that patch has written, Helm 3 and 4 must render what patch has printed.
func TestHelmRendersWhatWasMeantForEachIdiom(t *testing.T) {
	paths, _ := filepath.Glob(testkit.Root("internal", "format", "helm", "testdata", "idioms", "*.txtar"))
	judged := 0
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.ContainsFunc(archive.Files, func(f txtar.File) bool { return f.Name == "values" }) {
			continue
		}
		judged++
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Chdir(t.TempDir())
			if err := txtar.Write(archive, "."); err != nil {
				t.Fatal(err)
			}
			patch := append([]string{"patch", "chart"}, strings.Fields(testkit.Read(t, "args"))...)
			meant := testkit.Run(t, "", "probesmith", append(patch, "-f", emptyFile(t))...)
			for _, helm := range []string{"helm", filepath.Join(os.Getenv("FRONTS"), "helm")} {
				checkSameManifests(t, meant, testkit.Run(t, "", helm, "template", "chart", "-f", "values"))
			}
			if _, err := os.Stat("chart/values.yaml"); err == nil {
				testkit.Run(t, "", "probesmith", append(patch, "-w")...)
				checkSameManifests(t, meant, testkit.Run(t, "", "helm", "template", "chart"))
			}
		})
	}
	if judged < 15 {
		t.Errorf("only %d idioms were judged", judged)
	}
}

func emptyFile(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "empty.yaml")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// checkSameManifests compares values, and not their layout.
func checkSameManifests(t *testing.T, want, got string) {
	t.Helper()
	testkit.Equal(t, "manifests", decodeManifests(t, want), decodeManifests(t, got))
}

func decodeManifests(t *testing.T, manifests string) (objects []map[string]any) {
	t.Helper()
	for text := range strings.SplitSeq(randomValue.ReplaceAllString(manifests, "$1"), "\n---") {
		var object map[string]any
		if err := yaml.Unmarshal([]byte(text), &object); err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		if object != nil {
			objects = append(objects, object)
		}
	}
	return objects
}
