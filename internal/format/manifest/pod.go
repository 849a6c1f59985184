package manifest

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/internal/platform/kubernetes"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// IgnoreAnnotation lists, on an object or its pod template, the lint rules to switch off for it.
const IgnoreAnnotation = "probesmith.dev/ignore"

// Pod is a pod spec, of a Pod or of a template.
type Pod struct {
	Object *Object
	Spec   *document.Node
	// Metadata stands beside Spec, and may be nil.
	Metadata *document.Node
	// Path leads from the document's root to Spec.
	Path document.Path
	// Top, if set, is where the pod's probes are to be changed, in place of here.
	Top *Top
	// Neighbours may be nil.
	Neighbours Neighbours

	// isMachine says that Spec has the probes itself, and no containers.
	isMachine bool
}

// Top is the object that a pod spec comes from.
type Top struct {
	model.Workload
	// SpecPath leads to the pod spec in it, and is empty if it has none.
	SpecPath string
	Note     string
}

var containerLists = [...]string{"initContainers", "containers", "ephemeralContainers"}

// Read returns the pod and its containers, whose changes go into draft. It leaves out a container if covered,
// which may be nil, is true for its path, such as "spec.containers[name=x]". The caller fills in what depends on other objects.
func (p *Pod) Read(draft *document.Draft, covered func(path string) bool) *model.Pod {
	o := p.Object
	pod := o.newPod(p.part())
	pod.Ignored = append(pod.Ignored, IgnoredIn(p.Metadata)...)
	pod.PodLabels = document.StringMap(document.Get(p.Metadata, "labels"))
	pod.Annotations = p
	pod.Lock = cmp.Or(LockIn(p.Metadata), pod.Lock)
	grace := document.Get(p.Spec, "terminationGracePeriodSeconds")
	pod.GraceSeconds = effectiveNumber(pod, grace, corev1.DefaultTerminationGracePeriodSeconds)
	if o.Kind == "Deployment" {
		deadline := document.Get(o.Node, "spec", "progressDeadlineSeconds")
		pod.DeadlineSeconds = ptr.Deref(effectiveNumber(pod, deadline, DefaultDeadlineSeconds), 0)
	}
	if pod.IsPod() {
		pod.State = p.state()
	}
	sites := p.addContainers(pod, draft, covered)
	pod.Remarks = func() []model.Finding { return p.remarks(sites) }
	return pod
}

// DefaultDeadlineSeconds is a Deployment's default progressDeadlineSeconds.
const DefaultDeadlineSeconds = 600

// addContainers gives pod the containers that are not covered, and returns the sites of all.
func (p *Pod) addContainers(pod *model.Pod, draft *document.Draft, covered func(path string) bool) []*Site {
	shared := engine.Container{Lock: pod.Lock, HostNetwork: document.IsTrue(document.Get(p.Spec, "hostNetwork"))}
	restarts := p.Object.restarts()
	sites := p.sites(pod.Part != nil)
	for _, site := range sites {
		c := &model.Container{Container: shared, Site: site}
		site.draft = draft
		site.container = c
		site.read(pod.Part != nil)
		if covered != nil && covered(site.namedPath()) {
			continue
		}
		c.Restarts = restarts[c.Name]
		pod.Containers = append(pod.Containers, c)
	}
	return sites
}

// sites returns a site for each container, which is yet to be read.
func (p *Pod) sites(isPart bool) (sites []*Site) {
	if p.isMachine {
		return []*Site{{Object: p.Object, Node: p.Spec, pod: p}}
	}
	for _, list := range containerLists {
		for i, n := range document.Items(document.Get(p.Spec, list)) {
			// A patch's list may have a directive in it, or take a container out.
			if document.TypeOf(n) == document.Map && (!isPart || !isDirective(n)) {
				sites = append(sites, &Site{Object: p.Object, Node: n, pod: p, list: list, index: i})
			}
		}
	}
	return sites
}

// Manifest returns what a platform may look at to adopt a pod that [Pod.Read] has given.
func (p *Pod) Manifest(pod *model.Pod) *platform.Manifest {
	m := &platform.Manifest{Ref: p.Object.Ref, Object: p.Object.Node, Spec: p.Spec, TemplateMetadata: p.Metadata}
	for _, c := range pod.Containers {
		m.Containers = append(m.Containers, c.Site.(*Site).Node)
	}
	return m
}

// newPod returns what all the pods of an object have in common. part may be nil.
func (o *Object) newPod(part *model.Partial) *model.Pod {
	pod := &model.Pod{
		Platform: kubernetes.Platform{},
		Position: o.Doc.Position(o.Node),
		Object:   o.Workload,
		Ignored:  o.Ignored(),
		Lock:     o.Lock(),
		Part:     part,
	}
	pod.Workload = o.Workload
	pod.Live = o.Doc.File().Live
	pod.Unknown.PodLabels = part != nil
	pod.Unknown.Name = o.isRetargeted()
	return pod
}

// Lock returns the lock annotation of the object itself. That counts in a file, where its writer
// plainly means it. In a cluster it does not count, since the webhook sees only the pod's annotations.
func (o *Object) Lock() engine.Lock {
	if o.Doc.File().Live {
		return engine.Unlocked
	}
	return LockIn(document.Get(o.Node, "metadata"))
}

// LockIn returns the lock among the annotations of some metadata.
func LockIn(metadata *document.Node) engine.Lock {
	return engine.Lock(document.TextAt(metadata, "annotations", engine.LockAnnotation))
}

// isDirective reports whether an item in a patch's list deletes a container, or says how to merge the list.
func isDirective(container *document.Node) bool {
	directive := document.TextAt(container, "$patch")
	return directive == "delete" || (directive != "" && document.Get(container, "name") == nil)
}

// effectiveNumber returns the number at n, or its default if the pod is whole and n is absent. Otherwise it is unknown, and nil.
func effectiveNumber(pod *model.Pod, n *document.Node, fallback int64) *int64 {
	if value, ok := document.Int(n); ok {
		return &value
	}
	if pod.Part == nil && document.TypeOf(n) == document.Null {
		return &fallback
	}
	return nil
}

// Ignored returns the lint rules that the object's own annotation switches off.
func (o *Object) Ignored() []string { return IgnoredIn(document.Get(o.Node, "metadata")) }

// IgnoredIn returns the lint rules that an annotation of some metadata switches off.
func IgnoredIn(metadata *document.Node) []string {
	rules := document.TextAt(metadata, "annotations", IgnoreAnnotation)
	return strings.FieldsFunc(rules, func(r rune) bool { return r == ',' || r <= ' ' })
}
