// Package v1alpha1 holds ProbePolicy and ClusterProbePolicy, which work alike in a file and in a cluster.
//
// +groupName=probesmith.dev
// +kubebuilder:object:generate=true
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/probesmith/probesmith/probe/engine"
)

// The names of this API.
const (
	Group      = "probesmith.dev"
	APIVersion = Group + "/v1alpha1"

	KindProbePolicy        = "ProbePolicy"
	KindClusterProbePolicy = "ClusterProbePolicy"
)

// AddToScheme registers the two kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	version := schema.FromAPIVersionAndKind(APIVersion, "").GroupVersion()
	scheme.AddKnownTypes(version, &ProbePolicy{}, &ProbePolicyList{}, &ClusterProbePolicy{}, &ClusterProbePolicyList{})
	metav1.AddToGroupVersion(scheme, version)
	return nil
}

// ProbePolicy overrides the probes of the pods that are created in its namespace.
// Running pods keep theirs until they are replaced, as by "probesmith rollout".
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=pp,categories=probesmith
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Applied,type=string,JSONPath=`.status.conditions[?(@.type=="FullyApplied")].status`
// +kubebuilder:printcolumn:name=Healthy,type=string,JSONPath=`.status.conditions[?(@.type=="Healthy")].status`
// +kubebuilder:printcolumn:name=Matched,type=integer,JSONPath=`.status.matched`
// +kubebuilder:printcolumn:name=Current,type=integer,JSONPath=`.status.current`
// +kubebuilder:printcolumn:name=Stale,type=integer,JSONPath=`.status.stale`
// +kubebuilder:printcolumn:name=Skipped,type=integer,JSONPath=`.status.skipped`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type ProbePolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Which probes to change, and how.
	// +kubebuilder:validation:XValidation:rule="!has(self.target) || !has(self.target.namespaceSelector)",message="a ProbePolicy applies to its own namespace, and takes no namespaceSelector"
	Spec PolicySpec `json:"spec"`

	// What has come of it.
	Status PolicyStatus `json:"status,omitempty,omitzero"`
}

// ProbePolicyList is a list of ProbePolicy objects.
//
// +kubebuilder:object:root=true
type ProbePolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ProbePolicy `json:"items"`
}

// ClusterProbePolicy overrides the probes of the pods that are created in the namespaces that it selects.
// Running pods keep theirs until they are replaced, as by "probesmith rollout".
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,shortName=cpp,categories=probesmith
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Applied,type=string,JSONPath=`.status.conditions[?(@.type=="FullyApplied")].status`
// +kubebuilder:printcolumn:name=Healthy,type=string,JSONPath=`.status.conditions[?(@.type=="Healthy")].status`
// +kubebuilder:printcolumn:name=Matched,type=integer,JSONPath=`.status.matched`
// +kubebuilder:printcolumn:name=Current,type=integer,JSONPath=`.status.current`
// +kubebuilder:printcolumn:name=Stale,type=integer,JSONPath=`.status.stale`
// +kubebuilder:printcolumn:name=Skipped,type=integer,JSONPath=`.status.skipped`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type ClusterProbePolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Which probes to change, and how.
	// +kubebuilder:validation:XValidation:rule="has(self.target) && has(self.target.namespaceSelector)",message="a ClusterProbePolicy needs target.namespaceSelector; write {} for all namespaces"
	Spec PolicySpec `json:"spec"`

	// What has come of it.
	Status PolicyStatus `json:"status,omitempty,omitzero"`
}

// ClusterProbePolicyList is a list of ClusterProbePolicy objects.
//
// +kubebuilder:object:root=true
type ClusterProbePolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ClusterProbePolicy `json:"items"`
}

// PolicySpec says which probes to change, and how.
type PolicySpec struct {
	// Policies apply in ascending order of priority, then by name, and a later one wins field by field.
	Priority int32 `json:"priority,omitempty"`

	// The workloads that the policy applies to. Every condition given must hold.
	Target *Target `json:"target,omitempty"`

	// The overrides, applied top to bottom.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	Containers []ContainerRules `json:"containers"`
}

// Target selects workloads. A workload is the top object that holds a pod's template.
type Target struct {
	// The workload's kind is one of these, such as Deployment.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:items:MinLength=1
	Kinds []string `json:"kinds,omitempty"`

	// The workload's name matches one of these names or patterns, such as "web-*".
	// +kubebuilder:validation:MinItems=1
	Names []string `json:"names,omitempty"`

	// The workload's name matches none of these names or patterns. This wins over names.
	ExcludeNames []string `json:"excludeNames,omitempty"`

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
	LivenessProbe *engine.Rule `json:"livenessProbe,omitempty"`

	// Overrides the readiness probe.
	ReadinessProbe *engine.Rule `json:"readinessProbe,omitempty"`

	// Overrides the startup probe.
	StartupProbe *engine.Rule `json:"startupProbe,omitempty"`
}

// Rule returns the address of the field for one probe.
func (c *ContainerRules) Rule(k engine.Kind) **engine.Rule {
	switch k {
	case engine.Liveness:
		return &c.LivenessProbe
	case engine.Readiness:
		return &c.ReadinessProbe
	case engine.Startup:
		return &c.StartupProbe
	}
	return nil
}
