//go:build e2e

package e2e

import (
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

var dryRun = []string{"create", "--dry-run=server", "--validate=strict", "-f", "-"}

// storedLiveness returns the first liveness probe of a Deployment, as the API server would store it.
func storedLiveness(t *testing.T, manifest string) string {
	const path = "jsonpath={.spec.template.spec.containers[0].livenessProbe}"
	return kubectl(t, manifest, append(dryRun, "-o", path)...)
}

func TestCase1ReplaceHandler(t *testing.T) {
	example := func(name string) string { return testkit.Root("examples", "1-replace-handler", name) }
	for name, tt := range map[string]struct {
		flags []string
		want  string
	}{
		"grpc": {
			[]string{"-p", example("policy.yaml")},
			`{"failureThreshold":3,"grpc":{"port":7233,"service":"temporal.api.workflowservice.v1.WorkflowService"},` +
				`"initialDelaySeconds":30,"periodSeconds":10,"successThreshold":1,"timeoutSeconds":1}`,
		},
		"exec": {
			[]string{"--set", "liveness.exec.command=[check, '7233']"},
			`{"exec":{"command":["check","7233"]},` +
				`"failureThreshold":3,"initialDelaySeconds":30,"periodSeconds":10,"successThreshold":1,"timeoutSeconds":1}`,
		},
		"$patch: replace": {
			[]string{"--set", "liveness.$patch=replace", "--set", "liveness.grpc={}"},
			`{"failureThreshold":3,"grpc":{"port":7233,"service":""},"periodSeconds":10,"successThreshold":1,"timeoutSeconds":1}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			patched := testkit.Run(t, "", "probesmith", append([]string{"patch", example("deployment.yaml")}, tt.flags...)...)
			if got := storedLiveness(t, patched); got != tt.want {
				t.Errorf("stored %s\n  want %s", got, tt.want)
			}
		})
	}
}

func TestAChartWithTwoHandlersIsRepairedThroughThePipe(t *testing.T) {
	rendered := testkit.Run(t, "", "helm", "template", "web", "testdata/two-handlers",
		"--set", "livenessProbe.httpGet.path=/healthz,livenessProbe.httpGet.port=http")
	testkit.Contains(t, testkit.Try(t, rendered, "kubectl", dryRun...).Stderr, "may not specify more than 1 handler type")

	repaired := testkit.Run(t, rendered, "probesmith", "patch", "--set", "liveness.httpGet={}")
	testkit.Contains(t, repaired, "# Source: two-handlers/templates/deployment.yaml")
	testkit.Contains(t, storedLiveness(t, repaired), `"httpGet":{"path":"/healthz","port":"http","scheme":"HTTP"},"initialDelaySeconds":15`)
}

func TestKubectlReadsSeveralFilesAsOneStream(t *testing.T) {
	pod := testkit.Write(t, t.TempDir()+"/pod.json", `{
		"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"},
		"spec": {"containers": [{"name": "a", "image": "a", "livenessProbe": {"grpc": {"port": 1}}}]}}`)
	stream := testkit.Run(t, "", "probesmith", "patch", "--set", "liveness.timeoutSeconds=5", pod, case1Manifest)
	if got := testkit.Run(t, stream, "kubectl", append(dryRun, "-o", "jsonpath={..timeoutSeconds} ")...); got != "5 5 " {
		t.Errorf("timeouts: %q", got)
	}
}
