package azure

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// The kinds that policies and reports use, whichever way the resource is written.
const (
	KindApp = "ContainerApp"
	KindJob = "ContainerAppJob"
)

// unknownName stands for a container's name that cannot be worked out.
const unknownName = "(unknown)"

// kubernetesRules are about things that Container Apps do not have.
var kubernetesRules = []string{"zero-is-default", "gated-field", "host-forbidden", "port-number-undeclared", "helper-gates-pod"}

// shape is a way to write a container's probes.
type shape interface {
	// find returns each of a container's probes of one kind. One that is unknown may be any number of them.
	find(container *node, k engine.Kind) []*node
	read(n *node, k engine.Kind) *engine.Written
	// write returns a probe that says after. For a new one, n and before are nil.
	write(n *node, k engine.Kind, before, after *engine.Written) *node
	// put returns the container with a probe in the place of another. Either may be nil.
	put(container *node, k engine.Kind, before, after *node) *node
	// locate turns a path in Kubernetes' names into the shape's own, and setAt leads from a container to a probe.
	locate(path string) string
	setAt(k engine.Kind) string
	// remarks returns what the engine cannot see to be wrong. A finding's Field is its path.
	remarks(probes []*node, k engine.Kind) []model.Finding
	// strays returns what stands in a container in the place of a probe, and is none.
	strays(container *node) []stray
	// says returns what else explain should tell, and vet adapts a finding.
	says(p *engine.Resolved) []string
	vet(f *model.Finding)
}

// stray is something that the platform would refuse, and that is not read as a probe.
type stray struct {
	node          *node
	code          engine.Code
	message, hint string
}

func namesProbe(key string) bool { return strings.Contains(strings.ToLower(key), "probe") }

// text is the file that an app is written in.
type text interface {
	quote(o *origin, part model.Part) (source.Position, source.Excerpt)
	// rewrite notes that a container, which is literal as far as the changes go, is to become after.
	rewrite(before, after *node, changes []change)
}

// app is one Container App or job.
type app struct {
	origins
	text     text
	shape    shape
	platform *engine.Platform
	// resource names it as its file does, and containersPath leads from there to the containers.
	resource       model.Workload
	containersPath string
	sites          []*site
}

// pod reads the app. ingressPort may be nil.
func (a *app) pod(workload model.Workload, at source.Position, containers, ingressPort *node) *model.Pod {
	pod := &model.Pod{Platform: a.platform, Position: at, Object: workload, Ignored: kubernetesRules}
	pod.Workload = workload
	items := document.Items(containers)
	if isUnknown(containers) {
		items = []*node{containers}
	}
	if o := a.origins[containers]; items == nil && o != nil && o.by != "" {
		pod.Notes = append(pod.Notes, "it has no container, going by "+o.by)
	}
	for i, n := range items {
		s := &site{app: a, node: n}
		s.container = &model.Container{Site: s, Image: known(get(n, "image")), Container: engine.Container{Name: cmp.Or(known(get(n, "name")), unknownName)}}
		s.container.Vet, s.container.Says, s.container.UnknownBy = s.vet, s.says, s.unknownBy
		if cpu := cmp.Or(get(n, "resources", "cpu"), get(n, "cpu")); !isUnknown(cpu) {
			s.container.CPULimit = document.Text(cpu)
		}
		if i == 0 && document.TypeOf(ingressPort) != document.Null {
			s.ingress = "the ingress port"
			if port, ok := document.Int(asNumber(ingressPort)); ok {
				s.ingress = "port " + strconv.FormatInt(port, 10)
			}
		}
		if o := a.origins[n]; o != nil && o.standIn {
			pod.Notes = append(pod.Notes, "container "+s.container.Name+" stands for an unknown number of them, from "+o.by)
		}
		s.read()
		if by := cmp.Or(s.unknownBy(engine.Liveness), s.unknownBy(engine.Readiness), s.unknownBy(engine.Startup)); by != "" {
			pod.Notes = append(pod.Notes, "a probe of container "+s.container.Name+" cannot be worked out in full: it is set by "+by)
		}
		a.sites, pod.Containers = append(a.sites, s), append(pod.Containers, s.container)
	}
	pod.Remarks = func() (findings []model.Finding) {
		for _, s := range a.sites {
			findings = append(findings, s.remarks()...)
		}
		return findings
	}
	return pod
}
