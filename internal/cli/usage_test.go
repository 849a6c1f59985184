package cli_test

import (
	"io"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/cli"
	"github.com/probesmith/probesmith/internal/testkit"
)

// completions returns what the shell is offered for the last of some words, when it starts the command under a name.
func completions(t *testing.T, program string, words ...string) []string {
	var out strings.Builder
	code := cli.Main(t.Context(), words, cli.Streams{In: strings.NewReader(""), Out: &out, Err: io.Discard, Program: program})
	testkit.Equal(t, "the exit code", 0, code)
	lines := strings.Fields(out.String())
	return lines[:len(lines)-1] // the last is an instruction to the shell
}

func TestTheValuesOfFlagsAreCompleted(t *testing.T) {
	for line, want := range map[string][]string{
		"lint --disable no-h":                  {"no-handler"},
		"lint --enable no-handler,zero":        {"no-handler,zero-is-default"},
		"lint --feature-gates H":               {"H2CContainerProbe"},
		"try --probe r":                        {"readiness"},
		"patch --set startup.bu":               {"startup.budgetSeconds="},
		"patch --set liveness.atLeast.time":    {"liveness.atLeast.timeoutSeconds="},
		"patch --set readiness.tcpSocket.po":   {"readiness.tcpSocket.port="},
		"explain --set readiness.nothingKnown": {},
	} {
		testkit.Equal(t, line, want, completions(t, "probesmith", strings.Fields("__complete "+line)...))
	}
	testkit.Equal(t, "through kubectl", []string{"readiness"}, completions(t, "kubectl_complete-probesmith", "try", "--probe", "r"))
}

func TestAsAPluginTheHelpNamesKubectl(t *testing.T) {
	var out strings.Builder
	cli.Main(t.Context(), []string{"lint", "--help"}, cli.Streams{Out: &out, Err: &out, Program: "kubectl-probesmith"})
	testkit.Contains(t, out.String(), "kubectl probesmith lint [PATH...]")
}

func TestBadUsageSaysWhatIsWrong(t *testing.T) {
	for line, reason := range map[string]string{
		"lint -o xml":                         "must be one of text, json",
		"lint --feature-gates Other":          "--feature-gates takes",
		"lint --fix - web.yaml":               "--fix takes files and folders, or standard input alone",
		"lint -A":                             "-A and -l go with --live",
		"lint --namespace-labels tier":        "--namespace-labels takes KEY=VALUE",
		"convert --to arm --set liveness.x=1": `no field "x"`,
		"explain --container app":             "--container goes with --set",
		"help nothing":                        "unknown command",
	} {
		checkFailure(t, run(t, podWith("livenessProbe: {tcpSocket: {port: 80}}"), strings.Fields(line)...), 2, reason)
	}
}

func TestEveryCommandRefusesAWorkloadThatIsNotThere(t *testing.T) {
	commands := []string{"lint", "lint --diff", "explain", "drift", "convert --to arm", "patch --set liveness.timeoutSeconds=5"}
	for _, command := range commands {
		out := run(t, podWith("livenessProbe: {tcpSocket: {port: 80}}"), strings.Fields(command+" --workload db")...)
		checkFailure(t, out, 2, `the input has no workload "db"`)
	}
}

func TestTheFunctionPassesThroughWhatHasNoItems(t *testing.T) {
	const list = `kind: ResourceList
functionConfig:
  apiVersion: probesmith.dev/v1alpha1
  kind: ProbePolicy
  metadata: {name: slow}
  spec: {containers: [{name: app, livenessProbe: {timeoutSeconds: 5}}]}
items: []
`
	for _, text := range []string{"", list} {
		testkit.Equal(t, "the outcome", testkit.Outcome{Stdout: text}, run(t, text, "krm"))
		checkFailure(t, run(t, text, "krm", "--workload=web"), 2, `the input has no workload "web"`)
	}
	checkFailure(t, run(t, podWith("args: []"), "krm"), 2, "standard input is not a ResourceList")
	checkFailure(t, run(t, "kind: ResourceList", "krm"), 2, "needs a ProbePolicy as its functionConfig")
}
