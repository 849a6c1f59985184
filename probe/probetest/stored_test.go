package probetest_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/probe/internal/expect"
	"github.com/probesmith/probesmith/probe/probetest"
)

// serviceTemplate has a liveness probe with the numbers that Temporal's operator gives.
func serviceTemplate(t *testing.T) *corev1.PodTemplateSpec {
	t.Helper()
	return expect.Decode[*corev1.PodTemplateSpec](t, `
metadata: {labels: {app: service}}
spec:
  containers:
    - name: service
      image: service:1
      args: [start]
      ports: [{name: rpc, containerPort: 7233}]
      livenessProbe: {tcpSocket: {port: rpc}, initialDelaySeconds: 150, periodSeconds: 10, timeoutSeconds: 1}
      readinessProbe: {httpGet: {port: 1, httpHeaders: [{name: Token, value: secret}]}}`)
}

func TestCompareStored(t *testing.T) {
	service := func(fields string) string { return "{spec: {containers: [{name: service, " + fields + "}]}}" }
	tests := []struct {
		name  string
		old   probetest.Apply
		patch string
		// want has the start of each difference's detail.
		want []string
	}{
		{
			name:  "plain numbers mean the same",
			old:   probetest.StrategicMergeOverBase,
			patch: service("livenessProbe: {initialDelaySeconds: 0, timeoutSeconds: 5}"),
		},
		{
			name:  "replace drops a delay that decoding over the base kept",
			old:   probetest.StrategicMergeOverBase,
			patch: service("livenessProbe: {$patch: replace, tcpSocket: null, grpc: {port: 7233}}"),
			want:  []string{"container service: livenessProbe.initialDelaySeconds changes from 150 to 0"},
		},
		{
			name:  "replace means the same where the result was decoded afresh",
			patch: service("livenessProbe: {$patch: replace, grpc: {port: 7233}}"),
		},
		{
			name:  "a stored zero is refused",
			patch: service("livenessProbe: {periodSeconds: 0}"),
			want:  []string{"it is now refused: spec.containers[0].livenessProbe.periodSeconds"},
		},
		{
			name:  "a patch that was dropped is refused",
			patch: "{spec: {livenessProbe: {periodSeconds: 5}}}",
			want:  []string{"it is now refused: spec.livenessProbe"},
		},
		{
			name:  "a second handler evicts the first",
			patch: service("livenessProbe: {grpc: {port: 7233}}"),
			want:  []string{"container service: the handler of livenessProbe changes from tcpSocket and grpc to grpc"},
		},
		{
			name:  "a port's name works with grpc",
			patch: service("livenessProbe: {grpc: {port: rpc}}"),
			want:  []string{"it was refused, and now applies"},
		},
		{
			name:  "what was refused and still is has not changed",
			patch: service("livenessProbe: fast"),
		},
		{
			name:  "a null takes effect",
			old:   probetest.StrategicMergeOverBase,
			patch: service("livenessProbe: null, readinessProbe: {httpGet: {httpHeaders: null}}, args: null"),
			want: []string{
				"container service: livenessProbe is now removed",
				"container service: readinessProbe.httpGet.httpHeaders changes",
				"container service: fields other than its probes change",
			},
		},
		{
			name:  "a sidecar no longer gets the fields of the container that it was decoded over",
			old:   probetest.StrategicMergeOverBase,
			patch: "{metadata: {labels: null}, spec: {containers: [{name: sidecar, image: a}]}}",
			want: []string{
				"container sidecar: livenessProbe is now removed",
				"container sidecar: readinessProbe is now removed",
				"container sidecar: fields other than its probes change",
				"the pod template changes outside its containers",
			},
		},
		{
			name:  "an operator that ignored the field",
			old:   func(base *corev1.PodTemplateSpec, _ []byte) (*corev1.PodTemplateSpec, error) { return base, nil },
			patch: "{spec: {containers: [{name: service, startupProbe: {grpc: {port: 1}}}, {name: sidecar, image: a}]}}",
			want: []string{
				"the containers change from [service] to [service sidecar]",
				"container service: startupProbe is now added",
			},
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			migration := probetest.Migration{Path: "patch", Base: serviceTemplate(t), Old: tt.old}
			comparison, err := probetest.CompareStored([]byte("patch: "+tt.patch), migration)
			expect.NoError(t, err)

			expect.Equal(t, "the base", serviceTemplate(t), migration.Base)
			if comparison.Compared != 1 || len(comparison.Differences) != len(tt.want) {
				t.Fatalf("want %q, got %+v", tt.want, comparison)
			}
			for i, difference := range comparison.Differences {
				if !strings.HasPrefix(difference.Detail, tt.want[i]) || strings.Contains(difference.Detail, "secret") {
					t.Errorf("want %q, got %q", tt.want[i], difference.Detail)
				}
			}
		})
	}
}

func TestCheckStoredFindsOverridesInListsAndStreams(t *testing.T) {
	stored := writeFile(t, "stored.yaml", `
kind: List
items:
  - metadata: {name: a, namespace: prod}
    spec:
      services:
        frontend: {patch: {replicas: 1}}
        history: {patch: {}}
        worker: {patch: null}
        enabled: true
  - metadata: {name: no-overrides}
---
# an empty document
---
metadata: {name: b}
spec:
  services:
    pools: [{}, {patch: {replicas: 1}}]
`)
	r := &recorder{TB: t}
	probetest.CheckStored(r, stored, probetest.Migration{Path: "spec.services.*.patch"})

	expect.Equal(t, "the number of failures", 2, strings.Count(r.failures, "\n"))
	expect.Contains(t, r.failures,
		"prod/a: spec.services.frontend.patch: it is now refused",
		"\nb: spec.services.pools[1].patch: it is now refused",
	)
}

func TestCheckStoredDoesNotPassOnWhatItCouldNotCompare(t *testing.T) {
	failures := map[string]string{
		"spec: {pacth: {}}": "has no override at the path",
		"spec: [":           "reading the resources",
		"items: [5]":        "reading the resources",
	}
	for text, want := range failures {
		r := &recorder{TB: t}
		probetest.CheckStored(r, writeFile(t, "stored.yaml", text), probetest.Migration{Path: "spec.patch"})
		expect.Contains(t, r.failures, want)
	}
}
