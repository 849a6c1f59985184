package containerapps

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/go-version"

	"github.com/probesmith/probesmith/internal/syntax/tfconfig"
)

// chosenRelease is what [ReleaseFor] returns.
type chosenRelease struct {
	release  *Release
	evidence string
}

// chosenReleases caches a chosenRelease by the text of the versions, since every resource of a module asks for the same.
var chosenReleases sync.Map

// ReleaseFor returns the release in use, and a note on how that is known. It goes by the
// locked version, and else by the newest that the constraints allow, as terraform init would.
func ReleaseFor(versions tfconfig.Versions) (release *Release, evidence string) {
	key := versions.Locked + "\n" + strings.Join(versions.Constraints, "\n")
	cached, known := chosenReleases.Load(key)
	if !known {
		cached, _ = chosenReleases.LoadOrStore(key, chooseRelease(versions))
	}
	chosen := cached.(chosenRelease)
	return chosen.release, chosen.evidence
}

func chooseRelease(versions tfconfig.Versions) chosenRelease {
	if locked, err := version.NewVersion(versions.Locked); err == nil {
		return releaseOf(locked, "the lock file")
	}
	if newest := newestAllowed(versions.Constraints); newest != nil {
		return releaseOf(newest, "the version constraint")
	}
	return chosenRelease{Releases[0], "assumed azurerm " + Releases[0].Name + ", since nothing shows the version"}
}

func releaseOf(v *version.Version, evidence string) chosenRelease {
	for _, r := range Releases {
		if v.GreaterThanOrEqual(r.since) {
			return chosenRelease{r, "the limits are those of azurerm " + r.Name + ", going by " + evidence}
		}
	}
	return chosenRelease{release: Releases[len(Releases)-1]}
}

// newestAllowed returns a version in the newest release that the constraints allow. It returns nil if they say nothing, or allow none.
func newestAllowed(constraints []string) *version.Version {
	// If a release has an allowed version, one of these is: its first, one that a constraint names, or the next after that.
	var candidates []*version.Version
	for _, r := range Releases {
		candidates = append(candidates, r.since)
	}
	var all version.Constraints
	for _, text := range constraints {
		parsed, _ := version.NewConstraint(text)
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
	allowed := slices.DeleteFunc(candidates, func(v *version.Version) bool { return !all.Check(v) })
	if all == nil || len(allowed) == 0 {
		return nil
	}
	return slices.MaxFunc(allowed, (*version.Version).Compare)
}
