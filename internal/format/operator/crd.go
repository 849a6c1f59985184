package operator

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/syntax/clue"

	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// CRD is what a CustomResourceDefinition says about probes. It keeps no part of the parsed tree.
type CRD struct {
	Name, Group, Kind, Plural string
	Position                  source.Position
	// Live says that the CRD was read from the cluster.
	Live     bool
	Versions []string
	Places   []Place

	// marks holds the paths, in any version, that some profile's [profile.Evidence] asks about.
	marks map[string]bool
	// schemaless holds the fields that take keys which the schema does not describe.
	schemaless []schemaField
	// components holds the keys of the objects directly in the spec, in any version.
	components []string
}

type schemaField struct{ version, path string }

// Place is a probe-shaped field.
type Place struct {
	Version string
	// Path has "[]" for a list's items, and "*" for a map's values.
	Path string
	// Kinds lists the probes that the field may be for, going by its name.
	Kinds []engine.Kind
	// Handlers holds the keys of each type of handler that it has, and Keys all its own keys.
	Handlers map[engine.HandlerType][]string
	Keys     []string
	Numbers  map[engine.Field]Promise
	// DefaultedFrom is the length of the shortest part of Path below which every parent has a default of its own.
	DefaultedFrom int
	// WholeContainer says that the field is in a complete container, such as a sidecar that the user adds.
	WholeContainer bool
}

// Promise is what a CRD says about one number.
type Promise struct {
	// Default is the schema's, and Described is what the description calls the default. Either may be nil.
	Default, Described *int64
	Minimum, Maximum   *int64
	Position           source.Position
}

// ReadCRD finds the probe-shaped fields of a CRD, outside its status.
func ReadCRD(o *manifest.Object, catalog *profile.Catalog) *CRD {
	spec := document.Get(o.Node, "spec")
	crd := &CRD{
		Name:     o.Name,
		Group:    document.TextAt(spec, "group"),
		Kind:     document.TextAt(spec, "names", "kind"),
		Plural:   document.TextAt(spec, "names", "plural"),
		Position: o.Doc.Position(o.Node),
		Live:     o.Doc.File().Live,
		marks:    map[string]bool{},
	}
	w := schemaWalk{doc: o.Doc, crd: crd}
	if known := catalog.Profile(crd.Group, crd.Kind); known != nil {
		for _, release := range known.Releases {
			w.marksWanted = slices.Concat(w.marksWanted, release.CRD.Has, release.CRD.Lacks)
		}
	}
	path := make([]string, 0, 32) // with room for the keys that the walk appends
	for _, version := range document.Items(document.Get(spec, "versions")) {
		w.version = document.TextAt(version, "name")
		crd.Versions = append(crd.Versions, w.version)
		schema := document.Get(version, "schema", "openAPIV3Schema")
		if schema == nil || document.IsTrue(document.Get(schema, "x-kubernetes-preserve-unknown-fields")) {
			crd.schemaless = append(crd.schemaless, schemaField{w.version, "spec"})
		}
		for key, value := range document.Entries(document.Get(schema, "properties")) {
			if name := document.Text(key); name != "status" && name != "metadata" {
				w.visit(value, append(path, name), 1, false)
			}
		}
	}
	return crd
}

// schemaWalk collects the places and the marks of a CRD, one version at a time.
type schemaWalk struct {
	doc         *document.Document
	crd         *CRD
	version     string
	marksWanted []string
}

func joinPath(keys []string) string { return strings.ReplaceAll(strings.Join(keys, "."), ".[]", "[]") }

// visit looks at one schema. Below the first defaultedFrom keys of the path, every parent has a default.
func (w *schemaWalk) visit(schema *document.Node, path []string, defaultedFrom int, inContainer bool) {
	for _, mark := range w.marksWanted {
		if strings.HasSuffix(mark, path[len(path)-1]) && strings.HasSuffix(joinPath(path), mark) {
			w.crd.marks[mark] = true
		}
	}
	if document.Get(schema, "default") == nil {
		defaultedFrom = len(path)
	}
	properties := document.Get(schema, "properties")
	if isProbeShaped(properties) {
		w.crd.Places = append(w.crd.Places, w.place(schema, path, defaultedFrom, inContainer))
	}
	if document.IsTrue(document.Get(schema, "x-kubernetes-preserve-unknown-fields")) {
		w.crd.schemaless = append(w.crd.schemaless, schemaField{w.version, joinPath(path)})
	}
	if len(path) == 2 && document.TextAt(schema, "type") == "object" {
		w.crd.components = append(w.crd.components, path[1])
	}
	isContainer := document.Get(properties, "image") != nil && document.Get(properties, "name") != nil && path[len(path)-1] == "[]"
	for key, value := range document.Entries(properties) {
		w.visit(value, append(path, document.Text(key)), defaultedFrom, isContainer)
	}
	if items := document.Get(schema, "items"); items != nil {
		w.visit(items, append(path, "[]"), defaultedFrom, false)
	}
	if values := document.Get(schema, "additionalProperties"); document.TypeOf(values) == document.Map {
		w.visit(values, append(path, "*"), defaultedFrom, false)
	}
}

