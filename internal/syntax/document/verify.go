package document

import (
	"bytes"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// window is a collection whose text can be parsed alone, with the splices that lie in it.
type window struct {
	node, want *Node
	from, to   int
}

// verify sorts the splices, and reports whether the edited text means want. It
// parses only the edited collections again, unless aliases tie them to the rest
// or the parser sees line breaks that the editor does not.
func (e *editor) verify(want *Node) bool {
	d := e.doc
	enough := !d.hasAliases && !d.unusualBreaks
	for _, w := range e.windows {
		enough = enough && e.verifyWindow(w)
	}
	if !source.Sort(e.splices) {
		return false
	}
	return enough || d.means(source.Apply(nil, d.text, 0, len(d.text), e.splices), want)
}

func (e *editor) verifyWindow(w window) bool {
	d, splices := e.doc, e.splices[w.from:w.to]
	_, start := d.afterProperties(w.node)
	end := d.end(w.node)
	var text []byte
	if isFlow(w.node) && !d.span.JSON && bytes.ContainsAny(d.text[start:end], "\r\n") {
		return false // how its later lines parse depends on the indentation around it
	}
	if !isFlow(w.node) {
		// What follows, up to the next token, could be drawn into a block scalar.
		if end = d.nextToken(end); end < len(d.text) {
			end = d.skipBlanksBack(end)
		}
		if lineBreak := d.breakBefore(start); lineBreak >= 0 {
			start = lineBreak
		} else {
			text = []byte(d.indent(start))
		}
	}
	return source.Sort(splices) && splices[0].Start >= start && splices[len(splices)-1].End <= end &&
		d.means(source.Apply(text, d.text, start, end, splices), w.want)
}

func (d *Document) means(text []byte, want *Node) bool {
	edited := Document{span: d.span, text: text}
	var err error
	if edited.Root, err = d.parse(text); err != nil || edited.Root == nil {
		return false
	}
	// A mistaken edit could tie an alias into a loop, which Equal would follow for ever.
	edited.span.counted = true
	return (!d.hasAliases || edited.checkLimits() == nil) && Equal(edited.Root, want)
}
