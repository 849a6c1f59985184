package kustomize

import (
	"slices"
	"strings"
	"sync"

	"github.com/probesmith/probesmith/internal/format/assembled"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// sheet is one YAML document of a [text]: a kustomization, a resource or a patch.
type sheet struct {
	text  *text
	span  *document.Span
	parse func() (*document.Document, error)
	// stamp is the key that it leaves in each object that it makes or patches, and stamping returns the splices that do so.
	stamp    string
	stamping func() []source.Splice
	// checkAliases returns an error if its aliases expand past the limit.
	checkAliases func() error
}

func newSheet(t *text, span *document.Span, stamp string) *sheet {
	s := &sheet{text: t, span: span, parse: sync.OnceValues(span.Parse), stamp: stamp}
	s.stamping = sync.OnceValue(s.addStamp)
	s.checkAliases = sync.OnceValue(s.parseIfAnchored)
	return s
}

// root returns nil for a document that is empty or does not parse.
func (s *sheet) root() *node {
	doc, err := s.parse()
	if err != nil {
		return nil
	}
	return doc.Root
}

func (s *sheet) kind() string {
	if kind := s.span.Kind(); kind != "" {
		return kind
	}
	return document.TextAt(s.root(), "kind")
}

// spot is a place in a sheet that parses.
type spot struct {
	sheet *sheet
	path  document.Path
}

func (s spot) key(name string) spot { return spot{s.sheet, s.path.Key(name)} }
func (s spot) item(i int) spot      { return spot{s.sheet, s.path.Index(i)} }
func (s spot) parent() spot         { return spot{s.sheet, s.path[:len(s.path)-1]} }
func (s spot) is(other spot) bool   { return s.sheet == other.sheet && slices.Equal(s.path, other.path) }

// anyCase is key for a kustomization, which may have its keys in any letter case.
func (s spot) anyCase(name string) spot {
	for key := range document.Entries(s.value()) {
		if strings.EqualFold(document.Text(key), name) {
			return s.key(document.Text(key))
		}
	}
	return s.key(name)
}

// value returns nil if nothing is there.
func (s spot) value() *node { return valueAt(s.sheet.root(), s.path) }

func valueAt(n *node, path document.Path) *node {
	for _, step := range path {
		n = assembled.Child(n, step)
	}
	return n
}

// place returns where the key is, and where the value is. For what is not there, the nearest thing above it answers.
func (s spot) place() assembled.Place {
	at, _ := document.Place{Value: s.sheet.root()}.Follow(s.path)
	place := s.sheet.placeOf(at.Head())
	if culprit := at.ValueOrHead(); culprit != at.Head() {
		place.Value = new(s.sheet.placeOf(culprit))
	}
	return place
}

func (s spot) position() source.Position { return s.place().Position }

// placeOf returns where a node is in the file that a person keeps.
func (s *sheet) placeOf(n *node) assembled.Place {
	doc, err := s.parse()
	if err != nil || n == nil {
		return assembled.Place{Position: source.Position{File: s.span.File.Name}}
	}
	place := assembled.Place{Position: doc.Position(n), Excerpt: doc.Quote(n)}
	for host := s.text.host; host != nil; host = host.sheet.text.host {
		place = host.around(place)
	}
	return place
}

// around turns a place in the string at s into one in the sheet. Only a literal block has the same lines as its file.
func (s spot) around(inner assembled.Place) assembled.Place {
	doc, _ := s.sheet.parse()
	at, _ := document.Place{Value: doc.Root}.Follow(s.path)
	outer := assembled.Place{Position: doc.Position(at.Value)}
	indent, isBlock := doc.BlockIndent(at.Value)
	if !isBlock {
		return outer
	}
	outer.Position.Line += inner.Position.Line
	outer.Position.Column = len(indent) + inner.Position.Column
	if inner.Excerpt != (source.Excerpt{}) {
		outer.Excerpt = inner.Excerpt
		outer.Excerpt.Before = indent + inner.Excerpt.Before
	}
	return outer
}
