// Package clitest runs the command in the test's own process, for the tests of a format that need all of it.
package clitest

import (
	"slices"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/cli"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
)

// Run runs probesmith with some arguments, and with nothing on standard input.
func Run(t testing.TB, args ...string) testkit.Outcome {
	t.Helper()
	var out, errs strings.Builder
	code := cli.Main(t.Context(), args, cli.Streams{In: strings.NewReader(""), Out: &out, Err: &errs})
	return testkit.Outcome{Stdout: out.String(), Stderr: errs.String(), Code: code}
}

// Probe is an entry of the JSON output of explain.
type Probe struct {
	Workload  struct{ Kind, Namespace, Name string }
	Container string
	Probe     string
	Effective map[string]any
	Sources   map[string]Source
}

// Source says where the value of a field comes from.
type Source struct {
	Layer, File, ValuesKey string
	Line                   int
}

// Explanation is the JSON output of explain.
type Explanation struct {
	Probes []Probe
	Unread []struct{ What, Cause, Hint string }
}

// Explain returns nil if the input has an error.
func Explain(t testing.TB, inputs ...string) *Explanation {
	t.Helper()
	outcome := Run(t, append([]string{"explain", "-o", "json"}, inputs...)...)
	if outcome.Code != 0 {
		return nil
	}
	return new(testkit.Decode[Explanation](t, outcome.Stdout))
}

// CheckEdit is the property for a fuzzer. It sets each liveness timeout in a new repository. A refused edit must change no file.
// An edit that is made must read back as asked and change no other field of a probe, and a second run must change no file.
func CheckEdit(t *testing.T, files pipelinetest.Files, inputs ...string) {
	t.Helper()
	files.Enter(t)
	before := Explain(t, inputs...)
	patch := slices.Concat([]string{"patch", "-w", "--set=liveness.timeoutSeconds=7"}, inputs)
	if Run(t, patch...).Code != 0 {
		testkit.Equal(t, "the files after a refusal", files, reread(t, files))
		return
	}
	after := Explain(t, inputs...)
	if before != nil && after == nil {
		t.Fatalf("the edited files cannot be read: %q", reread(t, files))
	}
	if before != nil {
		checkTimeouts(t, before.Probes, after.Probes)
	}
	edited := reread(t, files)
	second := Run(t, patch...)
	testkit.Equal(t, "the exit code of the second run\n"+second.Stderr, 0, second.Code)
	testkit.Equal(t, "the files after the second run", edited, reread(t, files))
}

func checkTimeouts(t *testing.T, before, after []Probe) {
	t.Helper()
	var want, got []map[string]any
	for _, p := range before {
		if p.Probe == "liveness" {
			p.Effective["timeoutSeconds"] = 7.0
		}
		want = append(want, p.Effective)
	}
	for _, p := range after {
		got = append(got, p.Effective)
	}
	testkit.Equal(t, "the probes after the edit", want, got)
}

func reread(t *testing.T, files pipelinetest.Files) pipelinetest.Files {
	t.Helper()
	now := pipelinetest.Files{}
	for path := range files {
		now[path] = testkit.Read(t, path)
	}
	return now
}
