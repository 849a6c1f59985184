package cloudrun_test

import (
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/internal/platform/cloudrun"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

func load(t *testing.T, manifest string) *pipeline.Input {
	t.Helper()
	formats := []format.Format{documents.Format{Hosts: []platform.Host{cloudrun.New()}}}
	return pipelinetest.Files{"in.yaml": manifest}.Load(t, formats)
}

func service(container string) string {
	return "apiVersion: serving.knative.dev/v1\nkind: Service\nmetadata: {name: shop, annotations: {run.googleapis.com/ingress: all}}\n" +
		"spec: {template: {spec: {containers: [{name: web, image: web, " + container + "}]}}}\n"
}

func job(container string) string {
	return "apiVersion: run.googleapis.com/v1\nkind: Job\nmetadata: {name: load}\n" +
		"spec: {template: {spec: {template: {spec: {containers: [{image: load, " + container + "}]}}}}}\n"
}

func TestTheLimitsOfCloudRun(t *testing.T) {
	const gpu = "resources: {limits: {nvidia.com/gpu: 1}}, "
	for _, tt := range []struct{ manifest, want string }{
		{service("startupProbe: {tcpSocket: {}, periodSeconds: 240, timeoutSeconds: 240, failureThreshold: 1}"), ""},
		{service(gpu + "startupProbe: {grpc: {}, failureThreshold: 180}"), ""},
		{service("livenessProbe: {httpGet: {}, periodSeconds: 3600}"), ""},
		{job("startupProbe: {tcpSocket: {port: 80}}"), ""},
		{service(gpu + "startupProbe: {grpc: {}, failureThreshold: 181}"), "taken: 181 failures at a period of 10 s are 1810 s"},
		{service("startupProbe: {grpc: {}, initialDelaySeconds: 601}"), "refused: initialDelaySeconds is 601, and must be at most 600"},
		{service("startupProbe: {grpc: {}, initialDelaySeconds: 600}"), "above-older-limit: "},
		{service("readinessProbe: {httpGet: {}, periodSeconds: 301}"), "refused: periodSeconds is 301, and must be at most 300"},
		{service("readinessProbe: {httpGet: {}, initialDelaySeconds: 1}"), "refused: Cloud Run takes no delay"},
		{service("livenessProbe: {httpGet: {}, timeoutSeconds: 11}"), "refused: timeoutSeconds is 11"},
		{service("livenessProbe: {tcpSocket: {}}"), "refused: Cloud Run takes tcpSocket only in a startup probe"},
		{service("livenessProbe: {exec: {command: [a]}}"), "refused: cloud-run cannot run exec probes"},
		{service("livenessProbe: {httpGet: {scheme: HTTPS}}"), "refused: Cloud Run probes without TLS"},
		{service("livenessProbe: {httpGet: {host: db}}"), "refused: Cloud Run takes no host"},
		{service("livenessProbe: {httpGet: {port: http1}}"), "refused: httpGet needs a port number"},
		{job("livenessProbe: {httpGet: {}}"), "refused: a Cloud Run job takes no liveness probe"},
	} {
		got := pipelinetest.Faults(pipelinetest.OnlyPod(t, load(t, tt.manifest)))
		if !strings.HasPrefix(got, tt.want) || (tt.want == "") != (got == "") || strings.Contains(got, "\n") {
			t.Errorf("%s: got %q, want %q", tt.manifest, got, tt.want)
		}
	}
}

func TestOnlyAServiceHasAStartupProbeOfCloudRunsOwn(t *testing.T) {
	for manifest, seconds := range map[string]int64{service(""): 240, job(""): 0} {
		pod := pipelinetest.OnlyPod(t, load(t, manifest))
		testkit.Equal(t, "the time to start", seconds, pod.Platform.Timing().ImplicitStartSeconds)
		testkit.Equal(t, "a note", seconds > 0, pod.Containers[0].ExtraNotes(engine.Startup, nil) != nil)
	}
}

func TestAJobsSkeletonIsReadAsAJob(t *testing.T) {
	app := platform.App{Name: "load", RunsToEnd: true, Containers: []platform.Container{{Image: "load"}}}
	pod := pipelinetest.OnlyPod(t, load(t, cloudrun.New().Targets()[0].Skeleton([]platform.App{app})))
	testkit.Equal(t, "the workload", "Job/load", pod.String())
	testkit.Equal(t, "the platform", "cloud-run", pod.Platform.Table().Name)
	testkit.Equal(t, "it runs to its end", true, pod.RunsToEnd)
}

func TestAHintOffersOnlyTheHandlersThatCloudRunHas(t *testing.T) {
	container := pipelinetest.OnlyPod(t, load(t, service(""))).Containers[0]
	for k, want := range map[engine.Kind]string{engine.Startup: "use httpGet, tcpSocket or grpc", engine.Liveness: "use httpGet or grpc"} {
		finding := model.Finding{Rule: string(engine.CodeNoHandler)}
		container.AdaptFinding(k, &finding)
		testkit.Equal(t, k.String(), want, finding.Hint)
	}
}

func TestAProbeThatIsAddedNeedsNoPort(t *testing.T) {
	add := pipelinetest.Set(t, "liveness.strategy=AddIfMissing", "liveness.httpGet.path=/live")
	changed, findings := pipelinetest.Edit(t, load(t, service("args: []")), add)
	testkit.Equal(t, "findings", "", pipelinetest.Findings(findings))
	testkit.Contains(t, changed["in.yaml"], "livenessProbe: {httpGet: {path: /live}}")

	const onKubernetes = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {containers: [{name: web, image: web}]}\n"
	_, findings = pipelinetest.Edit(t, load(t, onKubernetes), add)
	testkit.Contains(t, pipelinetest.Findings(findings), "error invalid-value", "httpGet has no port")
}
