package helm

import (
	"bytes"
	"slices"
	"sync"

	"go.yaml.in/yaml/v4"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/probesmith/probesmith/internal/format/assembled"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Layer is one source of a release's values.
type Layer interface {
	Values() map[string]any
	// Locate returns where a key is set, or else the nearest thing above it, and says which.
	Locate(key document.Path) (place assembled.Place, isSet bool)
	// With returns what the layer would be after some assignments. It changes nothing.
	With(assignments []Assignment) (*EditedLayer, error)
}

// Assignment gives a key a value, or with a nil value takes the key out.
type Assignment struct {
	Key   document.Path
	Value *document.Node
}

// EditedLayer is a layer after some assignments.
type EditedLayer struct {
	Values map[string]any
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

// PackedLayer reads a file of values that comes with a chart, by its path in the chart. It is not to be edited.
func (c *Chart) PackedLayer(name string) (layer Layer, isThere bool, err error) {
	if name == valuesFile {
		return &packedLayer{values: c.Values}, true, nil
	}
	for _, file := range c.Files {
		if file.Name == name {
			all, err := loader.LoadValues(bytes.NewReader(file.Data))
			return &packedLayer{values: all}, true, err
		}
	}
	return nil, false, nil
}

// packedLayer is in no file that the user keeps.
type packedLayer struct{ values values }

func (l *packedLayer) Values() values                             { return l.values }
func (*packedLayer) Locate(document.Path) (assembled.Place, bool) { return assembled.Place{}, false }
func (*packedLayer) With([]Assignment) (*EditedLayer, error)      { return nil, errNoTarget }

// fileLayer is a file of values.
type fileLayer struct {
	file   *source.File
	values values
	// doc is the file's last document, which wins. It is parsed only for a place or an edit.
	doc func() (*document.Document, error)
}

// FileLayer reads a file of values as Helm does.
func FileLayer(file *source.File) (Layer, error) {
	all, err := loader.LoadValues(bytes.NewReader(file.Text))
	layer := newFileLayer(file, all)
	if err == nil {
		return layer, nil
	}
	if _, err := layer.doc(); err != nil {
		return nil, err
	}
	return nil, source.Errorf(source.Position{File: file.Name}, "Helm cannot read it as values, which must be a map")
}

func newFileLayer(file *source.File, all values) *fileLayer {
	return &fileLayer{file: file, values: all, doc: sync.OnceValues(func() (last *document.Document, _ error) {
		for _, span := range document.Split(file) {
			doc, err := span.Parse()
			if err != nil {
				return nil, err
			}
			if last == nil || document.TypeOf(doc.Root) != document.Null {
				last = doc
			}
		}
		return last, nil
	})}
}

func (l *fileLayer) Values() values { return l.values }

func (l *fileLayer) Locate(key document.Path) (assembled.Place, bool) {
	doc, err := l.doc()
	if err != nil || doc == nil {
		return assembled.Place{Position: source.Position{File: l.file.Name}}, valueAt(l.values, key) != nil
	}
	return placeIn(doc, key)
}

// With reads the edited text as Helm will.
func (l *fileLayer) With(assignments []Assignment) (*EditedLayer, error) {
	splices, err := l.splices(assignments)
	if err != nil {
		return nil, err
	}
	edit := source.Edit{File: l.file, Splices: splices}
	all, err := loader.LoadValues(bytes.NewReader(edit.Text()))
	return &EditedLayer{Values: all, Commit: func() []source.Edit { return []source.Edit{edit} }}, err
}

func (l *fileLayer) splices(assignments []Assignment) ([]source.Splice, error) {
	doc, err := l.doc()
	if err != nil {
		return nil, err
	}
	if doc != nil && doc.Root != nil && (document.TypeOf(doc.Root) != document.Null || doc.Root.Value != "") {
		draft := doc.Draft()
		assign(draft, nil, assignments)
		return draft.Splices()
	}
	// The file has only comments, or nothing.
	draft := document.NewDraft(nil)
	assign(draft, nil, assignments)
	if draft.Root() == nil {
		return nil, nil
	}
	text := document.YAML(draft.Root())
	end := len(l.file.Text)
	if end > 0 && l.file.Text[end-1] != '\n' {
		text = "\n" + text
	}
	return []source.Splice{{Start: end, End: end, Text: text}}, nil
}

// treeLayer is a map of values inside an object.
type treeLayer struct {
	doc    *document.Document
	draft  *document.Draft
	path   document.Path
	values values
}

// TreeLayer takes the values at a path in a document, which may be absent. Its edits go into the draft.
func TreeLayer(doc *document.Document, draft *document.Draft, path document.Path) (Layer, error) {
	all, err := valuesAtPath(doc.Root, path)
	if err != nil {
		place, _ := placeIn(doc, path)
		return nil, source.Errorf(place.Position, "the values must be a map")
	}
	return &treeLayer{doc: doc, draft: draft, path: path, values: all}, nil
}

func valuesAtPath(root *node, path document.Path) (values, error) {
	place, isThere := document.Place{Value: root}.Follow(path)
	if !isThere {
		return values{}, nil
	}
	return valuesOfNode(place.Value)
}

func (l *treeLayer) Values() values { return l.values }

func (l *treeLayer) Locate(key document.Path) (assembled.Place, bool) {
	return placeIn(l.doc, slices.Concat(l.path, key))
}

func (l *treeLayer) With(assignments []Assignment) (*EditedLayer, error) {
	trial := document.NewDraft(l.doc.Root)
	assign(trial, l.path, assignments)
	all, err := valuesAtPath(trial.Root(), l.path)
	commit := func() []source.Edit {
		assign(l.draft, l.path, assignments)
		return nil
	}
	return &EditedLayer{Values: all, Commit: commit}, err
}

// textLayer is a string of YAML inside an object.
type textLayer struct {
	Layer
	doc   *document.Document
	draft *document.Draft
	path  document.Path
}

// TextLayer takes the values in the string at a path in a document. Its edits go into the draft.
func TextLayer(doc *document.Document, draft *document.Draft, path document.Path) (Layer, error) {
	place, _ := document.Place{Value: doc.Root}.Follow(path)
	inner, err := FileLayer(&source.File{Text: []byte(document.Text(place.Value))})
	if err != nil {
		return nil, source.Errorf(doc.Position(place.Head()), "the string is no YAML of values")
	}
	return &textLayer{Layer: inner, doc: doc, draft: draft, path: path}, nil
}

func (l *textLayer) Locate(key document.Path) (assembled.Place, bool) {
	inner, isSet := l.Layer.Locate(key)
	holder, _ := document.Place{Value: l.doc.Root}.Follow(l.path)
	return assembled.Place{Position: lineInString(l.doc.Position(holder.Value), holder.Value, inner.Position.Line)}, isSet
}

// lineInString returns the position of a line of a string that stands at start. Only a literal block keeps its lines.
func lineInString(start source.Position, text *node, line int) source.Position {
	if text.Style&yaml.LiteralStyle == 0 {
		return start
	}
	return source.Position{File: start.File, Line: start.Line + line, Column: 1}
}

func (l *textLayer) With(assignments []Assignment) (*EditedLayer, error) {
	edited, err := l.Layer.With(assignments)
	if err != nil {
		return nil, err
	}
	commit := func() []source.Edit {
		text := document.NewBlock(string(edited.Commit()[0].Text()))
		assign(l.draft, nil, []Assignment{{Key: l.path, Value: text}})
		return nil
	}
	return &EditedLayer{Values: edited.Values, Commit: commit}, nil
}

// Sets reports whether a layer gives a key a value.
func Sets(layer Layer, key document.Path) bool { return valueAt(layer.Values(), key) != nil }
