package document

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// The parser tells only where a node starts. This file works out the rest.

// extent is where one entry of a map, or one item of a list, stands.
type extent struct {
	// start is at the key, or at the "-" or "?" before it.
	start, end int
	// comma is the offset of the comma after it in a flow collection, or -1.
	comma int
}

func isFlow(n *Node) bool       { return n.Style&yaml.FlowStyle != 0 }
func isCollection(n *Node) bool { return n.Kind == yaml.MappingNode || n.Kind == yaml.SequenceNode }
func isBlockScalar(n *Node) bool {
	return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
}

// isEmpty reports whether nothing is written for a node, as for the value of "key:".
func isEmpty(n *Node) bool {
	return n.Kind == yaml.ScalarNode && n.Value == "" && n.Style == 0 && n.Anchor == "" && n.Tag == tagNull
}

// nodesPerEntry is 2 for a map, whose content has keys and values in turn, and 1 for a list.
func nodesPerEntry(n *Node) int {
	if n.Kind == yaml.MappingNode {
		return 2
	}
	return 1
}

// at returns the byte at an offset, or 0 outside the text.
func (d *Document) at(offset int) byte {
	if offset < 0 || offset >= len(d.text) {
		return 0
	}
	return d.text[offset]
}

func (d *Document) skipBlanks(offset int) int {
	for d.at(offset) == ' ' || d.at(offset) == '\t' {
		offset++
	}
	return offset
}

func (d *Document) skipBlanksBack(offset int) int {
	for d.at(offset-1) == ' ' || d.at(offset-1) == '\t' {
		offset--
	}
	return offset
}

func (d *Document) skipSpace(offset int) int {
	for isSpace(d.at(offset)) {
		offset++
	}
	return offset
}

// nextToken skips white space and comments.
func (d *Document) nextToken(offset int) int {
	offset = d.skipSpace(offset)
	for d.at(offset) == '#' {
		offset = d.skipSpace(d.lineEnd(offset))
	}
	return offset
}

// lineEnd returns the offset of the next line break, or the end of the text.
func (d *Document) lineEnd(offset int) int {
	for offset < len(d.text) && !isBreak(d.text[offset]) {
		offset++
	}
	return offset
}

// nextLine returns the start of the line after the one that holds offset.
func (d *Document) nextLine(offset int) int {
	offset = d.lineEnd(offset)
	if d.at(offset) == '\r' && d.at(offset+1) == '\n' {
		offset++
	}
	return min(offset+1, len(d.text))
}

// breakBefore returns the start of the line break before offset, or -1 if more than blanks stand between the two.
func (d *Document) breakBefore(offset int) int {
	offset = d.skipBlanksBack(offset) - 1
	if !isBreak(d.at(offset)) {
		return -1
	}
	if d.at(offset) == '\n' && d.at(offset-1) == '\r' {
		offset--
	}
	return offset
}

// valueAt returns the value of entry i of a map, or item i of a list.
func valueAt(n *Node, i int) *Node { return n.Content[(i+1)*nodesPerEntry(n)-1] }

// collectionEnd returns the offset after a map or a list whose content begins at start.
func (d *Document) collectionEnd(n *Node, start int) int {
	end := start + 1
	if len(n.Content) > 0 {
		end = d.entryEnd(n, len(n.Content)/nodesPerEntry(n)-1)
	}
	if !d.isBracketed(n) {
		return end
	}
	end = d.nextToken(end)
	if d.at(end) == ',' {
		end = d.nextToken(end + 1)
	}
	return min(end+1, len(d.text))
}

// endsLine reports whether only blanks and a comment follow offset on its line.
func (d *Document) endsLine(offset int) bool {
	c := d.at(d.skipBlanks(offset))
	return c == 0 || c == '#' || isBreak(c)
}

// indent returns the white space that brings a new line to the column of offset.
func (d *Document) indent(offset int) string {
	if start := d.skipBlanksBack(offset); start == 0 || isBreak(d.at(start-1)) {
		return string(d.text[start:offset])
	}
	return strings.Repeat(" ", d.positionAt(offset).Column-1)
}

// afterProperties returns where a node's anchor and tag end, and where its content starts.
func (d *Document) afterProperties(n *Node) (end, content int) {
	end = d.offset(n)
	firstChild := -1
	if len(n.Content) > 0 {
		firstChild = d.offset(n.Content[0])
	}
	expectsAnchor := n.Anchor != ""
	expectsTag := true
	for content = end; content != firstChild; content = d.nextToken(end) {
		switch c := d.at(content); {
		case c == '&' && expectsAnchor:
			expectsAnchor = false
			end = content + 1 + len(n.Anchor)
		case c == '!' && expectsTag:
			expectsTag = false
			end = d.tagEnd(content)
		default:
			return end, content
		}
	}
	return end, content
}

