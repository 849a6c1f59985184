package helm_test

import (
	"bytes"
	"reflect"
	"testing"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/internal/testkit/clitest"
)

// The chart takes its liveness probe from a map, or else from a string for tpl, and a sidecar's from a list.
const fuzzedTemplate = `apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: app
      image: app
      {{- if .Values.check }}
      livenessProbe: {{- toYaml .Values.check | nindent 8 }}
      {{- else if .Values.text }}
      livenessProbe: {{- tpl .Values.text . | nindent 8 }}
      {{- end }}
    {{- range .Values.sidecars }}
    - {{ toJson . }}
    {{- end }}
`

func FuzzAnEditOfValuesChangesOnlyTheProbe(f *testing.F) {
	for _, values := range []string{
		"",
		"# nothing yet",
		"other: 1 # stays\r\ncheck:\r\n  timeoutSeconds: 3\r\n",
		"shared: &s {timeoutSeconds: 3}\ncheck:\n  <<: *s\n  periodSeconds: 5\nother: *s\n",
		"check: {timeoutSeconds: 3}\n---\nother: yes\n...\n",
		`{"check": {"tcpSocket": null, "httpGet": {"port": 80}}, "other": [1.0, "a"]}`,
		"check: null\ntext: |\n  httpGet:\n    port: {{ 80 }}\n  timeoutSeconds: 3\n",
		"sidecars:\n- name: proxy\n  image: envoy\n  livenessProbe:\n    exec: {command: [a]}\n",
	} {
		f.Add(values)
	}
	f.Fuzz(func(t *testing.T, values string) {
		files := pipelinetest.Files(testkit.Shop())
		files["shop/templates/pod.yaml"] = fuzzedTemplate
		files["prod.yaml"] = values
		clitest.CheckEdit(t, files, "shop", "-f", "prod.yaml")
		if edited := testkit.Read(t, "prod.yaml"); !reflect.DeepEqual(otherValues(values), otherValues(edited)) {
			t.Errorf("Helm reads other values from %q than from %q", edited, values)
		}
	})
}

// otherValues returns what Helm reads from a values file, but for the values that the chart uses.
func otherValues(text string) map[string]any {
	all, _ := loader.LoadValues(bytes.NewReader([]byte(text)))
	delete(all, "check")
	delete(all, "text")
	delete(all, "sidecars")
	return all
}
