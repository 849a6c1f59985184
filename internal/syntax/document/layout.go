package document

import (
	"strings"

	"go.yaml.in/yaml/v4"
)

// layout is what happens to the entries of one collection.
type layout struct {
	deleted map[int]bool
	// inserted maps an entry's index to the new entries before it. The index past the last is the end.
	inserted map[int][]Place
}

func (l *layout) delete(i int) {
	if l.deleted == nil {
		l.deleted = map[int]bool{}
	}
	l.deleted[i] = true
}

func (l *layout) insert(before int, entries ...Place) {
	if l.inserted == nil {
		l.inserted = map[int][]Place{}
	}
	l.inserted[before] = append(l.inserted[before], entries...)
}

// replace writes want in the place of a value.
func (e *editor) replace(key, have, want *Node) {
	d, parent := e.doc, e.open[len(e.open)-1].node
	s := e.styleIn(have)
	start, end := d.offset(have), d.end(have)

	prefix := ""
	if have.Kind == yaml.ScalarNode && want.Kind == yaml.ScalarNode {
		want = keepQuotes(have, want)
		if have.Anchor != "" {
			prefix = "&" + have.Anchor + " "
			if e.meaning != nil {
				e.meaning[have] = want
			}
		}
	}
	if key != nil && (isEmpty(have) || (!isFlow(parent) && (s.isBlock(want) || (isCollection(have) && !isFlow(have))))) {
		var hasColon bool
		if start, hasColon = d.afterColon(key); !hasColon {
			prefix = ":"
		}
		if prefix += " "; isEmpty(have) {
			end = start
		}
	} else if isEmpty(have) {
		prefix = " "
	}

	switch {
	case isFlow(parent):
		indent := ""
		if s.multiline {
			indent = d.indent(d.offset(parent.Content[0]))
		}
		e.splice(start, end, prefix+s.flow(want, indent))
	case !s.isBlock(want):
		e.splice(start, end, prefix+s.single(want, ""))
	case key == nil:
		e.splice(start, end, prefix+s.item(want, d.indent(start)+prefix))
	default:
		// A comment after the old value stays on the key's line.
		e.splice(start, end, "")
		_, firstKey := d.afterProperties(parent)
		e.splice(d.lineEnd(end), d.lineEnd(end), s.value(want, d.indent(firstKey)))
	}
}

// keepQuotes gives a new string the quotes of the one that it replaces.
func keepQuotes(have, want *Node) *Node {
	quotes := have.Style & (yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle)
	if quotes == 0 || TypeOf(want) != String || want.Style&yaml.TaggedStyle != 0 {
		return want
	}
	return &Node{Kind: yaml.ScalarNode, Tag: tagString, Value: want.Value, Style: quotes}
}

// lay carries out a layout. New entries that meet a deleted one take its place.
func (e *editor) lay(n *Node, plan layout) {
	if plan.deleted == nil && plan.inserted == nil {
		return
	}
	if extents := e.doc.extents(n); isFlow(n) {
		e.layFlow(n, extents, plan)
	} else {
		e.layBlock(n, extents, plan)
	}
}

// newEntries returns the text of the entries that go before index i. They
// imitate the map that they replace, or else the one before them.
func (e *editor) newEntries(n *Node, plan layout, i int, indent string) []string {
	entries := plan.inserted[i]
	if len(entries) == 0 {
		return nil
	}
	if !plan.deleted[i] && i > 0 {
		i--
	}
	model := n.Content[(i+1)*stride(n)-1]
	// One line suits a value that takes another's place, or is no deeper than its neighbour.
	if model.Kind != yaml.MappingNode || (!plan.deleted[i] && depth(entries[0].Value) > depth(model)) {
		model = nil
	}
	s := e.styleIn(model)
	var texts []string
	for _, entry := range entries {
		text := s.entry(entry.Key, entry.Value, indent, isFlow(n))
		if comment := entry.Value.LineComment; comment != "" && !isFlow(n) && !isCollection(entry.Value) && !strings.Contains(comment, "\n") {
			text += " " + comment // a value that is moved takes its comment along
		}
		texts = append(texts, text)
	}
	return texts
}

func depth(n *Node) (levels int) {
	for _, child := range resolve(n).Content {
		levels = max(levels, 1+depth(child))
	}
	return levels
}

