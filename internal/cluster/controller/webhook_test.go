package controller

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

func TestWhateverGoesWrongThePodIsAllowed(t *testing.T) {
	const create = `{"request":{"uid":"u","kind":{"kind":"Pod"},"operation":"CREATE","object":`
	for name, c := range map[string]struct {
		synced bool
		body   string
	}{
		"not yet synced":  {false, create + `{}}}`},
		"no body":         {true, ``},
		"no JSON":         {true, `<html>`},
		"no request":      {true, `{}`},
		"no pod":          {true, create + `{"spec":{"containers":7}}}}`},
		"too large":       {true, create + `"` + strings.Repeat("x", largestRequest) + `"}}`},
		"a panic (cache)": {true, create + `{}}}`},
	} {
		m := &mutator{view: &view{}, stopping: t.Context()}
		answer := httptest.NewRecorder()
		m.view.synced.Store(c.synced)
		m.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/mutate", strings.NewReader(c.body)))
		response := testkit.Decode[admissionv1.AdmissionReview](t, answer.Body.String()).Response
		if answer.Code != http.StatusOK || !response.Allowed || response.Patch != nil {
			t.Errorf("%s: %d %s", name, answer.Code, answer.Body)
		}
	}
}

func patched(t *testing.T, pod *corev1.Pod) string {
	t.Helper()
	policies, errs := policy.Read(&source.File{Text: []byte(`
apiVersion: probesmith.dev/v1alpha1
kind: ProbePolicy
metadata: {name: p}
spec: {containers: [{name: app, livenessProbe: {timeoutSeconds: 5}}]}
`)})
	if errs != nil {
		t.Fatal(errs)
	}
	decisions, trace := admission.Admit(admission.Read(pod), policy.NewSet(policies, ""), &model.Subject{})
	patch, err := patchFor(pod, decisions, trace)
	if err != nil {
		t.Fatal(err)
	}
	return string(patch)
}

func TestThePatchTouchesOnlyWhatChanges(t *testing.T) {
	pod := testkit.Decode[corev1.Pod](t, `{"spec": {
		"initContainers": [{"name": "a"}],
		"containers": [{"name": "b"}, {"name": "app", "livenessProbe": {"grpc": {"port": 1}}}]}}`)
	const change = `[{"op":"add","path":"/spec/containers/1/livenessProbe/timeoutSeconds","value":5}`
	const trace = `{"op":"add","path":"/metadata/annotations","value":{"probesmith.dev/trace":"{\"version\":1,`
	testkit.Contains(t, patched(t, &pod), change+","+trace)

	// One more annotation would take the pod over the API server's limit.
	pod.Annotations = map[string]string{"a": strings.Repeat("x", 256<<10-10)}
	testkit.Equal(t, "the patch", change+"]", patched(t, &pod))
}

// ask sends the creation of a pod, given as YAML, to the webhook.
func (f *fixture) ask(pod string, dryRun bool) *admissionv1.AdmissionResponse {
	object, err := yaml.YAMLToJSON([]byte(pod))
	if err != nil {
		f.t.Fatal(err)
	}
	const review = `{"request": {
		"uid": "u", "kind": {"kind": "Pod"}, "operation": "CREATE", "namespace": "shop", "dryRun": %t, "object": %s}}`
	body := strings.NewReader(fmt.Sprintf(review, dryRun, object))
	answer := httptest.NewRecorder()
	webhook := &mutator{view: f.view, stopping: f.t.Context()}
	webhook.ServeHTTP(answer, httptest.NewRequestWithContext(f.t.Context(), http.MethodPost, "/mutate", body))
	response := testkit.Decode[admissionv1.AdmissionReview](f.t, answer.Body.String()).Response
	testkit.Equal(f.t, "the answer", "u true", fmt.Sprint(response.UID, " ", response.Allowed))
	return response
}

const (
	labelledNamespace = "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {tier: gold}}}"
	replicaSet        = `
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web-1, namespace: shop, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, controller: true}]}
`
	deployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, ownerReferences: [{apiVersion: example.com/v1, kind: Shop, name: main}]}
`
	// targetedPolicy takes the fields of its target.
	targetedPolicy = `
apiVersion: probesmith.dev/v1alpha1
kind: ClusterProbePolicy
metadata: {name: p}
spec:
  target: {%s}
  containers: [{name: app, livenessProbe: {timeoutSeconds: 5}}]
`
)

func TestTheWebhookTestsATargetAgainstThePodsOwners(t *testing.T) {
	pod := readyPod("generateName: web-1-, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-1, controller: true}]", 1)
	for target, want := range map[string]bool{
		"namespaceSelector: {}, kinds: [Deployment], names: [web]": true,
		"namespaceSelector: {}, kinds: [Shop], names: [main]":      true,
		"namespaceSelector: {}, kinds: [StatefulSet]":              false,
		"namespaceSelector: {matchLabels: {tier: gold}}":           true,
		"namespaceSelector: {matchLabels: {tier: tin}}":            false,
	} {
		f := newFixture(t, labelledNamespace, replicaSet, deployment, fmt.Sprintf(targetedPolicy, target))
		testkit.Equal(t, target, want, strings.Contains(string(f.ask(pod, false).Patch), `timeoutSeconds","value":5`))
	}
}

func TestTheWebhookAddsAndRemovesWholeProbes(t *testing.T) {
	swap := policyWith("swap", "containers: [{name: app, livenessProbe: {strategy: Remove}, readinessProbe: {grpc: {port: 1}}}]")
	patch := newFixture(t, swap).ask(readyPod("name: web, annotations: {a: b}", 1), false).Patch
	testkit.Contains(t, string(patch),
		`{"op":"remove","path":"/spec/containers/0/livenessProbe"}`,
		`{"op":"add","path":"/spec/containers/0/readinessProbe","value":{"grpc":{"port":1`,
		`{"op":"add","path":"/metadata/annotations/probesmith.dev~1trace"`)
}

func TestAForgedTraceIsRemoved(t *testing.T) {
	patch := newFixture(t).ask(readyPod("name: web, annotations: {probesmith.dev/trace: forged}", 1), false).Patch
	testkit.Equal(t, "the patch", `[{"op":"remove","path":"/metadata/annotations/probesmith.dev~1trace"}]`, string(patch))
}

func TestAMirrorPodIsLeftAlone(t *testing.T) {
	mirror := readyPod("name: web, annotations: {kubernetes.io/config.mirror: a}", 1)
	testkit.Equal(t, "the patch", nil, newFixture(t, slow).ask(mirror, false).Patch)
}

func TestAPingCountsOnlyInADryRun(t *testing.T) {
	f := newFixture(t, slow)
	policies, _ := f.view.policies(t.Context())
	ping := readyPod("name: web, annotations: {probesmith.dev/ping: ''}", 1)
	testkit.Equal(t, "in a dry run", []string{admission.PingPrefix + policies.Digest("shop")}, f.ask(ping, true).Warnings)
	testkit.Contains(t, string(f.ask(ping, false).Patch), `timeoutSeconds","value":5`)
}
