// Package document parses YAML and JSON into one kind of tree with positions,
// and turns a changed tree into splices that leave every other byte alone.
package document

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Document is one parsed YAML document or JSON value. It never changes, so goroutines may share it.
type Document struct {
	// Root is nil for an empty document.
	Root *Node

	span       Span
	text       []byte
	hasAliases bool
	// unusualBreaks says that the parser counts lines which an editor does not show.
	unusualBreaks bool
	// mapAsKey is the first key that is itself a map, or nil.
	mapAsKey *Node

	// These are worked out when first needed.
	index                  *lineIndex
	secrets                []source.Range
	indexOnce, secretsOnce sync.Once
}

// Parse parses the span. The error is a [source.Error].
func (s *Span) Parse() (*Document, error) {
	d := &Document{span: *s, text: s.File.Text[s.Start:s.End]}
	if s.tooMany {
		return nil, source.Errorf(source.Position{File: s.File.Name}, tooManyDocuments)
	}
	if err := d.checkValueCount(); err != nil {
		return nil, err
	}
	d.unusualBreaks = !s.JSON && hasUnusualBreak(d.text)
	root, err := d.parse(d.text)
	if err != nil {
		return nil, d.syntaxError(err)
	}
	if root == nil {
		return d, nil
	}
	d.Root = root
	if err := d.checkLimits(); err != nil {
		return nil, err
	}
	if err := d.checkLooseJSON(); err != nil {
		return nil, err
	}
	return d, nil
}

// File returns the file that the document is in.
func (d *Document) File() *source.File { return d.span.File }

// Text returns the document's own text, which must not be changed.
func (d *Document) Text() []byte { return d.text }

// parse parses text in the document's language.
func (d *Document) parse(text []byte) (*Node, error) {
	if d.span.JSON {
		return parseJSON(text)
	}
	return parseYAML(text)
}

// depthLimit stops the parser before a hostile file has cost much. checkLimits is the exact check.
var depthLimit = yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthFunc(func(depth int, _ *yaml.DepthContext) error {
	if depth > MaxDepth+1 {
		return errors.New(TooDeep)
	}
	return nil
})))

func parseYAML(text []byte) (*Node, error) {
	loader, err := yaml.NewLoader(bytes.NewReader(text), depthLimit)
	if err != nil {
		return nil, err
	}
	var first, second Node
	err = loader.Load(&first)
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	err = loader.Load(&second)
	if err == nil {
		return nil, &yaml.LoadError{
			Message: "a second document starts after an unusual line break",
			Mark:    yaml.Mark{Line: second.Line, Column: second.Column},
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	if root := first.Content[0]; !isEmpty(root) {
		return root, nil
	}
	return nil, nil
}

// ParseValue parses a YAML value that is in no file, such as a flag's.
func ParseValue(text string) (*Node, error) {
	span := newSpan(&source.File{Text: []byte(text)}, false)
	span.End = len(text)
	d, err := span.Parse()
	if err != nil {
		return nil, err
	}
	return d.Root, nil
}
