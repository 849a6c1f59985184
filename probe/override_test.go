package probe_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/probesmith/probesmith/probe"
	"github.com/probesmith/probesmith/probe/internal/expect"
)

// An operator that updates its resource writes the overrides back. A list that
// is not given must not become null, and an empty one must not be lost.
func TestOverridesSurviveBeingStored(t *testing.T) {
	stored := []string{
		`{"exec":{}}`,
		`{"exec":{"command":[]}}`,
		`{"exec":{"command":["a"]},"strategy":"Replace"}`,
		`{"httpGet":{}}`,
		`{"httpGet":{"httpHeaders":[]}}`,
		`{"httpGet":{"path":"/","port":"a","host":"","scheme":"","httpHeaders":[{"name":"A","value":"b"}],"protocol":""}}`,
		`{"initialDelaySeconds":0,"grpc":{"port":1,"service":"","mode":"TLS"},"$patch":"replace"}`,
		`{"terminationGracePeriodSeconds":1,"tcpSocket":{"port":1,"host":"a"}}`,
	}
	for _, text := range stored {
		override := expect.Decode[*probe.Override](t, text)
		expect.Equal(t, "as JSON", text, expect.JSON(t, override.DeepCopy()))

		unstructured, err := runtime.DefaultUnstructuredConverter.ToUnstructured(override)
		expect.NoError(t, err)
		withSortedKeys := string(toJSON(t, text))
		expect.Equal(t, "as unstructured", withSortedKeys, expect.JSON(t, unstructured))
	}
}

func TestTheEncoderDecidesWhetherToEscapeHTML(t *testing.T) {
	command := probe.Exec{Command: []string{"a&b"}}
	expect.Equal(t, "by default", `{"command":["a\u0026b"]}`, expect.JSON(t, command))

	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	expect.NoError(t, encoder.Encode(command))
	expect.Equal(t, "without escaping", `{"command":["a&b"]}`+"\n", text.String())
}

func TestDefaultsSurviveJSON(t *testing.T) {
	expect.Equal(t, "the defaults", declared, expect.Decode[*probe.Defaults](t, expect.JSON(t, declared)))
}

func TestACopyOfASetSharesNothing(t *testing.T) {
	const numbers = "{initialDelaySeconds: 1, periodSeconds: 1, timeoutSeconds: 1, " +
		"successThreshold: 1, failureThreshold: 1, terminationGracePeriodSeconds: 1}"
	text := fmt.Sprintf("{livenessProbe: %[1]s, readinessProbe: %[1]s, startupProbe: %[1]s}", numbers)
	timings := expect.Decode[*probe.TimingSet](t, text)
	overrides := expect.Decode[*probe.OverrideSet](t, text)

	timingsCopy := timings.DeepCopy()
	overridesCopy := overrides.DeepCopy()
	*timings.StartupProbe.PeriodSeconds = 2
	*overrides.StartupProbe.PeriodSeconds = 2
	expect.Equal(t, "the copied timings", expect.Decode[*probe.TimingSet](t, text), timingsCopy)
	expect.Equal(t, "the copied overrides", expect.Decode[*probe.OverrideSet](t, text), overridesCopy)
}

// This test runs with an old k8s.io/api and with a new one, and expects of each what it can do.
func TestAnAlphaFieldIsSetOrRefused(t *testing.T) {
	tests := []struct {
		path  string
		base  string
		set   string
		clear string
		// want is how the field stands in the probe's JSON.
		want string
	}{
		{
			path:  "httpGet.protocol",
			base:  "{httpGet: {port: 1}}",
			set:   "{httpGet: {port: 1, protocol: HTTP2}}",
			clear: "{httpGet: {protocol: ''}}",
			want:  `"protocol":"HTTP2"`,
		},
		{
			path:  "grpc.mode",
			base:  "{grpc: {port: 1}}",
			set:   "{grpc: {port: 1, mode: TLS}}",
			clear: "{grpc: {mode: ''}}",
			want:  `"mode":"TLS"`,
		},
	}
	for _, tt := range tests {
		t.Run(tt.path, func(t *testing.T) {
			var withField corev1.Probe
			expect.NoError(t, json.Unmarshal(toJSON(t, tt.set), &withField))
			apiHasField := strings.Contains(expect.JSON(t, withField), tt.want)

			base := expect.Decode[*corev1.Probe](t, tt.base)
			path := field.NewPath("spec", "check")
			got, result := probe.ApplyToProbe(probe.Liveness, base, nil, expect.Decode[*probe.Override](t, tt.set), path)
			merged, err := probe.MergePodTemplate(realisticTemplate(t), serverPatch("livenessProbe: "+tt.set))
			if apiHasField {
				expect.Equal(t, "the probe", &withField, got)
				expect.Equal(t, "errors", "", errorPaths(result))
				expect.NoError(t, err)
				expect.Contains(t, expect.JSON(t, merged), tt.want)
			} else {
				expect.Equal(t, "the probe", base, got)
				expect.Equal(t, "errors", "spec.check."+tt.path, errorPaths(result))
				expect.Contains(t, fmt.Sprint(err), "livenessProbe."+tt.path, "k8s.io/api")
			}

			kept, _ := probe.ApplyToProbe(probe.Liveness, &withField, nil, &probe.Timing{}, path)
			expect.Equal(t, "a base with the field", &withField, kept)
			cleared, result := probe.ApplyToProbe(probe.Liveness, &withField, nil, expect.Decode[*probe.Override](t, tt.clear), path)
			expect.Equal(t, "the cleared probe", base, cleared)
			expect.Equal(t, "errors on clearing", "", errorPaths(result))
		})
	}
}
