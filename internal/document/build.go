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

// Draft is a document's tree as it should become. It shares with the parsed
// tree all that it does not change, and a change in one place never shows in
// another that shares an anchor with it.
type Draft struct {
	doc  *Document
	root *Node
	// owned holds the nodes that are the draft's own copies.
	owned map[*Node]bool
}

// Draft starts a change to the document, which itself stays as it is.
func (d *Document) Draft() *Draft { return &Draft{doc: d, root: d.Root} }

// NewDraft starts a tree that belongs to no document, from root, which may be nil.
func NewDraft(root *Node) *Draft { return &Draft{root: root} }

// Root returns the tree as changed so far.
func (d *Draft) Root() *Node { return d.root }

// Open returns the map at path for changing. It makes what is missing on the
// way; an index just past the end of a list adds an item.
func (d *Draft) Open(path Path) MapBuilder {
	slot := &d.root
	for _, step := range path {
		if step.InList {
			list := d.own(slot, List)
			if step.Index == len(list.Content) {
				list.Content = append(list.Content, nil)
			}
			slot = &list.Content[step.Index]
			continue
		}
		parent := MapBuilder{d.own(slot, Map)}
		if parent.Index(step.Key) < 0 {
			parent.Set(step.Key, nil)
		}
		slot = &parent.Node.Content[2*parent.Index(step.Key)+1]
	}
	return MapBuilder{d.own(slot, Map)}
}

// own puts a copy of the type given in the slot, unless one is there already.
func (d *Draft) own(slot **Node, kind Type) *Node {
	if old := *slot; !d.owned[old] || TypeOf(old) != kind {
		if kind == Map {
			*slot = NewMap(old).Node
		} else {
			*slot = NewList(slices.Clone(Items(old))...)
		}
		if d.owned == nil {
			d.owned = map[*Node]bool{}
		}
		d.owned[*slot] = true
	}
	return *slot
}
