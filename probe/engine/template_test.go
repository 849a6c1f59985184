package engine_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

func TestMergePodTemplate(t *testing.T) {
	const timings = "initialDelaySeconds: 30, periodSeconds: 20"
	for fields, want := range map[string]string{
		"livenessProbe: {grpc: {port: 1}}":                                                "{grpc: {port: 1}, " + timings + "}",
		"livenessProbe: {grpc: {}, tcpSocket: null}":                                      "{grpc: {port: 7233}, " + timings + "}",
		"livenessProbe: {grpc: {}, tcpSocket: {$patch: delete}}":                          "{grpc: {port: 7233}, " + timings + "}",
		"livenessProbe: {$patch: replace, exec: {command: [a]}}":                          "{exec: {command: [a]}}",
		"livenessProbe: {$patch: replace, grpc: {}, tcpSocket: null}":                     "{grpc: {port: 7233}}",
		"livenessProbe: {$patch: replace, timeoutSeconds: 2}":                             "{tcpSocket: {port: rpc}, timeoutSeconds: 2}",
		"livenessProbe: {$retainKeys: [grpc, periodSeconds], grpc: {}}":                   "{grpc: {port: 7233}, periodSeconds: 20}",
		"livenessProbe: {periodSeconds: null, initialDelaySeconds: 0}":                    "{tcpSocket: {port: rpc}}",
		"livenessProbe: {$patch: delete}":                                                 "null",
		"livenessProbe: null":                                                             "null",
		"readinessProbe: {httpGet: {scheme: null, path: /a}}":                             "{httpGet: {port: http, path: /a}}",
		"readinessProbe: {httpGet: {$patch: replace, path: /a}}":                          "{httpGet: {port: http, path: /a}}",
		"startupProbe: {grpc: {port: 1}}":                                                 "{grpc: {port: 1}}",
		"livenessProbe: {tcpSocket: {port: new}}, ports: [{name: new, containerPort: 1}]": "{tcpSocket: {port: new}, " + timings + "}",

		"livenessProbe: {periodSeconds: 0}":            "error spec.containers[0].livenessProbe.periodSeconds",
		"livenessProbe: {successThreshold: 2}":         "error spec.containers[0].livenessProbe.successThreshold",
		"livenessProbe: {periodSeconds: '5'}":          "error spec.containers[0].livenessProbe.periodSeconds",
		"livenessProbe: {periodSeconds: 4294967301}":   "error spec.containers[0].livenessProbe.periodSeconds",
		"livenessProbe: {PeriodSeconds: 5}":            "error spec.containers[0].livenessProbe.PeriodSeconds",
		"livenessProbe: {grpc: {prot: 5}}":             "error spec.containers[0].livenessProbe.grpc.prot",
		"livenessProbe: {grpc: {}, httpGet: {}}":       "error spec.containers[0].livenessProbe.grpc",
		"livenessProbe: {tcpSocket: null}":             "error spec.containers[0].livenessProbe: Invalid value: the probe has no handler",
		"livenessProbe: {tcpSocket: {port: null}}":     "error spec.containers[0].livenessProbe.tcpSocket.port",
		"livenessProbe: {$patch: {a: b}}":              "error spec.containers[0].livenessProbe.$patch",
		"livenessProbe: fast":                          "error spec.containers[0].livenessProbe",
		"livenesProbe: {}":                             "error spec.containers[0].livenesProbe",
		"startupProbe: {periodSeconds: 5}":             "error spec.containers[0].startupProbe",
		"name: sever, startupProbe: {grpc: {port: 1}}": `error spec.containers[0].name: Not found: "sever"`,
	} {
		base := realisticTemplate(t)
		got, err := engine.MergePodTemplate(base, []byte("spec: {containers: [{name: server, "+fields+"}]}"))
		if part, fails := strings.CutPrefix(want, "error "); fails || err != nil {
			if !fails || got != nil || !strings.Contains(fmt.Sprint(err), part) {
				t.Errorf("%s: error %v, want %s", fields, err, want)
			}
			continue
		}
		key, _, _ := strings.Cut(fields, ":")
		k, _ := engine.ParseKind(key)
		testkit.Equal(t, fields, decode[*corev1.Probe](t, want), *k.In(&got.Spec.Containers[0]))
		testkit.Equal(t, "the base", realisticTemplate(t), base)
	}
}

// theUsualWay is how operators apply a patch without this package.
func theUsualWay(base *corev1.PodTemplateSpec, patch []byte) (*corev1.PodTemplateSpec, error) {
	text, err := json.Marshal(base)
	if err == nil {
		text, err = strategicpatch.StrategicMergePatch(text, patch, corev1.PodTemplateSpec{})
	}
	if err != nil {
		return nil, err
	}
	merged := &corev1.PodTemplateSpec{}
	return merged, utiljson.Unmarshal(text, merged)
}

