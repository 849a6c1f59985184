package helm

import (
	"bytes"
	"slices"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/probesmith/probesmith/internal/format/assembled"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Layer is one source of a release's values.
type Layer interface {
	Contents
	// Locate returns where a key is set, or else the nearest thing above it, and says which.
	Locate(key document.Path) (place assembled.Place, isSet bool)
	// With returns what the layer would be after some assignments. It changes nothing.
	With(assignments []Assignment) (*EditedLayer, error)
}

// Contents are the values of one layer.
type Contents interface {
	Values() map[string]any
	// MergeOver returns the values of the layers beneath with these on top. It may change beneath, and shares nothing with the result.
	MergeOver(beneath map[string]any) (map[string]any, error)
}

// mapContents are merged as a values file is: maps key by key, and lists as a whole.
type mapContents values

func (c mapContents) Values() values { return c }

func (c mapContents) MergeOver(beneath values) (values, error) {
	return loader.MergeMaps(beneath, copyValues(c)), nil
}

// Assignment gives a key a value, or with a nil value takes the key out.
type Assignment struct {
	Key   document.Path
	Value *document.Node
}

// EditedLayer is a layer after some assignments.
type EditedLayer struct {
	Contents
	// Commit notes the change in the draft of the document that holds the layer, or returns the edit of its file.
	Commit func() []source.Edit
}

// assign changes the values at a path in a draft.
func assign(draft *document.Draft, root document.Path, assignments []Assignment) {
	for _, a := range assignments {
		path := slices.Concat(root, a.Key)
		last := len(path) - 1
		if _, isThere := (document.Place{Value: draft.Root()}).Follow(path); a.Value == nil && isThere {
			draft.Open(path[:last]).Delete(path[last].Key)
		} else if a.Value != nil {
			draft.Open(path[:last]).Set(path[last].Key, a.Value)
		}
	}
}

// placeIn returns the place of a path in a document, or of the nearest thing above it.
func placeIn(doc *document.Document, path document.Path) (assembled.Place, bool) {
	place, isThere := document.Place{Value: doc.Root}.Follow(path)
	if place.Head() == nil {
		return assembled.Place{Position: source.Position{File: doc.File().Name, Line: 1, Column: 1}}, false
	}
	found := assembled.Place{Position: doc.Position(place.Head())}
	if isThere && document.TypeOf(place.Value) < document.List {
		found.Position = doc.Position(place.ValueOrHead())
		// Only what is plainly a setting is quoted: a string among values may be any secret.
		if document.TypeOf(place.Value) != document.String || place.Value.Line == place.Head().Line && mentionsProbe(path) {
			found.Excerpt = doc.Quote(place.ValueOrHead())
		}
	}
	return found, isThere
}

// packedLayer is a values file inside a chart from elsewhere. It has no place to show, and takes no edit.
type packedLayer struct{ mapContents }

// PackedLayer takes the text of a values file that the user does not keep.
func PackedLayer(text []byte) (Layer, error) {
	all, err := loader.LoadValues(bytes.NewReader(text))
	return &packedLayer{all}, err
}

func (*packedLayer) Locate(document.Path) (assembled.Place, bool) { return assembled.Place{}, false }
func (*packedLayer) With([]Assignment) (*EditedLayer, error)      { return nil, errNoTarget }

// Sets reports whether a layer gives a key a value.
func Sets(layer Layer, key document.Path) bool { return valueAt(layer.Values(), key) != nil }
