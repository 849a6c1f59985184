package tune_test

import (
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/command/tune"
	"github.com/probesmith/probesmith/internal/testkit"
)

// service returns a Service of Knative or Cloud Run, whose container has no name.
func service(annotations, probe string) string {
	return "apiVersion: serving.knative.dev/v1\nkind: Service\nmetadata: {name: web, annotations: {" + annotations + "}}\n" +
		"spec: {template: {spec: {containers: [{image: web, " + probe + "}]}}}\n"
}

func TestAPeriodComesWithATimeoutThatNeedsOne(t *testing.T) {
	knative := service("", "readinessProbe: {httpGet: {}}")
	cloudRun := service("run.googleapis.com/ingress: all", "livenessProbe: {httpGet: {}}")
	for _, tt := range []struct {
		manifest string
		slowest  float64
		period   string
		count    int
	}{
		{knative, 0.01, "periodSeconds", 0},
		{knative, 0.2, "periodSeconds: 10\n", 1},
		{cloudRun, 3, "periodSeconds", 0},
		{cloudRun, 4, "periodSeconds: 12\n", 2},
	} {
		got := advise(t, tt.manifest, false, []tune.Measurement{measured(20, tt.slowest, 0)})
		testkit.Contains(t, got, `- name: "*"`)
		testkit.Equal(t, got, tt.count, strings.Count(got, tt.period))
	}
}

func TestAMachineGetsADelayInThePlaceOfAStartupProbe(t *testing.T) {
	const machine = "apiVersion: kubevirt.io/v1\nkind: VirtualMachineInstance\nmetadata: {name: db}\n" +
		"spec: {domain: {}, livenessProbe: {tcpSocket: {port: 22}}}\n"
	got := advise(t, machine, false, []tune.Measurement{measured(20, 0.01, 0)})
	testkit.Contains(t, got, "initialDelaySeconds: 60")
	testkit.Equal(t, "a startup probe", false, strings.Contains(got, "startupProbe"))
}
