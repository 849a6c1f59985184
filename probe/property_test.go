package probe_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe"
)

// drawObject draws a YAML object with up to three of the fields, each with another key.
func drawObject(t *rapid.T, fields ...string) string {
	keyOf := func(field string) string { return strings.Split(field, ":")[0] }
	drawn := rapid.SliceOfNDistinct(rapid.SampledFrom(fields), 0, 3, keyOf).Draw(t, "fields")
	return "{" + strings.Join(drawn, ", ") + "}"
}

func drawContainers(t *rapid.T) string {
	var items []string
	for range rapid.IntRange(0, 3).Draw(t, "containers") {
		name := testkit.OneOf(t, "name", "server", "exporter", "proxy", "new")
		rest := drawObject(t,
			"image: x",
			"image: null",
			"image: 5",
			"$patch: delete",
			"$patch: replace",
			"args: [a]",
			"unknown: 1",
			"$retainKeys: [name, image]",
			"env: [{name: MODE, value: a}, {name: B}]",
			"env: [{name: POD_IP, $patch: delete}]",
			"env: null",
			"ports: [{containerPort: 8080, name: web}]",
			"resources: {limits: {cpu: 0.5, memory: null}}",
		)
		items = append(items, "{name: "+name+", "+strings.TrimPrefix(rest, "{"))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func drawPatch(t *rapid.T) string {
	metadata := drawObject(t, "labels: {a: b}", "labels: null", "annotations: {$patch: replace}")
	spec := drawObject(t,
		"containers: "+drawContainers(t),
		"initContainers: "+drawContainers(t),
		"volumes: [{name: config, emptyDir: {}, $retainKeys: [name, emptyDir]}]",
		"volumes: {$patch: delete}",
		"securityContext: {runAsUser: 9007199254740993}",
		"$setElementOrder/containers: [{name: exporter}, {name: server}]",
		"hostNetwork: true",
	)
	return fmt.Sprintf("{metadata: %s, spec: %s}", metadata, spec)
}

func TestWithoutProbesTheMergeIsApimachinerys(t *testing.T) {
	base := realisticTemplate(t)
	testkit.Check(t, func(property *rapid.T) {
		patch := toJSON(t, drawPatch(property))
		want, wantErr := mergeWithApimachinery(base, patch)
		got, err := probe.MergePodTemplate(base, patch)
		if (err != nil) != (wantErr != nil) {
			property.Fatalf("%s: apimachinery's error is %v, and ours is %v", patch, wantErr, err)
		}
		if err == nil && !cmp.Equal(want, got) {
			property.Fatalf("%s (-apimachinery +ours):\n%s", patch, cmp.Diff(want, got))
		}
	})
}