func (d *Document) tagEnd(start int) int {
	ends := " \t\r\n,]}"
	if d.at(start+1) == '<' { // !<tag:example.com,2000:x>
		ends = " \t\r\n"
	}
	if i := bytes.IndexAny(d.text[start:], ends); i >= 0 {
		return start + i
	}
	return len(d.text)
}

// end returns the offset just after a node's last character.
func (d *Document) end(n *Node) int {
	if n.Kind == yaml.AliasNode {
		return d.offset(n) + 1 + len(n.Value)
	}
	if isEmpty(n) {
		return d.offset(n)
	}
	properties, start := d.afterProperties(n)
	switch {
	case isCollection(n):
		return d.collectionEnd(n, start)
	case n.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0:
		return d.quotedEnd(start)
	case isBlockScalar(n):
		return d.blockScalarEnd(n, start)
	case n.Value == "":
		return properties
	}
	return d.afterWords(start, n.Value)
}

// isBracketed is false for a block collection, and for the pair in "[key: value]".
func (d *Document) isBracketed(n *Node) bool {
	if !isFlow(n) {
		return false
	}
	if n.Kind == yaml.SequenceNode {
		return true
	}
	_, start := d.afterProperties(n)
	// In "[{a: b}: c]" the brace belongs to the first key.
	return d.at(start) == '{' && (len(n.Content) == 0 || d.offset(n.Content[0]) != start)
}

func (d *Document) entryEnd(n *Node, i int) int {
	value := valueAt(n, i)
	if n.Kind == yaml.MappingNode && isEmpty(value) {
		end, _ := d.afterColon(n.Content[2*i])
		return end
	}
	return d.end(value)
}

// afterColon returns the offset after the colon that follows a key, or the key's end if there is none.
func (d *Document) afterColon(key *Node) (int, bool) {
	end := d.end(key)
	if colon := d.nextToken(end); d.at(colon) == ':' {
		return colon + 1, true
	}
	return end, false
}

func (d *Document) quotedEnd(start int) int {
	quote := d.at(start)
	for i := start + 1; i < len(d.text); i++ {
		c := d.text[i]
		switch {
		case quote == '"' && c == '\\':
			i++ // an escape
		case quote == '\'' && c == '\'' && d.at(i+1) == '\'':
			i++ // a doubled quote
		case c == quote:
			return i + 1
		}
	}
	return len(d.text)
}

// afterWords finds the end of a scalar without escapes. Its value differs from
// its text only in white space, so the other characters are counted off.
func (d *Document) afterWords(offset int, value string) int {
	rest := d.text[min(offset, len(d.text)):]
	if bytes.HasPrefix(rest, []byte(value)) && strings.TrimRightFunc(value, isWhite) == value {
		return offset + len(value)
	}
	for _, r := range value {
		if !isWhite(r) {
			offset = d.afterNextVisible(offset)
		}
	}
	return offset
}

// afterNextVisible returns the offset after the next character that is not white space.
func (d *Document) afterNextVisible(offset int) int {
	for offset < len(d.text) {
		r, size := utf8.DecodeRune(d.text[offset:])
		offset += size
		if !isWhite(r) {
			break
		}
	}
	return offset
}

func isWhite(r rune) bool { return (r < utf8.RuneSelf && isSpace(byte(r))) || isUnusualBreak(r) }

// blockScalarEnd returns the end of the last line that belongs to the value, blank lines that it keeps included.
func (d *Document) blockScalarEnd(n *Node, header int) int {
	words := strings.TrimRightFunc(n.Value, isWhite)
	tail := n.Value[len(words):]
	end := d.lineEnd(d.afterWords(d.lineEnd(header), words))
	moreLines := strings.Count(strings.TrimSuffix(tail, "\n"), "\n")
	if words == "" && tail != "" {
		moreLines++
	}
	for range moreLines {
		end = d.lineEnd(d.nextLine(end))
	}
	return end
}

// extents returns the extent of each entry of a collection.
func (d *Document) extents(n *Node) []extent {
	extents := make([]extent, len(n.Content)/nodesPerEntry(n))
	_, next := d.afterProperties(n)
	if d.isBracketed(n) {
		next = d.nextToken(next + 1)
	}
	for i := range extents {
		e := extent{start: next, end: d.entryEnd(n, i), comma: -1}
		next = d.nextToken(e.end)
		if isFlow(n) && d.at(next) == ',' {
			e.comma = next
			next = d.nextToken(next + 1)
		}
		extents[i] = e
	}
	return extents
}

// lastLeaf returns the node that a value's text ends with.
func lastLeaf(n *Node) *Node {
	for len(n.Content) > 0 {
		n = n.Content[len(n.Content)-1]
	}
	return n
}
