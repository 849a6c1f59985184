package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/probesmith/probesmith/internal/testkit"
)

// fakes stand in for the three programs. A values file holds the text that their helm then renders.
type fakes struct {
	t       *testing.T
	missing string
	// patch answers "patch -w" for its first --set.
	patch    func(chart, values, setting string) outcome
	lint     outcome
	mutex    sync.Mutex
	commands []string
}

const explained = `{"probes": [
  {"workload": {"kind": "Deployment", "name": "web"}, "container": "app", "probe": "liveness",
   "sources": {"timeoutSeconds": {"valuesKey": "probe.timeout"}}},
  {"workload": {"kind": "Deployment", "name": "web"}, "container": "app", "probe": "readiness",
   "sources": {"handler": {"valuesKey": "command"}, "timeoutSeconds": {"layer": "platform-default"}}}]}`

func (f *fakes) run(words ...string) outcome {
	f.mutex.Lock()
	f.commands = append(f.commands, strings.Join(words, " "))
	f.mutex.Unlock()
	after := func(flag string) string { return words[slices.Index(words, flag)+1] }
	switch {
	case words[1] == "--help":
		return outcome{isMissing: words[0] == f.missing}
	case words[0] == "kube-linter":
		return outcome{exitCode: 1, wall: 4 * time.Second}
	case words[0] == "helm" && slices.Contains(words, "-f"):
		return helmOutcome(testkit.Read(f.t, after("-f")))
	case words[0] == "helm":
		return helmOutcome(testkit.Read(f.t, filepath.Join(words[2], "output")))
	case words[1] == "lint":
		return f.lint
	case words[1] == "explain":
		return outcome{stdout: explained, cpu: 150 * time.Millisecond}
	case slices.Contains(words, "--diff") && strings.HasPrefix(after("--set"), "liveness"):
		return outcome{exitCode: 1, cpu: time.Millisecond}
	case slices.Contains(words, "--diff"):
		return outcome{cpu: 200 * time.Millisecond}
	}
	return f.patch(words[2], after("-f"), after("--set"))
}

func helmOutcome(text string) outcome {
	if text == "error" {
		return outcome{exitCode: 1, stderr: "a value\nis required"}
	}
	return outcome{stdout: cmp.Or(text, rendered), cpu: 100 * time.Millisecond}
}

func (f *fakes) measure(wantCode int, args ...string) string {
	f.t.Helper()
	var stdout, stderr strings.Builder
	code := run(args, f.run, &stdout, &stderr)
	if code != wantCode {
		f.t.Errorf("the exit code of %v is %d:\n%s%s", args, code, &stdout, &stderr)
	}
	return stdout.String() + stderr.String()
}

func writeChart(t *testing.T, folder, name, output string) {
	testkit.Write(t, filepath.Join(folder, name, "Chart.yaml"), "{apiVersion: v2, version: 1.0.0, name: "+filepath.Base(name)+"}")
	testkit.Write(t, filepath.Join(folder, name, "output"), output)
}

func TestRatesCountEachVerdict(t *testing.T) {
	folder := t.TempDir()
	writeChart(t, folder, "web", rendered)
	writeChart(t, folder, "web/charts/sub", rendered)
	writeChart(t, folder, "more/crds", "kind: CustomResourceDefinition")
	writeChart(t, folder, "broken", "error")
	f := &fakes{t: t}
	f.patch = func(_, values, setting string) outcome {
		switch setting {
		case "liveness.timeoutSeconds=8", "readiness.timeoutSeconds=7":
			testkit.Write(t, values, strings.Replace(rendered, "timeoutSeconds: 2", "timeoutSeconds: 8", 1))
			return outcome{}
		case "startup.strategy=AddIfMissing":
			return outcome{exitCode: 2, stderr: "panic"}
		}
		return outcome{exitCode: 1, stderr: "no value sets it"}
	}
	testkit.Contains(t, f.measure(1, "-suites", "rates", "-list", folder),
		"Helm renders 2 of 3 charts with the default values, with 2 probes in 1 of them.",
		"- broken: helm template fails: a value is required",
		"| Set a timeout | 2 | 1 (50.0%) | 0 | 1 | 0 |",
		"| Swap the handler | 2 | 0 (0.0%) | 2 | 0 | 0 |",
		"| Add a startup probe | 1 | 0 (0.0%) | 0 | 0 | 1 |",
		"names the values key for 1 (50.0%) of 2 timeouts",
		"### Wrong\n\n- web, Deployment/web, container app, readiness.timeoutSeconds=7: web/templates/deployment.yaml#1 ",
		"### Failed\n\n- web, Deployment/web, container app, startup.strategy=AddIfMissing: exit code 2: panic",
		"### Refused\n\n- web, Deployment/web, container app, liveness.tcpSocket={}: no value sets it")

	narrowed := f.measure(0, "-suites", "rates", "-edits", "handler", "-charts", "^web$", folder)
	testkit.Contains(t, narrowed, "renders 1 of 1 chart ", "|---|\n| Swap the handler | 2 | 0 (0.0%) | 2 | 0 | 0 |\nrates 1/1")
}

