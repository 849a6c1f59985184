package helm

import (
	"bytes"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/probesmith/probesmith/internal/format/assembled"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// fileLayer is a values file.
type fileLayer struct {
	mapContents
	file *source.File
	// docs returns the documents that hold values, which Helm merges in order. They are parsed only for a place or an edit.
	docs func() ([]*document.Document, error)
}

// FileLayer reads a values file as Helm does.
func FileLayer(file *source.File) (Layer, error) {
	all, err := loader.LoadValues(bytes.NewReader(file.Text))
	layer := newFileLayer(file, all)
	if err == nil {
		return layer, nil
	}
	if _, err := layer.docs(); err != nil {
		return nil, err
	}
	return nil, &source.Error{
		Position: source.Position{File: file.Name},
		Message:  "Helm cannot read this file as values",
		Hint:     "a values file must be a YAML map; helm template -f shows Helm's own error",
	}
}

func newFileLayer(file *source.File, all values) *fileLayer {
	parse := func() ([]*document.Document, error) { return documentsWithValues(file) }
	return &fileLayer{mapContents: all, file: file, docs: sync.OnceValues(parse)}
}

// documentsWithValues leaves out the empty documents, unless there are no others. Then it returns the first.
func documentsWithValues(file *source.File) ([]*document.Document, error) {
	var all, filled []*document.Document
	for _, span := range document.Split(file) {
		doc, err := span.Parse()
		if err != nil {
			return nil, err
		}
		all = append(all, doc)
		if document.TypeOf(doc.Root) != document.Null {
			filled = append(filled, doc)
		}
	}
	if filled == nil {
		return all[:min(len(all), 1)], nil
	}
	return filled, nil
}

// documentFor returns the last document that sets a key, or else the first of all, which is the only one that Helm 3 reads.
func documentFor(docs []*document.Document, key document.Path) *document.Document {
	for _, doc := range slices.Backward(docs) {
		if _, isThere := (document.Place{Value: doc.Root}).Follow(key); isThere {
			return doc
		}
	}
	return docs[0]
}

func (l *fileLayer) Locate(key document.Path) (assembled.Place, bool) {
	docs, err := l.docs()
	if err != nil || len(docs) == 0 {
		return assembled.Place{Position: source.Position{File: l.file.Name}}, Sets(l, key)
	}
	return placeIn(documentFor(docs, key), key)
}

// With reads the edited text as Helm will.
func (l *fileLayer) With(assignments []Assignment) (*EditedLayer, error) {
	splices, err := l.splices(assignments)
	if err != nil {
		return nil, err
	}
	edit := source.Edit{File: l.file, Splices: splices}
	all, err := loader.LoadValues(bytes.NewReader(edit.Text()))
	if err != nil {
		return nil, err
	}
	// Helm has another YAML parser than the editor, and the two disagree on a few texts, such as "{a:}".
	if !reflect.DeepEqual(unassigned(l.Values(), assignments), unassigned(all, assignments)) {
		return nil, errors.New("the edit would change another value of " + l.file.Name + ", as Helm reads that file")
	}
	return &EditedLayer{Contents: mapContents(all), Commit: func() []source.Edit { return []source.Edit{edit} }}, nil
}

// unassigned returns the values that none of the assignments is meant to change.
func unassigned(all values, assignments []Assignment) values {
	for _, a := range assignments {
		all = without(all, a.Key)
	}
	return all
}

// without returns a copy that lacks a key. A list on the way to the key goes too, and so does a table that is left empty.
func without(all values, key document.Path) values {
	others := values{}
	maps.Copy(others, all)
	name := key[0].Key
	delete(others, name)
	if table, isTable := all[name].(values); isTable && len(key) > 1 {
		if rest := without(table, key[1:]); len(rest) > 0 {
			others[name] = rest
		}
	}
	return others
}

func (l *fileLayer) splices(assignments []Assignment) (all []source.Splice, _ error) {
	docs, err := l.docs()
	if err != nil {
		return nil, err
	}
	if len(docs) == 0 || isUnwritten(docs[0].Root) {
		return l.appendToEmpty(assignments), nil
	}
	byDocument := map[*document.Document][]Assignment{}
	for _, a := range assignments {
		doc := documentFor(docs, a.Key)
		byDocument[doc] = append(byDocument[doc], a)
	}
	for _, doc := range docs {
		draft := doc.Draft()
		assign(draft, nil, byDocument[doc])
		splices, err := draft.Splices()
		if err != nil {
			return nil, err
		}
		all = append(all, splices...)
	}
	return all, nil
}

// isUnwritten is true for the root of a document that has only comments, and false for a null that is spelt out.
func isUnwritten(root *node) bool {
	return root == nil || (document.TypeOf(root) == document.Null && root.Value == "")
}

// appendToEmpty writes the first values of a file that has only comments, or nothing.
func (l *fileLayer) appendToEmpty(assignments []Assignment) []source.Splice {
	draft := document.NewDraft(nil)
	assign(draft, nil, assignments)
	if draft.Root() == nil {
		return nil
	}
	text := document.YAML(draft.Root())
	end := len(l.file.Text)
	if end > 0 && l.file.Text[end-1] != '\n' {
		text = "\n" + text
	}
	if bytes.Contains(l.file.Text, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []source.Splice{{Start: end, End: end, Text: text}}
}
