package operator

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// edit gives a path in a resource a value.
type edit struct {
	path string
	// value is nil to delete the key.
	value *document.Node
	// place is that of the settings, or nil for a value beside them.
	place *place
}

// put makes edits to the resource at base. It makes the parents and the items that are missing.
func (b *Binding) put(draft *document.Draft, base document.Path, edits ...edit) {
	for _, e := range edits {
		resource := profile.ValueAt(draft.Root(), base)
		located := profile.Locate(resource, e.path)
		path := slices.Concat(base, located)
		for i, step := range document.ParsePath(e.path) {
			name, picks := profile.ItemName(step)
			if step.InList && strings.HasSuffix(located[:i].String(), "ontainers") {
				name, picks = b.name(), true
			}
			if picks && profile.ValueAt(resource, located[:i+1]) == nil {
				draft.Open(path[:len(base)+i+1]).Set("name", document.NewString(name))
			}
		}
		last := len(path) - 1
		if e.value == nil {
			draft.Open(path[:last]).Delete(path[last].Key)
		} else {
			draft.Open(path[:last]).Set(path[last].Key, e.value)
		}
	}
}

// canPut is false for a path through an item that is not there, and that cannot be added at the end of its list.
func (b *Binding) canPut(e edit) bool {
	path := profile.Locate(b.root(), e.path)
	for i, step := range path {
		if step.InList && (i == len(path)-1 || step.Index > len(document.Items(profile.ValueAt(b.root(), path[:i])))) {
			return false
		}
	}
	return true
}

// overwrittenParent returns the path of a value that an edit would replace with a map or a list to get past it, or "".
func (b *Binding) overwrittenParent(e edit) string {
	path := profile.Locate(b.root(), e.path)
	for i, step := range path {
		needed := document.Map
		if step.InList {
			needed = document.List
		}
		if found := document.TypeOf(profile.ValueAt(b.root(), path[:i])); found != needed && found != document.Null {
			return path[:i].String()
		}
	}
	return ""
}

// after returns the binding for the resource as some edits would leave it.
func (b *Binding) after(edits []edit) *Binding {
	scratch := document.NewDraft(b.root())
	b.put(scratch, nil, edits...)
	return b.over(scratch.Root())
}

// editsOf turns a profile's values by their paths into edits.
func (b *Binding) editsOf(k engine.Kind, values map[string]jsontext.Value) (edits []edit) {
	for _, path := range slices.Sorted(maps.Keys(values)) {
		if value, err := document.ParseValue(string(values[path])); err == nil {
			edits = append(edits, edit{path: b.expandFor(k, path), value: document.Plain(value)})
		}
	}
	return edits
}

// editsAt returns the edits that make a place say what a stanza in the shape of a probe does.
func (b *Binding) editsAt(k engine.Kind, p *place, stanza *document.Node) (edits []edit) {
	if p.keys == nil {
		edits = append(edits, edit{path: p.path, value: stanza, place: p})
	}
	was := b.gather(k, p)
	for _, f := range keyOrder {
		keys := []string{string(f)}
		if f == engine.FieldCommand {
			keys = []string{string(engine.HandlerExec), string(f)}
		}
		if value := document.Get(stanza, keys...); p.keys[f] != "" && !document.Equal(value, document.Get(was, keys...)) {
			edits = append(edits, edit{path: p.keys[f], value: value, place: p})
		}
	}
	isThere := func(e edit) bool { return profile.LookUp(b.root(), e.path) != nil }
	return append(edits, slices.DeleteFunc(b.editsOf(k, p.Needs), isThere)...)
}
