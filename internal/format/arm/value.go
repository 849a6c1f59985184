package arm

import (
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

var booleans = sync.OnceValue(func() map[bool]*node {
	return map[bool]*node{true: evaluated.Bool(true), false: evaluated.Bool(false)}
})

func boolean(value bool) *node { return booleans()[value] }

func number(value int) *node { return document.NewInt(int64(value)) }

func isNull(n *node) bool { return document.TypeOf(n) == document.Null }

// firstUnknown returns nil if each of the values is known, though it may have unknown parts.
func firstUnknown(values []*node) *node {
	if i := slices.IndexFunc(values, evaluated.IsUnknown); i >= 0 {
		return values[i]
	}
	return nil
}

// areAll reports whether each of some values has one type.
func areAll(values []*node, kind document.Type) bool {
	return !slices.ContainsFunc(values, func(n *node) bool { return document.TypeOf(n) != kind || evaluated.IsUnknown(n) })
}

// member returns an item of a list or a value of a map, or nil. If either argument is unknown, it returns that.
func (r *reader) member(collection, key *node) *node {
	if unknown := firstUnknown([]*node{collection, key}); unknown != nil {
		return unknown
	}
	items := document.Items(collection)
	if i, isIndex := document.Int(key); isIndex && i >= 0 && i < int64(len(items)) {
		return items[i]
	}
	r.spendOnText(len(key.Value))
	return r.get(collection, document.Text(key))
}

// object builds a map, in which keys that differ only in case are one. Its zero value is empty.
type object struct {
	// content has keys and values in turn. The keys are the nodes that were given, so they still tell where they are written.
	content []*node
	// indexes holds the place of each key in content, by its name in lower case.
	indexes map[string]int
}

func (o *object) set(key, value *node) {
	name := strings.ToLower(document.Text(key))
	if i, has := o.indexes[name]; has {
		o.content[i] = key
		o.content[i+1] = value
		return
	}
	if o.indexes == nil {
		o.indexes = map[string]int{}
	}
	o.indexes[name] = len(o.content)
	o.content = append(o.content, key, value)
}

// get returns nil for a key that has not been set.
func (o *object) get(key *node) *node {
	if i, has := o.indexes[strings.ToLower(document.Text(key))]; has {
		return o.content[i+1]
	}
	return nil
}

func (o *object) node() *node {
	n := document.NewMap(nil).Node
	n.Content = o.content
	return n
}

// likeness is the outcome of comparing values that may have unknown parts. That of a collection is the greatest of its parts'.
type likeness uint8

const (
	same likeness = iota
	undecided
	different
)

// compare counts the letter case of keys too, as "equals" does.
func (r *reader) compare(a, b *node) likeness {
	kind := document.TypeOf(a)
	switch {
	case !r.spend(1) || !r.spendOnText(len(a.Value)) || evaluated.IsUnknown(a) || evaluated.IsUnknown(b):
		return undecided
	case kind != document.TypeOf(b) || len(a.Content) != len(b.Content):
		return different
	case !kind.IsCollection() && document.Equal(a, b):
		return same
	case !kind.IsCollection():
		return different
	}
	result := same
	for i, item := range document.Items(a) {
		result = max(result, r.compare(item, document.Items(b)[i]))
	}
	for key, value := range document.Entries(a) {
		other := r.entry(b, document.Text(key))
		if other.Value == nil || document.Text(other.Key) != document.Text(key) {
			return different
		}
		result = max(result, r.compare(value, other.Value))
	}
	return result
}

// indexIn returns the place of the first item that equals a value, or -1. It is false if an unknown part leaves that open.
func (r *reader) indexIn(items []*node, value *node) (index int, isKnown bool) {
	for i, item := range items {
		if found := r.compare(item, value); found != different {
			return i, found == same
		}
	}
	return -1, true
}

// appendJSON writes a value with no white space. An unknown one is written as the string that stands for it.
func appendJSON(out []byte, n *node) []byte {
	switch document.TypeOf(n) {
	case document.Null:
		return append(out, "null"...)
	case document.String:
		out, _ = jsontext.AppendQuote(out, document.Text(n)) // what is not UTF-8 becomes U+FFFD
		return out
	case document.List:
		return appendParts(append(out, '['), n.Content, ",,", ']')
	case document.Map:
		return appendParts(append(out, '{'), n.Content, ",:", '}')
	}
	return append(out, document.Text(n)...)
}

// appendParts writes one of two separators before each part but the first, in turn.
func appendParts(out []byte, parts []*node, separators string, closer byte) []byte {
	for i, part := range parts {
		if i > 0 {
			out = append(out, separators[i%2])
		}
		out = appendJSON(out, part)
	}
	return append(out, closer)
}

// parseJSON returns nil for text that is not one value. As Azure does, it takes single quotes, and a fraction with no leading zero.
func (r *reader) parseJSON(text string) *node {
	text = strings.TrimSpace(text)
	if !strings.Contains(text, `"`) {
		text = strings.ReplaceAll(text, "'", `"`)
	}
	if strings.HasPrefix(text, ".") {
		text = "0" + text
	}
	if !r.spend(strings.Count(text, ",")+strings.Count(text, "[")) || !jsontext.Value(text).IsValid() {
		return nil
	}
	doc, err := document.Split(&source.File{Text: []byte("[" + text + "]")})[0].Parse()
	if err != nil {
		return nil
	}
	return document.Items(doc.Root)[0]
}
