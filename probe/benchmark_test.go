package probe_test

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/probe"
	"github.com/probesmith/probesmith/probe/internal/expect"
)

// mergeWithApimachinery is how operators apply a patch without this package.
func mergeWithApimachinery(base *corev1.PodTemplateSpec, patch []byte) (*corev1.PodTemplateSpec, error) {
	original, err := json.Marshal(base)
	if err != nil {
		return nil, err
	}
	patched, err := strategicpatch.StrategicMergePatch(original, patch, corev1.PodTemplateSpec{})
	if err != nil {
		return nil, err
	}
	merged := &corev1.PodTemplateSpec{}
	err = utiljson.Unmarshal(patched, merged)
	return merged, err
}

func toJSON(t testing.TB, text string) []byte {
	t.Helper()
	converted, err := yaml.YAMLToJSON([]byte(text))
	expect.NoError(t, err)
	return converted
}

// BenchmarkOverride makes the same change in three ways, and reports the median time of each.
func BenchmarkOverride(b *testing.B) {
	const overrides = "livenessProbe: {timeoutSeconds: 5, failureThreshold: 6}, readinessProbe: {httpGet: {path: /readyz}}"
	base := realisticTemplate(b)
	patch := toJSON(b, string(serverPatch(overrides)))
	change := probe.Change{Container: "server", Overrides: expect.Decode[*probe.OverrideSet](b, "{"+overrides+"}")}
	want, err := mergeWithApimachinery(base, patch)
	expect.NoError(b, err)

	ways := map[string]func() *corev1.PodTemplateSpec{
		"StrategicMergePatch": func() *corev1.PodTemplateSpec {
			got, _ := mergeWithApimachinery(base, patch)
			return got
		},
		"ApplyToTemplate": func() *corev1.PodTemplateSpec {
			got, _ := probe.ApplyToTemplate(base, change)
			return got
		},
		"MergePodTemplate": func() *corev1.PodTemplateSpec {
			got, _ := probe.MergePodTemplate(base, patch)
			return got
		},
	}

	// The ways take turns, so that a busy spell hits them alike.
	const calls = 2000
	times := map[string][]time.Duration{}
	for range b.N {
		for name, apply := range ways {
			expect.Equal(b, name, want, apply())
			start := time.Now()
			for range calls {
				apply()
			}
			times[name] = append(times[name], time.Since(start)/calls)
		}
	}
	for name, samples := range times {
		slices.Sort(samples)
		median := samples[len(samples)/2]
		b.ReportMetric(float64(median)/float64(time.Microsecond), name+"-µs")
	}
}