func TestWithoutProbesTheMergeIsApimachinerys(t *testing.T) {
	base := realisticTemplate(t)
	some := func(t *rapid.T, parts ...string) string {
		key := func(part string) string { return strings.Split(part, ":")[0] }
		return strings.Join(rapid.SliceOfNDistinct(rapid.SampledFrom(parts), 0, 3, key).Draw(t, "parts"), ", ")
	}
	containers := func(t *rapid.T) string {
		var items []string
		for range rapid.IntRange(0, 3).Draw(t, "containers") {
			items = append(items, "{name: "+testkit.OneOf(t, "name", "server", "exporter", "proxy", "new")+", "+some(t,
				"image: x", "image: null", "image: 5", "$patch: delete", "$patch: replace", "args: [a]", "unknown: 1", "$retainKeys: [name, image]",
				"env: [{name: MODE, value: a}, {name: B}]", "env: [{name: POD_IP, $patch: delete}]", "env: null",
				"ports: [{containerPort: 8080, name: web}]", "resources: {limits: {cpu: 0.5, memory: null}}")+"}")
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	testkit.Check(t, func(t *rapid.T) {
		patch, err := yaml.YAMLToJSON([]byte("metadata: {" + some(t, "labels: {a: b}", "labels: null", "annotations: {$patch: replace}") + "}\nspec: {" + some(t,
			"containers: "+containers(t), "initContainers: "+containers(t), "volumes: [{name: config, emptyDir: {}, $retainKeys: [name, emptyDir]}]",
			"securityContext: {runAsUser: 9007199254740993}", "$setElementOrder/containers: [{name: exporter}, {name: server}]", "hostNetwork: true") + "}"))
		if err != nil {
			t.Fatal(err)
		}
		want, wantErr := theUsualWay(base, patch)
		got, err := engine.MergePodTemplate(base, patch)
		if (err != nil) != (wantErr != nil) || (err == nil && !cmp.Equal(want, got)) {
			t.Fatalf("%s: errors %v and %v\n%s", patch, wantErr, err, cmp.Diff(want, got))
		}
	})
}

func FuzzMergePodTemplate(f *testing.F) {
	f.Add(`{"spec":{"containers":[{"name":"server","livenessProbe":{"$retainKeys":["grpc"],"grpc":{"$patch":"replace","port":1},"tcpSocket":null}}]}}`)
	f.Add(`{"spec":{"initContainers":[{"name":"proxy","startupProbe":null},{"name":{}}]}}`)
	base := realisticTemplate(f)
	f.Fuzz(func(t *testing.T, patch string) {
		if merged, err := engine.MergePodTemplate(base, []byte(patch)); (merged == nil) == (err == nil) {
			t.Fatalf("got %v and %v", merged, err)
		}
	})
}

// BenchmarkOverride makes the same change in three ways.
func BenchmarkOverride(b *testing.B) {
	base := realisticTemplate(b)
	const overrides = `"livenessProbe":{"timeoutSeconds":5,"failureThreshold":6},"readinessProbe":{"httpGet":{"path":"/readyz"}}`
	patch := []byte(`{"spec":{"containers":[{"name":"server",` + overrides + `}]}}`)
	change := engine.Change{Container: "server", Overrides: decode[*engine.OverrideSet](b, "{"+overrides+"}")}
	want, _ := theUsualWay(base, patch)
	ways := []struct {
		name  string
		apply func() *corev1.PodTemplateSpec
	}{
		{"StrategicMergePatch", func() *corev1.PodTemplateSpec { got, _ := theUsualWay(base, patch); return got }},
		{"ApplyToTemplate", func() *corev1.PodTemplateSpec { got, _ := engine.ApplyToTemplate(base, change); return got }},
		{"MergePodTemplate", func() *corev1.PodTemplateSpec { got, _ := engine.MergePodTemplate(base, patch); return got }},
	}
	// The ways take turns, so that a busy spell hits them alike.
	const calls = 2000
	times := make([][]time.Duration, len(ways))
	for b.Loop() {
		for i, way := range ways {
			testkit.Equal(b, "the result", want, way.apply())
			start := time.Now()
			for range calls {
				way.apply()
			}
			times[i] = append(times[i], time.Since(start)/calls)
		}
	}
	for i, way := range ways {
		slices.Sort(times[i])
		b.ReportMetric(float64(times[i][len(times[i])/2])/float64(time.Microsecond), way.name+"-µs")
	}
}
