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
	d := e.doc
	parent := e.innermost().node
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
	haveBlock := isCollection(have) && !isFlow(have)
	involvesBlock := !isFlow(parent) && (haveBlock || s.isBlock(want))
	if key != nil && (isEmpty(have) || involvesBlock) {
		// The white space after the colon changes too.
		var hasColon bool
		start, hasColon = d.afterColon(key)
		if !hasColon {
			prefix = ":"
		}
		prefix += " "
		if isEmpty(have) {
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

// keepQuotes gives a new string the quotes of the string that it replaces.
func keepQuotes(have, want *Node) *Node {
	quotes := have.Style & (yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle)
	if quotes == 0 || TypeOf(want) != String || want.Style&yaml.TaggedStyle != 0 {
		return want
	}
	return &Node{Kind: yaml.ScalarNode, Tag: tagString, Value: want.Value, Style: quotes}
}

// applyLayout carries out a layout. New entries that stand at the index of a deleted entry take its place.
func (e *editor) applyLayout(n *Node, plan layout) {
	if plan.deleted == nil && plan.inserted == nil {
		return
	}
	extents := e.doc.extents(n)
	if isFlow(n) {
		e.applyToFlow(n, extents, plan)
	} else {
		e.applyToBlock(n, extents, plan)
	}
}

// newEntries returns the text of the entries that go before index i.
func (e *editor) newEntries(n *Node, plan layout, i int, indent string) []string {
	entries := plan.inserted[i]
	if len(entries) == 0 {
		return nil
	}
	s := e.styleIn(modelFor(n, plan, i))
	var texts []string
	for _, entry := range entries {
		text := s.entry(entry.Key, entry.Value, indent, isFlow(n))
		// A scalar that is moved takes its comment along.
		comment := entry.Value.LineComment
		commentFits := !isFlow(n) && !isCollection(entry.Value) && !strings.Contains(comment, "\n")
		if comment != "" && commentFits {
			text += " " + comment
		}
		texts = append(texts, text)
	}
	return texts
}

// modelFor returns the map that the new entries before index i imitate, or nil.
// That is the map which they replace, or else the value of the entry before them.
func modelFor(n *Node, plan layout, i int) *Node {
	first := plan.inserted[i][0].Value
	if !plan.deleted[i] && i > 0 {
		i--
	}
	model := valueAt(n, i)
	if model.Kind != yaml.MappingNode {
		return nil
	}
	// A neighbour on one line is no model for a value that is nested more deeply.
	if !plan.deleted[i] && depth(first) > depth(model) {
		return nil
	}
	return model
}

// blockEdit is the state of the edit of a block collection.
type blockEdit struct {
	*editor
	node    *Node
	extents []extent
	plan    layout
	// indent is that of the entries, and newLine is a line break and then indent.
	indent, newLine string
	// movedUp is the offset of an entry that now follows a "- " in the place of a deleted entry, or -1.
	movedUp int
	// lastKept is the index of the last entry so far that stays, or -1.
	lastKept int
}

func depth(n *Node) (levels int) {
	for _, child := range resolve(n).Content {
		levels = max(levels, 1+depth(child))
	}
	return levels
}

func (e *editor) applyToBlock(n *Node, extents []extent, plan layout) {
	indent := e.doc.indent(extents[0].start)
	b := blockEdit{
		editor:   e,
		node:     n,
		extents:  extents,
		plan:     plan,
		indent:   indent,
		newLine:  e.lineBreak() + indent,
		movedUp:  -1,
		lastKept: -1,
	}
	b.protectFinalBlockScalar()
	for i := range len(extents) + 1 {
		texts := e.newEntries(n, b.plan, i, indent)
		if b.plan.deleted[i] {
			b.replaceEntry(i, texts)
			continue
		}
		if texts != nil {
			b.insertBefore(i, strings.Join(texts, b.newLine))
		}
		b.lastKept = i
	}
}

// endsInBlockScalar reports whether entry i stays, and ends in a "|" or ">" scalar.
func (b *blockEdit) endsInBlockScalar(i int) bool {
	return i >= 0 && !b.plan.deleted[i] && isBlockScalar(lastLeaf(valueAt(b.node, i)))
}

// protectFinalBlockScalar moves new entries from the end of a map to before its last entry, if
// that entry's block scalar ends the text. A line break after the scalar would become part of its value.
func (b *blockEdit) protectFinalBlockScalar() {
	count := len(b.extents)
	appended := b.plan.inserted[count]
	endsText := b.extents[count-1].end == len(b.doc.text)
	if appended != nil && endsText && b.node.Kind == yaml.MappingNode && b.endsInBlockScalar(count-1) {
		delete(b.plan.inserted, count)
		b.plan.insert(count-1, appended...)
	}
}

// replaceEntry writes texts in the place of entry i. With nothing to write, it removes the entry's lines.
func (b *blockEdit) replaceEntry(i int, texts []string) {
	d := b.doc
	start, end := b.extents[i].start, d.lineEnd(b.extents[i].end)
	if comment := d.commentOnMerge(b.node, i, b.extents[i]); comment != "" {
		texts = append([]string{comment}, texts...)
	}
	if texts != nil {
		b.splice(start, end, strings.Join(texts, b.newLine))
		return
	}

	end = d.afterNestedComments(end, len(b.indent))
	lineBreak := d.breakBefore(start)
	switch {
	case lineBreak < 0 || start == b.movedUp:
		// The entry shares its line with a "- ", so the next entry moves up.
		b.movedUp = d.skipSpace(end)
		b.splice(start, b.movedUp, "")
	case end == len(d.text) && b.endsInBlockScalar(b.lastKept):
		// The line break is part of the scalar above.
		b.splice(lineBreak, end, b.lineBreak())
	default:
		b.splice(lineBreak, end, "")
	}
}

// insertBefore writes new entries after entry i-1, or directly before entry i if no entry is left to follow.
func (b *blockEdit) insertBefore(i int, text string) {
	previousIsGone := i == 0 || (b.plan.deleted[i-1] && b.plan.inserted[i-1] == nil)
	if previousIsGone && i < len(b.extents) {
		start := b.extents[i].start
		b.splice(start, start, text+b.newLine)
		return
	}
	at := b.doc.lineEnd(b.extents[i-1].end)
	if !b.plan.deleted[i-1] {
		at = b.doc.afterNestedComments(at, len(b.indent))
	}
	b.splice(at, at, b.newLine+text)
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

// commentOnMerge returns the comment after a merge key, and "" for any other entry. A merge
// is deleted only to be written out as plain keys, so its comment still holds.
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

func (e *editor) applyToFlow(n *Node, extents []extent, plan layout) {
	d := e.doc
	count := len(extents)
	s := e.styleIn(nil)
	indent := ""
	separator := s.comma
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
		texts := e.newEntries(n, plan, i, indent)
		if plan.deleted[i] {
			e.splice(entry.start, entry.end, strings.Join(texts, separator))
		} else if texts != nil {
			e.splice(entry.start, entry.start, strings.Join(texts, separator)+separator)
		}
		if i < last {
			continue
		}
		appended := e.newEntries(n, plan, count, indent)
		switch {
		case appended != nil:
			e.appendFlowEntries(entry, strings.Join(appended, separator), separator, trailingComma)
		case entry.comma >= 0 && !trailingComma:
			e.splice(entry.comma, entry.comma+1, "")
		}
	}
}

// deleteFlowEntry removes an entry and its comma, and its lines if it has them to itself.
func (e *editor) deleteFlowEntry(entry extent, trailing bool) {
	d := e.doc
	start, end := entry.start, max(entry.end, entry.comma+1)
	lineBreak := d.breakBefore(start)
	switch {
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