// isProbeShaped asks for two timings: an autoscaler's policy has a periodSeconds too.
func isProbeShaped(properties *document.Node) bool {
	timings := engine.TimingFields()
	count := 0
	for key := range document.Entries(properties) {
		if slices.Contains(timings[:], engine.Field(document.Text(key))) {
			count++
		}
	}
	return count >= 2
}

var describedDefault = lazy.Regexp(`(?i)\bdefaults?(?: value)?(?: to| is|:) "?(\d+)\b(?:[^.\d]|\.(?:\s|$)|$)`)

// place describes the probe-shaped schema at a path.
func (w *schemaWalk) place(schema *document.Node, path []string, defaultedFrom int, inContainer bool) Place {
	p := Place{
		Version:        w.version,
		Path:           joinPath(path),
		Kinds:          kindsNamedBy(path),
		Handlers:       map[engine.HandlerType][]string{},
		Numbers:        map[engine.Field]Promise{},
		DefaultedFrom:  defaultedFrom,
		WholeContainer: inContainer,
	}
	properties := document.Get(schema, "properties")
	for _, t := range engine.HandlerTypes() {
		if handler := document.Get(properties, string(t)); handler != nil {
			p.Handlers[t] = keysOf(document.Get(handler, "properties"))
		}
	}
	p.Keys = keysOf(properties)
	for _, f := range engine.NumberFields() {
		key, field := document.Entry(properties, string(f))
		if key == nil {
			continue
		}
		p.Numbers[f] = Promise{
			Default:   cmp.Or(numberAt(field, "default"), numberAt(schema, "default", string(f))),
			Described: defaultIn(document.TextAt(field, "description")),
			Minimum:   numberAt(field, "minimum"),
			Maximum:   numberAt(field, "maximum"),
			Position:  w.doc.Position(key),
		}
	}
	return p
}

func keysOf(n *document.Node) (keys []string) {
	for key := range document.Entries(n) {
		keys = append(keys, document.Text(key))
	}
	return keys
}

// kindsNamedBy returns the probes that a field's name, or else the nearest name above it, points to.
// It returns all three if none does.
func kindsNamedBy(path []string) (kinds []engine.Kind) {
	name := strings.ToLower(path[len(path)-1])
	for k, word := range [...]string{engine.Liveness: "live", engine.Readiness: "read", engine.Startup: "start"} {
		if strings.Contains(name, word) {
			kinds = append(kinds, engine.Kind(k))
		}
	}
	if kinds != nil {
		return kinds
	}
	for _, key := range slices.Backward(path) {
		if k, names := clue.KindIn(key); names {
			return []engine.Kind{k}
		}
	}
	all := engine.Kinds()
	return all[:]
}

// numberAt returns nil if the keys do not lead to a whole number.
func numberAt(n *document.Node, keys ...string) *int64 {
	if value, ok := document.Int(document.Get(n, keys...)); ok {
		return &value
	}
	return nil
}

// defaultIn returns the number in a sentence such as "Defaults to 3.", or nil.
func defaultIn(description string) *int64 {
	match := describedDefault().FindStringSubmatch(description)
	if match == nil {
		return nil
	}
	value, err := strconv.ParseInt(match[1], 10, 64)
	if err != nil {
		return nil
	}
	return &value
}

// fits reports whether the CRD could belong to the release that the evidence describes.
func (c *CRD) fits(e profile.Evidence) bool {
	marked := func(mark string) bool { return c.marks[mark] }
	return (e.Has == nil || slices.ContainsFunc(e.Has, marked)) && !slices.ContainsFunc(e.Lacks, marked)
}
