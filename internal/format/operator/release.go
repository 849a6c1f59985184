package operator

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

// NewInstance chooses the release that the evidence points to. tagOf looks for
// an image by the last part of its name, and returns its tag or "".
func NewInstance(ref model.Ref, object *manifest.Object, crd *CRD, catalog *Catalog, tagOf func(image string) string) *Instance {
	in := &Instance{Ref: ref, Object: object, CRD: crd, profile: catalog.Profile(ref.Group(), ref.Kind)}
	if in.profile == nil {
		return in
	}
	var releases []*Release
	for i := range in.profile.Releases {
		if in.profile.Releases[i].resource(ref.Kind) != nil {
			releases = append(releases, &in.profile.Releases[i])
		}
	}
	all, reason := len(releases), "the newest, since nothing shows the version"
	// narrow applies a piece of evidence, unless that would leave nothing.
	narrow := func(evidence string, fits func(*Release) bool) bool {
		kept := slices.DeleteFunc(slices.Clone(releases), func(r *Release) bool { return !fits(r) })
		if len(kept) > 0 && len(kept) < len(releases) {
			releases, reason = kept, "going by "+evidence
		}
		return len(kept) > 0
	}
	if shipped := in.profile.releaseOf(tagOf); shipped != nil {
		narrow("the operator's image", func(r *Release) bool { return r == shipped })
	}
	if crd != nil {
		narrow("its CRD", func(r *Release) bool { return crd.fits(r.CRD) })
	}
	if !narrow("the API version "+ref.Version(), func(r *Release) bool { return slices.Contains(r.APIVersions, ref.Version()) }) {
		in.Notes = append(in.Notes, fmt.Sprintf("the profile of %s does not know the API version %s, so its paths and defaults may be wrong", in.profile.Name, ref.Version()))
	}
	if len(releases) < all && object != nil {
		narrow("the fields that the resource sets", func(r *Release) bool { return r.resource(ref.Kind).takesStanzasOf(in) })
	}
	if i := slices.IndexFunc(releases, func(r *Release) bool { return !r.NeedsCRD }); i > 0 && crd == nil {
		releases = releases[i:]
	}
	in.resource = releases[0].resource(ref.Kind)
	if all > 1 {
		in.Notes = append(in.Notes, fmt.Sprintf("assumed %s %s, %s", in.profile.Name, releases[0].Name, reason))
	}
	return in
}

// releaseOf returns the release that the tag of the operator's image falls in, or nil.
func (p *Profile) releaseOf(tagOf func(image string) string) *Release {
	for i := range p.Releases {
		r := &p.Releases[i]
		if r.Image == "" {
			continue
		}
		running, err := version.ParseGeneric(tagOf(r.Image))
		if since, sinceErr := version.ParseGeneric(cmp.Or(r.Since, "0.0")); err == nil && sinceErr == nil && running.AtLeast(since) {
			return r
		}
	}
	return nil
}

// takesStanzasOf is false if a stanza has a handler where none is taken, or lacks one where it is needed.
func (r *Resource) takesStanzasOf(in *Instance) bool {
	for i := range r.Workloads {
		for j := range r.Workloads[i].Containers {
			b := Binding{Instance: in, spec: &r.Workloads[i].Containers[j]}
			for _, k := range engine.Kinds() {
				asked, mode := b.Asked(k), b.spec.Settings.Handler
				if asked != nil && ((mode == HandlerFixed && asked.Actions != nil) || (mode == HandlerRequired && asked.Actions == nil)) {
					return false
				}
			}
		}
	}
	return true
}
