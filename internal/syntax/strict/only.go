package strict

import (
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// OnlyDocument parses a file that must hold one document. noun says what that is, as in "profile".
func OnlyDocument(file *source.File, noun string) (*document.Document, error) {
	var only *document.Document
	for _, span := range document.Split(file) {
		doc, err := span.Parse()
		if err != nil {
			return nil, err
		}
		if doc.Root == nil {
			continue
		}
		if only != nil {
			return nil, source.Errorf(doc.Position(doc.Root), "a file holds one %s, and this is a second document", noun)
		}
		only = doc
	}
	if only == nil {
		return nil, source.Errorf(source.Position{File: file.Name}, "the file holds no %s", noun)
	}
	return only, nil
}
