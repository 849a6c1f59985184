package document

import (
	"slices"
	"strconv"

	"go.yaml.in/yaml/v4"
)

// NewString returns a string, which is written with quotes only where it needs them.
func NewString(text string) *Node {
	n := &Node{Kind: yaml.ScalarNode, Tag: tagString, Value: text}
	if !isSafePlain(text) {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

// NewInt returns a number.
func NewInt(value int64) *Node {
	return &Node{Kind: yaml.ScalarNode, Tag: tagInt, Value: strconv.FormatInt(value, 10)}
}

// NewNull returns an explicit null.
func NewNull() *Node { return &Node{Kind: yaml.ScalarNode, Tag: tagNull, Value: "null"} }

// NewList returns a list.
func NewList(items ...*Node) *Node { return &Node{Kind: yaml.SequenceNode, Content: items} }

// MapBuilder is a map that may be changed. The values in it may not.
type MapBuilder struct{ Node *Node }

// NewMap returns a shallow copy of a map, or an empty map for anything else.
func NewMap(from *Node) MapBuilder {
	copied := &Node{Kind: yaml.MappingNode, Content: slices.Clone(flatten(from))}
	if len(copied.Content) > 0 {
		copied.Style = resolve(from).Style & yaml.FlowStyle
	}
	return MapBuilder{copied}
}

// Len returns the number of entries.
func (m MapBuilder) Len() int { return len(m.Node.Content) / 2 }

// Index returns the place of a key among the entries, or -1.
func (m MapBuilder) Index(key string) int {
	for i := 0; i < len(m.Node.Content); i += 2 {
		if keyName(m.Node.Content[i]) == key {
			return i / 2
		}
	}
	return -1
}

// Set gives a key its value. A new key comes last.
func (m MapBuilder) Set(key string, value *Node) MapBuilder {
	return m.SetAt(m.Len(), key, value)
}

// SetAt gives a key its value. A new key comes at the index given.
func (m MapBuilder) SetAt(index int, key string, value *Node) MapBuilder {
	if i := m.Index(key); i >= 0 {
		m.Node.Content[2*i+1] = value
	} else {
		m.Node.Content = slices.Insert(m.Node.Content, 2*index, NewString(key), value)
	}
	return m
}

// Delete removes a key if it is there.
func (m MapBuilder) Delete(key string) {
	if i := m.Index(key); i >= 0 {
		m.Node.Content = slices.Delete(m.Node.Content, 2*i, 2*i+2)
	}
}
