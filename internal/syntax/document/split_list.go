package document

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// ItemType is the type that a list gives those of its items that name none. The API server leaves it out of the items of a PodList.
type ItemType struct{ APIVersion, Kind string }

// ItemTypeOf takes the type of a list. The kind is empty for a plain List.
func ItemTypeOf(apiVersion, listKind string) ItemType {
	return ItemType{APIVersion: apiVersion, Kind: strings.TrimSuffix(listKind, "List")}
}

// ListItems cuts a Kubernetes List or PodList into a span for each item, so that no tree need hold them all.
// In JSON such a span is the item, and in YAML a list with that one item. It returns nil for any other
// document, and for a list with more items than the most that is given.
func (s *Span) ListItems(most int) []Span {
	var items []Span
	var rest []byte
	switch {
	case s.tooMany:
	case s.JSON:
		items, rest = s.cutJSONItems(most)
	default:
		items, rest = s.cutYAMLItems(most)
	}
	if len(items) == 0 {
		return nil
	}
	list, err := parseYAML(rest)
	if err != nil || !isBareList(list) {
		return nil
	}
	itemType := ItemTypeOf(TextAt(list, "apiVersion"), TextAt(list, "kind"))
	for i := range items {
		items[i].itemType = &itemType
	}
	return items
}

// ItemType returns what a span inherits from the list that it was cut from. It is zero for any other span.
func (s *Span) ItemType() ItemType {
	if s.itemType == nil {
		return ItemType{}
	}
	return *s.itemType
}

// ItemType returns that of the document's span.
func (d *Document) ItemType() ItemType { return d.span.ItemType() }

// isBareList reports whether a list has nothing but its empty items, which is all that may be left unread.
// The ResourceList of a kustomize function is needed whole.
func isBareList(root *Node) bool {
	kind := TextAt(root, "kind")
	if !strings.HasSuffix(kind, "List") || kind == "ResourceList" || len(Items(Get(root, "items"))) > 0 || Overridden(root) != nil {
		return false
	}
	for key := range Entries(root) {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", "items"}, Text(key)) {
			return false
		}
	}
	return true
}

// startingAt returns an empty span at an offset, which is not before the start of s.
func (s *Span) startingAt(offset int) Span {
	next := Span{File: s.File, Start: offset, End: offset, JSON: s.JSON, lineBreak: s.lineBreak, aliased: s.aliased}
	between := s.File.Text[s.Start:offset]
	next.line = s.line + bytes.Count(between, []byte("\n"))
	lineStart := bytes.LastIndexByte(between, '\n') + 1
	next.column = utf8.RuneCount(between[lineStart:])
	if lineStart == 0 {
		next.column += s.column
	}
	return next
}

// cutJSONItems returns the items under the key "items", and the text without them. [Split] has seen that the text is well formed.
func (s *Span) cutJSONItems(most int) (items []Span, rest []byte) {
	text := s.Text()
	decoder := newJSONDecoder(text)
	if !skipToItems(decoder) {
		return nil, nil
	}
	first := int(decoder.InputOffset())
	previous := *s
	for decoder.PeekKind() == '{' {
		// An item starts after the comma, so that it has the indentation of its first line.
		start := int(decoder.InputOffset())
		if items != nil {
			start += bytes.IndexByte(text[start:], ',') + 1
		}
		if decoder.SkipValue() != nil || len(items) >= most {
			return nil, nil
		}
		previous = previous.startingAt(s.Start + start)
		previous.End = s.Start + int(decoder.InputOffset())
		items = append(items, previous)
	}
	return items, slices.Concat(text[:first], text[decoder.InputOffset():])
}

// skipToItems reads an object up to the opening bracket of its items, and reports whether it has any.
func skipToItems(decoder *jsontext.Decoder) bool {
	opens := func(kind jsontext.Kind) bool {
		token, err := decoder.ReadToken()
		return err == nil && token.Kind() == kind
	}
	if !opens('{') {
		return false
	}
	for decoder.PeekKind() == '"' {
		key, _ := decoder.ReadToken()
		if key.String() == "items" {
			return opens('[')
		}
		if decoder.SkipValue() != nil {
			return false
		}
	}
	return false
}

// cutYAMLItems returns the items of a block list under the key "items", and the text without them.
func (s *Span) cutYAMLItems(most int) (items []Span, rest []byte) {
	text := s.Text()
	key := []byte("items:" + s.lineBreak)
	first := bytes.Index(text, key) + len(key)
	startsLine := first == len(key) || (first > len(key) && text[first-len(key)-1] == '\n')
	if !startsLine || mayHaveAlias(text) {
		return nil, nil
	}
	indent := len(text[first:]) - len(bytes.TrimLeft(text[first:], " "))
	dash := append(bytes.Repeat([]byte(" "), indent), "- "...)
	if !bytes.HasPrefix(text[first:], dash) {
		return nil, nil
	}
	end := first
	previous := *s
	for line := range bytes.Lines(text[first:]) {
		if bytes.HasPrefix(line, dash) {
			previous = previous.startingAt(s.Start + end)
			items = append(items, previous)
		} else if line[0] != ' ' && hasContent(line) {
			break
		}
		if len(items) > most {
			return nil, nil
		}
		end += len(line)
		items[len(items)-1].End = s.Start + end
	}
	return items, slices.Concat(text[:first], text[end:])
}

// mayHaveAlias is true of a text in which one item could refer to another. URLs and scripts are full of
// "&" and "*", so it asks for a name that follows both.
func mayHaveAlias(text []byte) bool {
	anchors := map[string]bool{}
	for name := range namesAfter('&', text) {
		anchors[string(name)] = true
	}
	for name := range namesAfter('*', text) {
		if anchors[string(name)] {
			return true
		}
	}
	return false
}

// namesAfter yields the start of each name that follows a mark where a value may begin: its first letters and digits, or its first byte.
func namesAfter(mark byte, text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for {
			before, after, found := bytes.Cut(text, []byte{mark})
			if !found || len(after) == 0 {
				return
			}
			text = after
			isInWord := len(before) > 0 && isLetterOrDigit(before[len(before)-1])
			if isInWord || isSpace(after[0]) {
				continue
			}
			length := 1
			for length < len(after) && isLetterOrDigit(after[length-1]) && isLetterOrDigit(after[length]) {
				length++
			}
			if !yield(after[:length]) {
				return
			}
		}
	}
}

func isLetterOrDigit(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}
