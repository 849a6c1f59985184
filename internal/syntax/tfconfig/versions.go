package tfconfig

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/probesmith/probesmith/internal/support/lazy"
)

// onlyMajor matches "~> 3". For a provider that means "~> 3.0", where the library would allow any later version.
var onlyMajor = lazy.Regexp(`(~>\s*\d+)(\s*(?:,|$))`)

// NewestAllowed returns a version that the constraints allow, and that is past as many of some milestones as any allowed version is.
// It returns nil if the constraints say nothing, or allow none.
func (v Versions) NewestAllowed(milestones ...*version.Version) *version.Version {
	// If any version from a milestone on is allowed, one of these is: the milestone, one that a constraint names, or the next after that.
	candidates := slices.Clone(milestones)
	var all version.Constraints
	for _, text := range v.Constraints {
		parsed, _ := version.NewConstraint(onlyMajor().ReplaceAllString(text, "${1}.0${2}"))
		for _, c := range parsed {
			named, err := version.NewVersion(strings.Trim(c.String(), "<>=!~ "))
			if err != nil {
				continue
			}
			all = append(all, c)
			candidates = append(candidates, named)
			parts := named.Segments()
			if next, err := version.NewVersion(fmt.Sprintf("%d.%d.%d", parts[0], parts[1], parts[2]+1)); err == nil {
				candidates = append(candidates, next)
			}
		}
	}
	allowed := slices.DeleteFunc(candidates, func(candidate *version.Version) bool { return !all.Check(candidate) })
	if all == nil || len(allowed) == 0 {
		return nil
	}
	return slices.MaxFunc(allowed, (*version.Version).Compare)
}
