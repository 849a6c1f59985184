package knative_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/internal/platform/knative"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

func load(t *testing.T, manifest string) *pipeline.Input {
	t.Helper()
	formats := []format.Format{documents.Format{Hosts: []platform.Host{knative.New()}}}
	return pipelinetest.Files{"in.yaml": manifest}.Load(t, formats)
}

// service takes the entries of the revision's spec. test/knative has the comparison with Knative's own code.
func service(spec string) string {
	return "apiVersion: serving.knative.dev/v1\nkind: Service\nmetadata: {name: shop}\nspec: {template: {spec: {" + spec + "}}}\n"
}

func web(probes string) string {
	return "containers: [{name: web, image: web, ports: [{containerPort: 3000}], " + probes + "}]"
}

func withPlaceholder(probes string) string {
	return strings.Replace(web(probes), "3000", `"${PORT}"`, 1)
}

const withSidecar = "containers: [{name: web, image: web, ports: [{containerPort: 3000}], %s}, {name: proxy, image: proxy, %s}]"

func TestWhatKnativeRefusesOrIgnores(t *testing.T) {
	const otherPort = "livenessProbe: {tcpSocket: {port: 9000}}"
	for spec, want := range map[string]string{
		web("readinessProbe: {initialDelaySeconds: 5}"):                       "",
		web("readinessProbe: {periodSeconds: 5, failureThreshold: 9}"):        "",
		web("readinessProbe: {httpGet: {host: localhost, port: 0}}"):          "",
		web("livenessProbe: {httpGet: {port: http}}"):                         "",
		web("readinessProbe: {periodSeconds: 0, failureThreshold: 9}"):        "refused: Knative refuses failureThreshold",
		web("readinessProbe: {httpGet: {host: db}}"):                          "taken: Knative replaces a readiness probe's host",
		web("livenessProbe: {httpGet: {port: admin}}"):                        "refused: Knative accepts only the name",
		web("livenessProbe: {periodSeconds: 5}"):                              "refused: the probe has no handler",
		web("livenessProbe: {grpc: {}}"):                                      "refused: grpc has no port",
		web("startupProbe: {httpGet: {}}"):                                    "refused: httpGet has no port",
		web("startupProbe: {httpGet: {port: http}}"):                          "taken: Knative renames the container's port",
		web("livenessProbe: {httpGet: {}, terminationGracePeriodSeconds: 5}"): "refused: knative takes no terminationGracePeriodSeconds",
		withPlaceholder(otherPort):                                            "",
		withPlaceholder("readinessProbe: {httpGet: {}}"):                      "",
		withPlaceholder("startupProbe: {httpGet: {}}"):                        "refused: httpGet has no port",
		web(otherPort): "taken: Knative replaces a liveness probe's port",
		fmt.Sprintf(withSidecar, otherPort, otherPort):                                       "sidecar-probe-needs-feature: ",
		"initContainers: [{image: a, restartPolicy: Always, " + otherPort + "}], " + web(""): "refused: Knative takes no probe on an init",
	} {
		got := pipelinetest.Faults(pipelinetest.OnlyPod(t, load(t, service(spec))))
		if !strings.HasPrefix(got, want) || (want == "") != (got == "") || strings.Contains(got, "\n") {
			t.Errorf("%s: got %q, want %q", spec, got, want)
		}
	}
}

func TestALivenessProbeGoesToTheContainersPort(t *testing.T) {
	pod := pipelinetest.OnlyPod(t, load(t, service(web("livenessProbe: {tcpSocket: {port: 9000}}"))))
	liveness := pod.Resolve()[0].After[engine.Liveness]
	testkit.Equal(t, "the port", "3000", liveness.EffectiveActions()[0].Port.String())
	testkit.Equal(t, "its source", engine.LayerPlatformDefault, liveness.Source(engine.FieldPort).Layer)
	testkit.Contains(t, pod.Containers[0].ExtraNotes(engine.Readiness, nil)[0], "as soon as port 3000 is open")
}

func TestASidecarGetsNoFirstProbe(t *testing.T) {
	in := load(t, service(fmt.Sprintf(withSidecar, "", "")))
	_, findings := pipelinetest.Edit(t, in, pipelinetest.Set(t, "startup.strategy=AddIfMissing", "startup.tcpSocket.port=3000"))
	testkit.Contains(t, pipelinetest.Findings(findings), "error probe-not-allowed: Knative takes no probe on a sidecar")
}

func TestTheGracePeriodAndTheDeadlineAreTheRevisions(t *testing.T) {
	pod := pipelinetest.OnlyPod(t, load(t, service(web(""))))
	testkit.Equal(t, "the defaults", []int64{300, 600}, []int64{*pod.GraceSeconds, pod.DeadlineSeconds})

	const annotated = "template: {metadata: {annotations: {serving.knative.dev/progress-deadline: 20m}}, "
	pod = pipelinetest.OnlyPod(t, load(t, strings.Replace(service("timeoutSeconds: 45, "+web("")), "template: {", annotated, 1)))
	testkit.Equal(t, "those that are set", []int64{45, 1200}, []int64{*pod.GraceSeconds, pod.DeadlineSeconds})
}

func TestOnlyAReadinessProbeWithNoPeriodHasKnativesTimeout(t *testing.T) {
	for probe, want := range map[string]time.Duration{
		"{httpGet: {}}":                    100 * time.Millisecond,
		"{httpGet: {}, periodSeconds: 10}": 0,
		"{exec: {command: [ls]}}":          0,
	} {
		pod := pipelinetest.OnlyPod(t, load(t, service(web("readinessProbe: "+probe))))
		testkit.Equal(t, probe, want, pod.Resolve()[0].After[engine.Readiness].OwnTimeout())
	}
}
