package cli_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/internal/testkit/apiserver"
)

// proseKeys are the keys of a JSON report whose text is for people, and may be reworded.
var proseKeys = []string{"message", "hint", "note", "notes"}

// firstReleaseFile returns the text of a file that holds what release 5cbcef8 read or wrote.
func firstReleaseFile(t *testing.T, name string) string {
	t.Helper()
	return testkit.Read(t, testkit.Root("internal", "cli", "testdata", "release-5cbcef8", name))
}

// A difference here breaks users of that release. It needs a fix, or a row under "Upgrading" in CHANGELOG.md.
func TestTheExamplesOfTheFirstReleaseStillWork(t *testing.T) {
	root := t.TempDir()
	for _, file := range txtar.Parse([]byte(firstReleaseFile(t, "inputs.txtar"))).Files {
		testkit.Write(t, filepath.Join(root, file.Name), string(file.Data))
	}
	examples := txtar.Parse([]byte(firstReleaseFile(t, "outputs.txtar"))).Files
	testkit.Equal(t, "the number of examples", 39, len(examples))
	for _, example := range examples {
		t.Run(example.Name, func(t *testing.T) {
			folder, line, _ := strings.Cut(example.Name, ": ")
			exit, stdout, _ := strings.Cut(string(example.Data), "\n")
			t.Chdir(filepath.Join(root, folder))

			out := run(t, "", strings.Fields(line)...)

			if got := fmt.Sprint("exit ", out.Code); got != exit {
				t.Fatalf("%s, want %s\n%s", got, exit, out.Stderr)
			}
			if strings.Contains(line, "-o json") {
				checkJSONIsKept(t, "report", testkit.Decode[any](t, stdout), testkit.Decode[any](t, out.Stdout))
			} else if stdout != "" {
				testkit.Equal(t, "standard output", stdout, out.Stdout)
			}
		})
	}
}

// checkJSONIsKept wants every key and value of the released JSON in the current one, which may have more keys.
func checkJSONIsKept(t *testing.T, path string, released, current any) {
	t.Helper()
	switch released := released.(type) {
	case map[string]any:
		object, _ := current.(map[string]any)
		for key, value := range released {
			now, isKept := object[key]
			if !isKept {
				t.Errorf("%s has lost the key %q", path, key)
			} else if !slices.Contains(proseKeys, key) {
				checkJSONIsKept(t, path+"."+key, value, now)
			}
		}
	case []any:
		list, isList := current.([]any)
		if !isList || len(list) != len(released) {
			t.Errorf("%s is %v, want a list of %d items", path, current, len(released))
			return
		}
		for i, item := range released {
			checkJSONIsKept(t, fmt.Sprintf("%s[%d]", path, i), item, list[i])
		}
	default:
		testkit.Equal[any](t, path, released, current)
	}
}

// admittedByTheFirstRelease is a policy, and the pod that release 5cbcef8 made with it. The pod's annotation is trace.json.
const admittedByTheFirstRelease = `
apiVersion: probesmith.dev/v1alpha1
kind: ProbePolicy
metadata: {name: web}
spec:
  containers:
    - name: app
      livenessProbe: {tcpSocket: {}, timeoutSeconds: 5}
      readinessProbe: {strategy: Remove}
      startupProbe: {strategy: AddIfMissing, from: livenessProbe, budgetSeconds: 300}
---
apiVersion: v1
kind: Pod
metadata: {name: web, annotations: {probesmith.dev/trace: %q}}
spec:
  containers:
    - name: app
      image: app:1
      ports: [{name: http, containerPort: 8080}]
      livenessProbe: {tcpSocket: {port: http}, timeoutSeconds: 5}
      startupProbe: {tcpSocket: {port: http}, timeoutSeconds: 5, failureThreshold: 31}
    - {name: log, image: "log:1"}
status: {phase: Running}
`

func TestAPodAnnotationOfTheFirstReleaseOpensWhole(t *testing.T) {
	annotation := strings.TrimSpace(firstReleaseFile(t, "trace.json"))

	var pod admission.Pod
	pod.Annotations = map[string]string{"probesmith.dev/trace": annotation}
	rewritten, err := json.Marshal(admission.TraceOf(pod))
	testkit.Equal(t, "the error", nil, err)
	checkJSONIsKept(t, "trace", testkit.Decode[any](t, annotation), testkit.Decode[any](t, string(rewritten)))

	policy, admitted, _ := strings.Cut(fmt.Sprintf(admittedByTheFirstRelease, annotation), "---")
	s := newStandIn(t, apiserver.PolicyCRDs, policy, admitted)
	testkit.Contains(t, s.run(0, "explain --live"), "ProbePolicy/web, was 2")
	testkit.Equal(t, "drift", nil, s.rules(0, "drift --live"))

	s.Delete("probepolicies.probesmith.dev", "web")
	testkit.Contains(t, s.run(1, "drift --live"), "timeoutSeconds will be 2 in a new pod")
}
