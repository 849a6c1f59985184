package arm

import (
	"slices"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Text is what the user has written: a template's own JSON, or what the template was compiled from.
type Text interface {
	// Locate returns where a spot of the template is written. If it cannot tell, it returns the nearest place around it, and false.
	Locate(spot Spot) (at source.Position, isExact bool)
	// Quote returns the line of a spot if that is safe to show.
	Quote(spot Spot) source.Excerpt
	// Mention names one of the "parameters" or "variables" as the user would. It returns "" for one that a compiler has made.
	Mention(section, name string) string
}

// Spot is a node of a template, or a key that an expression gives to createObject.
type Spot struct {
	Node *document.Node
	// Key is such a key, if Node is an expression. The expression has that key Count times, and this is the one at Index.
	Key          string
	Index, Count int
}

// jsonText is the [Text] of a template or an az file that is read as it is written.
type jsonText struct {
	doc *document.Document
	// joints holds the place, in the cleaned text, of each line break that a string has lost.
	joints []source.Position
	// isTemplate says that a line may hold the default of a secure parameter.
	isTemplate bool
}

func newJSONText(doc *document.Document, original *source.File) *jsonText {
	t := &jsonText{doc: doc, isTemplate: isTemplate(doc.Root)}
	cleaned := doc.File()
	if cleaned == original {
		return t
	}
	at := source.Position{File: cleaned.Name, Line: 1}
	for offset, character := range string(cleaned.Text) {
		at.Column++
		switch {
		case character == '\n':
			at.Line++
			at.Column = 0
		case original.Text[offset] == '\n':
			t.joints = append(t.joints, at)
		}
	}
	return t
}

// Locate implements [Text].
func (t *jsonText) Locate(spot Spot) (source.Position, bool) {
	at := t.doc.Position(spot.Node)
	jointsBefore, _ := slices.BinarySearchFunc(t.joints, at, source.Position.Compare)
	if jointsBefore > 0 && t.joints[jointsBefore-1].Line == at.Line {
		at.Column -= t.joints[jointsBefore-1].Column
	}
	at.Line += jointsBefore
	return at, true
}

// Quote implements [Text]. It leaves out a long line of a template, and one that is joined from several.
func (t *jsonText) Quote(spot Spot) source.Excerpt {
	const mostBytesAround = 80
	byLine := func(joint source.Position, line int) int { return joint.Line - line }
	_, isJoined := slices.BinarySearchFunc(t.joints, t.doc.Position(spot.Node).Line, byLine)
	line := t.doc.Quote(spot.Node)
	if isJoined || (t.isTemplate && len(line.Before)+len(line.After) > mostBytesAround) {
		return source.Excerpt{}
	}
	return line
}

// Mention implements [Text].
func (*jsonText) Mention(section, name string) string { return section + "('" + name + "')" }
