package arm

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/document"
)

// The functions here take a list or a string, and some a map too.

func concat(r *reader, arguments []*node) *node {
	if document.TypeOf(arguments[0]) == document.List {
		return r.joinLists(arguments)
	}
	return r.joinTexts(arguments, "")
}

func (r *reader) joinLists(lists []*node) *node {
	if !r.spend(len(lists)) || !areAll(lists, document.List) {
		return firstUnknown(lists)
	}
	var items []*node
	for _, list := range lists {
		if !r.spend(len(list.Content)) {
			return nil
		}
		by, hasCause := r.causes[list]
		for _, item := range document.Items(list) {
			if hasCause {
				item = r.withCause(item, by) // so that it still says which of the lists it is from
			}
			items = append(items, item)
		}
	}
	return document.NewList(items...)
}

// sizeOf is false for a value that has no length.
func sizeOf(n *node) (int, bool) {
	switch document.TypeOf(n) {
	case document.List:
		return len(document.Items(n)), true
	case document.Map:
		return len(n.Content) / 2, true
	}
	all, isText := characters(n)
	return len(all), isText
}

func length(_ *reader, arguments []*node) *node {
	size, hasLength := sizeOf(arguments[0])
	if !hasLength {
		return nil
	}
	return number(size)
}

func empty(_ *reader, arguments []*node) *node {
	value := arguments[0]
	if kind := document.TypeOf(value); kind == document.Bool || kind == document.Number {
		return nil
	}
	return boolean(len(value.Content) == 0 && document.Text(value) == "")
}

func contains(r *reader, arguments []*node) *node {
	container, wanted := arguments[0], arguments[1]
	text, isScalar := asText(wanted)
	switch kind := document.TypeOf(container); {
	case kind == document.List:
		if i, isKnown := r.indexIn(document.Items(container), wanted); isKnown {
			return boolean(i >= 0)
		}
	case kind == document.Map && isScalar:
		return boolean(r.get(container, text) != nil)
	case kind == document.String && isScalar:
		return boolean(strings.Contains(document.Text(container), text))
	}
	return nil
}

func indexOf(r *reader, arguments []*node) *node {
	if document.TypeOf(arguments[0]) != document.List {
		return searchInAnyCase(arguments, strings.Index)
	}
	i, isKnown := r.indexIn(document.Items(arguments[0]), arguments[1])
	if !isKnown {
		return nil
	}
	return number(i)
}

func lastIndexOf(r *reader, arguments []*node) *node {
	if document.TypeOf(arguments[0]) != document.List {
		return searchInAnyCase(arguments, strings.LastIndex)
	}
	reversed := slices.Clone(document.Items(arguments[0]))
	slices.Reverse(reversed)
	switch i, isKnown := r.indexIn(reversed, arguments[1]); {
	case !r.spend(len(reversed)) || !isKnown:
		return nil
	case i < 0:
		return number(-1)
	default:
		return number(len(reversed) - 1 - i)
	}
}

// slice returns the items or the characters from one place up to another. Places outside the value count as its ends.
func slice(value *node, from, to int64) *node {
	size, hasLength := sizeOf(value)
	if !hasLength || document.TypeOf(value) == document.Map {
		return nil
	}
	from = min(max(from, 0), int64(size))
	to = min(max(to, from), int64(size))
	if document.TypeOf(value) == document.List {
		return document.NewList(document.Items(value)[from:to]...)
	}
	all, _ := characters(value)
	return document.NewString(string(all[from:to]))
}

// elementAt returns an item, or null, of a list, and a character, or "", of a string.
func elementAt(value *node, i int) *node {
	part := slice(value, int64(i), int64(i)+1)
	switch {
	case document.TypeOf(part) != document.List:
		return part
	case len(part.Content) == 0:
		return document.NewNull()
	}
	return part.Content[0]
}

func first(_ *reader, arguments []*node) *node { return elementAt(arguments[0], 0) }

func last(_ *reader, arguments []*node) *node {
	size, _ := sizeOf(arguments[0])
	return elementAt(arguments[0], size-1)
}

func take(_ *reader, arguments []*node) *node {
	count, isWhole := document.Int(arguments[1])
	if !isWhole {
		return nil
	}
	return slice(arguments[0], 0, count)
}

func skip(_ *reader, arguments []*node) *node {
	count, isWhole := document.Int(arguments[1])
	if !isWhole {
		return nil
	}
	return slice(arguments[0], count, anyNumber)
}
