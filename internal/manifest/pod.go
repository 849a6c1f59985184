package manifest

import (
	"regexp"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/document"
	"github.com/probesmith/probesmith/internal/probeyaml"
	"github.com/probesmith/probesmith/internal/source"
	"github.com/probesmith/probesmith/probe"
)

// Pod is a pod spec, be it a Pod's own or a template's.
type Pod struct {
	Object *Object
	Spec   *document.Node
	// Metadata stands beside Spec, and may be nil.
	Metadata *document.Node
	// Path leads from the document's root to Spec.
	Path       document.Path
	Containers []*Container
}

// Container is a container and where it is written.
type Container struct {
	probe.Container
	Pod  *Pod
	Node *document.Node

	list  string
	index int
}

var containerLists = [...]string{"initContainers", "containers", "ephemeralContainers"}

// An OpenShift Template's parameters are filled in when it is processed.
var (
	templateParameter = regexp.MustCompile(`\$\{\{?\w+\}`)
	templateReader    = probeyaml.Reader{IsExpression: templateParameter.MatchString}
)

func newPod(o *Object, spec *document.Node, path document.Path, metadata *document.Node) *Pod {
	pod := &Pod{Object: o, Spec: spec, Metadata: metadata, Path: path}
	shared := probe.Container{
		Lock:        probe.Lock(text(metadata, "annotations", probe.LockAnnotation)),
		HostNetwork: document.IsTrue(document.Get(spec, "hostNetwork")),
	}
	for _, list := range containerLists {
		for i, n := range document.Items(document.Get(spec, list)) {
			if document.TypeOf(n) == document.Map {
				c := &Container{Container: shared, Pod: pod, Node: n, list: list, index: i}
				c.read()
				pod.Containers = append(pod.Containers, c)
			}
		}
	}
	return pod
}

// Labels returns the pod's labels.
func (p *Pod) Labels() map[string]string {
	return document.StringMap(document.Get(p.Metadata, "labels"))
}

func (c *Container) read() {
	c.Name = text(c.Node, "name")
	switch {
	case c.list == "ephemeralContainers":
		c.Role = probe.RoleEphemeral
	case c.list == "initContainers" && text(c.Node, "restartPolicy") == string(corev1.ContainerRestartPolicyAlways):
		c.Role = probe.RoleSidecar
	case c.list == "initContainers":
		c.Role = probe.RoleInit
	}
	for _, port := range document.Items(document.Get(c.Node, "ports")) {
		number, _ := document.Int(document.Get(port, "containerPort"))
		c.Ports = append(c.Ports, corev1.ContainerPort{Name: text(port, "name"), ContainerPort: int32(number)})
	}
	env := document.Items(document.Get(c.Node, "env"))
	c.Env = make([]corev1.EnvVar, len(env))
	for i, variable := range env {
		c.Env[i] = corev1.EnvVar{Name: text(variable, "name"), Value: text(variable, "value")}
		if document.TypeOf(document.Get(variable, "valueFrom")) != document.Null {
			c.Env[i].ValueFrom = someSource
		}
	}

	var reader probeyaml.Reader
	if c.Pod.Object.inTemplate {
		reader = templateReader
	}
	for _, k := range probe.Kinds() {
		c.Probes[k] = reader.Read(document.Get(c.Node, k.Key()))
	}
}

// someSource stands for any valueFrom: all that matters is that there is one.
var someSource = &corev1.EnvVarSource{}

// Path leads from the document's root to the container.
func (c *Container) Path() document.Path { return c.Pod.Path.Key(c.list).Index(c.index) }

// Place follows a path such as "httpGet.port" from one of the probes, as far as it exists.
func (c *Container) Place(k probe.Kind, path string) (document.Place, bool) {
	return document.Place{Value: c.Node}.Follow(append(document.Path{{Key: k.Key()}}, document.ParsePath(path)...))
}

// Position returns where the key at a path from one of the probes is written, or else the nearest thing above it.
func (c *Container) Position(k probe.Kind, path string) source.Position {
	place, _ := c.Place(k, path)
	return c.Pod.Object.Doc.Position(place.Head())
}

// Write puts the probes that a resolution has changed into the draft.
func (c *Container) Write(draft *document.Draft, r *probe.Resolution) {
	for _, k := range probe.Kinds() {
		if !r.Changed(k) {
			continue
		}
		container := draft.Open(c.Path())
		if r.After[k] == nil {
			container.Delete(k.Key())
			continue
		}
		written := probeyaml.Write(document.Get(c.Node, k.Key()), c.Probes[k], &r.After[k].Written)
		container.SetAt(placeForProbe(container), k.Key(), written)
	}
}

// placeForProbe returns the index after the container's last probe, or else its end.
func placeForProbe(container document.MapBuilder) int {
	last := -1
	for _, k := range probe.Kinds() {
		last = max(last, container.Index(k.Key()))
	}
	if last < 0 {
		return container.Len()
	}
	return last + 1
}
