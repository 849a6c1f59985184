package containerapps

import (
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
	var firstVersions []*version.Version
	for _, r := range Releases {
		firstVersions = append(firstVersions, r.since)
	}
	if newest := versions.NewestAllowed(firstVersions...); newest != nil {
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
