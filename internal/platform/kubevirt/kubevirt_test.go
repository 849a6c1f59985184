package kubevirt_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/internal/platform/kubevirt"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

func load(t *testing.T, manifest string) *pipeline.Input {
	t.Helper()
	formats := []format.Format{documents.Format{Hosts: []platform.Host{kubevirt.New()}}}
	return pipelinetest.Files{"in.yaml": manifest}.Load(t, formats)
}

func instance(spec string) string {
	return "apiVersion: kubevirt.io/v1\nkind: VirtualMachineInstance\nmetadata: {name: vm}\nspec: {" + spec + "}\n"
}

func TestWhatKubeVirtRefuses(t *testing.T) {
	const (
		domain = "domain: {devices: {interfaces: [{ports: [{name: ssh, port: 22}]}]}}, "
		multus = "networks: [{multus: {networkName: lan}}], "
		tcp    = "livenessProbe: {tcpSocket: {port: ssh}}"
	)
	for spec, want := range map[string]string{
		domain + tcp: "",
		domain + multus + "livenessProbe: {guestAgentPing: {}}": "",
		domain + multus + tcp: "refused: the machine is not on the pod network",
		"domain: {devices: {autoattachPodInterface: false}}, " + tcp:         "refused: the machine is not on the pod network",
		domain + "startupProbe: {tcpSocket: {port: 22}}":                     "refused: a virtual machine has no startup probe",
		domain + "livenessProbe: {grpc: {port: 22}}":                         "refused: kubevirt cannot run grpc probes",
		domain + "livenessProbe: {guestAgentPing: null}":                     "refused: the probe has no handler",
		domain + "livenessProbe: {guestAgentPing: {}, exec: {command: [a]}}": "refused: the probe has both exec and guestAgentPing",
	} {
		got := pipelinetest.Faults(pipelinetest.OnlyPod(t, load(t, instance(spec))))
		if !strings.HasPrefix(got, want) || (want == "") != (got == "") {
			t.Errorf("%s: got %q, want %q", spec, got, want)
		}
	}
}

func TestTheTimesAreThoseOfTheLaunchersPod(t *testing.T) {
	const probes = "livenessProbe: {tcpSocket: {port: 22}, initialDelaySeconds: 60}, " +
		"readinessProbe: {guestAgentPing: {}, timeoutSeconds: 4}"
	resolved := pipelinetest.OnlyPod(t, load(t, instance("domain: {}, "+probes))).Resolve()[0].After
	liveness, _ := resolved[engine.Liveness].Schedule()
	readiness, _ := resolved[engine.Readiness].Schedule()
	testkit.Equal(t, "delays", []int64{70, 10}, []int64{liveness.Delay, readiness.Delay})
	testkit.Equal(t, "timeouts", []int64{1, 5}, []int64{liveness.Timeout, readiness.Timeout})
}

func TestAMachineWithNoDomainIsAPatch(t *testing.T) {
	pod := pipelinetest.OnlyPod(t, load(t, instance("livenessProbe: {periodSeconds: 5}")))
	testkit.Equal(t, "the reason", "it has no domain", pod.Part.Reason)
	testkit.Equal(t, "faults", "", pipelinetest.Faults(pod))
}

func TestAPoolsMachineIsEditedInPlace(t *testing.T) {
	const pool = `apiVersion: pool.kubevirt.io/v1alpha1
kind: VirtualMachinePool
metadata: {name: vms}
spec: {virtualMachineTemplate: {spec: {template: {spec: {domain: {}, livenessProbe: {guestAgentPing: {}%s}}}}}}
`
	changed, _ := pipelinetest.Edit(t, load(t, fmt.Sprintf(pool, "")), pipelinetest.Set(t, "liveness.periodSeconds=5"))
	testkit.Equal(t, "the pool", fmt.Sprintf(pool, ", periodSeconds: 5"), changed["in.yaml"])
}
