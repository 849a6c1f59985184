package helm

import (
	"bytes"
	"errors"

	"github.com/probesmith/probesmith/internal/format/assembled"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// A probe may be held in a string that goes through tpl. Its actions keep it from parsing, so they are covered first.

var errNotYAML = errors.New("the string is not one YAML document")

// parseYAMLString parses a string whose actions are covered by text of the same length.
func parseYAMLString(text string) (*document.Document, error) {
	covered := []byte(text)
	for at := 0; ; {
		start := bytes.Index(covered[at:], []byte("{{"))
		if start < 0 {
			break
		}
		start += at
		at = endOfAction(covered, start)
		cover := byte('x')
		if lineStart := bytes.LastIndexByte(covered[:start], '\n') + 1; len(bytes.TrimSpace(covered[lineStart:start])) == 0 {
			cover = '#' // an action that starts its line prints keys, or nothing
		}
		for i := start; i < at; i++ {
			if covered[i] != '\n' {
				covered[i] = cover
			}
		}
	}
	spans := document.Split(&source.File{Text: covered})
	if len(spans) != 1 {
		return nil, errNotYAML
	}
	return spans[0].Parse()
}

// placeInYAML moves from the place of a string to the line of a path in it. That needs the string to be a block.
func placeInYAML(ofString assembled.Place, text string, path document.Path) assembled.Place {
	place := assembled.Place{Position: ofString.Position}
	doc, err := parseYAMLString(text)
	if err != nil {
		return place
	}
	if inner, isThere := placeIn(doc, path); isThere && bytes.Count([]byte(text), []byte("\n")) > 1 {
		place.Position.Line += inner.Position.Line
		place.Position.Column = 1
	}
	return place
}

// editYAMLString returns the string after some assignments, whose keys lead from its root. Its actions stay.
func editYAMLString(text string, assignments []Assignment) (string, error) {
	doc, err := parseYAMLString(text)
	if err != nil {
		return "", err
	}
	if document.TypeOf(doc.Root) == document.Null {
		draft := document.NewDraft(nil)
		assign(draft, nil, assignments)
		return document.YAML(draft.Root()), nil
	}
	draft := doc.Draft()
	assign(draft, nil, assignments)
	splices, err := draft.Splices()
	return string(source.Apply(nil, []byte(text), 0, len(text), splices)), err
}
