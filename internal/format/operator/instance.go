// Package operator predicts the probes that operators give their pods, and writes changes where they read them.
// It goes by profiles, which are data, and for other operators by what their CRDs show.
package operator

import (
	"strings"
	"sync"

	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// Instance is one custom resource, and all that is known of its operator. It is safe for several goroutines.
type Instance struct {
	Ref model.Ref
	// Object is nil if only an owner reference names the resource.
	Object *manifest.Object
	Surroundings
	// Notes says what had to be assumed.
	Notes []string

	// These are nil for an operator with no profile.
	profile  *profile.Profile
	resource *profile.Resource
	// workloads returns those that the profile describes, whether or not their conditions hold.
	workloads func() []*workload
}

// Surroundings is what the rest of the input says about a resource. Each field may be nil.
type Surroundings struct {
	// FindCRD returns the resource's definition, or nil. It is called only if that is needed, since a CRD is slow to parse.
	FindCRD func() *CRD
	// TagOf looks for an image by the end of its name, and returns its tag or "".
	TagOf func(image string) string
	// Objects returns the objects of a kind.
	Objects func(kind string) []*document.Node
}

// NewInstance chooses the release that the evidence points to. object may be nil.
func NewInstance(ref model.Ref, object *manifest.Object, catalog *profile.Catalog, around Surroundings) *Instance {
	in := &Instance{Ref: ref, Object: object, Surroundings: around, profile: catalog.Profile(ref.Group(), ref.Kind)}
	if in.profile != nil {
		in.chooseRelease()
		in.workloads = sync.OnceValue(func() []*workload { return in.workloadsOf(in.resource) })
	}
	return in
}

// CRD returns the resource's definition, or nil if the input lacks it.
func (in *Instance) CRD() *CRD {
	if in.FindCRD == nil {
		return nil
	}
	return in.FindCRD()
}

// HasProfile reports whether a profile describes the resource.
func (in *Instance) HasProfile() bool { return in.resource != nil }

func (in *Instance) root() *document.Node {
	if in.Object == nil {
		return nil
	}
	return in.Object.Node
}

// expand puts the resource's name in the place of "{name}".
func (in *Instance) expand(text string) string {
	return strings.ReplaceAll(text, "{name}", in.Ref.Name)
}

// Operator names the operator in a sentence.
func (in *Instance) Operator() string {
	if in.profile == nil {
		return "the operator"
	}
	return in.profile.Name
}
