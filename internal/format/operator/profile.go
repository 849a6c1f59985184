// Package operator knows where operators keep probe settings: from profiles, which
// are data, and for the rest from what their CRDs show.
package operator

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/probesmith/probesmith/probe/engine"
)

// The format of a profile. docs/operators.md describes it for users.
const (
	ProfileAPIVersion = "probesmith.dev/v1alpha1"
	ProfileKind       = "OperatorProfile"
)

// Profile describes one operator.
type Profile struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	// Group is the API group of its resources.
	Group string `json:"group"`
	// Releases lists the ways in which the operator has behaved, newest first.
	Releases []Release `json:"releases"`
}

// Release is a range of versions that behave alike.
type Release struct {
	// Name is shown to the user, as in "v0.18.0 and later".
	Name string `json:"name"`
	// Image is the end of the name of an image that the operator ships, and Since is the first tag that this release covers.
	// With "redis-operator" and "0.18.0", the release fits quay.io/opstree/redis-operator:v0.19.1.
	Since       string   `json:"since"`
	Image       string   `json:"image"`
	APIVersions []string `json:"apiVersions"`
	// CRD tells this release's CRD from the CRDs of other releases.
	CRD Evidence `json:"crd"`
	// NeedsCRD says that the release is not assumed without evidence for it.
	NeedsCRD  bool       `json:"needsCRD"`
	Resources []Resource `json:"resources"`

	// These are laid over every container, so that releases can share their resources.
	Handlers jsontext.Value `json:"handlers"`
	Defaults jsontext.Value `json:"defaults"`
	Settings jsontext.Value `json:"settings"`
}

// Evidence lists fields by the end of their paths. A CRD must have one of Has, if any are given, and none of Lacks.
type Evidence struct {
	Has   []string `json:"has"`
	Lacks []string `json:"lacks"`
}

// Resource describes one kind of custom resource.
type Resource struct {
	Kind string `json:"kind"`
	// Plural is for kubectl.
	Plural    string     `json:"plural"`
	Workloads []Workload `json:"workloads"`
}

// Workload describes a workload that a resource yields. In its texts, {name} is the resource's name.
type Workload struct {
	Kind string `json:"kind"`
	// Name may be a pattern, where the resource alone does not tell.
	Name string `json:"name"`
	// Namespace is the resource's unless it is set.
	Namespace string `json:"namespace"`
	// When is a condition on the resource. "path" must be there and not false,
	// "path=a|b" must be one of those, "path~a" must hold that text, and "!" negates.
	When string `json:"when"`
	// Labels are on its pods. If a value has {name}, they lead to the resource even where a pod's owners are not in the input.
	Labels      map[string]string `json:"labels"`
	HostNetwork bool              `json:"hostNetwork"`
	Restart     Restart           `json:"restart"`
	Containers  []Container       `json:"containers"`
}

// Restart says how a workload's pods are replaced.
type Restart struct {
	Method RestartMethod `json:"method"`
	// Annotation and Value are for the methods that annotate. An empty Value is the time.
	Annotation string `json:"annotation"`
	Value      string `json:"value"`
	// Reaches names, by patterns, the resource's workloads that RestartAnnotateResource restarts.
	// By default they are those that have the same annotation.
	Reaches []string `json:"reaches"`
	// Primary holds the labels of a pod that goes last.
	Primary map[string]string `json:"primary"`
	// KeepsPrimaryWhen holds conditions on the resource. Under any of them, the annotation does not replace the primary.
	KeepsPrimaryWhen []string      `json:"keepsPrimaryWhen"`
	Unready          UnreadyMethod `json:"unready"`
}

// UnreadyMethod is what to do with a stale pod that is not ready. An annotation may never replace such a pod.
type UnreadyMethod string

// The methods. The default is UnreadyDelete.
const (
	UnreadyDelete UnreadyMethod = "Delete"
	UnreadyLeave  UnreadyMethod = "Leave"
)

// RestartsAll reports whether the method replaces every pod that it reaches, at the owner's pace.
func (m RestartMethod) RestartsAll() bool {
	return m == RestartAnnotateResource || m == RestartAnnotateWorkload || m == RestartAnnotateTemplate
}

// RestartMethod is a way to replace pods.
type RestartMethod string

// The methods. With none, the pods are only reported.
const (
	RestartEvict            RestartMethod = "Evict"
	RestartAnnotatePod      RestartMethod = "AnnotatePod"
	RestartAnnotateResource RestartMethod = "AnnotateResource"
	RestartAnnotateWorkload RestartMethod = "AnnotateWorkload"
	RestartAnnotateTemplate RestartMethod = "AnnotateTemplate"
)

// Container describes a container that the operator makes, and how its probes are set.
type Container struct {
	Name string `json:"name"`
	When string `json:"when"`
	// ProbesWhen is a condition that must hold for the container to have any probes.
	ProbesWhen string `json:"probesWhen"`
	Ports      []Port `json:"ports"`
	// Handlers holds the handler of each probe that the operator gives the container, by the probe's short name.
	Handlers map[string]engine.Handler `json:"handlers"`
	// Defaults are the operator's. A derivation's parameter is a path in the resource.
	Defaults engine.Defaults `json:"defaults"`
	// Paths leads to the stanzas, where {probe} is "liveness" and so on, and
	// "[name=x]" picks a list's item. They are merged in order, and the last is written to.
	Paths    []string `json:"paths"`
	Settings Settings `json:"settings"`
}

// Port is a container's port.
type Port struct {
	Name   string `json:"name"`
	Number int32  `json:"number"`
	// From is a path in the resource that overrides the number.
	From string `json:"from"`
}

// Settings says what a stanza takes, and how the operator merges it.
type Settings struct {
	// Probes lists the probes that have a stanza. Nil means all three.
	Probes []string `json:"probes"`
	// Fields lists the numbers that a stanza takes. Nil means all six.
	Fields []engine.Field `json:"fields"`
	// OtherKeys are the operator's own keys in a stanza.
	OtherKeys []string    `json:"otherKeys"`
	Handler   HandlerMode `json:"handler"`
	// Adds says that a stanza with a handler can add a probe.
	Adds bool `json:"adds"`
	// IgnoresZero lists the numbers for which 0 keeps the operator's default.
	IgnoresZero []engine.Field `json:"ignoresZero"`
	// Replaces says that a stanza drops all of Defaults. What it leaves out then comes from Gaps.
	Replaces bool            `json:"replaces"`
	Gaps     engine.Settings `json:"gaps"`
	// Schemaless says that the API server takes anything in a stanza.
	Schemaless bool `json:"schemaless"`
	// Excludes is a path that the operator refuses together with a stanza.
	Excludes string `json:"excludes"`
}

// HandlerMode is what an operator does with a handler in a stanza.
type HandlerMode string

// The modes.
const (
	// HandlerFixed ignores the stanza's handler.
	HandlerFixed HandlerMode = ""
	// HandlerWhole puts the stanza's handler in the place of the operator's.
	HandlerWhole HandlerMode = "Whole"
	// HandlerRequired is HandlerWhole, but a stanza without a handler leaves the probe with none.
	HandlerRequired HandlerMode = "Required"
	// HandlerEvicts merges by field, and another type evicts the operator's.
	HandlerEvicts HandlerMode = "Evicts"
	// HandlerStacks merges by field, and another type stands beside the operator's.
	HandlerStacks HandlerMode = "Stacks"
	// HandlerNeedsNull is HandlerStacks, but a null for the old handler, together with "$patch: replace", removes it.
	HandlerNeedsNull HandlerMode = "NeedsNull"
)
