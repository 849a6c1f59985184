// Package profile is the format of the files that describe operators. docs/profiles.md describes it for users.
package profile

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// The version and the kind of a profile.
const (
	APIVersion = "probesmith.dev/v1alpha1"
	Kind       = "OperatorProfile"
)

// Profile describes one operator.
type Profile struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Name is the operator's, as messages show it.
	Name string `json:"name"`
	// Group is the API group of its resources.
	Group string `json:"group"`
	// Source says where the facts come from.
	Source Source `json:"source,omitzero"`
	// Care is one sentence on what surprises the operator's users.
	Care string `json:"care,omitempty"`
	// Releases lists the ways in which the operator has behaved, newest first.
	Releases []Release `json:"releases"`
}

// Source is the code that a profile was checked against.
type Source struct {
	Repository string `json:"repository,omitempty"`
	Commit     string `json:"commit,omitempty"`
	// Verified is Run if the operator was run and its workloads were compared, and Read if only its source was read.
	Verified Verification `json:"verified,omitempty"`
}

// Verification is how a profile was checked.
type Verification string

// The ways to check a profile.
const (
	VerifiedByRunning Verification = "Run"
	VerifiedByReading Verification = "Read"
)

// Release is a range of versions that behave alike.
type Release struct {
	// Name is shown to the user, as in "v0.18.0 and later".
	Name string `json:"name,omitempty"`
	// Image is the end of the name of an image that the operator ships, such as "redis-operator".
	Image string `json:"image,omitempty"`
	// Since is the first tag of that image which this release covers, such as "0.18.0".
	Since string `json:"since,omitempty"`
	// APIVersions are those that the release serves, the preferred one first.
	APIVersions []string `json:"apiVersions,omitempty"`
	// CRD tells this release's CRD from the CRDs of other releases.
	CRD Evidence `json:"crd,omitzero"`
	// NeedsCRD says that the release is not assumed without evidence for it.
	NeedsCRD  bool       `json:"needsCRD,omitzero"`
	Resources []Resource `json:"resources,omitempty"`

	// Handlers is merged over the handlers of every container, so that releases can share their resources.
	Handlers jsontext.Value `json:"handlers,omitzero"`
	// Defaults is merged over the defaults of every container.
	Defaults jsontext.Value `json:"defaults,omitzero"`
	// Settings is merged over the settings of every container.
	Settings jsontext.Value `json:"settings,omitzero"`
}

// Evidence lists fields of a CRD by the end of their paths.
type Evidence struct {
	// Has, if it is given, lists fields of which the CRD must have one.
	Has []string `json:"has,omitempty"`
	// Lacks lists fields that the CRD must not have.
	Lacks []string `json:"lacks,omitempty"`
}

// Resource describes one kind of custom resource.
type Resource struct {
	Kind string `json:"kind"`
	// Group is the profile's unless it is set.
	Group string `json:"group,omitempty"`
	// Plural is for kubectl.
	Plural string `json:"plural"`
	// APIVersions are the release's unless they are set.
	APIVersions []string `json:"apiVersions,omitempty"`
	// Verified is the profile's unless it is set.
	Verified Verification `json:"verified,omitempty"`
	// Workloads are those that the operator makes from the resource.
	Workloads []*Template `json:"workloads,omitempty"`
}

// Resource returns the release's description of a kind, or nil.
func (r *Release) Resource(group, kind string) *Resource {
	i := slices.IndexFunc(r.Resources, func(resource Resource) bool { return resource.Group == group && resource.Kind == kind })
	if i < 0 {
		return nil
	}
	return &r.Resources[i]
}

// Resources returns the newest description of each kind.
func (p *Profile) Resources() (newest []*Resource) {
	for i := range p.Releases {
		for j := range p.Releases[i].Resources {
			resource := &p.Releases[i].Resources[j]
			isSame := func(other *Resource) bool { return other.Group == resource.Group && other.Kind == resource.Kind }
			if !slices.ContainsFunc(newest, isSame) {
				newest = append(newest, resource)
			}
		}
	}
	return newest
}
