package kubernetes_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/format/terraform"
	"github.com/probesmith/probesmith/internal/format/terraform/kubernetes"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

var formats = []format.Format{
	documents.Format{Others: []format.Document{terraform.Plan{Types: kubernetes.Types(nil)}}},
	terraform.Format{Types: kubernetes.Types(nil)},
}

// resource returns one in blocks. spec is the inside of its pod spec, to which the blocks of a path lead.
func resource(resourceType, path, spec string) string {
	names := strings.Split(path, ".")
	opening := strings.Join(names, " {\n") + " {\n"
	closing := strings.Repeat("}\n", len(names))
	return fmt.Sprintf("resource %q \"shop\" {\nmetadata {\nname = \"web\"\n}\n%s%s\n%s}\n", resourceType, opening, spec, closing)
}

func container(lines string) string { return "container {\nname = \"app\"\n" + lines + "\n}" }

// deployment returns one in blocks, whose container has some more lines.
func deployment(lines string) string {
	return resource("kubernetes_deployment_v1", "spec.template.spec", container(lines))
}

func liveness(lines string) string { return "liveness_probe {\n" + lines + "\n}" }

// manifest returns a Deployment as an object, whose container has some more lines.
func manifest(lines string) string {
	return `resource "kubernetes_manifest" "shop" {
manifest = {
apiVersion = "apps/v1"
kind = "Deployment"
metadata = { name = "web", namespace = "shop" }
spec = { template = { spec = { containers = [{
name = "app"
` + lines + "\n}] } } }\n}\n}\n"
}

func podIn(t *testing.T, text string) *model.Pod {
	t.Helper()
	return pipelinetest.OnlyPod(t, pipelinetest.Files{"main.tf": text}.Load(t, formats))
}

const tcp = "tcp_socket {\nport = 80\n}\n"

func TestEachTypeYieldsItsKindOfWorkload(t *testing.T) {
	const template = "spec.template.spec"
	seen := 0
	for _, tt := range []struct{ types, kind, path string }{
		{"deployment deployment_v1", "Deployment", template},
		{"stateful_set stateful_set_v1", "StatefulSet", template},
		{"daemonset daemon_set_v1", "DaemonSet", template},
		{"replication_controller replication_controller_v1", "ReplicationController", template},
		{"cron_job cron_job_v1", "CronJob", "spec.job_template." + template},
		{"job job_v1", "Job", template},
		{"pod pod_v1", "Pod", "spec"},
	} {
		for name := range strings.FieldsSeq(tt.types) {
			seen++
			pod := podIn(t, resource("kubernetes_"+name, tt.path, container(liveness(tcp))))
			testkit.Equal(t, name, tt.kind+"/default/web", pod.String())
			testkit.Equal(t, "runs to its end", strings.HasSuffix(tt.kind, "Job"), pod.RunsToEnd)
			testkit.Equal(t, "the probe", "tcpSocket port=80", pipelinetest.Written(pod.Containers[0].Probes[engine.Liveness]))
			testkit.Equal(t, "the path", tt.path+".container[name=app].liveness_probe", pod.Containers[0].SetAt(engine.Liveness).Path)
		}
	}
	testkit.Equal(t, "types beside kubernetes_manifest", len(kubernetes.Types(nil))-1, seen)
}

func TestProbesAreReadAsTheProviderSendsThem(t *testing.T) {
	const unknownHandler = "dynamic %q {\nfor_each = other.a.b\ncontent {\nport = 80\n}\n}\n"
	for _, tt := range []struct{ text, want string }{
		{deployment(liveness("http_get {\nport = \"8080\"\nhost = \"\"\n}\nperiod_seconds = \"5\"")), "httpGet port=8080 periodSeconds=5"},
		{deployment(liveness("http_get {\nport = \"http\"\nhttp_header {\nname = \"A\"\nvalue = 1\n}\n}")), "httpGet port=http A:1"},
		{deployment(liveness("exec {\ncommand = [\"sleep\", 1]\n}\ntimeout_seconds = null")), "exec sleep 1"},
		{deployment(liveness(tcp + "tcp_socket {\nport = 81\n}")), "tcpSocket port=80"},
		{deployment(liveness(tcp + "period_seconds = other.a.b")), "tcpSocket port=80 ?periodSeconds"},
		{deployment(liveness(fmt.Sprintf(unknownHandler+unknownHandler, "http_get", "grpc"))), "?httpGet ?grpc"},
		{deployment(fmt.Sprintf(unknownHandler, "liveness_probe")), "?"},
		{manifest(`livenessProbe = { grpc = { port = "80" }, periodSeconds = "5" }`), "grpc port=80 periodSeconds=5"},
		{manifest(`livenessProbe = { tcpSocket = { port = 80, host = "a" }, exec = null }`), "exec tcpSocket port=80 host=a"},
		{manifest(`livenessProbe = null`), ""},
		{manifest(`livenessProbe = other.a.b`), "?"},
		{manifest(""), "none"},
	} {
		testkit.Equal(t, tt.text, tt.want, pipelinetest.Written(podIn(t, tt.text).Containers[0].Probes[engine.Liveness]))
	}
}

