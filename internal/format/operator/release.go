package operator

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/probesmith/probesmith/internal/format/operator/profile"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/probesmith/probesmith/probe/engine"
)

// releaseChoice is the releases that are still possible, newest first, and the reason for ruling out the others.
type releaseChoice struct {
	releases []*profile.Release
	reason   string
}

// narrow keeps the releases that fit a piece of evidence. If none fits, it keeps them all and returns false.
func (c *releaseChoice) narrow(evidence string, fits func(*profile.Release) bool) bool {
	kept := slices.DeleteFunc(slices.Clone(c.releases), func(r *profile.Release) bool { return !fits(r) })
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
func (in *Instance) chooseRelease() {
	resourceIn := func(r *profile.Release) *profile.Resource { return r.Resource(in.Ref.Group(), in.Ref.Kind) }
	apiVersion := in.Ref.Version()
	choice := releaseChoice{reason: "the newest, since nothing shows the version"}
	for i := range in.profile.Releases {
		if release := &in.profile.Releases[i]; resourceIn(release) != nil {
			choice.releases = append(choice.releases, release)
		}
	}
	total := len(choice.releases)

	if shipped := in.shippedRelease(); total > 1 && shipped != nil {
		choice.narrow("the operator's image", func(r *profile.Release) bool { return r == shipped })
	}
	hasCRDEvidence := func(r *profile.Release) bool { return r.CRD.Has != nil || r.CRD.Lacks != nil }
	if slices.ContainsFunc(choice.releases, hasCRDEvidence) && in.CRD() != nil {
		choice.narrow("its CRD", func(r *profile.Release) bool { return in.CRD().fits(r.CRD) })
	}
	knowsVersion := choice.narrow("the API version "+apiVersion, func(r *profile.Release) bool {
		return slices.Contains(resourceIn(r).APIVersions, apiVersion)
	})
	if !knowsVersion {
		const format = "the profile of %s does not know the API version %s, so its paths and defaults may be wrong"
		in.Notes = append(in.Notes, fmt.Sprintf(format, in.profile.Name, apiVersion))
	}
	// The resource's own fields count only once other evidence has ruled something out.
	if left := len(choice.releases); left > 1 && left < total && in.Object != nil {
		choice.narrow("the fields that the resource sets", func(r *profile.Release) bool { return in.fitsStanzasOf(resourceIn(r)) })
	}

	chosen := choice.releases[0]
	firstWithoutCRD := slices.IndexFunc(choice.releases, func(r *profile.Release) bool { return !r.NeedsCRD })
	if firstWithoutCRD > 0 && in.CRD() == nil {
		chosen = choice.releases[firstWithoutCRD]
	}
	in.resource = resourceIn(chosen)
	if total > 1 {
		in.Notes = append(in.Notes, fmt.Sprintf("assumed %s %s, %s", in.profile.Name, chosen.Name, choice.reason))
	}
	if in.resource.Verified == profile.VerifiedByReading {
		const format = "the profile of %s was read from its source at %s, and not checked against the running operator"
		in.Notes = append(in.Notes, fmt.Sprintf(format, in.profile.Name, cmp.Or(in.profile.Source.Commit, "an unknown commit")))
	}
}

// shippedRelease returns the release that the tag of the operator's image falls in, or nil.
func (in *Instance) shippedRelease() *profile.Release {
	for i := range in.profile.Releases {
		r := &in.profile.Releases[i]
		if r.Image == "" || in.TagOf == nil {
			continue
		}
		tag := in.TagOf(r.Image)
		if tag == "" {
			continue
		}
		running, err := version.ParseGeneric(tag)
		if err != nil {
			continue
		}
		if since, err := version.ParseGeneric(cmp.Or(r.Since, "0.0")); err == nil && running.AtLeast(since) {
			return r
		}
	}
	return nil
}

// fitsStanzasOf is false if a stanza has a handler where a release takes none, or lacks one where that needs it.
func (in *Instance) fitsStanzasOf(resource *profile.Resource) bool {
	misfits := func(s stanza) bool {
		hasHandler := s.written != nil && s.written.Actions != nil
		return (s.Mode() == profile.HandlerFixed && hasHandler) || (s.Mode() == profile.HandlerRequired && !hasHandler)
	}
	for _, outline := range in.outlinesOf(resource) {
		if outline.isRuledOut() {
			continue
		}
		for _, b := range outline.filled().bindings() {
			for _, k := range engine.Kinds() {
				if slices.ContainsFunc(b.stanzas(k), misfits) {
					return false
				}
			}
		}
	}
	return true
}