func TestASideEffectIsWrong(t *testing.T) {
	for message, test := range map[string]struct {
		text      string
		isInChart bool
		exitCode  int
	}{
		"the chart's own files were changed":          {text: "probe: {}", isInChart: true},
		"values were written in spite of exit code 1": {text: "probe: {}", exitCode: 1},
		`a value is required; the values are "error"`: {text: "error"},
	} {
		folder := t.TempDir()
		writeChart(t, folder, "web", rendered)
		f := &fakes{t: t}
		f.patch = func(chart, values, _ string) outcome {
			if test.isInChart {
				values = filepath.Join(chart, "values.yaml")
			}
			testkit.Write(t, values, test.text)
			return outcome{exitCode: test.exitCode}
		}
		output := f.measure(1, "-suites", "rates", "-edits", "startup", "-list", filepath.Join(folder, "web"))
		testkit.Contains(t, output, "### Wrong\n\n- web,", message)
	}
}

func TestSpeedIsComparedWithThePeers(t *testing.T) {
	folder := t.TempDir()
	writeChart(t, folder, "web", rendered)
	writeChart(t, folder, "crds", "kind: CustomResourceDefinition")
	f := &fakes{t: t, lint: outcome{exitCode: 1, wall: time.Second}}
	testkit.Contains(t, f.measure(0, "-suites", "speed", folder),
		"| `lint` on 2 charts | 1.000 s | 4.000 s | 0.25x |",
		"| `explain` | 1 | 0.150 s | 0.100 s | 1.50x | 1.50x (web) |",
		"| `patch --diff` | 1 | 0.200 s | 0.100 s | 2.00x | 2.00x (web) |")
	testkit.Contains(t, strings.Join(f.commands, "\n"), "kube-linter lint "+folder+"\n")

	f.missing = "kube-linter"
	testkit.Contains(t, f.measure(0, "-suites", "speed", folder), "| 1.000 s | not on PATH |")
	f.lint = outcome{exitCode: 2, stderr: "panic"}
	testkit.Contains(t, f.measure(1, "-suites", "speed", folder), "### Not timed", "exit code 2: panic")
}

func TestNoProgramIsGivenASchemaToDownload(t *testing.T) {
	for schema, isRemote := range map[string]bool{
		`{"$ref": "https://schemas.invalid/a.json"}`:                         true,
		`{"$schema": "https://schemas.invalid/dialect"}`:                     true,
		`{"$schema": "http://json-schema.org/schema#", "$ref": "#/$defs/a"}`: false,
	} {
		folder := t.TempDir()
		writeChart(t, folder, "plain", rendered)
		writeChart(t, folder, "web", rendered)
		writeChart(t, folder, "web/charts/sub", rendered)
		testkit.Write(t, filepath.Join(folder, "web/charts/sub/values.schema.json"), schema)
		f := &fakes{t: t}
		f.measure(0, "-suites", "speed", folder)
		commands := strings.Join(f.commands, "\n")
		testkit.Equal(t, "helm skips "+schema, isRemote, strings.Contains(commands, "web --skip-schema-validation"))
		testkit.Equal(t, "kube-linter skips "+schema, isRemote, !strings.Contains(commands, "kube-linter lint "+folder+"\n"))
	}
}

func TestWhatCannotBeMeasuredIsExplained(t *testing.T) {
	empty := t.TempDir()
	f := &fakes{t: t}
	testkit.Contains(t, f.measure(2), "give one folder")
	testkit.Contains(t, f.measure(2, "-edits", "port", empty), `"port" is not one of [timeout handler startup]`)
	testkit.Contains(t, f.measure(2, "-runs", "0", empty), "at least 1")
	testkit.Contains(t, f.measure(2, empty), "no chart in")
	testkit.Contains(t, f.measure(2, filepath.Join(empty, "absent")), "absent")
	f.missing = "helm"
	testkit.Contains(t, f.measure(2, empty), "helm is not on PATH")
}

func TestAProgramIsRunAndTimed(t *testing.T) {
	result := execute(os.Args[0], "-no-such-flag")
	if result.exitCode != 2 || result.wall == 0 {
		t.Errorf("the outcome is %+v", result)
	}
	testkit.Contains(t, result.stderr, "-no-such-flag")
	testkit.Equal(t, "missing", true, execute("probesmith-no-such-program").isMissing)
}