func TestThePodIsDescribed(t *testing.T) {
	pod := podIn(t, `resource "kubernetes_deployment" "shop" {
  metadata {
    name        = other.a.name
    namespace   = other.a.namespace
    annotations = { "probesmith.dev/ignore" = "no-handler" }
  }
  spec {
    progress_deadline_seconds = 90
    template {
      metadata {
        labels      = { app = "web", build = other.a.id }
        annotations = { "probesmith.dev/lock" = "handlers" }
      }
      spec {
        termination_grace_period_seconds = "7"
        host_network                     = true
        container {
          name = "app"
          args = ["--port", 80]
          port {
            name           = "http"
            container_port = 80
          }
          env {
            name  = "KEY"
            value = other.a.key
          }
          resources { limits = { cpu = "100m" } }
        }
        init_container { name = "setup" }
        init_container {
          name           = "proxy"
          restart_policy = "Always"
          port { container_port = other.a.port }
        }
      }
    }
  }
}`)
	testkit.Equal(t, "the workload", "Deployment/shop", pod.String())
	testkit.Contains(t, strings.Join(pod.Notes, "\n"), "metadata.name is unknown")
	testkit.Equal(t, "labels", map[string]string{"app": "web"}, pod.PodLabels)
	testkit.Equal(t, "more labels", true, pod.Unknown.PodLabels)
	testkit.Equal(t, "ignored", []string{"no-handler"}, pod.Ignored)
	testkit.Equal(t, "grace and deadline", [2]int64{7, 90}, [2]int64{*pod.GraceSeconds, pod.DeadlineSeconds})

	setup, proxy, app := pod.Containers[0], pod.Containers[1], pod.Containers[2]
	roles := []engine.Role{setup.Role, proxy.Role, app.Role}
	testkit.Equal(t, "roles", []engine.Role{engine.RoleInit, engine.RoleSidecar, engine.RoleApp}, roles)
	testkit.Equal(t, "unknown ports", [2]bool{true, false}, [2]bool{proxy.PortsUnknown, app.PortsUnknown})
	port, _ := app.PortNumber("http")
	testkit.Equal(t, "the port", 80, port)
	testkit.Equal(t, "the lock", engine.LockHandlers, app.Lock)
	testkit.Equal(t, "the host's network", true, app.HostNetwork)
	testkit.Equal(t, "the limit", "100m", app.CPULimit)
	testkit.Equal(t, "arguments", []string{"--port", "80"}, app.Arguments())
	testkit.Equal(t, "an unknown variable", "$(KEY)", app.Env()[0].Value)
}

