package document

import (
	"slices"
)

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

// own makes the slot hold the draft's own copy of a map or a list, and returns that copy.
func (d *Draft) own(slot **Node, kind Type) *Node {
	old := *slot
	if d.owned[old] && TypeOf(old) == kind {
		return old
	}
	if kind == Map {
		*slot = NewMap(old).Node
	} else {
		*slot = NewList(slices.Clone(Items(old))...)
	}
	if d.owned == nil {
		d.owned = map[*Node]bool{}
	}
	d.owned[*slot] = true
	return *slot
}
