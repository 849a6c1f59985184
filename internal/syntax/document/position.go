package document

import (
	"bytes"
	"slices"
	"sort"
	"unicode/utf8"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Position returns where a parsed node starts.
func (d *Document) Position(n *Node) source.Position {
	if d.span.File.Live {
		return source.Position{File: d.span.File.Name}
	}
	// A node from parseJSON has no line, and holds its offset in Column.
	if n.Line > 0 && !d.unusualBreaks {
		return source.Position{File: d.span.File.Name, Line: d.span.line + n.Line, Column: n.Column}
	}
	return d.positionAt(d.offset(n))
}

// offset returns where a parsed node starts in the document's text, at its anchor or tag if it has one.
func (d *Document) offset(n *Node) int {
	if n.Line == 0 {
		return max(n.Column-1, 0)
	}
	return d.lines().offset(n.Line, n.Column)
}

func (d *Document) positionAt(offset int) source.Position {
	index := d.lines()
	line := sort.SearchInts(index.visible, offset+1) - 1
	column := index.runesBefore(offset) - index.runesBefore(index.visible[line])
	if line == 0 {
		column += d.span.column
	}
	return source.Position{File: d.span.File.Name, Line: d.span.line + line + 1, Column: column + 1}
}

// lineIndex converts between offsets and the parser's lines and columns, which
// count characters. Each look-up is a binary search, however long the line.
type lineIndex struct {
	size int
	// visible has the offset of each line that an editor shows. The YAML parser
	// also breaks lines at U+0085, U+2028 and U+2029: parsed has those too.
	visible, parsed []int
	wide            []wideRune
}

// wideRune marks the end of a character of several bytes, as counted in bytes and in characters.
type wideRune struct{ offset, runes int }

func (d *Document) lines() *lineIndex {
	d.indexOnce.Do(func() { d.index = newLineIndex(d.text) })
	return d.index
}

func newLineIndex(text []byte) *lineIndex {
	index := &lineIndex{size: len(text), visible: make([]int, 1, 16+len(text)/24)}
	var unusual []int
	extra := 0 // the number of bytes so far that are not the first of their character
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c > '\r' && c < utf8.RuneSelf: // most bytes, which need nothing
		case c == '\n' || (c == '\r' && (i+1 == len(text) || text[i+1] != '\n')):
			index.visible = append(index.visible, i+1)
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRune(text[i:])
			i += size - 1
			extra += size - 1
			index.wide = append(index.wide, wideRune{offset: i + 1, runes: i + 1 - extra})
			if isUnusualBreak(r) {
				unusual = append(unusual, i+1)
			}
		}
	}
	index.parsed = index.visible
	if len(unusual) > 0 {
		index.parsed = slices.Concat(unusual, index.visible)
		sort.Ints(index.parsed)
	}
	return index
}

func hasUnusualBreak(text []byte) bool {
	return bytes.Contains(text, []byte("\u0085")) || bytes.Contains(text, []byte("\u2028")) || bytes.Contains(text, []byte("\u2029"))
}

func isUnusualBreak(r rune) bool { return r == 0x85 || r == 0x2028 || r == 0x2029 }

func (x *lineIndex) runesBefore(offset int) int {
	i := sort.Search(len(x.wide), func(i int) bool { return x.wide[i].offset > offset })
	if i == 0 {
		return offset
	}
	return x.wide[i-1].runes + offset - x.wide[i-1].offset
}

func (x *lineIndex) offset(line, column int) int {
	if line > len(x.parsed) {
		return x.size
	}
	offset := x.runesBefore(x.parsed[line-1]) + max(column, 1) - 1
	if i := sort.Search(len(x.wide), func(i int) bool { return x.wide[i].runes > offset }); i > 0 {
		offset += x.wide[i-1].offset - x.wide[i-1].runes
	}
	return min(offset, x.size)
}
