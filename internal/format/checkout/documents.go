package checkout

import (
	"bytes"
	"slices"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Documents returns the documents of a file that have one of some kinds. It passes over those that do not parse.
func Documents(file *source.File, kinds ...string) (found []*document.Document) {
	if !slices.ContainsFunc(kinds, func(kind string) bool { return bytes.Contains(file.Text, []byte(kind)) }) {
		return nil
	}
	for _, span := range document.Split(file) {
		if kind := span.Kind(); kind != "" && !slices.Contains(kinds, kind) {
			continue
		}
		doc, err := span.Parse()
		if err == nil && slices.Contains(kinds, document.TextAt(doc.Root, "kind")) {
			found = append(found, doc)
		}
	}
	return found
}
