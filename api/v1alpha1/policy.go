// Package v1alpha1 holds ProbePolicy and ClusterProbePolicy, which work alike in a file and in a cluster.
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/probesmith/probesmith/probe"
)

// The names of this API.
const (
	Group      = "probesmith.dev"
	APIVersion = Group + "/v1alpha1"

	KindProbePolicy        = "ProbePolicy"
	KindClusterProbePolicy = "ClusterProbePolicy"
)

// PolicySpec says which probes to change, and how.
type PolicySpec struct {
	// Policies apply in ascending order of priority, then by name, and a later one wins field by field.
	Priority int32 `json:"priority,omitempty"`

	// The workloads that the policy applies to. Every condition given must hold.
	Target *Target `json:"target,omitempty"`

	// The overrides, applied top to bottom.
	Containers []ContainerRules `json:"containers"`
}

// Target selects workloads. A workload is the top object that holds a pod's template.
type Target struct {
	// The workload's kind is one of these, such as Deployment.
	Kinds []string `json:"kinds,omitempty"`

	// The workload's name matches one of these names or patterns, such as "web-*".
	Names []string `json:"names,omitempty"`

	// The pod's labels match this selector.
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// The namespace's labels match this selector; {} matches all. A ClusterProbePolicy needs it, and a ProbePolicy may not have it.
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector,omitempty"`
}

// ContainerRules overrides the probes of the containers and sidecars that match a name.
type ContainerRules struct {
	// A container's name, or a pattern such as "*".
	Name string `json:"name"`

	// Overrides the liveness probe.
	LivenessProbe *probe.Rule `json:"livenessProbe,omitempty"`

	// Overrides the readiness probe.
	ReadinessProbe *probe.Rule `json:"readinessProbe,omitempty"`

	// Overrides the startup probe.
	StartupProbe *probe.Rule `json:"startupProbe,omitempty"`
}

// Rule returns the address of the field for one probe.
func (c *ContainerRules) Rule(k probe.Kind) **probe.Rule {
	return [...]**probe.Rule{&c.LivenessProbe, &c.ReadinessProbe, &c.StartupProbe}[k]
}
