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

// editor notes the splices that make changes to one file.
type editor struct {
	file *source.File
	// splices holds those so far, of this file and others.
	splices *[]Splice
	// borrowed, if set, tells which new values are to be written as the expression that they were copied from.
	borrowed evaluated.Origins
}

// splice notes an edit. The new text gets the line ends of the line where it starts.
func (e *editor) splice(start, end int, text string) {
	if line, _, _ := bytes.Cut(e.file.Text[start:], []byte("\n")); bytes.HasSuffix(line, []byte("\r")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	*e.splices = append(*e.splices, Splice{File: e.file, Splice: source.Splice{Start: start, End: end, Text: text}})
}

// replace writes a value in the place of another.
func (e *editor) replace(at hcl.Range, value *node) {
	text := e.render(value, true)
	if document.TypeOf(value).IsCollection() && !isJSON(e.file.Name) {
		text = strings.TrimSpace(e.indented(text, at.Start.Byte))
	}
	e.splice(at.Start.Byte, at.End.Byte, text)
}

func (e *editor) lineStart(offset int) int {
	return bytes.LastIndexByte(e.file.Text[:offset], '\n') + 1
}

func (e *editor) startsLine(offset int) bool {
	return len(bytes.TrimSpace(e.file.Text[e.lineStart(offset):offset])) == 0
}

func (e *editor) indentAt(offset int) string {
	line := e.file.Text[e.lineStart(offset):]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// indented returns formatted lines, as far in as the one that has an offset.
func (e *editor) indented(text string, offset int) string {
	indent := e.indentAt(offset)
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

// remove takes out an attribute, an item or a block. What stands alone on its lines takes those lines with it.
func (e *editor) remove(entry hcl.Range, isBlock bool) {
	text := e.file.Text
	start, end := entry.Start.Byte, entry.End.Byte
	rest := restOfLine().Find(text[end:])
	if rest == nil || !e.startsLine(start) {
		e.splice(start, end+len(separator().Find(text[end:])), "")
		return
	}
	start = e.lineStart(start)
	if isBlock && e.startsLine(start-1) {
		start = e.lineStart(start - 1) // the blank line above it
	}
	e.splice(start, end+len(rest), "")
}

// addAttribute adds a line after the block's last attribute, indented as that is.
func (e *editor) addAttribute(block *hclsyntax.Block, name string, value *node) {
	if isJSON(e.file.Name) {
		e.addProperty(block.OpenBraceRange.Start.Byte, name, value)
		return
	}
	indentLike := e.firstEntryOf(block)
	after := block.OpenBraceRange.End.Byte
	if attributes := e.attributesOf(block); len(attributes) > 0 {
		last := attributes[len(attributes)-1]
		indentLike = last.NameRange.Start.Byte
		after = last.SrcRange.End.Byte
	}
	nextLine := after + len(restOfLine().Find(e.file.Text[after:]))
	e.splice(nextLine, nextLine, e.indented(name+" = "+e.render(value, false), indentLike))
}

// firstEntryOf returns where the block's first attribute starts, or else its first block, or else the block itself.
func (e *editor) firstEntryOf(block *hclsyntax.Block) int {
	if attributes := e.attributesOf(block); len(attributes) > 0 {
		return attributes[0].NameRange.Start.Byte
	}
	for _, inner := range block.Body.Blocks {
		if inner.TypeRange.Filename == e.file.Name {
			return inner.TypeRange.Start.Byte
		}
	}
	return block.OpenBraceRange.Start.Byte
}

// attributesOf leaves out those that an override file gives.
func (e *editor) attributesOf(block *hclsyntax.Block) []*hclsyntax.Attribute {
	isElsewhere := func(a *hclsyntax.Attribute) bool { return a.SrcRange.Filename != e.file.Name }
	return slices.DeleteFunc(inOrder(block.Body.Attributes), isElsewhere)
}

// addProperty adds to the JSON object whose opening brace is at an offset. It comes first, laid out as the one that was first.
func (e *editor) addProperty(brace int, key string, value *node) {
	rest := e.file.Text[brace+1:]
	first := bytes.TrimLeft(rest, " \t\r\n")
	property := document.JSON(document.NewString(key)) + ": " + e.render(value, false)
	space := strings.ReplaceAll(string(rest[:len(rest)-len(first)]), "\r", "")
	isFirstAddition := !slices.ContainsFunc(*e.splices, func(s Splice) bool { return s.File == e.file && s.Start == brace+1 })
	switch {
	case first[0] != '}':
		e.splice(brace+1, brace+1, space+property+",")
	case isFirstAddition:
		e.splice(brace+1, brace+1, property)
	default:
		e.splice(brace+1, brace+1, ", "+property)
	}
}

// addBlocks adds a list of blocks of one type at the end of a block.
func (e *editor) addBlocks(parent *hclsyntax.Block, blockType string, blocks *node) {
	if len(blocks.Content) == 0 {
		return
	}
	indentLike := e.firstEntryOf(parent)
	at := parent.CloseBraceRange.Start.Byte
	if e.startsLine(at) {
		at = e.lineStart(at)
	}
	text := renderBody(document.NewMap(nil).Set(blockType, blocks).Node, e.render)
	e.splice(at, at, e.indented(strings.TrimSuffix(text, "\n"), indentLike))
}

// addItem adds to an object or a tuple, after what is there.
func (e *editor) addItem(collection hclsyntax.Expression, key string, value *node) {
	if isJSON(e.file.Name) {
		e.addProperty(collection.Range().Start.Byte, key, value)
		return
	}
	closing := collection.Range().End.Byte - 1
	multiline := e.startsLine(closing)
	_, isTuple := collection.(*hclsyntax.TupleConsExpr)
	item := e.render(value, multiline)
	if !isTuple {
		item = key + " = " + item
	}

	indentLike, endOfLast, lacksComma := closing, 0, false
	if last, exists := lastItem(collection); exists {
		indentLike = last.Start.Byte
		endOfLast = last.End.Byte
		lacksComma = e.lacksCommaAt(endOfLast)
	}

	switch {
	case !multiline && lacksComma:
		e.splice(endOfLast, endOfLast, ", "+item)
	case !multiline:
		e.splice(closing, closing, " "+item+",")
	default:
		if isTuple { // in an object, a line break does for a comma
			item += ","
			if lacksComma {
				e.splice(endOfLast, endOfLast, ",")
			}
		}
		closingLine := e.lineStart(closing)
		e.splice(closingLine, closingLine, e.indented(item, indentLike))
	}
}

// lastItem returns the range of the last item of an object or a tuple. It is false if there is none.
func lastItem(collection hclsyntax.Expression) (hcl.Range, bool) {
	if object, isObject := collection.(*hclsyntax.ObjectConsExpr); isObject && len(object.Items) > 0 {
		last := object.Items[len(object.Items)-1]
		return hcl.RangeBetween(last.KeyExpr.Range(), last.ValueExpr.Range()), true
	}
	if tuple, isTuple := collection.(*hclsyntax.TupleConsExpr); isTuple && len(tuple.Exprs) > 0 {
		return tuple.Exprs[len(tuple.Exprs)-1].Range(), true
	}
	return hcl.Range{}, false
}

// lacksCommaAt reports whether the item that ends at an offset stays, has no comma, and gets none from an earlier edit.
func (e *editor) lacksCommaAt(end int) bool {
	removesItOrAddsComma := func(s Splice) bool {
		return s.File == e.file && s.Start <= end && end <= s.End && (s.Text == "" || s.Text == ",")
	}
	hasComma := bytes.Contains(separator().Find(e.file.Text[end:]), []byte(","))
	return !hasComma && !slices.ContainsFunc(*e.splices, removesItOrAddsComma)
}

// render writes a value. One that was borrowed from an expression is that expression.
func (e *editor) render(n *node, multiline bool) string {
	if isJSON(e.file.Name) && IsConfigurationName(e.file.Name) {
		return strings.NewReplacer("${", "$${", "%{", "%%{").Replace(document.JSON(n))
	}
	if isJSON(e.file.Name) {
		return document.JSON(n)
	}
	if o := e.borrowed[n]; o != nil && o.Whole && o.HCL.Value.Filename == e.file.Name {
		return string(o.HCL.Value.SliceBytes(e.file.Text))
	}
	return renderValue(n, multiline, e.render)
}
