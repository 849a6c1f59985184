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
	if in.profile != nil {
		in.chooseRelease(tagOf)
	}
	return in
}

// releaseChoice is the releases that are still possible, newest first, and the reason for ruling out the others.
type releaseChoice struct {
	releases []*Release
	reason   string
}

// narrow keeps the releases that fit a piece of evidence. If none fits, it keeps them all and returns false.
func (c *releaseChoice) narrow(evidence string, fits func(*Release) bool) bool {
	kept := slices.DeleteFunc(slices.Clone(c.releases), func(r *Release) bool { return !fits(r) })
	if len(kept) == 0 {
		return false
	}
	if len(kept) < len(c.releases) {
		c.releases = kept
		c.reason = "going by " + evidence
	}
	return true
}

// chooseRelease weighs the evidence from the strongest to the weakest, and notes what it has assumed.
func (in *Instance) chooseRelease(tagOf func(image string) string) {
	kind := in.Ref.Kind
	apiVersion := in.Ref.Version()
	choice := releaseChoice{reason: "the newest, since nothing shows the version"}
	for i := range in.profile.Releases {
		if release := &in.profile.Releases[i]; release.resource(kind) != nil {
			choice.releases = append(choice.releases, release)
		}
	}
	total := len(choice.releases)

	if shipped := in.profile.releaseOf(tagOf); shipped != nil {
		choice.narrow("the operator's image", func(r *Release) bool { return r == shipped })
	}
	if in.CRD != nil {
		choice.narrow("its CRD", func(r *Release) bool { return in.CRD.fits(r.CRD) })
	}
	knowsVersion := choice.narrow("the API version "+apiVersion, func(r *Release) bool {
		return slices.Contains(r.APIVersions, apiVersion)
	})
	if !knowsVersion {
		const format = "the profile of %s does not know the API version %s, so its paths and defaults may be wrong"
		in.Notes = append(in.Notes, fmt.Sprintf(format, in.profile.Name, apiVersion))
	}
	// The resource's own fields count only once other evidence has ruled something out.
	if len(choice.releases) < total && in.Object != nil {
		choice.narrow("the fields that the resource sets", func(r *Release) bool { return r.resource(kind).takesStanzasOf(in) })
	}

	chosen := choice.releases[0]
	firstWithoutCRD := slices.IndexFunc(choice.releases, func(r *Release) bool { return !r.NeedsCRD })
	if in.CRD == nil && firstWithoutCRD >= 0 {
		chosen = choice.releases[firstWithoutCRD]
	}
	in.resource = chosen.resource(kind)
	if total > 1 {
		in.Notes = append(in.Notes, fmt.Sprintf("assumed %s %s, %s", in.profile.Name, chosen.Name, choice.reason))
	}
}

// releaseOf returns the release that the tag of the operator's image falls in, or nil.
func (p *Profile) releaseOf(tagOf func(image string) string) *Release {
	for i := range p.Releases {
		r := &p.Releases[i]
		if r.Image == "" {
			continue
		}
		running, err := version.ParseGeneric(tagOf(r.Image))
		if err != nil {
			continue
		}
		if since, err := version.ParseGeneric(cmp.Or(r.Since, "0.0")); err == nil && running.AtLeast(since) {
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
				asked := b.Asked(k)
				if asked == nil {
					continue
				}
				mode := b.spec.Settings.Handler
				hasHandler := asked.Actions != nil
				if (mode == HandlerFixed && hasHandler) || (mode == HandlerRequired && !hasHandler) {
					return false
				}
			}
		}
	}
	return true
}
