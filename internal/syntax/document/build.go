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

// MapBuilder changes the entries of a map. The values may be shared with a parsed tree, and must not be changed.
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

// MapChildren returns a copy of n, with what f makes of each value or item. An item's key is its index.
func MapChildren(n *Node, f func(key string, child *Node) *Node) *Node {
	switch TypeOf(n) {
	case Map:
		m := NewMap(n).Node
		for i := 0; i < len(m.Content); i += 2 {
			m.Content[i+1] = f(Text(m.Content[i]), m.Content[i+1])
		}
		return m
	case List:
		items := slices.Clone(Items(n))
		for i := range items {
			items[i] = f(strconv.Itoa(i), items[i])
		}
		return NewList(items...)
	case Null:
		return NewNull()
	}
	return new(*n)
}

// Plain returns a value without its aliases, its quotes and its layout.
func Plain(n *Node) *Node {
	if TypeOf(n) == String {
		return NewString(Text(n))
	}
	plain := MapChildren(resolve(n), func(_ string, child *Node) *Node { return Plain(child) })
	if plain.Kind == yaml.MappingNode {
		plain.Style = 0
		for i := 0; i < len(plain.Content); i += 2 {
			plain.Content[i] = NewString(Text(plain.Content[i]))
		}
	}
	return plain
}

// NewOperation returns one operation of a JSON patch. value is nil for an operation that takes none.
func NewOperation(op string, path Path, value *Node) *Node {
	m := NewMap(nil)
	m.Set("op", NewString(op))
	m.Set("path", NewString(path.Pointer()))
	if value != nil {
		m.Set("value", Plain(value))
	}
	return m.Node
}
