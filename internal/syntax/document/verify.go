package document

import (
	"bytes"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// window is a collection whose text can be parsed alone, with the splices that lie in it.
type window struct {
	node, want *Node
	// from and to are indexes into the editor's splices.
	from, to int
}

// verify sorts the splices, and reports whether the edited text means want. It
// parses only the edited collections again, unless aliases tie them to the rest
// or the parser sees line breaks that the editor does not.
func (e *editor) verify(want *Node) bool {
	d := e.doc
	provenByWindows := !d.hasAliases && !d.unusualBreaks
	for _, w := range e.windows {
		provenByWindows = provenByWindows && e.verifyWindow(w)
	}
	if !source.Sort(e.splices) {
		return false
	}
	return provenByWindows || d.means(source.Apply(nil, d.text, 0, len(d.text), e.splices), want)
}

func (e *editor) verifyWindow(w window) bool {
	d := e.doc
	splices := e.splices[w.from:w.to]
	_, start := d.afterProperties(w.node)
	end := d.end(w.node)
	var text []byte
	if isFlow(w.node) && !d.span.JSON && bytes.ContainsAny(d.text[start:end], "\r\n") {
		return false // how its later lines parse depends on the indentation around it
	}
	if !isFlow(w.node) {
		// What follows, up to the next token, could be drawn into a block scalar.
		end = d.nextToken(end)
		if end < len(d.text) {
			end = d.skipBlanksBack(end)
		}
		if lineBreak := d.breakBefore(start); lineBreak >= 0 {
			start = lineBreak
		} else {
			text = []byte(d.indent(start))
		}
	}
	if !source.Sort(splices) {
		return false
	}
	staysInside := splices[0].Start >= start && splices[len(splices)-1].End <= end
	return staysInside && d.means(source.Apply(text, d.text, start, end, splices), w.want)
}

// means reports whether an edited text parses to the tree want.
func (d *Document) means(text []byte, want *Node) bool {
	root, err := d.parse(text)
	if err != nil || root == nil {
		return false
	}
	if d.hasAliases {
		// A mistaken edit could tie an alias into a loop, which Equal would follow for ever.
		edited := Document{Root: root, span: d.span, text: text}
		if edited.checkLimits() != nil {
			return false
		}
	}
	return Equal(root, want)
}
