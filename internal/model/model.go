// Package model is what every command sees of its input, whichever kind of
// file or API that came from: pods, their containers, and where each is written.
package model

import (
	"cmp"

	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// Pod is containers that run together.
type Pod struct {
	Subject
	Platform   Platform
	Position   source.Position
	Containers []*Container

	// Live says that it was read from a cluster.
	Live bool
	// Evaluated says that its values were worked out from expressions, so its notes bear on every result.
	Evaluated bool
	// Assembled says that a tool has made it from other files, as from a chart. Several such pods may come from one text.
	Assembled bool
	// Inputs is the path of its chart or its overlay, and then the flags that render it. It is nil for any other pod.
	Inputs []string
	// Template is the file that has printed it, for manifests that are piped in and say so. It is otherwise empty.
	Template string
	// RunsToEnd says that the pod belongs to a job.
	RunsToEnd bool
	// Part is nil if the pod spec is whole. Otherwise each container has a [engine.Part].
	Part *Partial
	// Builds returns the pod as each build that includes it has it. It may be nil.
	Builds func() []Build
	// Lock is that of each container.
	Lock engine.Lock
	// ReadOnly, if set, says why the text may not be edited.
	ReadOnly *Obstacle
	// Object is what holds this pod spec, such as a Pod or a ReplicaSet. It is zero for a pod that is predicted from a resource.
	Object Workload
	// Owner is the custom resource that it all comes from, or zero.
	Owner Workload
	// HasProfile says, of a pod that exists, that a profile describes its Owner.
	HasProfile bool
	// Owners holds what stands above Object, nearest first.
	Owners []Ref
	// Annotations may be nil.
	Annotations Annotations
	// State is zero unless the object is a Pod.
	State State
	// Notes says what had to be assumed, or could not be seen.
	Notes []string
	// Assumed says which version of the platform its table is for, or is empty.
	Assumed string
	// GraceSeconds is the time between SIGTERM and SIGKILL, where a probe sets none. It is nil if that is unknown.
	GraceSeconds *int64
	// DeadlineSeconds is how long a rollout may make no progress, or zero.
	DeadlineSeconds int64
	// Ignored names the rules that an annotation switches off.
	Ignored []string
	// Remarks returns what only the reader can see to be wrong, such as a misspelt key. It may be nil.
	Remarks func() []Finding
}

// Partial describes a pod spec that something else completes.
type Partial struct {
	// Reason completes "it is only a part, because", and Hint says how to get at the whole.
	Reason, Hint string
	// IsPatch says that it patches a workload of its kind and name, which may be in the input too.
	IsPatch bool
	// InUnread says that its meaning depends on something which is reported as unread, such as a chart.
	InUnread bool
}

// Obstacle is what stands in the way of an edit, and what to do about it.
type Obstacle struct{ Reason, Hint string }

// Refusal returns the error for a change that the obstacle keeps from being written.
func (o *Obstacle) Refusal(container string, k engine.Kind, cause engine.Source) engine.Diagnostic {
	return engine.Diagnostic{
		Code:      CodeNotSettable,
		Severity:  engine.SeverityError,
		Container: container,
		Kind:      k,
		Message:   o.Reason,
		Hint:      o.Hint,
		Cause:     cause,
	}
}

// CodeNotSettable is a change that is right, and cannot be written where it belongs.
const CodeNotSettable engine.Code = "not-settable"

// AddRemarks has the pod's remarks followed by more.
func (p *Pod) AddRemarks(more func() []Finding) {
	own := p.Remarks
	if own == nil {
		p.Remarks = more
		return
	}
	p.Remarks = func() []Finding { return append(own(), more()...) }
}

// Engine returns the containers as the engine takes them.
func (p *Pod) Engine() []*engine.Container {
	containers := make([]*engine.Container, len(p.Containers))
	for i, c := range p.Containers {
		containers[i] = &c.Container
	}
	return containers
}

// QualifiedNotes returns the notes, each with the workload that it is about, for a list that mixes those of many pods.
func (p *Pod) QualifiedNotes() (notes []string) {
	for _, note := range p.Notes {
		notes = append(notes, cmp.Or(p.Owner, p.Workload).String()+": "+note)
	}
	if p.Assumed != "" {
		notes = append(notes, p.Assumed)
	}
	return notes
}

// IsCopy reports whether the pod spec was made from its workload's template, as that of a replica or a ReplicaSet is.
func (p *Pod) IsCopy() bool { return p.Object != p.Workload }

// IsPod reports whether the object is a Pod itself, and no template.
func (p *Pod) IsPod() bool { return p.Object.Kind == "Pod" }

// Resolve returns, for each container, its probes with no policy applied.
func (p *Pod) Resolve() []engine.Resolution {
	resolutions := make([]engine.Resolution, len(p.Containers))
	for i, c := range p.Containers {
		resolutions[i] = engine.Resolve(p.Platform.Table(), &c.Container)
	}
	return resolutions
}

// Container is a container, what the rules need to know of it, and where it is written.
type Container struct {
	engine.Container
	Site

	Image string
	// Arguments returns the container's command and its args. It may be nil.
	Arguments func() []string
	// Setup is nil where the variables and the mounts are not in sight.
	Setup Setup
	// ListensOn is set where a setting that is neither an argument nor a variable says where the program listens.
	ListensOn Address
	// CPULimit is a Kubernetes quantity, or empty.
	CPULimit string
	// Service names a Service that sends traffic to the container. It may be nil.
	Service func() string
	// AdaptFinding, if set, may reword a lint finding about one of the probes, and says whether to keep it.
	AdaptFinding func(engine.Kind, *Finding) bool
	// LeftToOwner is true for each probe that only an operator sets. lint skips such a probe.
	LeftToOwner [3]bool
	// ExtraNotes, if set, returns what else explain should tell of a probe, or of its absence if that is nil.
	ExtraNotes func(engine.Kind, *engine.Resolved) []string
	// UnknownBy, if set, names the expression that hides a part of a probe, or returns "".
	UnknownBy func(engine.Kind) string
	// Restarts is how often a running container has been restarted.
	Restarts int64
}

// Address is a host and a port, such as "localhost:8080", and the name of the setting that gives it.
type Address struct{ Setting, Value string }
