package helm_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/internal/testkit/clitest"
)

// unpack makes the working folder a new one with the files of an archive, and returns their texts.
func unpack(t *testing.T, archive *txtar.Archive) map[string]string {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := txtar.Write(archive, "."); err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for _, file := range archive.Files {
		texts[file.Name] = string(file.Data)
	}
	return texts
}

// Each idiom has a chart, the args of a patch, and either the values that make it or the lines of its refusal.
// Its key, if it has one, is the value that explain must name for the first liveness timeout. test/e2e has Helm judge them.
func TestIdioms(t *testing.T) {
	paths, _ := filepath.Glob("testdata/idioms/*.txtar")
	if len(paths) == 0 {
		t.Fatal("there is no idiom")
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			idiom := unpack(t, archive)
			if key, hasKey := idiom["key"]; hasKey {
				testkit.Equal(t, "valuesKey", strings.TrimSpace(key), timeoutsKey(t))
			}
			patch := append([]string{"patch", "chart"}, strings.Fields(idiom["args"])...)
			if refusal, isRefused := idiom["refusal"]; isRefused {
				checkRefusal(t, patch, refusal)
			} else {
				checkValues(t, patch, idiom["values"])
			}
		})
	}
}

func timeoutsKey(t *testing.T) string {
	t.Helper()
	for _, p := range clitest.Explain(t, "chart").Probes {
		if p.Probe == "liveness" {
			return p.Sources["timeoutSeconds"].ValuesKey
		}
	}
	return "there is no liveness probe"
}

func checkRefusal(t *testing.T, patch []string, refusal string) {
	t.Helper()
	out := clitest.Run(t, append(patch, "--emit", "values")...)
	testkit.Equal(t, "exit code", 1, out.Code)
	testkit.Equal(t, "output", "", out.Stdout)
	testkit.Contains(t, out.Stderr, strings.Split(strings.TrimSpace(refusal), "\n")...)
}

func checkValues(t *testing.T, patch []string, values string) {
	t.Helper()
	emitted := clitest.Run(t, slices.Concat(patch, []string{"--emit", "values"})...)
	testkit.Equal(t, "emitted values\n"+emitted.Stderr, values, emitted.Stdout)

	if err := os.WriteFile("prod.yaml", []byte("# prod\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	write := slices.Concat(patch, []string{"-f", "prod.yaml", "-w"})
	testkit.Equal(t, "exit code", 0, clitest.Run(t, write...).Code)
	testkit.Equal(t, "written values", "# prod\n"+values, testkit.Read(t, "prod.yaml"))
	testkit.Contains(t, clitest.Run(t, append(write, "--allow-unmatched")...).Stderr, "No probe needed changing.")
}
