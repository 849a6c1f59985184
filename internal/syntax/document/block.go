package document

import (
	"bytes"
	"strings"

	"go.yaml.in/yaml/v4"
)

// NewBlock returns a string of several lines, which is written as a literal block ("|") wherever YAML allows that.
func NewBlock(text string) *Node {
	n := NewString(text)
	if fitsBlock(text) {
		n.Style = yaml.LiteralStyle
	}
	return n
}

// fitsBlock is false for a text that a block could hold only with more in its header, or not at all.
func fitsBlock(text string) bool {
	hasOddEdge := strings.IndexAny(text, " \t\n") == 0 || strings.HasSuffix(text, "\n\n")
	isUnprintable := func(r rune) bool { return r != '\n' && needsEscape(r) }
	return strings.Contains(text, "\n") && !hasOddEdge && !strings.ContainsFunc(text, isUnprintable)
}

func isNewBlock(n *Node) bool { return n.Line == 0 && n.Style == yaml.LiteralStyle }

// block returns a literal block for a key or a dash that is at indent.
func (s style) block(text, indent string) string {
	header := "|-"
	if strings.HasSuffix(text, "\n") {
		header = "|"
	}
	return header + indented(linesOf(text), s.lineBreak, indent+s.step)
}

func linesOf(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

// indented puts a line break before each line.
func indented(lines []string, lineBreak, indent string) string {
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(lineBreak)
		if line != "" {
			out.WriteString(indent + line)
		}
	}
	return out.String()
}

// BlockIndent returns the indentation of a parsed literal block, whose first line is the one after its position.
// It is false for any other node, since the lines of that are not those of the file.
func (d *Document) BlockIndent(n *Node) (indent string, isBlock bool) {
	if n.Kind != yaml.ScalarNode || n.Style&yaml.LiteralStyle == 0 {
		return "", false
	}
	end := d.lineEnd(d.offset(n))
	for _, line := range linesOf(n.Value) {
		start := d.nextLine(end)
		end = d.lineEnd(start)
		if line != "" {
			before, found := bytes.CutSuffix(d.text[start:end], []byte(line))
			return string(before), found
		}
	}
	return "", false
}

// reconcileBlock edits only the lines that differ, if have is a literal block and want is a new one that ends as it does.
func (e *editor) reconcileBlock(have, want *Node) bool {
	d := e.doc
	indent, isBlock := d.BlockIndent(have)
	if !isBlock || !isNewBlock(want) || strings.HasSuffix(have.Value, "\n") != strings.HasSuffix(want.Value, "\n") {
		return false
	}
	old, lines := linesOf(have.Value), linesOf(want.Value)
	start := d.lineEnd(d.offset(have))
	for len(old) > 0 && len(lines) > 0 && old[0] == lines[0] {
		start = d.lineEnd(d.nextLine(start))
		old, lines = old[1:], lines[1:]
	}
	for len(old) > 0 && len(lines) > 0 && old[len(old)-1] == lines[len(lines)-1] {
		old, lines = old[:len(old)-1], lines[:len(lines)-1]
	}
	end := start
	for range old {
		end = d.lineEnd(d.nextLine(end))
	}
	e.splice(start, end, indented(lines, e.styleIn(have).lineBreak, indent))
	if have.Anchor != "" && e.meaning != nil {
		e.meaning[have] = want
	}
	return true
}