func (e *editor) layBlock(n *Node, extents []extent, plan layout) {
	d, count := e.doc, len(extents)
	indent := d.indent(extents[0].start)
	newLine := e.lineBreak() + indent
	endsInBlockScalar := func(i int) bool {
		return i >= 0 && !plan.deleted[i] && isBlockScalar(lastLeaf(n.Content[(i+1)*stride(n)-1]))
	}
	// A line break after a block scalar that ends the text would become part of it.
	if last := plan.inserted[count]; last != nil && n.Kind == yaml.MappingNode && endsInBlockScalar(count-1) && extents[count-1].end == len(d.text) {
		delete(plan.inserted, count)
		plan.insert(count-1, last...)
	}

	sharesLine := -1 // the offset of an entry that has moved up to follow a "- "
	lastKept := -1
	for i := 0; i <= count; i++ {
		texts := e.newEntries(n, plan, i, indent)
		text := strings.Join(texts, newLine)
		switch {
		case plan.deleted[i]:
			start, end := extents[i].start, d.lineEnd(extents[i].end)
			if comment := d.commentOnMerge(n, i, extents[i]); comment != "" {
				texts = append([]string{comment}, texts...)
				text = strings.Join(texts, newLine)
			}
			if texts == nil {
				end = d.afterNestedComments(end, len(indent))
			}
			if lineBreak := d.breakBefore(start); texts == nil && (lineBreak < 0 || start == sharesLine) {
				end = d.skipSpace(end)
				sharesLine = end
			} else if texts == nil {
				if start = lineBreak; end == len(d.text) && endsInBlockScalar(lastKept) {
					text = e.lineBreak()
				}
			}
			e.splice(start, end, text)
			continue
		case texts == nil:
		case i == 0 || (i < count && (plan.deleted[i-1] && plan.inserted[i-1] == nil)):
			e.splice(extents[i].start, extents[i].start, text+newLine)
		default:
			at := d.lineEnd(extents[i-1].end)
			if !plan.deleted[i-1] {
				at = d.afterNestedComments(at, len(indent))
			}
			e.splice(at, at, newLine+text)
		}
		lastKept = i
	}
}

// afterNestedComments passes the comment lines after a line's end that are
// indented further than column: they belong to the entry above.
func (d *Document) afterNestedComments(lineEnd, column int) int {
	for {
		comment := d.skipSpace(lineEnd)
		if d.at(comment) != '#' || comment-d.skipBlanksBack(comment) <= column {
			return lineEnd
		}
		lineEnd = d.lineEnd(comment)
	}
}

// commentOnMerge returns the comment that ends the line of a map's entry, if that
// is a merge key. A merge is only ever written out, so what was said of it still holds.
func (d *Document) commentOnMerge(n *Node, i int, entry extent) string {
	if n.Kind != yaml.MappingNode || !isMerge(n.Content[2*i], n.Content[2*i+1]) {
		return ""
	}
	comment := d.skipBlanks(entry.end)
	if d.at(comment) != '#' {
		return ""
	}
	return string(d.text[comment:d.lineEnd(comment)])
}

func (e *editor) layFlow(n *Node, extents []extent, plan layout) {
	d, count := e.doc, len(extents)
	s := e.styleIn(nil)
	indent, separator := "", s.comma
	if s.multiline {
		indent = d.indent(extents[0].start)
		separator = "," + s.lineBreak + indent
	}
	remains := func(i int) bool { return !plan.deleted[i] || plan.inserted[i] != nil }
	last := count - 1 // the last entry that is kept or replaced
	for last > 0 && !remains(last) {
		last--
	}
	trailingComma := extents[count-1].comma >= 0

	for i, entry := range extents {
		if !remains(i) {
			e.deleteFlowEntry(entry, i > last)
			continue
		}
		if texts := e.newEntries(n, plan, i, indent); plan.deleted[i] {
			e.splice(entry.start, entry.end, strings.Join(texts, separator))
		} else if texts != nil {
			e.splice(entry.start, entry.start, strings.Join(texts, separator)+separator)
		}
		if i < last {
			continue
		}
		switch texts := e.newEntries(n, plan, count, indent); {
		case texts != nil:
			e.appendFlowEntries(entry, strings.Join(texts, separator), separator, trailingComma)
		case entry.comma >= 0 && !trailingComma:
			e.splice(entry.comma, entry.comma+1, "")
		}
	}
}

// deleteFlowEntry removes an entry and its comma, and its lines if it has them to itself.
func (e *editor) deleteFlowEntry(entry extent, trailing bool) {
	d := e.doc
	start, end := entry.start, max(entry.end, entry.comma+1)
	switch lineBreak := d.breakBefore(start); {
	case lineBreak >= 0 && d.endsLine(end):
		start, end = lineBreak, d.lineEnd(end)
	case trailing && lineBreak < 0:
		start = d.skipBlanksBack(start)
	case !d.endsLine(end):
		end = d.skipBlanks(end)
	}
	// Two neighbours may both claim the blanks between them.
	if i := len(e.splices) - 1; i >= 0 && e.splices[i].End > start && e.splices[i].End <= entry.start {
		start = e.splices[i].End
	}
	e.splice(start, end, "")
}

// appendFlowEntries adds text after the last entry. A comment after that entry stays on its line.
func (e *editor) appendFlowEntries(last extent, text, separator string, trailingComma bool) {
	d := e.doc
	end := max(last.end, last.comma+1)
	if last.comma < 0 {
		e.splice(end, end, ",")
	}
	if strings.ContainsAny(separator, "\r\n") && d.endsLine(end) {
		end = d.lineEnd(end)
	}
	if trailingComma {
		text += ","
	}
	e.splice(end, end, separator[1:]+text)
}
