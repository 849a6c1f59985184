package helm

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/probesmith/probesmith/internal/format/assembled"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// treeLayer is a map of values inside an object.
type treeLayer struct {
	mapContents
	doc   *document.Document
	draft *document.Draft
	path  document.Path
}

// TreeLayer takes the values at a path in a document, which may be absent. Its edits go into the draft.
func TreeLayer(doc *document.Document, draft *document.Draft, path document.Path) (Layer, error) {
	all, err := valuesAtPath(doc.Root, path)
	if err != nil {
		place, _ := placeIn(doc, path)
		return nil, source.Errorf(place.Position, "the Helm values here must be a map of keys to values")
	}
	return &treeLayer{doc: doc, draft: draft, path: path, mapContents: all}, nil
}

func valuesAtPath(root *node, path document.Path) (values, error) {
	place, isThere := document.Place{Value: root}.Follow(path)
	if !isThere {
		return values{}, nil
	}
	return valuesOfNode(place.Value)
}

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
	return &EditedLayer{Contents: mapContents(all), Commit: commit}, err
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
		return nil, source.Errorf(doc.Position(place.Head()), "this string must hold Helm values, as a YAML map")
	}
	return &textLayer{Layer: inner, doc: doc, draft: draft, path: path}, nil
}

func (l *textLayer) Locate(key document.Path) (assembled.Place, bool) {
	inner, isSet := l.Layer.Locate(key)
	holder, _ := document.Place{Value: l.doc.Root}.Follow(l.path)
	return assembled.Place{Position: LineInString(l.doc.Position(holder.Value), holder.Value, inner.Position.Line)}, isSet
}

// LineInString returns the position of a line of a string that stands at start. Only a literal block keeps its lines.
func LineInString(start source.Position, text *node, line int) source.Position {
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
	return &EditedLayer{Contents: edited.Contents, Commit: commit}, nil
}
