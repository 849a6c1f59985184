package manifest

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/admission"
	"github.com/probesmith/probesmith/internal/document"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/probe"
)

// IgnoreAnnotation lists, on an object or its pod template, the lint rules to switch off for it.
const IgnoreAnnotation = "probesmith.dev/ignore"

// Pod is a pod spec, be it a Pod's own or a template's.
type Pod struct {
	Object *Object
	Spec   *document.Node
	// Metadata stands beside Spec, and may be nil.
	Metadata *document.Node
	// Path leads from the document's root to Spec.
	Path document.Path
	// Top, if set, is where the pod's probes are to be changed, in place of here.
	Top *Top
}

// Top is the object that a pod spec comes from.
type Top struct {
	policy.Workload
	// SpecPath leads to the pod spec in it, and is empty if it has none.
	SpecPath string
	Note     string
}

var containerLists = [...]string{"initContainers", "containers", "ephemeralContainers"}

// Read returns the pod and its containers, whose changes go into draft. It
// leaves out those whose path, as in "spec.containers[name=x]", is covered,
// which may be nil. The caller fills in what depends on other objects.
func (p *Pod) Read(draft *document.Draft, covered func(path string) bool) *model.Pod {
	o := p.Object
	pod := &model.Pod{
		Position:     o.Doc.Position(o.Node),
		Object:       o.Workload,
		GraceSeconds: number(p.Spec, "terminationGracePeriodSeconds", corev1.DefaultTerminationGracePeriodSeconds),
		Ignored:      append(o.Ignored(), ignored(p.Metadata)...),
	}
	pod.Workload, pod.PodLabels = o.Workload, document.StringMap(document.Get(p.Metadata, "labels"))
	if o.Kind == "Deployment" {
		pod.DeadlineSeconds = number(document.Get(o.Node, "spec"), "progressDeadlineSeconds", 600)
	}
	if pod.IsPod() {
		phase := corev1.PodPhase(document.TextAt(o.Node, "status", "phase"))
		pod.State = model.State{
			Trace:  document.TextAt(p.Metadata, "annotations", admission.TraceAnnotation),
			Ending: admission.Ending(phase, document.TextAt(p.Metadata, "deletionTimestamp") != "", document.TextAt(p.Metadata, "annotations", corev1.MirrorPodAnnotationKey) != ""),
		}
		if phase == corev1.PodRunning && document.TextAt(p.Metadata, "deletionTimestamp") == "" {
			pod.State.Address = document.TextAt(o.Node, "status", "podIP")
		}
	}
	shared := probe.Container{
		Lock:         probe.Lock(document.TextAt(p.Metadata, "annotations", probe.LockAnnotation)),
		HostNetwork:  document.IsTrue(document.Get(p.Spec, "hostNetwork")),
		PortOptional: o.Group() == "serving.knative.dev",
	}
	var sites []*Site
	restarts := o.restarts()
	for _, list := range containerLists {
		for i, n := range document.Items(document.Get(p.Spec, list)) {
			if document.TypeOf(n) != document.Map {
				continue
			}
			c := &model.Container{Container: shared}
			site := &Site{Object: o, Node: n, pod: p, list: list, index: i, draft: draft, container: c}
			c.Site = site
			if site.read(); covered != nil && covered(site.namedPath()) {
				continue
			}
			c.Restarts = restarts[c.Name]
			sites, pod.Containers = append(sites, site), append(pod.Containers, c)
		}
	}
	pod.Remarks = func() []report.Finding { return p.remarks(sites) }
	return pod
}

// restarts returns, by name, how often each container of a Pod has been restarted.
func (o *Object) restarts() map[string]int64 {
	status := document.Get(o.Node, "status")
	all := slices.Concat(document.Items(document.Get(status, "containerStatuses")), document.Items(document.Get(status, "initContainerStatuses")))
	if len(all) == 0 {
		return nil
	}
	counts := make(map[string]int64, len(all))
	for _, container := range all {
		counts[document.TextAt(container, "name")] = number(container, "restartCount", 0)
	}
	return counts
}

// Ignored returns the lint rules that the object's own annotation switches off.
func (o *Object) Ignored() []string { return ignored(document.Get(o.Node, "metadata")) }

func ignored(metadata *document.Node) []string {
	return strings.FieldsFunc(document.TextAt(metadata, "annotations", IgnoreAnnotation), func(r rune) bool { return r == ',' || r <= ' ' })
}

func number(n *document.Node, key string, fallback int64) int64 {
	if value, ok := document.Int(document.Get(n, key)); ok {
		return value
	}
	return fallback
}
