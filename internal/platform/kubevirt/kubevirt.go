// Package kubevirt is the platform KubeVirt. The kubelet runs a machine's probes, on the pod that launches it.
package kubevirt

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/internal/platform/kubernetes"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// ping is the handler that only KubeVirt has.
const ping = "guestAgentPing"

// Platform is KubeVirt, as it treats one machine.
type Platform struct{ table *engine.Platform }

// New returns the platform for a machine that is on the pod network.
func New() Platform { return Platform{table: newTable(true)} }

// Table implements [model.Platform].
func (p Platform) Table() *engine.Platform { return p.table }

// Timing implements [model.Platform]. A machine is shut down, and gets no signal.
func (Platform) Timing() model.Timing {
	timing := kubernetes.Platform{}.Timing()
	timing.Kill = nil
	return timing
}

// notForMachines are the general rules that advise a startup probe, or that need to know the container's image or variables.
var notForMachines = []string{
	"liveness-no-start-allowance", "exec-var-empty", "exec-no-shell-image", "port-number-undeclared", "exec-heavy", "exec-timeout",
	"port-mismatch", "path-mismatch",
}

// Holds implements [model.Platform].
func (Platform) Holds(rule string) bool { return !slices.Contains(notForMachines, rule) }

// Rules implements [platform.Platform].
func (Platform) Rules() []platform.Rule { return nil }

// Targets implements [platform.Platform].
func (Platform) Targets() []platform.Target { return nil }

// Runs implements [platform.Host].
func (Platform) Runs(workload *platform.Manifest, _ string) bool {
	kind := kinds.Find(workload.Group(), workload.Kind)
	return kind != nil && kind.MachinePath != ""
}

// Adopt implements [platform.Host].
func (Platform) Adopt(workload *platform.Manifest, _ string, pod *model.Pod) {
	pod.Platform = Platform{table: newTable(hasPodNetwork(workload.Spec))}
	if workload.Kind == "VirtualMachineInstance" && pod.Live {
		pod.ReadOnly = &model.Obstacle{Reason: "the probes of a running instance cannot change", Hint: "change its VirtualMachine"}
	}
	for _, c := range pod.Containers {
		c.Ports = portsOf(workload.Spec)
		c.ExtraNotes = notes
		for _, k := range engine.Kinds() {
			readPing(c.Probes[k], document.Get(workload.Spec, k.Key(), ping))
		}
	}
}

// hasPodNetwork is true also for a machine that lists no network, since KubeVirt then adds that one.
func hasPodNetwork(spec *document.Node) bool {
	networks := document.Items(document.Get(spec, "networks"))
	if len(networks) == 0 {
		autoattach := document.Get(spec, "domain", "devices", "autoattachPodInterface")
		return document.TypeOf(autoattach) != document.Bool || document.IsTrue(autoattach)
	}
	return slices.ContainsFunc(networks, func(network *document.Node) bool { return document.Get(network, "pod") != nil })
}

// portsOf returns the ports of the machine's interfaces, which its pod declares.
func portsOf(spec *document.Node) (ports []corev1.ContainerPort) {
	for _, device := range document.Items(document.Get(spec, "domain", "devices", "interfaces")) {
		for _, port := range document.Items(document.Get(device, "ports")) {
			number, _ := document.Int(document.Get(port, "port"))
			ports = append(ports, corev1.ContainerPort{Name: document.TextAt(port, "name"), ContainerPort: int32(number)})
		}
	}
	return ports
}

// readPing mends a probe in which the reader has taken guestAgentPing for a stray key. The probe may be nil.
func readPing(probe *engine.Written, value *document.Node) {
	if probe == nil {
		return
	}
	probe.Gaps = slices.DeleteFunc(probe.Gaps, func(g engine.Gap) bool { return g.Path == ping })
	if document.TypeOf(value) != document.Null {
		probe.Gaps = append(probe.Gaps, engine.Gap{Path: ping, Field: engine.FieldHandler, IsForeign: true})
	}
}

// notes is [model.Container.ExtraNotes].
func notes(k engine.Kind, p *engine.Resolved) []string {
	if p == nil {
		return nil
	}
	sentences := []string{"These times include the 10 s that KubeVirt adds to the delay."}
	if runsInGuest(p) {
		sentences = append(sentences, "It needs the guest agent, and KubeVirt adds 1 s to the timeout.")
	}
	if k == engine.Liveness {
		sentences = append(sentences, "A failure stops the machine. Its runStrategy decides whether it starts again.")
	}
	return sentences
}
