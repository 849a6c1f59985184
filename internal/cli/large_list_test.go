package cli_test

import (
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
