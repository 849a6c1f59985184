package document

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

// style is how new text is laid out.
type style struct {
	lineBreak string
	// step indents a nested map, and a nested line of a flow collection.
	step string
	// listStep indents a block list under its key.
	listStep string

	// inline writes collections in flow style, and multiline then puts each entry on its own line.
	inline, multiline bool
	// colon and comma include the space after them, and pad stands inside braces.
	colon, comma, pad string
	// quote puts every string and key in double quotes, as JSON needs.
	quote bool
}

var oneLine = style{lineBreak: "\n", step: "  ", listStep: "  ", inline: true, colon: ": ", comma: ", "}

// YAML returns a map or a list as block YAML that ends in a line break.
func YAML(n *Node) string {
	s := oneLine
	s.inline = false
	return s.item(n, "") + s.lineBreak
}

// JSON returns a tree as JSON on one line, however its scalars are spelt in YAML.
// The result is not valid only for what JSON cannot say, such as ".inf".
func JSON(n *Node) string { return string(appendJSON(nil, n)) }

func appendJSON(out []byte, n *Node) []byte {
	switch TypeOf(n) {
	case Null:
		return append(out, "null"...)
	case Bool:
		return strconv.AppendBool(out, IsTrue(n))
	case Number:
		return append(out, jsonNumber(n)...)
	case String:
		return append(out, doubleQuoted(Text(n))...)
	case List:
		out = append(out, '[')
		for i, item := range Items(n) {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendJSON(out, item)
		}
		return append(out, ']')
	}
	out = append(out, '{')
	content := flatten(n)
	for i := 0; i < len(content); i += 2 {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, doubleQuoted(keyName(content[i]))...)
		out = append(out, ':')
		out = appendJSON(out, content[i+1])
	}
	return append(out, '}')
}

// jsonNumber keeps a number's spelling if JSON has it, and otherwise rewrites it, as for 0x1F and .5.
func jsonNumber(n *Node) string {
	text := Text(n)
	if jsontext.Value(text).IsValid() {
		return text
	}
	if whole, ok := Int(n); ok {
		return strconv.FormatInt(whole, 10)
	}
	if value, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64); err == nil {
		return strconv.FormatFloat(value, 'g', -1, 64)
	}
	return text
}

// isBlock reports whether n is written on lines of its own.
func (s style) isBlock(n *Node) bool {
	n = resolve(n)
	return !s.inline && !isFlow(n) && hasEntries(n)
}

func hasEntries(n *Node) bool { return len(Items(n))+len(flatten(n)) > 0 }

// entry returns "key: value", or for a nil key a list's item. Lines after the first start with indent.
func (s style) entry(key, value *Node, indent string, inFlow bool) string {
	switch {
	case inFlow && key == nil:
		return s.flow(value, indent)
	case inFlow:
		return s.flow(key, indent) + s.colon + s.flow(value, indent)
	case key == nil:
		return "- " + s.item(value, indent+"  ")
	}
	return s.single(key, indent) + ":" + s.value(value, indent)
}

// value returns what follows the colon of a block entry whose key is at indent.
func (s style) value(n *Node, indent string) string {
	if !s.inline && isNewBlock(n) {
		return " " + s.block(n.Value, indent)
	}
	if !s.isBlock(n) {
		return " " + s.single(n, indent)
	}
	if TypeOf(n) == List {
		indent += s.listStep
	} else {
		indent += s.step
	}
	return s.lineBreak + indent + s.item(n, indent)
}

// item returns a node in block context, for a place that is already indented.
func (s style) item(n *Node, indent string) string {
	if !s.isBlock(n) {
		return s.single(n, indent)
	}
	return strings.Join(s.entries(n, indent, false), s.lineBreak+indent)
}

func (s style) entries(n *Node, indent string, inFlow bool) []string {
	var entries []string
	for _, item := range Items(n) {
		entries = append(entries, s.entry(nil, item, indent, inFlow))
	}
	for key, value := range Entries(n) {
		entries = append(entries, s.entry(key, value, indent, inFlow))
	}
	return entries
}

