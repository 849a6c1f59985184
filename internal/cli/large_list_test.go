package cli_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

// Each List has PADDING once. With enough of it, the List is read item by item.
var lists = map[string]string{
	"YAML as kubectl prints it": `apiVersion: v1
items:
- apiVersion: v1
  kind: Namespace
  metadata: {name: shop, annotations: {note: PADDING}}
# The pod.
- apiVersion: v1
  kind: Pod
  metadata:
    name: web
    namespace: shop
  spec:
    containers:
    - name: web
      image: web
      args:
      - |
        a \
        && b
      livenessProbe:
        httpGet:
          port: "80"

kind: List
metadata:
  resourceVersion: ""
`,
	"indented YAML after another document": `kind: Namespace
---
kind: List
items:
  - {kind: Namespace, metadata: {name: PADDING}}
  - kind: Pod
    metadata: {name: web}
    spec: {containers: [{name: web, image: web, livenessProbe: {tcpSocket: {port: "80"}}}]}`,
	"YAML whose items share an anchor": `kind: List
items:
- {kind: Namespace, metadata: {name: PADDING}}
- {kind: Pod, metadata: {name: old}, spec: {containers: [{name: old, image: web, livenessProbe: &probe {tcpSocket: {port: "80"}}}]}}
- {kind: Pod, metadata: {name: web}, spec: {containers: [{name: web, image: web, livenessProbe: *probe}]}}
`,
	"JSON as kubectl prints it": `{
    "apiVersion": "v1",
    "items": [
        {"kind": "Namespace", "metadata": {"name": "PADDING"}},
        {
            "kind": "Pod",
            "metadata": {"name": "web"},
            "spec": {
                "containers": [
                    {
                        "name": "web",
                        "image": "web",
                        "livenessProbe": {
                            "tcpSocket": {
                                "port": "80"
                            }
                        }
                    }
                ]
            }
        }
    ],
    "kind": "List"
}
`,
	"a PodList as the API server sends it": `{"kind":"PodList","apiVersion":"v1","metadata":{},"items":[` +
		`{"metadata":{"name":"web-0","ownerReferences":[{"apiVersion":"apps/v1","kind":"StatefulSet","name":"web","controller":true}]},` +
		`"spec":{"containers":[{"name":"web","image":"web","livenessProbe":{"tcpSocket":{"port":"80"}}}]}},` +
		`{"metadata":{"name":"other","annotations":{"note":"PADDING"}}}]}`,
	"a DeploymentList in YAML": `apiVersion: apps/v1
kind: DeploymentList
items:
- metadata: {name: other, annotations: {note: PADDING}}
- metadata: {name: web}
  spec:
    selector: {}
    template:
      spec: {containers: [{name: web, image: web, livenessProbe: {tcpSocket: {port: "80"}}}]}
`,
	"JSON in one line": `{"kind":"List","items":[{"kind":"Pod","metadata":{"name":"é"},"spec":{"containers":[{"name":"a","image":"a"}]}},` +
		`{"kind":"Pod","spec":{"containers":[{"name":"web","image":"web","livenessProbe":{"tcpSocket":{"port":"80"}}}]}},` +
		`{"kind":"Namespace","metadata":{"name":"PADDING"}}]}`,
}

func TestALargeListGivesWhatASmallOneDoes(t *testing.T) {
	padding := strings.Repeat("x", 1<<20)
	commands := []string{
		"lint -o json",
		"explain -o json",
		"patch -c web --set liveness.grpc.port=81 --set liveness.timeoutSeconds=5 --set startup.from=liveness",
	}
	for name, list := range lists {
		for _, small := range []string{list, strings.ReplaceAll(list, "\n", "\r\n")} {
			for _, command := range commands {
				want := run(t, small, strings.Fields(command)...)
				testkit.Contains(t, want.Stdout, "iveness")
				got := run(t, strings.Replace(small, "PADDING", padding, 1), strings.Fields(command)...)
				got.Stdout = strings.Replace(got.Stdout, padding, "PADDING", 1)
				testkit.Equal(t, name+": "+command, want, got)
			}
		}
	}
}

func TestTheItemsOfANamespaceListGiveTheirLabels(t *testing.T) {
	const policy = `{apiVersion: probesmith.dev/v1alpha1, kind: ClusterProbePolicy, metadata: {name: p}, spec: {
  target: {namespaceSelector: {matchLabels: {tier: gold}}}, containers: [{name: web, livenessProbe: {timeoutSeconds: 5}}]}}`
	const input = `{"kind": "NamespaceList", "apiVersion": "v1", "items": [
  {"metadata": {"name": "shop", "labels": {"tier": "gold"}, "annotations": {"note": "PADDING"}}}]}
{"kind": "Pod", "apiVersion": "v1", "metadata": {"name": "web", "namespace": "shop"},
  "spec": {"containers": [{"name": "web", "image": "web", "livenessProbe": {"tcpSocket": {"port": 80}}}]}}`
	policyFile := filepath.Join(t.TempDir(), "policy.yaml")
	testkit.Write(t, policyFile, policy)
	for _, padding := range []string{"x", strings.Repeat("x", 1<<20)} {
		got := run(t, strings.Replace(input, "PADDING", padding, 1), "patch", "-p", policyFile)
		testkit.Contains(t, got.Stderr, "timeoutSeconds 1 -> 5")
	}
}
