package controller

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/probesmith/probesmith/internal/testkit"
)

func TestACachedPodHasOnlyWhatIsRead(t *testing.T) {
	pod := testkit.DecodeYAML[corev1.Pod](t, `
metadata:
  name: web
  annotations: {probesmith.dev/trace: a, kuma.io/virtual-probes-port: "9000", other: b}
spec:
  nodeName: node
  containers:
    - name: app
      image: app
      livenessProbe: {grpc: {port: 1}}
      env:
        - {name: PASSWORD, value: hunter2}
        - {name: TOKEN, valueFrom: {secretKeyRef: {name: a, key: b}}}
        - {name: ISTIO_KUBE_APP_PROBERS, value: "{}"}
status:
  conditions: [{type: Initialized, status: "True"}, {type: Ready, status: "True"}]
  containerStatuses: [{name: app, ready: true}]
`)
	want := testkit.DecodeYAML[corev1.Pod](t, `
metadata:
  name: web
  annotations: {probesmith.dev/trace: a, kuma.io/virtual-probes-port: "9000"}
spec:
  containers:
    - name: app
      livenessProbe: {grpc: {port: 1}}
      env: [{name: TOKEN, valueFrom: {}}, {name: ISTIO_KUBE_APP_PROBERS, value: "{}"}]
status:
  conditions: [{type: Ready, status: "True"}]
`)
	testkit.Equal(t, "the pod", want, slimPod(&pod))
}

func TestANamespaceKeepsItsLabelsAndAWorkloadItsOwners(t *testing.T) {
	for whole, want := range map[string]string{
		"{name: shop, labels: {a: b}, annotations: {c: d}}":                     "{name: shop, labels: {a: b}}",
		"{name: w, namespace: s, labels: {a: b}, ownerReferences: [{name: c}]}": "{name: w, namespace: s, ownerReferences: [{name: c}]}",
	} {
		object := &metav1.PartialObjectMetadata{ObjectMeta: testkit.DecodeYAML[metav1.ObjectMeta](t, whole)}
		_, err := slim(object)
		testkit.Equal(t, "slimming", nil, err)
		testkit.Equal(t, whole, testkit.DecodeYAML[metav1.ObjectMeta](t, want), object.ObjectMeta)
	}
}