// single returns a scalar or a flow collection, in block context.
func (s style) single(n *Node, indent string) string {
	n = resolve(n)
	if !isCollection(n) {
		return s.scalar(n, false)
	}
	s.multiline = false
	return s.flow(n, indent)
}

// flow returns a node in flow context. If it takes several lines, the last starts with indent.
func (s style) flow(n *Node, indent string) string {
	n = resolve(n)
	if !isCollection(n) {
		return s.scalar(n, true)
	}
	opener := "{"
	closer := "}"
	pad := s.pad
	if n.Kind == yaml.SequenceNode {
		opener = "["
		closer = "]"
		pad = ""
	}
	entries := s.entries(n, indent+s.step, true)
	switch {
	case len(entries) == 0:
		return opener + closer
	case s.multiline:
		line := s.lineBreak + indent + s.step
		return opener + line + strings.Join(entries, ","+line) + s.lineBreak + indent + closer
	}
	return opener + pad + strings.Join(entries, s.comma) + pad + closer
}

// scalar keeps the tag and the quotes that a parsed node had, where they still fit.
func (s style) scalar(n *Node, inFlow bool) string {
	tag := ""
	if n.Style&yaml.TaggedStyle != 0 {
		tag = n.Tag + " "
		if tag[0] != '!' {
			tag = "!<" + n.Tag + "> "
		}
	}
	printable := !strings.ContainsFunc(n.Value, needsEscape)
	plain := n.Style&^yaml.TaggedStyle == 0
	switch {
	case plain && n.Value == "" && n.Tag == tagNull:
		return "null"
	case s.quote && TypeOf(n) == Bool:
		return strconv.FormatBool(IsTrue(n))
	case plain && TypeOf(n) != String && printable:
		return tag + n.Value
	case plain && !s.quote && printable && canStayPlain(n, inFlow):
		return tag + n.Value
	case n.Style&yaml.SingleQuotedStyle != 0 && printable:
		return tag + "'" + strings.ReplaceAll(n.Value, "'", "''") + "'"
	}
	return tag + doubleQuoted(n.Value)
}

// canStayPlain reports whether a string without quotes means the same in its new place.
func canStayPlain(n *Node, inFlow bool) bool {
	if n.Value == "" || n.Tag == tagMerge {
		return false
	}
	return !inFlow || !strings.ContainsAny(n.Value, ",[]{}?:#")
}

func needsEscape(r rune) bool {
	return r < ' ' || isForbidden(r) || isUnusualBreak(r) || r == 0xfeff
}

// doubleQuoted returns a string that YAML and JSON read alike.
func doubleQuoted(text string) string {
	quoted := make([]byte, 0, len(text)+2)
	quoted = append(quoted, '"')
	for _, r := range text {
		if i := strings.IndexRune("\"\\\n\r\t", r); i >= 0 {
			quoted = append(quoted, '\\', `"\nrt`[i])
		} else if needsEscape(r) {
			quoted = fmt.Appendf(quoted, `\u%04x`, r)
		} else {
			quoted = utf8.AppendRune(quoted, r)
		}
	}
	return string(append(quoted, '"'))
}

// isSafePlain reports whether every YAML reader, of version 1.1 or 1.2, takes
// text without quotes as that string. It errs on the side of quotes.
func isSafePlain(text string) bool {
	if _, isBool := boolWord(text); isBool || strings.EqualFold(text, "null") {
		return false
	}
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(text, "-"))
	if !unicode.IsLetter(first) && first != '/' && first != '$' {
		return false
	}
	hasBadEdge := strings.HasPrefix(text, "---") || strings.HasSuffix(text, ":") || strings.HasSuffix(text, " ")
	hasIndicator := strings.Contains(text, ": ") || strings.Contains(text, " #")
	return !hasBadEdge && !hasIndicator && !strings.ContainsFunc(text, needsEscape)
}
