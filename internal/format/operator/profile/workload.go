package profile

import (
	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/probe/engine"
)

// Workload describes a workload that a resource yields. In its texts, {name} is the resource's name,
// {item} is the path of the item that it is made for, and {item.KEY} is a value of that item.
type Workload struct {
	Kind string `json:"kind"`
	// Name may be a pattern, where the resource alone does not tell.
	Name string `json:"name"`
	// Namespace is the resource's unless it is set.
	Namespace string `json:"namespace,omitempty"`
	// Each is the path of a list, for one workload from each item, or of a map, for one workload if that map is there.
	Each string `json:"each,omitempty"`
	// Vars holds values that the workload's expressions share.
	Vars map[string]jsontext.Value `json:"vars,omitempty"`
	// When must hold for the workload to exist.
	When Condition `json:"when,omitzero"`
	// Unknown, unless it is empty, says why the probes cannot be predicted.
	Unknown string `json:"unknown,omitempty"`
	// Notes tell the user what has been assumed. An empty note is left out.
	Notes []string `json:"notes,omitempty"`
	// Labels are on its pods. If a value has {name}, they lead to the resource even where a pod's owners are not in the input.
	Labels map[string]string `json:"labels,omitempty"`
	// Ownerless says that the operator sets no owner reference on the workload, so that the labels alone must do.
	Ownerless bool `json:"ownerless,omitzero"`
	// Tie is an expression that is true for the labels of a pod which only a reference ties to the resource.
	Tie         bool        `json:"tie,omitzero"`
	HostNetwork bool        `json:"hostNetwork,omitzero"`
	Restart     Restart     `json:"restart,omitzero"`
	Containers  []Container `json:"containers,omitempty"`
}

// Container describes a container that the operator makes, and how its probes are set.
type Container struct {
	Name string `json:"name"`
	// When must hold for the container to exist.
	When Condition `json:"when,omitzero"`
	// ProbesWhen must hold for the operator to give the container probes of its own. It may be given for each probe.
	ProbesWhen ProbeConditions `json:"probesWhen,omitzero"`
	Ports      []Port          `json:"ports,omitempty"`
	// ListensOn is the address, such as "localhost:8080", on which the resource has the program listen.
	ListensOn string `json:"listensOn,omitempty"`
	// Handlers holds the handler of each probe that the operator gives the container, by the probe's short name.
	Handlers map[string]engine.Handler `json:"handlers,omitempty"`
	// Defaults are the operator's. A derivation's parameter is a path in the resource.
	Defaults engine.Defaults `json:"defaults,omitzero"`
	// Inherits holds whole probes from another object. Each stands in the place of the operator's handler and defaults.
	Inherits map[string]*corev1.Probe `json:"inherits,omitempty"`
	// Paths is short for places that have nothing but a path.
	Paths []string `json:"paths,omitempty"`
	// Places are where the resource sets the probes. They are merged in order, and the last is written to.
	Places []Place `json:"places,omitempty"`
	// Settings hold for every place that does not say otherwise.
	Settings Settings `json:"settings,omitzero"`

	// gaps holds, for each probe, the parts of Handlers and Defaults whose expressions have failed.
	gaps [3][]engine.Gap
}

// Gaps returns what is not known of the operator's own probe.
func (c *Container) Gaps(k engine.Kind) []engine.Gap { return c.gaps[k] }

// Port is a container's port.
type Port struct {
	Name   string `json:"name,omitempty"`
	Number int32  `json:"number,omitzero"`
	// From is a path in the resource that overrides the number.
	From string `json:"from,omitempty"`
}
