package platform

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// Host is a platform other than Kubernetes whose workloads are written as Kubernetes objects.
type Host interface {
	Platform
	// Runs reports whether the workload is one of its own. Of several hosts, the first that says so has it.
	// chosen is the name of the table that the user has asked for, or empty.
	Runs(workload *Manifest, chosen string) bool
	// Adopt changes a pod that has been read as one of Kubernetes into one of its own.
	Adopt(workload *Manifest, chosen string, pod *model.Pod)
}

// Manifest is a pod spec in a Kubernetes object.
type Manifest struct {
	model.Ref
	Object, Spec *document.Node
	// TemplateMetadata stands beside Spec, and may be nil.
	TemplateMetadata *document.Node
	// Containers has the node of each of the pod's containers.
	Containers []*document.Node
}

// MarkUnknownPorts marks each container whose port is no number, as a placeholder is.
func (m *Manifest) MarkUnknownPorts(pod *model.Pod) {
	for i, container := range m.Containers {
		for _, port := range document.Items(document.Get(container, "ports")) {
			written := document.Get(port, "containerPort")
			if _, isNumber := document.Int(written); !isNumber && document.TypeOf(written) != document.Null {
				pod.Containers[i].PortsUnknown = true
			}
		}
	}
}

// RevisionName returns the name that a Knative or Cloud Run template gives its revision. It is empty if a placeholder may vary it.
func (m *Manifest) RevisionName() string {
	name := document.TextAt(m.Object, "spec", "template", "metadata", "name")
	if validation.IsDNS1123Subdomain(name) != nil {
		return ""
	}
	return name
}

// NamedRevision returns the warning for a change to a template that names its revision, or none if the name is empty.
func NamedRevision(name string) []engine.PlatformFault {
	if name == "" {
		return nil
	}
	return []engine.PlatformFault{{
		Code:    "may-not-apply",
		Message: "the template names its revision " + name + ", and the change is refused if that revision exists",
		Hint:    "give the template a new name, or remove the name",
	}}
}

// Hosts returns those of the platforms that are hosts.
func Hosts(platforms []Platform) (hosts []Host) {
	for _, p := range platforms {
		if host, isHost := p.(Host); isHost {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// Remark returns a finding that points at a path in one of a container's probes, or at the container if there is no such probe.
func (r *Rule) Remark(c *model.Container, k engine.Kind, path, message string) model.Finding {
	f := model.Finding{
		Rule:      r.Name,
		Severity:  r.Severity,
		Container: c.Name,
		Probe:     k.String(),
		Field:     path,
		Message:   message,
		Hint:      r.Hint,
	}
	f.Position, f.Excerpt = c.Quote(k, path, model.Key)
	return f
}

// WithPort returns a copy of a probe's handlers in which each that lacks a port has this one.
func WithPort(actions []engine.Action, port int32) []engine.Action {
	filled := slices.Clone(actions)
	for i := range filled {
		if a := &filled[i]; a.Type != engine.HandlerExec && LacksPort(a) {
			a.Port = new(intstr.FromInt32(port))
		}
	}
	return filled
}

// LacksPort reports whether a handler's port is absent or 0. Exported manifests have a 0 where none was given.
func LacksPort(a *engine.Action) bool { return a.Port == nil || *a.Port == intstr.FromInt32(0) }
