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
	rank := func(c evaluated.Change) int { return min(len(document.Items(c.After)), 1) }
	slices.SortStableFunc(changes, func(a, b evaluated.Change) int { return rank(a) - rank(b) })
	for _, c := range changes {
		switch parent := in.origins[c.Parent].HCL; {
		case c.After == nil:
			in.remove(c.Before)
		case c.Before != nil:
			at := in.origins[c.Before].HCL
			in.splice(at.Value.Start.Byte, at.Value.End.Byte, strings.TrimSpace(in.indented(in.render(c.After, true), at.Key.Start.Byte)))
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

func (in *Instance) addAttribute(block *hclsyntax.Block, line string) {
	// The new line is indented like one range, and comes after another.
	like, after := block.OpenBraceRange, block.OpenBraceRange
	if attributes := inOrder(block.Body.Attributes); len(attributes) > 0 {
		like, after = attributes[len(attributes)-1].NameRange, attributes[len(attributes)-1].SrcRange
	}
	at := after.End.Byte + len(restOfLine().Find(in.File.Text[after.End.Byte:]))
	in.splice(at, at, in.indented(line, like.Start.Byte))
}

func (in *Instance) addBlocks(parent *hclsyntax.Block, name string, blocks *node) {
	like, at := parent.TypeRange.Start.Byte, parent.CloseBraceRange.Start.Byte
	if attributes := inOrder(parent.Body.Attributes); len(attributes) > 0 {
		like = attributes[0].NameRange.Start.Byte
	}
	if in.startsLine(at) {
		at = in.lineStart(at)
	}
	if len(blocks.Content) > 0 {
		text := renderBody(document.NewMap(nil).Set(name, blocks).Node, in.render)
		in.splice(at, at, in.indented(strings.TrimSuffix(text, "\n"), like))
	}
}

// addItem adds to an object or a tuple, after what is there.
func (in *Instance) addItem(brackets hcl.Range, c evaluated.Change) {
	closing, text := brackets.End.Byte-1, in.File.Text
	multiline := in.startsLine(closing)
	item, comma := in.render(c.After, multiline), ","
	if document.TypeOf(c.Parent) == document.Map {
		item, comma = c.Key+" = "+item, ""
	}
	// What stays of the last item needs a comma, unless it has one or a line break will do.
	like, last := closing, -1
	for _, n := range c.Parent.Content {
		if o := in.origins[n]; o != nil {
			like, last = o.HCL.Entry.Start.Byte, o.HCL.Entry.End.Byte
		}
	}
	settlesComma := func(s source.Splice) bool { return s.Start <= last && last <= s.End && (s.Text == "" || s.Text == ",") }
	lacksComma := last >= 0 && !slices.ContainsFunc(in.edits, settlesComma) && !bytes.Contains(separator().Find(text[last:]), []byte(","))
	if lacksComma && !multiline {
		in.splice(last, last, ", "+item)
		return
	}
	if lacksComma && comma != "" {
		in.splice(last, last, ",")
	}
	if multiline {
		in.splice(in.lineStart(closing), in.lineStart(closing), in.indented(item+comma, like))
	} else {
		in.splice(closing, closing, " "+item+",")
	}
}

// render writes a value. One that was borrowed from an expression is that expression.
func (in *Instance) render(n *node, multiline bool) string {
	if o := in.origins[n]; o != nil && o.Whole {
		return string(o.HCL.Value.SliceBytes(in.File.Text))
	}
	return renderValue(n, multiline, in.render)
}
