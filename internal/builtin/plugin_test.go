package builtin_test

import (
	"os"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/cli"
	"github.com/probesmith/probesmith/internal/testkit"
)

// inFolderWith makes the test's working folder a new one with these files.
func inFolderWith(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// run checks the exit code of a command that knows the toys.
func run(t *testing.T, code int, commandLine string) testkit.Outcome {
	t.Helper()
	var out, errs strings.Builder
	got := cli.MainWith(t.Context(), withToys(), strings.Fields(commandLine), cli.Streams{Out: &out, Err: &errs})
	if got != code {
		t.Fatalf("%s: exit code %d, want %d\n%s%s", commandLine, got, code, &out, &errs)
	}
	return testkit.Outcome{Stdout: out.String(), Stderr: errs.String(), Code: got}
}

const kubernetesPod = `apiVersion: v1
kind: Pod
metadata: {name: db}
spec:
  containers:
    - name: db
      image: db
      livenessProbe: {tcpSocket: {port: 5432}}
`

func TestExplainShowsAToysDefaultsAndTheEndOfItsOrigins(t *testing.T) {
	inFolderWith(t, map[string]string{"web.toy": "web.values\n", "web.values": "3\n", "db.yaml": kubernetesPod})
	out := run(t, 0, "explain -o json .")
	rows := testkit.Decode[testkit.Explanation](t, out.Stdout).Probes
	testkit.Equal(t, "probes", 2, len(rows))
	testkit.Equal(t, "Kubernetes' period", int32(10), rows[0].Effective.PeriodSeconds)
	testkit.Equal(t, "the toy's period", int32(7), rows[1].Effective.PeriodSeconds)
	testkit.Equal(t, "the toy's timeout", int32(3), rows[1].Effective.TimeoutSeconds)
	testkit.Equal(t, "the file to edit", "web.values", rows[1].Sources["timeoutSeconds"].File)
	testkit.Contains(t, out.Stdout, `"platform":"toy"`)
	testkit.Contains(t, out.Stderr, "2 probes of 2 workloads in 2 files")
}

func TestLintHoldsAToyToItsOwnLimitsAndRules(t *testing.T) {
	inFolderWith(t, map[string]string{"WEB.toy": "web.values\n", "web.values": "21\n"})
	out := run(t, 1, "lint .")
	testkit.Contains(t, out.Stdout, "web.values:1:1: error: timeoutSeconds is 21, and must be at most 20", "[toy-shouting]")
	// On Kubernetes, a timeout above the period would be a finding too.
	testkit.Contains(t, out.Stderr, "1 error, 1 warning, 0 info")
	testkit.Contains(t, run(t, 1, "lint --disable toy-shouting .").Stderr, "1 error, 0 warnings")
}

func TestPatchWritesAToysChangeToAnotherFile(t *testing.T) {
	inFolderWith(t, map[string]string{"web.toy": "web.values\n", "web.values": "3\n"})
	testkit.Contains(t, run(t, 1, "patch --set liveness.timeoutSeconds=21 -w .").Stderr, "must be at most 20")
	testkit.Contains(t, run(t, 0, "patch --set liveness.timeoutSeconds=9 --diff .").Stdout, "web.values", "-3\n+9\n")
	testkit.Equal(t, "after a refusal and a diff", "3\n", testkit.Read(t, "web.values"))

	run(t, 0, "patch --set liveness.timeoutSeconds=9 -w .")
	testkit.Equal(t, "the values", "9\n", testkit.Read(t, "web.values"))
	testkit.Equal(t, "the file that was read", "web.values\n", testkit.Read(t, "web.toy"))
}

func TestWorkloadsThatShareAFileMustAgreeOnItsChange(t *testing.T) {
	const disagreeing = `apiVersion: probesmith.dev/v1alpha1
kind: ProbePolicy
metadata: {name: longer}
spec:
  target: {names: [b]}
  containers: [{name: app, livenessProbe: {timeoutSeconds: 12}}]
`
	inFolderWith(t, map[string]string{"a.toy": "values\n", "b.toy": "values\n", "values": "3\n", "policy": disagreeing})
	out := run(t, 1, "patch -p policy --set liveness.atLeast.timeoutSeconds=9 -w .")
	testkit.Contains(t, out.Stderr, "values: error: several workloads share the same lines of this file")
	testkit.Equal(t, "after a refusal", "3\n", testkit.Read(t, "values"))

	run(t, 0, "patch --set liveness.timeoutSeconds=11 -w .")
	testkit.Equal(t, "the change is made once", "11\n", testkit.Read(t, "values"))
}

func TestConvertWritesForAToy(t *testing.T) {
	inFolderWith(t, map[string]string{"db.yaml": kubernetesPod})
	testkit.Equal(t, "Kubernetes' default is written out", "db waits 1 s\n", run(t, 0, "convert --to toy db.yaml").Stdout)
}

func TestAToyResourceTypeGetsEvaluationAndEdits(t *testing.T) {
	const configuration = `variable "long" { default = 30 }

resource "toy_app" "web" {
  container {
    name     = "app"
    patience = 3
  }
  container {
    name     = "slow"
    patience = var.long * 1
  }
}
`
	inFolderWith(t, map[string]string{"main.tf": configuration})
	testkit.Contains(t, run(t, 1, "lint .").Stdout, "main.tf:10:16: error: timeoutSeconds is 30")
	testkit.Contains(t, run(t, 1, "patch --set liveness.timeoutSeconds=9 .").Stderr, "patience is set by var.long at main.tf:1")
	patched := run(t, 0, "patch --set liveness.timeoutSeconds=9 -c app .").Stdout
	testkit.Equal(t, "patched", strings.Replace(configuration, "patience = 3", "patience = 9", 1), patched)
}
