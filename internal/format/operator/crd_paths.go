package operator

import (
	"slices"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// Stanzas returns what a resource has at the places of its CRD. Where a place's name does not say which probe it is for,
// its stanza comes as a readiness probe, which allows the most, and only if takesUnnamed is set.
func (c *CRD) Stanzas(version string, resource *document.Node, takesUnnamed bool) (found []clue.Sighting) {
	for i := range c.Places {
		p := &c.Places[i]
		if p.Version != version || p.WholeContainer || (len(p.Kinds) > 1 && !takesUnnamed) {
			continue
		}
		kind := engine.Readiness
		if len(p.Kinds) == 1 {
			kind = p.Kinds[0]
		}
		for _, path := range present(resource, nil, document.ParsePath(p.Path)) {
			at, _ := document.Place{Value: resource}.Follow(path)
			depth := len(path) - 1
			if document.TypeOf(at.Value) == document.Map && !path[depth].InList {
				holder := profile.ValueAt(resource, path[:depth])
				found = append(found, clue.Sighting{Place: at, Path: path, Kind: kind, Holder: holder, KeyDepth: depth})
			}
		}
	}
	return found
}

// present returns the paths below n, which stands at from, that the rest of a path in a schema leads to.
func present(n *document.Node, from, rest document.Path) (paths []document.Path) {
	switch {
	case n == nil:
	case len(rest) == 0:
		paths = append(paths, from)
	case rest[0].Key == "":
		for i, item := range document.Items(n) {
			paths = append(paths, present(item, from.Index(i), rest[1:])...)
		}
	case rest[0].Key == "*":
		for key, value := range document.Entries(n) {
			paths = append(paths, present(value, from.Key(document.Text(key)), rest[1:])...)
		}
	default:
		return present(document.Get(n, rest[0].Key), from.Key(rest[0].Key), rest[1:])
	}
	return paths
}

// PlaceAt returns the place that a stanza's path leads to, or nil.
func (c *CRD) PlaceAt(version, path string) *Place {
	if c == nil {
		return nil
	}
	steps := document.ParsePath(path)
	isIt := func(p Place) bool {
		rest, fits := follow(p.Path, steps)
		return p.Version == version && fits && len(rest) == 0
	}
	if i := slices.IndexFunc(c.Places, isIt); i >= 0 {
		return &c.Places[i]
	}
	return nil
}

// follow goes along a path in a resource as far as a path in the schema leads, and returns the steps that are left.
func follow(inSchema string, path document.Path) (rest document.Path, fits bool) {
	for step := range document.Steps(inSchema) {
		if len(path) == 0 {
			return nil, false
		}
		_, picksItem := profile.ItemName(path[0])
		isItem := path[0].InList || picksItem || path[0].Key == ""
		if isItem != (step.Key == "") || (!isItem && step.Key != "*" && step.Key != path[0].Key) {
			return nil, false
		}
		path = path[1:]
	}
	return path, true
}

// takes reports whether the API server keeps a stanza at a path.
func (c *CRD) takes(version, path string) bool {
	steps := document.ParsePath(path)
	return c.PlaceAt(version, path) != nil || slices.ContainsFunc(c.schemalessIn(version), func(open string) bool {
		_, isBelow := follow(open, steps)
		return isBelow
	})
}

// schemalessIn returns the paths of the fields that take keys which the schema does not describe.
func (c *CRD) schemalessIn(version string) (paths []string) {
	for _, field := range c.schemaless {
		if field.version == version {
			paths = append(paths, field.path)
		}
	}
	return paths
}