func TestFaultsThatTheProviderHidesAreRemarkedOn(t *testing.T) {
	const socket = "livenessProbe = { tcpSocket = { port = 80 }, "
	for _, tt := range []struct {
		text, want string
		isRejected bool
	}{
		{deployment(liveness(tcp + "periodSeconds = 5")), `liveness_probe takes no "periodSeconds" / did you mean period_seconds?`, true},
		{deployment(liveness(tcp + "termination_grace_period_seconds = 5")), "with kubernetes_manifest", true},
		{deployment(liveness("grpc {\nport = 80\nperiod_seconds = 5\n}")), "move it out of grpc", true},
		{deployment(liveness("exec {\ncommand = [\"a\", null]\n}")), "command has a null in it", true},
		{deployment(liveness(tcp + "timeout_seconds = 0")), "timeout_seconds is 0", true},
		{deployment(liveness("http_get = { port = 80 }")), "http_get is a block, not an attribute", true},
		{deployment(liveness(tcp) + "\n" + liveness(tcp)), "more than one liveness_probe block", true},
		{deployment(liveness(tcp + tcp)), "the provider sends only the first", false},
		{deployment("livenes_probe {\n}"), "did you mean liveness_probe?", true},
		{resource("kubernetes_pod", "spec", container("")+"\n"+liveness(tcp)), "move it into a container", true},
		{manifest(socket + "initialDelaySeconds = 0 }"), "apply fails with an inconsistent result", true},
		{manifest(socket + "periodSecond = 5 }"), "so the provider drops it / did you mean periodSeconds?", false},
	} {
		remarks := podIn(t, tt.text).Remarks()
		testkit.Contains(t, pipelinetest.Findings(remarks), tt.want)
		testkit.Equal(t, "remarks for "+tt.want, 1, len(remarks))
		testkit.Equal(t, "rejected for "+tt.want, tt.isRejected, remarks[0].Rejected)
	}
	computed := strings.Replace(manifest(socket+"initialDelaySeconds = 0 }"), "{\n", "{\ncomputed_fields = [\"spec\"]\n", 1)
	testkit.Equal(t, "with computed_fields", "", pipelinetest.Findings(podIn(t, computed).Remarks()))
}

func TestAManifestIsUnreadOnlyIfItMayHideProbes(t *testing.T) {
	var text string
	for i, value := range []string{
		`{ apiVersion = "v1", kind = "ConfigMap" }`,
		`yamldecode(file("a.yaml"))`,
		`{ apiVersion = "helm.toolkit.fluxcd.io/v2", kind = "HelmRelease" }`,
		`{ apiVersion = "example.com/v1", kind = "Database", spec = { livenessProbe = { periodSeconds = 5 } } }`,
		`{ apiVersion = "example.com/v1", kind = "Route", spec = { host = other.a.b } }`,
	} {
		text += fmt.Sprintf("resource \"kubernetes_manifest\" \"m%d\" { manifest = %s }\n", i, value)
	}
	pods, coverage := pipelinetest.Read(t, pipelinetest.Files{"main.tf": text}.Load(t, formats))
	testkit.Equal(t, "pods", 0, len(pods))
	testkit.Equal(t, "unread", []string{
		"main.tf:2 terraform-resource: kubernetes_manifest.m1",
		"main.tf:3 terraform-resource: kubernetes_manifest.m2",
		"main.tf:4 unsupported-resource: kubernetes_manifest.m3",
	}, pipelinetest.Unread(coverage.Unread))
}

func TestAPlanIsReadWithoutWhatNobodyWrote(t *testing.T) {
	plan := `{"planned_values": {"root_module": {"resources": [{"address": "kubernetes_pod_v1.a", "type": "kubernetes_pod_v1", "values": {
  "metadata": [{"name": "web", "namespace": "shop", "labels": null}],
  "spec": [{"init_container": [], "container": [{"name": "app", "readiness_probe": [], "liveness_probe": [{
    "exec": [], "grpc": [], "tcp_socket": [], "initial_delay_seconds": null, "period_seconds": 10,
    "http_get": [{"host": "", "http_header": [], "path": "/", "port": "80", "scheme": "HTTP"}]}]}]}]}}]}}}`
	pod := pipelinetest.OnlyPod(t, pipelinetest.Files{"plan.json": plan}.Load(t, formats))
	testkit.Equal(t, "the workload", "Pod/shop/web", pod.String())
	probes := pod.Containers[0].Probes
	testkit.Equal(t, "liveness", "httpGet port=80 scheme=HTTP path=/ periodSeconds=10", pipelinetest.Written(probes[engine.Liveness]))
	testkit.Equal(t, "readiness", "none", pipelinetest.Written(probes[engine.Readiness]))
	testkit.Equal(t, "remarks", "", pipelinetest.Findings(pod.Remarks()))
}

func TestAWorkloadInAModuleIsNotedOnlyIfItsNameIsUnknown(t *testing.T) {
	for name, wantsNote := range map[string]bool{`"shop"`: false, "other.a.name": true} {
		files := pipelinetest.Files{
			"main.tf":     `module "a" { source = "./app" }`,
			"app/main.tf": strings.Replace(deployment(""), `"web"`, name, 1),
		}
		notes := strings.Join(pipelinetest.OnlyPod(t, files.Load(t, formats)).Notes, "\n")
		testkit.Equal(t, name, wantsNote, strings.Contains(notes, "workload is module.a.kubernetes_deployment_v1.shop"))
	}
}
