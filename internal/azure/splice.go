package azure

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

func (in *instance) rewrite(_, _ *node, changes []change) {
	// Attributes come before blocks, where both are added at one place.
	slices.SortStableFunc(changes, func(a, b change) int {
		return min(len(document.Items(a.after)), 1) - min(len(document.Items(b.after)), 1)
	})
	for _, c := range changes {
		switch parent := in.origins[c.parent].syntax; {
		case c.after == nil:
			in.remove(c.before)
		case c.before != nil:
			at := in.origins[c.before].syntax
			in.splice(at.value.Start.Byte, at.value.End.Byte, strings.TrimSpace(in.indented(in.render(c.after, true), at.key.Start.Byte)))
		case parent.name != "":
			in.addBlocks(parent.block, parent.name, document.NewList(c.after))
		case parent.block != nil && document.TypeOf(c.after) == document.List:
			in.addBlocks(parent.block, c.key, c.after)
		case parent.block != nil:
			in.addAttribute(parent.block, c.key+" = "+in.render(c.after, false))
		default:
			in.addItem(parent.value, c)
		}
	}
}

func (in *instance) splice(start, end int, text string) {
	if line, _, _ := bytes.Cut(in.file.Text[start:], []byte("\n")); bytes.HasSuffix(line, []byte("\r")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	in.edits = append(in.edits, source.Splice{Start: start, End: end, Text: text})
}

func (in *instance) lineStart(offset int) int {
	return bytes.LastIndexByte(in.file.Text[:offset], '\n') + 1
}

func (in *instance) startsLine(offset int) bool {
	return len(bytes.TrimSpace(in.file.Text[in.lineStart(offset):offset])) == 0
}

// indented returns formatted lines, as far in as the one that has an offset.
func (in *instance) indented(text string, offset int) string {
	line := in.file.Text[in.lineStart(offset):]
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

func (in *instance) remove(n *node) {
	at, text := in.origins[n].syntax, in.file.Text
	if at.name != "" {
		for _, block := range document.Items(n) {
			in.remove(block)
		}
		return
	}
	start, end := at.entry.Start.Byte, at.entry.End.Byte
	rest := restOfLine().Find(text[end:])
	if rest == nil || !in.startsLine(start) {
		in.splice(start, end+len(separator().Find(text[end:])), "")
		return
	}
	if start = in.lineStart(start); at.block != nil && in.startsLine(start-1) {
		start = in.lineStart(start - 1) // the blank line above it
	}
	in.splice(start, end+len(rest), "")
}

func (in *instance) addAttribute(block *hclsyntax.Block, line string) {
	like, after := block.OpenBraceRange, block.OpenBraceRange
	if attributes := inOrder(block.Body.Attributes); len(attributes) > 0 {
		like, after = attributes[len(attributes)-1].NameRange, attributes[len(attributes)-1].SrcRange
	}
	at := after.End.Byte + len(restOfLine().Find(in.file.Text[after.End.Byte:]))
	in.splice(at, at, in.indented(line, like.Start.Byte))
}

func (in *instance) addBlocks(parent *hclsyntax.Block, name string, blocks *node) {
	like, at := parent.TypeRange.Start.Byte, parent.CloseBraceRange.Start.Byte
	if attributes := inOrder(parent.Body.Attributes); len(attributes) > 0 {
		like = attributes[0].NameRange.Start.Byte
	}
	if in.startsLine(at) {
		at = in.lineStart(at)
	}
	if len(blocks.Content) > 0 {
		in.splice(at, at, in.indented(strings.TrimSuffix(renderBody(document.NewMap(nil).Set(name, blocks).Node, in.render), "\n"), like))
	}
}

// addItem adds to an object or a tuple, after what is there.
func (in *instance) addItem(brackets hcl.Range, c change) {
	closing, text := brackets.End.Byte-1, in.file.Text
	multiline := in.startsLine(closing)
	item, comma := in.render(c.after, multiline), ","
	if document.TypeOf(c.parent) == document.Map {
		item, comma = c.key+" = "+item, ""
	}
	// What stays of the last item needs a comma, unless it has one or a line break will do.
	like, last := closing, -1
	for _, n := range c.parent.Content {
		if o := in.origins[n]; o != nil {
			like, last = o.syntax.entry.Start.Byte, o.syntax.entry.End.Byte
		}
	}
	touched := slices.ContainsFunc(in.edits, func(s source.Splice) bool { return s.End >= last && s.Start <= last && (s.Text == "" || s.Text == ",") })
	if last >= 0 && !touched && !bytes.Contains(separator().Find(text[last:]), []byte(",")) {
		if !multiline {
			in.splice(last, last, ", "+item)
			return
		} else if comma != "" {
			in.splice(last, last, ",")
		}
	}
	if multiline {
		in.splice(in.lineStart(closing), in.lineStart(closing), in.indented(item+comma, like))
	} else {
		in.splice(closing, closing, " "+item+",")
	}
}

// render writes a value. One that was borrowed from an expression is that expression.
func (in *instance) render(n *node, multiline bool) string {
	if o := in.origins[n]; o != nil && o.own {
		return string(o.syntax.value.SliceBytes(in.file.Text))
	}
	return renderValue(n, multiline, in.render)
}
