package google_test

import (
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/terraform"
	"github.com/probesmith/probesmith/internal/format/terraform/google"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

func load(t *testing.T, text string) *pipeline.Input {
	t.Helper()
	return pipelinetest.Files{"main.tf": text}.Load(t, []format.Format{terraform.Format{Types: google.Types()}})
}

// blocks nests a body in blocks, as in blocks("a.b", "x = 1").
func blocks(path, body string) string {
	return strings.ReplaceAll(path, ".", " {\n") + " {\n" + body + strings.Repeat("\n}", strings.Count(path, ".")+1) + "\n"
}

func resource(resourceType, path, container string) string {
	return blocks(`resource "`+resourceType+`" "shop".`+path, container)
}

func service(container string) string {
	return resource("google_cloud_run_v2_service", "template.containers", container)
}

func TestEachTypeHasItsContainersInItsOwnPlace(t *testing.T) {
	for _, tt := range []struct{ resourceType, path, kind string }{
		{"google_cloud_run_service", "template.spec.containers", "Service"},
		{"google_cloud_run_v2_service", "template.containers", "Service"},
		{"google_cloud_run_v2_job", "template.template.containers", "Job"},
		{"google_cloud_run_v2_worker_pool", "template.containers", "WorkerPool"},
	} {
		container := blocks("ports", "container_port = 3000") + blocks("startup_probe", "period_seconds = \"5\"\ntcp_socket {}")
		pod := pipelinetest.OnlyPod(t, load(t, resource(tt.resourceType, tt.path, container)))
		testkit.Equal(t, "the kind", tt.kind, pod.Kind)
		testkit.Equal(t, "the probe", "tcpSocket periodSeconds=5", pipelinetest.Written(pod.Containers[0].Probes[engine.Startup]))
		testkit.Equal(t, "its port", "3000", pod.Resolve()[0].After[engine.Startup].EffectiveActions()[0].Port.String())
		testkit.Equal(t, "its place", tt.path+"[0].startup_probe", pod.Containers[0].SetAt(engine.Startup).Path)
	}
}

func TestFaultsOfTheBlocks(t *testing.T) {
	const unknown = "for_each = var.unknown\ncontent {}"
	for _, tt := range []struct{ container, want string }{
		{blocks("liveness_probe", blocks(`dynamic "http_get"`, unknown)+blocks(`dynamic "grpc"`, unknown)), ""},
		{blocks("ports", "container_port = var.unknown") + blocks("liveness_probe.http_get", ""), ""},
		{blocks("liveness_probe", "period_seconds = 5"), "refused: the probe has no handler"},
		{blocks("liveness_probe.http_get.http_header", ""), `unknown-field: http_get takes no "http_header"`},
		{blocks("readiness_probe", "initial_delay_seconds = 5\ngrpc {}"), `unknown-field: readiness_probe takes no "initial_delay`},
		{blocks("startup_probe", "grpc {}\ngrpc {}"), "invalid-value: there is more than one grpc block"},
		{strings.Repeat(blocks("startup_probe.grpc", ""), 2), "invalid-value: there is more than one startup_probe block"},
		{"name = \"db\"\ndepends_on = [\"db\"]", "awaited-without-startup: another container waits for this one"},
	} {
		got := pipelinetest.Faults(pipelinetest.OnlyPod(t, load(t, service(tt.container))))
		if !strings.HasPrefix(got, tt.want) || (tt.want == "") != (got == "") {
			t.Errorf("%s: got %q, want %q", tt.container, got, tt.want)
		}
	}
}

func TestEdits(t *testing.T) {
	liveness := blocks("liveness_probe.http_get", "path = \"/healthz\" # cheap\n"+blocks("http_headers", "name = \"A\"\nvalue = 1"))
	startup := blocks("startup_probe.tcp_socket", "port = var.unknown")
	for setting, want := range map[string]string{
		"liveness.httpGet.path=/live":     `path = "/live" # cheap`,
		"liveness.grpc={}":                "grpc {",
		"startup.budgetSeconds=120":       "failure_threshold = 13",
		"startup.httpGet.path=/":          "error not-settable: tcp_socket is set by var.unknown",
		"readiness.from=liveness":         "error invalid-value: the provider takes no headers on a readiness probe",
		"liveness.httpGet.httpHeaders=[]": "# cheap\n\n}",
	} {
		changed, findings := pipelinetest.Edit(t, load(t, service(liveness+startup)), pipelinetest.Set(t, setting))
		testkit.Contains(t, changed["main.tf"]+pipelinetest.Findings(findings), want)
	}
}

func TestRemovingAStartupProbeMayNotArrive(t *testing.T) {
	_, findings := pipelinetest.Edit(t, load(t, service(blocks("startup_probe.grpc", ""))), pipelinetest.Set(t, "startup.strategy=Remove"))
	testkit.Contains(t, pipelinetest.Findings(findings), "warning may-not-apply: the provider computes a startup_probe that is absent")
}

func TestAnIgnoredLabelIsNoIgnoredProbe(t *testing.T) {
	for ignored, notes := range map[string]int{
		`template[0].labels["run.googleapis.com/startupProbeType"]`: 0,
		"template[0].containers[0].startup_probe":                   1,
	} {
		body := blocks("template.containers.startup_probe.grpc", "") + blocks("lifecycle", "ignore_changes = ["+ignored+"]")
		pod := pipelinetest.OnlyPod(t, load(t, blocks(`resource "google_cloud_run_v2_service" "shop"`, body)))
		testkit.Equal(t, ignored, notes, len(pod.Notes))
	}
}

func TestAChangeToANamedRevisionMayNotArrive(t *testing.T) {
	v1 := func(name string) string {
		body := blocks("metadata", "name = "+name) + blocks("spec.containers.startup_probe.grpc", "")
		return resource("google_cloud_run_service", "template", body)
	}
	v2 := func(name string) string {
		return resource("google_cloud_run_v2_service", "template", "revision = "+name+"\n"+blocks("containers.startup_probe.grpc", ""))
	}
	for text, warns := range map[string]bool{v1(`"shop-a"`): true, v2(`"shop-a"`): true, v1("null"): false, v2("var.unknown"): false} {
		_, findings := pipelinetest.Edit(t, load(t, text), pipelinetest.Set(t, "startup.failureThreshold=9"))
		testkit.Equal(t, text, warns, strings.Contains(pipelinetest.Findings(findings), "the template names its revision"))
	}
}
