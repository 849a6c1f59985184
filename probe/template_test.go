package probe_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/probe"
	"github.com/probesmith/probesmith/probe/engine"
	"github.com/probesmith/probesmith/probe/internal/expect"
)

// serverPatch returns a patch that gives some fields of the container "server".
func serverPatch(fields string) []byte {
	return []byte("spec: {containers: [{name: server, " + fields + "}]}")
}

func TestMergePodTemplate(t *testing.T) {
	const timings = "initialDelaySeconds: 30, periodSeconds: 20"
	tests := []struct {
		// fields starts with the key of the probe that is compared with want.
		fields string
		want   string
	}{
		{
			fields: "livenessProbe: {grpc: {port: 1}}",
			want:   "{grpc: {port: 1}, " + timings + "}",
		},
		{
			fields: "livenessProbe: {grpc: {}, tcpSocket: null}",
			want:   "{grpc: {port: 7233}, " + timings + "}",
		},
		{
			fields: "livenessProbe: {grpc: {}, tcpSocket: {$patch: delete}}",
			want:   "{grpc: {port: 7233}, " + timings + "}",
		},
		{
			fields: "livenessProbe: {$patch: replace, exec: {command: [a]}}",
			want:   "{exec: {command: [a]}}",
		},
		{
			fields: "livenessProbe: {$patch: replace, grpc: {}, tcpSocket: null}",
			want:   "{grpc: {port: 7233}}",
		},
		{
			fields: "livenessProbe: {$patch: replace, timeoutSeconds: 2}",
			want:   "{tcpSocket: {port: rpc}, timeoutSeconds: 2}",
		},
		{
			fields: "livenessProbe: {$retainKeys: [grpc, periodSeconds], grpc: {}}",
			want:   "{grpc: {port: 7233}, periodSeconds: 20}",
		},
		{
			fields: "livenessProbe: {periodSeconds: null, initialDelaySeconds: 0}",
			want:   "{tcpSocket: {port: rpc}}",
		},
		{
			fields: "livenessProbe: {$patch: delete}",
			want:   "null",
		},
		{
			fields: "livenessProbe: null",
			want:   "null",
		},
		{
			fields: "readinessProbe: {httpGet: {scheme: null, path: /a}}",
			want:   "{httpGet: {port: http, path: /a}}",
		},
		{
			fields: "readinessProbe: {httpGet: {$patch: replace, path: /a}}",
			want:   "{httpGet: {port: http, path: /a}}",
		},
		{
			fields: "startupProbe: {grpc: {port: 1}}",
			want:   "{grpc: {port: 1}}",
		},
		{
			fields: "livenessProbe: {tcpSocket: {port: new}}, ports: [{name: new, containerPort: 1}]",
			want:   "{tcpSocket: {port: new}, " + timings + "}",
		},
	}
	for _, tt := range tests {
		base := realisticTemplate(t)
		got, err := probe.MergePodTemplate(base, serverPatch(tt.fields))
		expect.NoError(t, err)

		key, _, _ := strings.Cut(tt.fields, ":")
		k, _ := engine.ParseKind(key)
		expect.Equal(t, tt.fields, expect.Decode[*corev1.Probe](t, tt.want), *k.In(&got.Spec.Containers[0]))
		expect.Equal(t, "the base", realisticTemplate(t), base)
	}
}

func expectRefusal(t *testing.T, patch []byte, want string) {
	t.Helper()
	got, err := probe.MergePodTemplate(realisticTemplate(t), patch)
	if got != nil || !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("%s:\nwant the error %s\n got %v", patch, want, err)
	}
}

func TestMergePodTemplateNamesTheFieldOfABadProbe(t *testing.T) {
	refusals := map[string]string{
		"livenessProbe: {periodSeconds: 0}":            "livenessProbe.periodSeconds: Invalid value",
		"livenessProbe: {successThreshold: 2}":         "livenessProbe.successThreshold",
		"livenessProbe: {periodSeconds: '5'}":          "livenessProbe.periodSeconds: Invalid value",
		"livenessProbe: {periodSeconds: 4294967301}":   "livenessProbe.periodSeconds: Invalid value",
		"livenessProbe: {PeriodSeconds: 5}":            "livenessProbe.PeriodSeconds",
		"livenessProbe: {grpc: {prot: 5}}":             "livenessProbe.grpc.prot",
		"livenessProbe: {grpc: {}, httpGet: {}}":       "livenessProbe.grpc",
		"livenessProbe: {tcpSocket: null}":             "livenessProbe: Invalid value: the probe has no handler",
		"livenessProbe: {tcpSocket: {port: null}}":     "livenessProbe.tcpSocket.port",
		"livenessProbe: {$patch: {a: b}}":              "livenessProbe.$patch",
		"livenessProbe: fast":                          "livenessProbe",
		"livenesProbe: {}":                             "livenesProbe",
		"startupProbe: {periodSeconds: 5}":             "startupProbe",
		"name: sever, startupProbe: {grpc: {port: 1}}": `name: Not found: "sever"`,
		"livenessProbe: {grpc: 5}":                     "livenessProbe.grpc: Invalid value: must be an object",
		"livenessProbe: {grpc: {service: 5}}":          "livenessProbe.grpc.service: Invalid value: must be of type string",
		"livenessProbe: {port: 5}":                     "livenessProbe.port: Forbidden: unknown field",
	}
	for fields, want := range refusals {
		expectRefusal(t, serverPatch(fields), "spec.containers[0]."+want)
	}
}

func TestMergePodTemplateRefusesAPatchThatItCannotApply(t *testing.T) {
	refusals := map[string]string{
		"[{op: remove, path: /spec}]":                                                "reading the patch",
		"spec: {containers: [":                                                       "reading the patch",
		"spec: {hostNetwork: often}":                                                 "merging the patch",
		"spec: {ephemeralContainers: [{name: a, livenessProbe: {}}]}":                "an ephemeral container may not have probes",
		"spec: {initContainers: [{name: migrate, startupProbe: {grpc: {port: 1}}}]}": "unless it is a sidecar",
	}
	for patch, want := range refusals {
		expectRefusal(t, []byte(patch), want)
	}
}

func FuzzMergePodTemplate(f *testing.F) {
	f.Add(string(serverPatch("livenessProbe: {$retainKeys: [grpc], grpc: {$patch: replace, port: 1}, tcpSocket: null}")))
	f.Add(`{"spec":{"initContainers":[{"name":"proxy","startupProbe":null},{"name":{}}]}}`)
	f.Add(`{"spec":{"template":{},"containers":[{"name":"server","limits":{},"ports":{"a":[]}}]}}`)
	base := realisticTemplate(f)
	f.Fuzz(func(t *testing.T, patch string) {
		merged, err := probe.MergePodTemplate(base, []byte(patch))
		if (merged == nil) == (err == nil) {
			t.Fatalf("want a template or an error, got %v and %v", merged, err)
		}
	})
}
