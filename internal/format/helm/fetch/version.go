package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// isExact reports whether a version has all three numbers, as 1.2.3 and v1.2.3-rc.1 do. 1.2 is a range.
func isExact(version string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	return err == nil
}

func isRange(version string) bool {
	_, err := parseRange(version)
	return err == nil
}

func parseRange(version string) (*semver.Constraints, error) {
	return semver.NewConstraint(cmp.Or(version, "*"))
}

// choose picks a version as Helm does: the one that is spelt as wanted, or else the highest in the range.
// A pre-release is in a range only if the range names one.
func choose(wanted string, offered []string) (string, error) {
	if wanted != "" && slices.Contains(offered, wanted) {
		return wanted, nil
	}
	allowed, err := parseRange(wanted)
	if err != nil {
		return "", fmt.Errorf("%q is neither a version nor a range; write it as in 1.2.3 or ^1.2", wanted)
	}

	var versions []*semver.Version
	for _, text := range offered {
		if version, err := semver.NewVersion(text); err == nil {
			versions = append(versions, version)
		}
	}
	if len(versions) == 0 {
		return "", errors.New("the repository has no version of this chart; check the chart's name, or ask for a tag or a digest")
	}
	slices.SortStableFunc(versions, func(a, b *semver.Version) int { return b.Compare(a) })
	if i := slices.IndexFunc(versions, allowed.Check); i >= 0 {
		return versions[i].Original(), nil
	}
	return "", fmt.Errorf("no version matches %q; ask for a published version, such as %s", cmp.Or(wanted, "*"), versions[0])
}
