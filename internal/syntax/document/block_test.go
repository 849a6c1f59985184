package document_test

import (
	"testing"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

func TestAStringOfSeveralLinesIsWrittenAsABlock(t *testing.T) {
	for _, tt := range []struct{ before, value, want string }{
		{"a: 1\n", "x\n\n  y", "a: 1\ntext: |-\n  x\n\n    y\n"},
		{"a: 1\r\n", "x\ny\n", "a: 1\r\ntext: |\r\n  x\r\n  y\r\n"},
		{"{a: 1}\n", "x\ny", "{a: 1, text: \"x\\ny\"}\n"},
		{"a: 1\n", " x\ny", "a: 1\ntext: \" x\\ny\"\n"},
		{"text: | # why\n    x\n    y\n    z\n\nb: 1\n", "x\nY\nz\n", "text: | # why\n    x\n    Y\n    z\n\nb: 1\n"},
		{"text: |-\n\n   x\n   y", "new\nx\ny\nz", "text: |-\n   new\n   x\n   y\n   z"},
		{"text: &t |\n  x\n  y\nb: *t\n", "y\n", "text: &t |\n  y\nb: \"x\\ny\\n\"\n"},
		{"text: 'x'\n", "x\ny", "text: \"x\\ny\"\n"},
	} {
		file := &source.File{Text: []byte(tt.before)}
		doc, err := document.Split(file)[0].Parse()
		if err != nil {
			t.Fatal(err)
		}
		draft := doc.Draft()
		draft.Open(nil).Set("text", document.NewBlock(tt.value))
		splices, err := draft.Splices()
		testkit.Equal(t, tt.before, nil, err)
		testkit.Equal(t, tt.before, tt.want, string(source.Edit{File: file, Splices: splices}.Text()))
	}
}
