package document

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// styleIn returns the style of the text around new entries of the innermost
// open collection. New collections imitate the model, which may be nil.
func (e *editor) styleIn(model *Node) style {
	d := e.doc
	parent := e.innermost().node
	s := oneLine
	s.inline = isFlow(parent)
	s.quote = d.span.JSON
	s.lineBreak = e.lineBreak()
	if s.inline {
		e.imitateFlow(&s, parent)
	} else {
		e.imitateBlock(&s)
	}
	if model != nil && isFlow(model) && len(model.Content) > 0 {
		// There is room for several lines only where each entry has its own.
		room := s.multiline
		e.imitateFlow(&s, model)
		s.inline = true
		s.multiline = s.multiline && room
	}
	return s
}

// lineBreak returns the document's first line break, or else the file's.
func (e *editor) lineBreak() string {
	if e.firstBreak == "" {
		e.firstBreak = cmp.Or(firstBreak(e.doc.text), e.doc.span.lineBreak)
	}
	return e.firstBreak
}

// firstBreak returns "" for text that has none.
func firstBreak(text []byte) string {
	d := Document{text: text}
	end := d.lineEnd(0)
	return string(text[end:d.nextLine(end)])
}

// imitateBlock takes the indentation of maps, and that of lists, each from the nearest example.
func (e *editor) imitateBlock(s *style) {
	search := indentSearch{doc: e.doc, style: s}
	for _, open := range slices.Backward(e.open) {
		search.learn(open.node, 1)
		if search.isDone() {
			return
		}
	}
}

// indentSearch fills in the steps of a style from the block maps of a document.
type indentSearch struct {
	doc                  *Document
	style                *style
	hasStep, hasListStep bool
}

// mostNodesImitated bounds the search for an example in one map.
const mostNodesImitated = 64

func (s *indentSearch) isDone() bool { return s.hasStep && s.hasListStep }

// learn looks at the values of a block map, and at those up to depth levels further down.
func (s *indentSearch) learn(n *Node, depth int) {
	if n.Kind != yaml.MappingNode || isFlow(n) {
		return
	}
	for i := 0; i < min(len(n.Content), mostNodesImitated) && !s.isDone(); i += 2 {
		key, value := n.Content[i], n.Content[i+1]
		if !isCollection(value) || isFlow(value) {
			continue
		}
		_, start := s.doc.afterProperties(value)
		step := strings.Repeat(" ", max(s.doc.positionAt(start).Column-key.Column, 0))
		switch {
		case value.Kind == yaml.SequenceNode && !s.hasListStep:
			s.style.listStep = step
			s.hasListStep = true
		case value.Kind == yaml.MappingNode && !s.hasStep && step != "":
			s.style.step = step
			s.hasStep = true
		}
		if depth > 0 {
			s.learn(value, depth-1)
		}
	}
}

// flowMapAround returns the parent of the innermost open collection n, or nil if that parent is no flow map.
func (e *editor) flowMapAround(n *Node) *Node {
	if len(e.open) < 2 || n != e.innermost().node {
		return nil
	}
	parent := e.open[len(e.open)-2].node
	if !isFlow(parent) || parent.Kind != yaml.MappingNode {
		return nil
	}
	return parent
}

// imitateFlow takes the spacing and the quotes from a flow collection with entries.
func (e *editor) imitateFlow(s *style, n *Node) {
	d := e.doc
	_, bracket := d.afterProperties(n)
	first := d.offset(n.Content[0])
	s.multiline = d.breakBefore(first) >= 0
	if s.multiline {
		closer := d.end(n) - 1
		if step, ok := strings.CutPrefix(d.indent(first), d.indent(closer)); ok && d.breakBefore(closer) >= 0 {
			s.step = step
		}
	}
	if n.Kind == yaml.SequenceNode {
		// A list has no colon to go by, so the map around it is asked.
		if parent := e.flowMapAround(n); parent != nil {
			e.imitateSpacing(s, parent)
		}
		return
	}
	s.pad = ""
	if !s.multiline && d.at(bracket+1) == ' ' {
		s.pad = " "
	}
	e.imitateSpacing(s, n)
}

// imitateSpacing follows a map that is written like JSON: quoted keys, and perhaps no space after a colon.
func (e *editor) imitateSpacing(s *style, flowMap *Node) {
	key := flowMap.Content[0]
	if key.Style&yaml.DoubleQuotedStyle == 0 {
		return
	}
	s.quote = true
	if end, found := e.doc.afterColon(key); found && !isSpace(e.doc.at(end)) {
		s.colon = ":"
		s.comma = ","
	}
}
