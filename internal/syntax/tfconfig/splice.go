package tfconfig

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Rewrite implements [evaluated.Source].
func (in *Instance) Rewrite(_, _ *node, changes []evaluated.Change) {
	// Attributes come before blocks, where both are added at one place.
	rank := func(c evaluated.Change) int {
		if addsBlocks := len(document.Items(c.After)) > 0; addsBlocks {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(changes, func(a, b evaluated.Change) int { return rank(a) - rank(b) })
	for _, c := range changes {
		switch parent := in.origins[c.Parent].HCL; {
		case c.After == nil:
			in.remove(c.Before)
		case c.Before != nil:
			at := in.origins[c.Before].HCL
			value := in.indented(in.render(c.After, true), at.Key.Start.Byte)
			in.splice(at.Value.Start.Byte, at.Value.End.Byte, strings.TrimSpace(value))
		case parent.ListOf != "":
			in.addBlocks(parent.Block, parent.ListOf, document.NewList(c.After))
		case parent.Block != nil && document.TypeOf(c.After) == document.List:
			in.addBlocks(parent.Block, c.Key, c.After)
		case parent.Block != nil:
			in.addAttribute(parent.Block, c.Key+" = "+in.render(c.After, false))
		default:
			in.addItem(parent.Value, c)
		}
	}
}

// splice notes an edit. The new text gets the line ends of the line where it starts.
func (in *Instance) splice(start, end int, text string) {
	if line, _, _ := bytes.Cut(in.File.Text[start:], []byte("\n")); bytes.HasSuffix(line, []byte("\r")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	in.edits = append(in.edits, source.Splice{Start: start, End: end, Text: text})
}

func (in *Instance) lineStart(offset int) int {
	return bytes.LastIndexByte(in.File.Text[:offset], '\n') + 1
}

func (in *Instance) startsLine(offset int) bool {
	return len(bytes.TrimSpace(in.File.Text[in.lineStart(offset):offset])) == 0
}

// indented returns formatted lines, as far in as the one that has an offset.
func (in *Instance) indented(text string, offset int) string {
	line := in.File.Text[in.lineStart(offset):]
	indent := string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
	var lines strings.Builder
	for line := range strings.Lines(string(hclwrite.Format([]byte(text + "\n")))) {
		if line != "\n" {
			lines.WriteString(indent)
		}
		lines.WriteString(line)
	}
	return lines.String()
}

var (
	restOfLine = lazy.Regexp(`\A[ \t]*,?[ \t]*(?:(?:#|//)[^\n]*|/\*.*\*/[ \t]*)?\r?\n`)
	separator  = lazy.Regexp(`\A[ \t]*,?[ \t]*`)
)

// remove takes out an attribute, an item or blocks. What stands alone on its lines takes those lines with it.
func (in *Instance) remove(n *node) {
	at, text := in.origins[n].HCL, in.File.Text
	if at.ListOf != "" {
		for _, block := range document.Items(n) {
			in.remove(block)
		}
		return
	}
	start, end := at.Entry.Start.Byte, at.Entry.End.Byte
	rest := restOfLine().Find(text[end:])
	if rest == nil || !in.startsLine(start) {
		in.splice(start, end+len(separator().Find(text[end:])), "")
		return
	}
	start = in.lineStart(start)
	if at.Block != nil && in.startsLine(start-1) {
		start = in.lineStart(start - 1) // the blank line above it
	}
	in.splice(start, end+len(rest), "")
}

// addAttribute adds a line after the block's last attribute, indented as that is.
func (in *Instance) addAttribute(block *hclsyntax.Block, line string) {
	indentLike := block.OpenBraceRange.Start.Byte
	after := block.OpenBraceRange.End.Byte
	if attributes := inOrder(block.Body.Attributes); len(attributes) > 0 {
		last := attributes[len(attributes)-1]
		indentLike = last.NameRange.Start.Byte
		after = last.SrcRange.End.Byte
	}
	nextLine := after + len(restOfLine().Find(in.File.Text[after:]))
	in.splice(nextLine, nextLine, in.indented(line, indentLike))
}

// addBlocks adds a list of blocks of one type at the end of a block.
func (in *Instance) addBlocks(parent *hclsyntax.Block, blockType string, blocks *node) {
	if len(blocks.Content) == 0 {
		return
	}
	indentLike := parent.TypeRange.Start.Byte
	if attributes := inOrder(parent.Body.Attributes); len(attributes) > 0 {
		indentLike = attributes[0].NameRange.Start.Byte
	}
	at := parent.CloseBraceRange.Start.Byte
	if in.startsLine(at) {
		at = in.lineStart(at)
	}
	text := renderBody(document.NewMap(nil).Set(blockType, blocks).Node, in.render)
	in.splice(at, at, in.indented(strings.TrimSuffix(text, "\n"), indentLike))
}

// addItem adds to an object or a tuple, after what is there.
func (in *Instance) addItem(brackets hcl.Range, c evaluated.Change) {
	closing := brackets.End.Byte - 1
	multiline := in.startsLine(closing)
	isTuple := document.TypeOf(c.Parent) != document.Map
	item := in.render(c.After, multiline)
	if !isTuple {
		item = c.Key + " = " + item
	}

	indentLike, endOfLast, lacksComma := closing, 0, false
	if last := in.lastWritten(c.Parent); last != nil {
		indentLike = last.Entry.Start.Byte
		endOfLast = last.Entry.End.Byte
		lacksComma = in.lacksCommaAt(endOfLast)
	}

	switch {
	case !multiline && lacksComma:
		in.splice(endOfLast, endOfLast, ", "+item)
	case !multiline:
		in.splice(closing, closing, " "+item+",")
	default:
		if isTuple { // in an object, a line break does for a comma
			item += ","
			if lacksComma {
				in.splice(endOfLast, endOfLast, ",")
			}
		}
		closingLine := in.lineStart(closing)
		in.splice(closingLine, closingLine, in.indented(item, indentLike))
	}
}

// lastWritten returns the place of the last item of an object or a tuple, or nil if it is empty.
func (in *Instance) lastWritten(collection *node) *evaluated.HCLPlace {
	for _, n := range slices.Backward(collection.Content) {
		if origin := in.origins[n]; origin != nil {
			return origin.HCL
		}
	}
	return nil
}

// lacksCommaAt reports whether the item that ends at an offset stays, has no comma, and gets none from an earlier edit.
func (in *Instance) lacksCommaAt(end int) bool {
	removesItOrAddsComma := func(s source.Splice) bool { return s.Start <= end && end <= s.End && (s.Text == "" || s.Text == ",") }
	hasComma := bytes.Contains(separator().Find(in.File.Text[end:]), []byte(","))
	return !hasComma && !slices.ContainsFunc(in.edits, removesItOrAddsComma)
}

// render writes a value. One that was borrowed from an expression is that expression.
func (in *Instance) render(n *node, multiline bool) string {
	if o := in.origins[n]; o != nil && o.Whole {
		return string(o.HCL.Value.SliceBytes(in.File.Text))
	}
	return renderValue(n, multiline, in.render)
}
