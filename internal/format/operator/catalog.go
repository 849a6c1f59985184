package operator

import (
	"embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Each file is named after its group, so that only those in use are parsed.
//
//go:embed profiles/*.yaml
var builtIn embed.FS

// builtInFiles returns the text of each profile by its group.
func builtInFiles() map[string][]byte {
	files := map[string][]byte{}
	entries, _ := builtIn.ReadDir("profiles")
	for _, entry := range entries {
		files[strings.TrimSuffix(entry.Name(), ".yaml")], _ = builtIn.ReadFile("profiles/" + entry.Name())
	}
	return files
}

// Catalog holds profiles by their API group. It is safe for several goroutines, and a nil Catalog has no profiles.
type Catalog struct {
	byGroup map[string]func() *Profile
	// given holds the groups of the user's own profiles.
	given []string
}

// NewCatalog returns the built-in profiles, if they are wanted, and the profiles in
// the files. A file's profile replaces a built-in profile of the same group.
func NewCatalog(withBuiltIn bool, files []*source.File) (*Catalog, []error) {
	c := &Catalog{byGroup: map[string]func() *Profile{}}
	if withBuiltIn {
		for group, text := range builtInFiles() {
			c.byGroup[group] = sync.OnceValue(func() *Profile {
				profile, err := ReadProfile(&source.File{Name: group + ".yaml", Text: text})
				if err != nil {
					panic(err) // a test reads every built-in profile
				}
				return profile
			})
		}
	}
	var errs []error
	for _, file := range files {
		profile, err := ReadProfile(file)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		c.byGroup[profile.Group] = func() *Profile { return profile }
		c.given = append(c.given, profile.Group)
	}
	return c, errs
}

// Groups returns the groups that have a profile, sorted.
func (c *Catalog) Groups() []string {
	if c == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(c.byGroup))
}

// Profile returns the profile that describes a kind, or nil. An empty kind stands for any.
func (c *Catalog) Profile(group, kind string) *Profile {
	if c == nil || c.byGroup[group] == nil {
		return nil
	}
	profile := c.byGroup[group]()
	if kind != "" && !slices.ContainsFunc(profile.Releases, func(r Release) bool { return r.resource(kind) != nil }) {
		return nil
	}
	return profile
}

func (r *Release) resource(kind string) *Resource {
	if i := slices.IndexFunc(r.Resources, func(resource Resource) bool { return resource.Kind == kind }); i >= 0 {
		return &r.Resources[i]
	}
	return nil
}
