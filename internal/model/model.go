// Package model is what every command sees of its input, whichever kind of
// file or API that came from: pods, their containers, and where each is written.
package model

import (
	"cmp"

	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// Unit is a part of the input that is read and edited on its own, such as one YAML document.
type Unit struct {
	Pods []*Pod
	// Policies has, for each policy in it, a function that returns its faults.
	Policies []func() []Finding
	// Patches holds the workloads that are only parts, and have a pod template with no container in it.
	Patches []*Pod
	// Unread lists what bears on probes, and is in no pod.
	Unread []Unread
	// Edits returns what the calls to the containers' [Site.Write] and [Site.Repair] come to.
	Edits func() ([]source.Edit, error)
}

// Pod is containers that run together.
type Pod struct {
	Subject
	// Platform is nil for Kubernetes.
	Platform   *engine.Platform
	Position   source.Position
	Containers []*Container

	// Live says that it was read from a cluster.
	Live bool
	// Part is nil if the pod spec is whole. Otherwise each container has a [engine.Part].
	Part *Partial
	// Builds returns the pod as each build that includes it has it. It may be nil.
	Builds func() []Build
	// Lock is that of each container.
	Lock engine.Lock
	// ReadOnly, if set, says why the text may not be edited.
	ReadOnly *Obstacle
	// Object is the one that has this pod spec, and is zero for a pod that is predicted from a resource.
	Object Workload
	// Owner is the custom resource that it all comes from, or zero.
	Owner Workload
	// Owners holds what stands above Object, nearest first.
	Owners []Ref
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

// Build is a pod after a tool such as kustomize has worked on it, as far as that is known without running the tool.
type Build struct {
	// File is the one that is built.
	File string
	Subject
	// Lock is set if the build adds one.
	Lock    engine.Lock
	Patches []HiddenPatch
}

// HiddenPatch is a patch that no reader takes, and what it mentions.
type HiddenPatch struct {
	// File is the one that applies it.
	File string
	// Probes is indexed by kind.
	Probes       [3]bool
	Lock, Labels bool
}

// Obstacle is what stands in the way of an edit, and what to do about it.
type Obstacle struct{ Reason, Hint string }

// CodeNotSettable is a change that is right, and cannot be written where it belongs.
const CodeNotSettable engine.Code = "not-settable"

// Engine returns the containers as the engine takes them.
func (p *Pod) Engine() []*engine.Container {
	containers := make([]*engine.Container, len(p.Containers))
	for i, c := range p.Containers {
		containers[i] = &c.Container
	}
	return containers
}

// Said returns the notes, each with what it is about, for a list that mixes those of many pods.
func (p *Pod) Said() (notes []string) {
	for _, note := range p.Notes {
		notes = append(notes, cmp.Or(p.Owner, p.Workload).String()+": "+note)
	}
	if p.Assumed != "" {
		notes = append(notes, p.Assumed)
	}
	return notes
}

// IsPod reports whether the object is a Pod itself, and no template.
func (p *Pod) IsPod() bool { return p.Object.Kind == "Pod" }

// Resolve returns, for each container, its probes with no policy applied.
func (p *Pod) Resolve() []engine.Resolution {
	resolutions := make([]engine.Resolution, len(p.Containers))
	for i, c := range p.Containers {
		resolutions[i] = engine.Resolve(p.Platform, &c.Container)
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
	// CPULimit is a Kubernetes quantity, or empty.
	CPULimit string
	// Service names a Service that sends traffic to the container. It may be nil.
	Service func() string
	// Vet, if set, may adapt a lint finding about one of the probes, and says whether to keep it.
	Vet func(engine.Kind, *Finding) bool
	// Says, if set, returns what else explain should tell of a probe, or of its absence if that is nil.
	Says func(engine.Kind, *engine.Resolved) []string
	// UnknownBy, if set, names the expression that hides a part of a probe, or returns "".
	UnknownBy func(engine.Kind) string
	// Restarts is how often a running container has been restarted.
	Restarts int64
}
