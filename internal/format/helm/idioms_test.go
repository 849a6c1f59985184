package helm_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/probesmith/probesmith/internal/cli"
	"github.com/probesmith/probesmith/internal/testkit"
)

func run(t *testing.T, args ...string) testkit.Outcome {
	t.Helper()
	var out, errs strings.Builder
	code := cli.Main(t.Context(), args, cli.Streams{In: strings.NewReader(""), Out: &out, Err: &errs})
	return testkit.Outcome{Stdout: out.String(), Stderr: errs.String(), Code: code}
}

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
	type explanation struct {
		Probes []struct {
			Probe   string
			Sources map[string]struct{ ValuesKey string }
		}
	}
	for _, p := range testkit.Decode[explanation](t, run(t, "explain", "-o", "json", "chart").Stdout).Probes {
		if p.Probe == "liveness" {
			return p.Sources["timeoutSeconds"].ValuesKey
		}
	}
	return "there is no liveness probe"
}

func checkRefusal(t *testing.T, patch []string, refusal string) {
	t.Helper()
	out := run(t, append(patch, "--emit", "values")...)
	testkit.Equal(t, "exit code", 1, out.Code)
	testkit.Equal(t, "output", "", out.Stdout)
	testkit.Contains(t, out.Stderr, strings.Split(strings.TrimSpace(refusal), "\n")...)
}

func checkValues(t *testing.T, patch []string, values string) {
	t.Helper()
	emitted := run(t, slices.Concat(patch, []string{"--emit", "values"})...)
	testkit.Equal(t, "emitted values\n"+emitted.Stderr, values, emitted.Stdout)

	if err := os.WriteFile("prod.yaml", []byte("# prod\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	write := slices.Concat(patch, []string{"-f", "prod.yaml", "-w"})
	testkit.Equal(t, "exit code", 0, run(t, write...).Code)
	testkit.Equal(t, "written values", "# prod\n"+values, testkit.Read(t, "prod.yaml"))
	testkit.Contains(t, run(t, append(write, "--allow-unmatched")...).Stderr, "No probe needed changing.")
}
