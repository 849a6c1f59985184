//go:build e2e

package cluster

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/testkit"
)

// injectMesh does to the liveness probe of a pod's first container what Istio's injector does.
func injectMesh(w http.ResponseWriter, r *http.Request) {
	var review admissionv1.AdmissionReview
	var p corev1.Pod
	if json.NewDecoder(r.Body).Decode(&review) != nil || json.Unmarshal(review.Request.Object.Raw, &p) != nil {
		return
	}
	const path = "/app-health/app/livez"
	rewritten := *p.Spec.Containers[0].LivenessProbe
	kept, _ := json.Marshal(map[string]corev1.Probe{path: {ProbeHandler: rewritten.ProbeHandler, TimeoutSeconds: rewritten.TimeoutSeconds}})
	rewritten.ProbeHandler = corev1.ProbeHandler{}
	numbers, _ := json.Marshal(&rewritten)
	patch := fmt.Appendf(nil, `[
		{"op": "add", "path": "/spec/containers/0/livenessProbe", "value": %s},
		{"op": "add", "path": "/spec/containers/0/livenessProbe/httpGet", "value": {"path": %q, "port": 15020}},
		{"op": "add", "path": "/spec/containers/-", "value": {
			"name": "istio-proxy",
			"image": "lab.local/busybox:1",
			"command": ["sleep", "999"],
			"readinessProbe": {"exec": {"command": ["true"]}},
			"env": [{"name": "ISTIO_KUBE_APP_PROBERS", "value": %q}]}}]`, numbers, path, kept)
	review.Response = &admissionv1.AdmissionResponse{
		UID:       review.Request.UID,
		Allowed:   true,
		Patch:     patch,
		PatchType: new(admissionv1.PatchTypeJSONPatch),
	}
	_ = json.NewEncoder(w).Encode(&review)
}

// meshWebhook takes a name, a URL, a CA bundle and a namespace.
const meshWebhook = `
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: %s}
webhooks:
  - name: mesh.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {url: %q, caBundle: %s}
    objectSelector: {matchLabels: {app: web}}
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s}}
    rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
`

// meshPolicy has an entry for the proxy too.
const meshPolicy = `
apiVersion: probesmith.dev/v1alpha1
kind: ProbePolicy
metadata: {name: grpc}
spec:
  containers:
    - {name: app, livenessProbe: {grpc: {port: 7233}, timeoutSeconds: 9}}
    - {name: istio-proxy, readinessProbe: {timeoutSeconds: 9}}
`

func TestAMesh(t *testing.T) {
	needsLab(t, "the API server must reach a webhook on the test's loopback")
	t.Parallel()
	for name, c := range map[string]struct{ webhook, probe, reason string }{
		"later":   {"istio-sidecar-injector", `(?s)"timeoutSeconds":9.*grpc`, "InjectedLater"},
		"earlier": {"00-early-mesh", `(?s)"timeoutSeconds":1.*httpGet`, "RewrittenByMesh"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSpace(t)
			mesh := httptest.NewTLSServer(http.HandlerFunc(injectMesh))
			defer mesh.Close()
			bundle := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: mesh.Certificate().Raw})
			s.apply(fmt.Sprintf(meshWebhook, c.webhook, mesh.URL, base64.StdEncoding.EncodeToString(bundle), s.name), meshPolicy)
			sample := pod("name: sample, labels: {app: web}", httpProbe)
			s.awaitAdmitted(sample, "/app-health/")
			s.awaitAdmitted(sample, "ProbePolicy/grpc")

			s.apply(workload("Deployment", "web", "", "", "livenessProbe: {httpGet: {port: http}, initialDelaySeconds: 999}"))
			s.await("pods", "{..livenessProbe}{..env}", c.probe)
			const status = counts + " {..skipReasons[*].reason} {.status.conditions[*].status}"
			s.await("probepolicy/grpc", status, "^1 0 0 1 "+c.reason+" True False True$")
			testkit.Equal(t, "the plan", "", s.probesmith("rollout", "--all", "--dry-run"))
			testkit.Equal(t, "drift", "", s.probesmith("drift", "--live"))
		})
	}
}
