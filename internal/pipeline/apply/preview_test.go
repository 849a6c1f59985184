package apply_test

import (
	"fmt"
	"testing"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

// stored returns a cluster with one ClusterProbePolicy. Its namespace selector and its liveness override are given as JSON.
func stored(t *testing.T, name, namespaces, liveness string) *policy.Stored {
	text := fmt.Sprintf(`{
		"metadata": {"name": %q, "generation": 1},
		"spec": {"target": {"namespaceSelector": %s}, "containers": [{"name": "app", "livenessProbe": %s}]}
	}`, name, namespaces, liveness)
	return policy.NewStored([]v1alpha1.ClusterProbePolicy{testkit.Decode[v1alpha1.ClusterProbePolicy](t, text)}, nil)
}

// preview returns the liveness probe that a pod would get from a cluster and a policy named "mine", and the findings.
func preview(t *testing.T, manifest string, inCluster *policy.Stored) (probe, findings string) {
	t.Helper()
	const mine = "target: {namespaceSelector: {}}, containers: [{name: app, livenessProbe: {periodSeconds: 15}}]"
	applier := pipelinetest.Policies(t, policyOf("ClusterProbePolicy", "name: mine", mine))
	applier.Preview(inCluster)
	resolutions, found := applier.Resolve(pipelinetest.OnlyPod(t, stream(manifest)))
	liveness := resolutions[0].After[engine.Liveness]
	return pipelinetest.Written(&liveness.Written), pipelinetest.Findings(append(found, applier.Finish()...))
}

// runningPod came with a timeout of 2 s, and the policy "mine" has made that 5 s.
const runningPod = `apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
  annotations:
    probesmith.dev/trace: >-
      {"version": 1, "policies": ["ClusterProbePolicy/mine"], "containers": {"app": {"liveness": {
      "original": {"tcpSocket": {"port": 80}, "timeoutSeconds": 2}, "setBy": {"timeoutSeconds": "ClusterProbePolicy/mine"}}}}}
spec:
  containers: [{name: app, image: app, livenessProbe: {tcpSocket: {port: 80}, timeoutSeconds: 5}}]
`

func TestAPreviewStartsFromTheProbesThatAPodCameWith(t *testing.T) {
	const everywhere, threshold = `{}`, `{"failureThreshold": 9}`
	for name, tt := range map[string]struct {
		inCluster     *policy.Stored
		want, warning string
	}{
		"another policy stays": {
			inCluster: stored(t, "theirs", everywhere, threshold),
			want:      "tcpSocket port=80 periodSeconds=15 timeoutSeconds=2 failureThreshold=9",
		},
		"one of the same name is replaced": {
			inCluster: stored(t, "mine", everywhere, threshold),
			want:      "tcpSocket port=80 periodSeconds=15 timeoutSeconds=2",
		},
		"an override that is refused is skipped, as the webhook would": {
			inCluster: stored(t, "theirs", everywhere, `{"tcpSocket": {"port": "undeclared"}}`),
			want:      "tcpSocket port=80 periodSeconds=15 timeoutSeconds=2",
		},
		"a policy in doubt is left out": {
			inCluster: stored(t, "theirs", `{"matchLabels": {"tier": "prod"}}`, threshold),
			want:      "tcpSocket port=80 periodSeconds=15 timeoutSeconds=2",
			warning:   "the preview leaves this policy out",
		},
	} {
		probe, findings := preview(t, runningPod, tt.inCluster)
		testkit.Equal(t, name, tt.want, probe)
		testkit.Equal(t, name+" has findings: "+findings, tt.warning != "", findings != "")
		testkit.Contains(t, findings, tt.warning)
	}
}
