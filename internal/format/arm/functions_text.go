package arm

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
)

// asText returns a scalar as it stands in a string. It is false for a collection and for an unknown value.
func asText(n *node) (string, bool) {
	switch kind := document.TypeOf(n); {
	case kind.IsCollection() || evaluated.IsUnknown(n):
		return "", false
	case kind != document.Bool:
		return document.Text(n), true
	case document.IsTrue(n):
		return "True", true
	}
	return "False", true
}

// characters returns those of a string. It is false for any other value,
// and for a string with a character that Azure counts as two.
func characters(n *node) ([]rune, bool) {
	const lastInOneUnit = 0xFFFF
	all := []rune(document.Text(n))
	hasPair := slices.ContainsFunc(all, func(c rune) bool { return c > lastInOneUnit })
	return all, document.TypeOf(n) == document.String && !hasPair
}

func toString(r *reader, arguments []*node) *node {
	value := arguments[0]
	if text, isScalar := asText(value); isScalar {
		return document.NewString(text)
	}
	if !r.chargeTree(value) || evaluated.HasUnknown(value) {
		return nil
	}
	return document.NewString(string(appendJSON(nil, value)))
}

// fillIn is "format". It puts values in the place of "{0}", "{1:D3}" and so on. A doubled brace stands for one.
func fillIn(r *reader, arguments []*node) *node {
	if document.TypeOf(arguments[0]) != document.String {
		return nil
	}
	var out strings.Builder
	for rest := document.Text(arguments[0]); ; {
		brace := strings.IndexAny(rest, "{}")
		if brace < 0 {
			return document.NewString(out.String() + rest)
		}
		out.WriteString(rest[:brace])
		rest = rest[brace:]
		if strings.HasPrefix(rest, "{{") || strings.HasPrefix(rest, "}}") {
			out.WriteByte(rest[0])
			rest = rest[2:]
			continue
		}
		item, after, isClosed := strings.Cut(rest[1:], "}")
		text, isKnown := formatItem(item, arguments[1:])
		if rest[0] != '{' || !isClosed || !isKnown || !r.spend(1) || !r.spendOnText(len(text)) {
			return nil
		}
		out.WriteString(text)
		rest = after
	}
}

// formatItem takes what stands between two braces. Of .NET's formats it knows only "D", which pads a number with zeros.
func formatItem(item string, values []*node) (string, bool) {
	position, layout, hasLayout := strings.Cut(item, ":")
	i, err := strconv.ParseUint(position, 10, 16)
	if err != nil || int(i) >= len(values) {
		return "", false
	}
	if !hasLayout {
		return asText(values[i])
	}
	digits, isDecimal := strings.CutPrefix(strings.ToUpper(layout), "D")
	width, err := strconv.ParseUint(digits, 10, 8)
	value, isWhole := document.Int(values[i])
	return fmt.Sprintf("%.*d", width, value), isDecimal && err == nil && width > 0 && isWhole
}

func changeText(change func(string) string) func(*reader, []*node) *node {
	return func(_ *reader, arguments []*node) *node {
		if !areAll(arguments, document.String) {
			return nil
		}
		return document.NewString(change(document.Text(arguments[0])))
	}
}

func toBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func toURIComponent(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func fromBase64(_ *reader, arguments []*node) *node {
	text, err := base64.StdEncoding.DecodeString(document.Text(arguments[0]))
	if err != nil || !areAll(arguments, document.String) || !utf8.Valid(text) {
		return nil
	}
	return document.NewString(string(text))
}

func fromBase64JSON(r *reader, arguments []*node) *node {
	return r.parseJSON(document.Text(fromBase64(r, arguments)))
}

func fromURIComponent(_ *reader, arguments []*node) *node {
	text, err := url.QueryUnescape(document.Text(arguments[0]))
	if err != nil || !areAll(arguments, document.String) || !utf8.ValidString(text) {
		return nil
	}
	return document.NewString(text)
}

func fromJSON(r *reader, arguments []*node) *node {
	if !areAll(arguments, document.String) {
		return nil
	}
	return r.parseJSON(document.Text(arguments[0]))
}

func replace(r *reader, arguments []*node) *node {
	text, old, replacement := document.Text(arguments[0]), document.Text(arguments[1]), document.Text(arguments[2])
	if !areAll(arguments, document.String) || old == "" || !r.spendOnText(strings.Count(text, old)*len(replacement)) {
		return nil
	}
	return document.NewString(strings.ReplaceAll(text, old, replacement))
}

func substring(_ *reader, arguments []*node) *node {
	all, isText := characters(arguments[0])
	bounds := integers(arguments[1:])
	if !isText || bounds == nil || bounds[0] < 0 || bounds[0] > int64(len(all)) {
		return nil
	}
	rest := all[bounds[0]:]
	if len(bounds) == 1 {
		return document.NewString(string(rest))
	}
	if bounds[1] < 0 || bounds[1] > int64(len(rest)) {
		return nil
	}
	return document.NewString(string(rest[:bounds[1]]))
}

// split takes one separator or a list of them.
func split(r *reader, arguments []*node) *node {
	separators := document.Items(toArray(r, arguments[1:]))
	isEmpty := func(n *node) bool { return document.Text(n) == "" }
	text := document.Text(arguments[0])
	if !r.spendOnText(len(text)*len(separators)) || len(separators) == 0 || slices.ContainsFunc(separators, isEmpty) {
		return nil
	}
	if !areAll(arguments[:1], document.String) || !areAll(separators, document.String) {
		return nil
	}
	var pieces []*node
	start := 0
	for at := 0; at < len(text) && r.err == nil; {
		standsHere := func(separator *node) bool { return strings.HasPrefix(text[at:], document.Text(separator)) }
		i := slices.IndexFunc(separators, standsHere)
		if i < 0 {
			at++
			continue
		}
		r.spend(1)
		pieces = append(pieces, document.NewString(text[start:at]))
		at += len(document.Text(separators[i]))
		start = at
	}
	return document.NewList(append(pieces, document.NewString(text[start:]))...)
}

func join(r *reader, arguments []*node) *node {
	if document.TypeOf(arguments[0]) != document.List || document.TypeOf(arguments[1]) != document.String {
		return nil
	}
	return r.joinTexts(document.Items(arguments[0]), document.Text(arguments[1]))
}

func (r *reader) joinTexts(values []*node, separator string) *node {
	texts := make([]string, len(values))
	for i, value := range values {
		text, isScalar := asText(value)
		if !isScalar || !r.spend(1) || !r.spendOnText(len(text)+len(separator)) {
			return firstUnknown(values)
		}
		texts[i] = text
	}
	return document.NewString(strings.Join(texts, separator))
}

func padLeft(r *reader, arguments []*node) *node {
	text, isScalar := asText(arguments[0])
	width, isWhole := document.Int(arguments[1])
	padding := " "
	if len(arguments) == 3 {
		padding = document.Text(arguments[2])
	}
	if !isScalar || !isWhole || width < 0 || utf8.RuneCountInString(padding) != 1 || !r.spendOnText(int(width)) {
		return nil
	}
	missing := max(int(width)-utf8.RuneCountInString(text), 0)
	return document.NewString(strings.Repeat(padding, missing) + text)
}

func testInAnyCase(test func(text, part string) bool) func(*reader, []*node) *node {
	return func(_ *reader, arguments []*node) *node {
		if !areAll(arguments, document.String) {
			return nil
		}
		return boolean(test(strings.ToLower(document.Text(arguments[0])), strings.ToLower(document.Text(arguments[1]))))
	}
}

// searchInAnyCase returns the place, in characters, at which a search finds one string in another.
func searchInAnyCase(arguments []*node, search func(text, part string) int) *node {
	if _, isText := characters(arguments[0]); !isText || !areAll(arguments, document.String) {
		return nil
	}
	text := strings.ToLower(document.Text(arguments[0]))
	offset := search(text, strings.ToLower(document.Text(arguments[1])))
	if offset < 0 {
		return number(-1)
	}
	return number(utf8.RuneCountInString(text[:offset]))
}
