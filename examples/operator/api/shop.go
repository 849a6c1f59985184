// Package api holds the Shop resource, and the one declaration of its probes' defaults.
//
// +groupName=example.probesmith.dev
// +versionName=v1
// +kubebuilder:object:generate=true
package api

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/probesmith/probesmith/probe"
)

// GroupVersion is that of the Shop resource.
var GroupVersion = schema.GroupVersion{Group: "example.probesmith.dev", Version: "v1"}

// AddToScheme registers the Shop resource.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &Shop{}, &ShopList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// Shop is a frontend and a cache, each run by a Deployment.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type Shop struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   ShopSpec   `json:"spec"`
	Status ShopStatus `json:"status,omitempty"`
}

// ShopSpec is what the user asks for.
type ShopSpec struct {
	// The image of both components.
	Image string `json:"image"`

	// Overrides the frontend's probes, handlers included.
	Frontend *probe.OverrideSet `json:"frontend,omitempty"`

	// Tunes the cache's probes. Their handlers stay the operator's.
	Cache *probe.TimingSet `json:"cache,omitempty"`

	// Seconds that the cache may take to load its data.
	// +kubebuilder:validation:Minimum=1
	CacheStartSeconds int32 `json:"cacheStartSeconds,omitempty"`
}

// ShopStatus is what came of it.
type ShopStatus struct {
	// ProbesApplied is false, and says why, if an override was not applied.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// ShopList is a list of shops.
//
// +kubebuilder:object:root=true
type ShopList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Shop `json:"items"`
}
