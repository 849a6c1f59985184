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
	d, parent := e.doc, e.open[len(e.open)-1].node
	s := oneLine
	s.inline, s.quote = isFlow(parent), d.span.JSON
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
		s.inline, s.multiline = true, s.multiline && room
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

// imitateBlock takes each indentation from the nearest example of it.
func (e *editor) imitateBlock(s *style) {
	d := e.doc
	hasStep, hasListStep := false, false
	var learn func(n *Node, depth int)
	learn = func(n *Node, depth int) {
		if n.Kind != yaml.MappingNode || isFlow(n) {
			return
		}
		for i := 0; i < min(len(n.Content), 64) && (!hasStep || !hasListStep); i += 2 {
			key, value := n.Content[i], n.Content[i+1]
			if !isCollection(value) || isFlow(value) {
				continue
			}
			_, start := d.afterProperties(value)
			step := strings.Repeat(" ", max(d.positionAt(start).Column-key.Column, 0))
			if value.Kind == yaml.SequenceNode && !hasListStep {
				s.listStep, hasListStep = step, true
			} else if value.Kind == yaml.MappingNode && !hasStep && step != "" {
				s.step, hasStep = step, true
			}
			if depth > 0 {
				learn(value, depth-1)
			}
		}
	}
	for _, open := range slices.Backward(e.open) {
		if learn(open.node, 1); hasStep && hasListStep {
			return
		}
	}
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
		if i := len(e.open) - 2; i >= 0 && n == e.open[i+1].node && isFlow(e.open[i].node) && e.open[i].node.Kind == yaml.MappingNode {
			e.imitateSpacing(s, e.open[i].node)
		}
		return
	}
	if s.pad = ""; !s.multiline && d.at(bracket+1) == ' ' {
		s.pad = " "
	}
	e.imitateSpacing(s, n)
}

func (e *editor) imitateSpacing(s *style, flowMap *Node) {
	key := flowMap.Content[0]
	if key.Style&yaml.DoubleQuotedStyle == 0 {
		return
	}
	s.quote = true
	if end, found := e.doc.afterColon(key); found && !isSpace(e.doc.at(end)) {
		s.colon, s.comma = ":", ","
	}
}
