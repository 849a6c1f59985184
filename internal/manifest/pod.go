package manifest

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/admission"
	"github.com/probesmith/probesmith/internal/document"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/probeyaml"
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

// An OpenShift Template's parameters are filled in when it is processed.
var templateReader = probeyaml.Reader{IsExpression: regexp.MustCompile(`\$\{\{?\w+\}`).MatchString}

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
			sites, pod.Containers = append(sites, site), append(pod.Containers, c)
		}
	}
	pod.Remarks = func() []report.Finding { return p.remarks(sites) }
	return pod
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

func (s *Site) read() {
	c, n := s.container, s.Node
	c.Name, c.Image, c.CPULimit = document.TextAt(n, "name"), document.TextAt(n, "image"), document.TextAt(n, "resources", "limits", "cpu")
	c.Fragment = s.Object.isFragment(c.Image)
	switch {
	case s.list == "ephemeralContainers":
		c.Role = probe.RoleEphemeral
	case s.list == "initContainers" && document.TextAt(n, "restartPolicy") == string(corev1.ContainerRestartPolicyAlways):
		c.Role = probe.RoleSidecar
	case s.list == "initContainers":
		c.Role = probe.RoleInit
	}
	for _, port := range document.Items(document.Get(n, "ports")) {
		c.Ports = append(c.Ports, corev1.ContainerPort{Name: document.TextAt(port, "name"), ContainerPort: int32(number(port, "containerPort", 0))})
	}
	c.Env, c.Arguments = s.env, s.arguments

	for _, list := range [...]string{"containerStatuses", "initContainerStatuses"} {
		for _, status := range document.Items(document.Get(s.Object.Node, "status", list)) {
			if document.TextAt(status, "name") == c.Name {
				c.Restarts = number(status, "restartCount", 0)
			}
		}
	}

	var reader probeyaml.Reader
	if s.Object.inTemplate {
		reader = templateReader
	}
	for _, k := range probe.Kinds() {
		c.Probes[k] = reader.Read(document.Get(n, k.Key()))
	}
}

func (s *Site) arguments() []string {
	var arguments []string
	for _, argument := range slices.Concat(document.Items(document.Get(s.Node, "command")), document.Items(document.Get(s.Node, "args"))) {
		arguments = append(arguments, document.Text(argument))
	}
	return arguments
}

func (s *Site) env() []corev1.EnvVar {
	items := document.Items(document.Get(s.Node, "env"))
	env := make([]corev1.EnvVar, len(items))
	for i, variable := range items {
		env[i] = corev1.EnvVar{Name: document.TextAt(variable, "name"), Value: document.TextAt(variable, "value")}
		if document.TypeOf(document.Get(variable, "valueFrom")) != document.Null {
			env[i].ValueFrom = someSource
		}
	}
	return env
}

// someSource stands for any valueFrom: all that matters is that there is one.
var someSource = &corev1.EnvVarSource{}

// isFragment reports whether a container with this image, which may be empty,
// is completed by something else: a base that it patches, or an operator.
func (o *Object) isFragment(image string) bool {
	switch o.Kind {
	case "Pod":
		return false
	case "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job", "CronJob",
		"PodTemplate", "DeploymentConfig", "Rollout":
		namedPatch := strings.Contains(filepath.Base(o.Doc.File().Name), "patch")
		return (image == "" || namedPatch) && document.Get(o.Node, "spec", "selector") == nil
	}
	return true
}
