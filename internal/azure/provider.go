package azure

import (
	"fmt"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/probesmith/probesmith/internal/source"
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
	var all version.Constraints
	for _, text := range constraints {
		parsed, _ := version.NewConstraint(text)
		all = append(all, parsed...)
	}
	for major := 5; major >= 3 && all != nil; major-- {
		for minor := 120; minor >= 0; minor-- {
			for patch := range 4 {
				if v := version.Must(version.NewVersion(fmt.Sprintf("%d.%d.%d", major, minor, patch))); all.Check(v) {
					return release(v, "the version constraint")
				}
			}
		}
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
