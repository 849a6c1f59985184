// Package shape reads and writes the containers of an evaluated tree, for a platform that spells probes in its own way.
package shape

import (
	"cmp"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// Shape is a way to write a container's probes.
type Shape interface {
	// Find returns each of a container's probes of one kind. One that is unknown may be any number of them.
	Find(container *evaluated.Node, k engine.Kind) []*evaluated.Node
	Read(probe *evaluated.Node, k engine.Kind) *engine.Written
	// Write returns a probe that says after. For a new one, probe and before are nil.
	Write(probe *evaluated.Node, k engine.Kind, before, after *engine.Written) *evaluated.Node
	// Put returns the container with one probe in the place of another. Either may be nil.
	Put(container *evaluated.Node, k engine.Kind, before, after *evaluated.Node) *evaluated.Node
	// Locate turns a path in Kubernetes' names into the shape's own.
	Locate(path string) string
	// PathTo leads from a container to a probe, for a person to read.
	PathTo(k engine.Kind) string
}

// UnknownName stands for a name that cannot be worked out.
const UnknownName = "(unknown)"

// Resource is something with containers, and where it is written.
type Resource struct {
	// Workload names it as policies and reports do, and AsWritten as its file does.
	Workload, AsWritten model.Workload
	Position            source.Position
	Source              evaluated.Source
}

// Containers is a resource's list of containers.
type Containers struct {
	List *evaluated.Node
	// Path leads from the resource to the list, for a person to read.
	Path  string
	Shape Shape
}

// Pod is a pod, and the site of each of its containers.
type Pod struct {
	*model.Pod
	Sites []*Site
}

// Read returns the resource's pod.
func (r *Resource) Read(platform model.Platform, containers *Containers) *Pod {
	pod := &Pod{Pod: &model.Pod{Platform: platform, Position: r.Position, Object: r.Workload, Evaluated: true}}
	pod.Workload = r.Workload
	origins := r.Source.Origins()
	items := document.Items(containers.List)
	if evaluated.IsUnknown(containers.List) {
		items = []*evaluated.Node{containers.List}
	}
	if o := origins[containers.List]; items == nil && o != nil && o.By != "" {
		pod.Notes = append(pod.Notes, "the workload has no container, according to "+o.By)
	}
	for _, n := range items {
		site := newSite(r, containers, n)
		pod.Sites = append(pod.Sites, site)
		pod.Containers = append(pod.Containers, site.Container)
		pod.Notes = append(pod.Notes, site.notes()...)
	}
	return pod
}

// notes says what is not known of the container.
func (s *Site) notes() (notes []string) {
	name := s.Container.Name
	if o := s.origins[s.Node]; o != nil && o.StandIn {
		notes = append(notes, "container "+name+" represents an unknown number of containers, from "+o.By)
	}
	if by := cmp.Or(s.unknownBy(engine.Liveness), s.unknownBy(engine.Readiness), s.unknownBy(engine.Startup)); by != "" {
		notes = append(notes, "a probe of container "+name+" is partly unknown: it is set by "+by)
	}
	return notes
}
