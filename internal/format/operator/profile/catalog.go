package profile

import (
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/probesmith/probesmith/internal/format/operator/profiles"
	"github.com/probesmith/probesmith/internal/syntax/computed"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Catalog finds the profile of a kind. It is safe for several goroutines, and a nil Catalog has no profiles.
type Catalog struct {
	// Given holds the user's own profiles.
	Given []*Profile
	// markers holds those of the user's profiles, and then those of the built-in kinds that they leave alone.
	markers     profiles.Markers
	withBuiltIn bool
}

// NewCatalog returns the built-in profiles, if they are wanted, and the profiles in the files.
// A file takes the place of a built-in profile for the kinds that it describes, and for no others.
func NewCatalog(withBuiltIn bool, files []*source.File) (*Catalog, []error) {
	c := &Catalog{withBuiltIn: withBuiltIn}
	var errs []error
	fileOf := map[*Profile]string{}
	for _, file := range files {
		p, err := Read(file)
		if err == nil {
			err = c.clash(p, file, fileOf)
		}
		if err != nil {
			errs = append(errs, err)
			continue
		}
		fileOf[p] = file.Name
		c.Given = append(c.Given, p)
		c.markers = append(c.markers, p.Markers()...)
	}
	if withBuiltIn {
		isReplaced := func(m profiles.Marker) bool { return c.given(m.Group, m.Kind) != nil }
		c.markers = append(c.markers, slices.DeleteFunc(slices.Clone(profiles.BuiltIn), isReplaced)...)
	}
	return c, errs
}

// clash returns an error if an earlier file describes one of a profile's kinds too.
func (c *Catalog) clash(p *Profile, file *source.File, fileOf map[*Profile]string) error {
	for _, resource := range p.Resources() {
		if earlier := c.given(resource.Group, resource.Kind); earlier != nil {
			return &source.Error{
				Position: source.Position{File: file.Name},
				Message:  fileOf[earlier] + " describes " + resource.Kind + "." + resource.Group + " too",
				Hint:     "give only one of the two; for several versions of an operator, list releases in one file",
			}
		}
	}
	return nil
}

func (c *Catalog) given(group, kind string) *Profile {
	for _, p := range c.Given {
		if slices.ContainsFunc(p.Releases, func(r Release) bool { return r.Resource(group, kind) != nil }) {
			return p
		}
	}
	return nil
}

// Has reports whether a profile describes a kind. It parses none.
func (c *Catalog) Has(group, kind string) bool {
	return c != nil && (c.given(group, kind) != nil || (c.withBuiltIn && profiles.FileOf(group, kind) != ""))
}

// Kinds returns the kinds that the profiles describe. It parses none.
func (c *Catalog) Kinds() (kinds []schema.GroupKind) {
	if c == nil {
		return nil
	}
	for _, p := range c.Given {
		for _, resource := range p.Resources() {
			kinds = append(kinds, schema.GroupKind{Group: resource.Group, Kind: resource.Kind})
		}
	}
	if c.withBuiltIn {
		kinds = append(kinds, profiles.Kinds()...)
	}
	return kinds
}

// Profile returns the profile that describes a kind, or nil.
func (c *Catalog) Profile(group, kind string) *Profile {
	if !c.Has(group, kind) {
		return nil
	}
	if p := c.given(group, kind); p != nil {
		return p
	}
	return builtIn(profiles.FileOf(group, kind))
}

// Markers returns the labels by which the pods of each profile are known.
func (c *Catalog) Markers() profiles.Markers {
	if c == nil {
		return nil
	}
	return c.markers
}

// All returns the user's profiles, and then the built-in ones by their names.
func (c *Catalog) All() []*Profile {
	var shipped []*Profile
	if c.withBuiltIn {
		for _, name := range profiles.Files() {
			shipped = append(shipped, builtIn(name))
		}
	}
	slices.SortFunc(shipped, func(a, b *Profile) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	return slices.Concat(c.Given, shipped)
}

// parsed holds, by a built-in file's name, a function that parses it once.
var parsed sync.Map

// trusted compiles the expressions of the built-in profiles, which share many.
var trusted = computed.Compiler{Trusted: true}

func builtIn(name string) *Profile {
	parse, known := parsed.Load(name)
	if !known {
		parse, _ = parsed.LoadOrStore(name, sync.OnceValue(func() *Profile {
			p, _, err := read(&source.File{Name: name, Text: profiles.Text(name)}, &trusted)
			if err != nil {
				panic(err) // a test reads every built-in profile
			}
			return p
		}))
	}
	return parse.(func() *Profile)()
}

// Markers returns the labels of each workload whose pods can be told by them.
func (p *Profile) Markers() (markers profiles.Markers) {
	for _, resource := range p.Resources() {
		for _, template := range resource.Workloads {
			if marker, tells := template.marker(resource); tells && !slices.ContainsFunc(markers, marker.Equal) {
				markers = append(markers, marker)
			}
		}
	}
	return markers
}

func (t *Template) marker(resource *Resource) (marker profiles.Marker, tells bool) {
	if len(resource.APIVersions) == 0 {
		return marker, false
	}
	marker = profiles.Marker{
		Group:     resource.Group,
		Version:   resource.APIVersions[0],
		Kind:      resource.Kind,
		Labels:    profiles.LabelsOf(t.Static().Labels),
		Ownerless: t.Static().Ownerless,
		IsTied:    t.Tie() != nil,
	}
	return marker, marker.Labels != nil && (marker.IsTied || marker.HasName())
}
