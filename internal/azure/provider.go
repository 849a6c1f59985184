package azure

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// provider is the release in use, and how that is known.
type provider struct {
	*Release
	note string
}

// chooseProvider goes by the locked version, and else by the newest that the constraints allow, as init would.
func chooseProvider(locked string, constraints []string) provider {
	release := func(v *version.Version, evidence string) provider {
		for _, r := range Releases {
			if v.GreaterThanOrEqual(r.since) {
				return provider{r, "the limits are those of azurerm " + r.Name + ", going by " + evidence}
			}
		}
		return provider{Release: Releases[len(Releases)-1]}
	}
	if v, err := version.NewVersion(locked); err == nil {
		return release(v, "the lock file")
	}
	// The lowest version of a release that is allowed is its first, one that a constraint names, or the next after that.
	var all version.Constraints
	var candidates []*version.Version
	for _, r := range Releases {
		candidates = append(candidates, r.since)
	}
	for _, text := range constraints {
		parsed, _ := version.NewConstraint(text)
		for _, c := range parsed {
			if named, err := version.NewVersion(strings.Trim(c.String(), "<>=!~ ")); err == nil {
				parts := named.Segments()
				next, _ := version.NewVersion(fmt.Sprintf("%d.%d.%d", parts[0], parts[1], parts[2]+1))
				all, candidates = append(all, c), append(candidates, named, cmp.Or(next, named))
			}
		}
	}
	if allowed := slices.DeleteFunc(candidates, func(v *version.Version) bool { return !all.Check(v) }); all != nil && len(allowed) > 0 {
		return release(slices.MaxFunc(allowed, (*version.Version).Compare), "the version constraint")
	}
	return provider{Releases[0], "assumed azurerm " + Releases[0].Name + ", since nothing shows the version"}
}

func lockedVersion(lock *source.File) string {
	if lock == nil {
		return ""
	}
	body, _ := parseHCL(lock)
	for i := 0; body != nil && i < len(body.Blocks); i++ {
		if block := body.Blocks[i]; len(block.Labels) == 1 && strings.HasSuffix(block.Labels[0], "/"+NameAzurerm) && block.Body.Attributes["version"] != nil {
			return known(constant(block.Body.Attributes["version"].Expr))
		}
	}
	return ""
}
