package tfconfig

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
)

// step is how one change is written.
type step struct {
	// at is some text in the file that changes.
	at hcl.Range
	// isFollowed says that the change lands where an expression has its value from.
	isFollowed bool
	// write is nil if the text has no room for the change.
	write func(e *editor)
}

// Obstacle implements [evaluated.Follower].
func (in *Instance) Obstacle(c evaluated.Change) *model.Obstacle {
	s := in.stepFor(c)
	if s == nil {
		return in.origins.Obstacle(c)
	}
	file := in.fileOf(s.at)
	switch {
	case file == nil:
		return in.origins.Obstacle(c)
	case s.write == nil:
		return &model.Obstacle{
			Reason: "in a JSON file, patch can set a value but cannot add or remove a block or a list item",
			Hint:   "make the change at " + line(s.at),
		}
	}
	return in.module.root.workspace.obstacle(file)
}

// Follows implements [evaluated.Follower].
func (in *Instance) Follows(c evaluated.Change) bool { return in.stepFor(c).isFollowed }

// Rewrite implements [evaluated.Source].
func (in *Instance) Rewrite(_, _ *node, changes []evaluated.Change) {
	// Attributes come before blocks, where both are added at one place.
	rank := func(c evaluated.Change) int {
		if addsBlocks := len(document.Items(c.After)) > 0; addsBlocks {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(changes, func(a, b evaluated.Change) int { return rank(a) - rank(b) })
	for _, c := range in.swapBlocks(changes) {
		s := in.stepFor(c)
		e := &editor{file: in.fileOf(s.at), splices: &in.splices}
		if !s.isFollowed {
			e.borrowed = in.origins
		}
		s.write(e)
		in.hasFollowed = in.hasFollowed || s.isFollowed
	}
}

// PathOf returns the path from the resource to a node that the instance has given.
func (in *Instance) PathOf(n *node) Path {
	for _, given := range in.given {
		if rest, found := pathTo(given.value, n); found {
			return slices.Concat(given.path, rest)
		}
	}
	return nil
}

// PathOfChange returns the path of the value that a change sets. Adding or removing an item changes its whole list.
func (in *Instance) PathOfChange(c evaluated.Change) Path {
	switch {
	case c.Before != nil && c.After != nil:
		return in.PathOf(c.Before)
	case c.Key != "":
		return append(in.PathOf(c.Parent), c.Key)
	}
	return in.PathOf(c.Parent)
}

// stepFor returns nil for a change that has no literal to be made in.
func (in *Instance) stepFor(c evaluated.Change) *step {
	switch {
	case c.Before == nil && in.isComputed(c.Parent):
		return in.followAddition(c)
	case c.Before == nil:
		return in.addition(c)
	case in.isComputed(c.Before):
		return in.follow(c)
	case in.hasComputed(c.Before), in.isMadeByDynamic(c):
		return nil
	}
	place := in.origins[c.Before].HCL
	if c.After == nil {
		return unlessJSON(&step{at: place.Key, write: func(e *editor) { in.remove(e, c.Before) }})
	}
	s := &step{at: place.Value, write: func(e *editor) { e.replace(place.Value, c.After) }}
	if place.Block != nil {
		return unlessJSON(s)
	}
	return s
}

func (in *Instance) isComputed(n *node) bool {
	_, isComputed := in.computed[in.origins[n].HCL]
	return isComputed
}

// isMadeByDynamic reports whether a change is to a whole block that a dynamic block makes, and that so has no text of its own.
func (in *Instance) isMadeByDynamic(c evaluated.Change) bool {
	block := in.origins[c.Before].HCL.Block
	if block == nil || c.Parent == nil || in.origins[c.Parent].HCL.ListOf == "" {
		return false
	}
	return !slices.Contains(in.origins[c.Parent].HCL.Block.Body.Blocks, block)
}

func (in *Instance) hasComputed(n *node) bool {
	return in.origins[n] != nil && (in.isComputed(n) || slices.ContainsFunc(n.Content, in.hasComputed))
}

func unlessJSON(s *step) *step {
	if isJSON(s.at.Filename) {
		s.write = nil
	}
	return s
}

func (in *Instance) remove(e *editor, n *node) {
	place := in.origins[n].HCL
	if place.ListOf == "" {
		e.remove(place.Entry, place.Block != nil)
		return
	}
	for _, block := range document.Items(n) {
		in.remove(e, block)
	}
}

// addition adds to a block, an object or a tuple of the resource's own text.
func (in *Instance) addition(c evaluated.Change) *step {
	switch parent := in.origins[c.Parent].HCL; {
	case parent.ListOf != "":
		blocks := document.NewList(c.After)
		return unlessJSON(&step{at: parent.Block.TypeRange, write: func(e *editor) { e.addBlocks(parent.Block, parent.ListOf, blocks) }})
	case parent.Block == nil:
		return itemAddition(parent.Expression, c.Key, c.After)
	case isBlocks(c.After) && !isJSON(parent.Key.Filename):
		return &step{at: parent.Key, write: func(e *editor) { e.addBlocks(parent.Block, c.Key, c.After) }}
	default:
		return &step{at: parent.Key, write: func(e *editor) { e.addAttribute(parent.Block, c.Key, c.After) }}
	}
}

// itemAddition adds to an object, or to a tuple if the key is empty.
func itemAddition(collection hclsyntax.Expression, key string, value *node) *step {
	s := &step{at: collection.Range(), write: func(e *editor) { e.addItem(collection, key, value) }}
	if key == "" {
		return unlessJSON(s)
	}
	return s
}

// follow replaces or removes the literal that a computed value comes from.
func (in *Instance) follow(c evaluated.Change) *step {
	if evaluated.HasUnknown(c.Before) {
		return nil
	}
	if c.After == nil && document.TypeOf(c.Before) == document.Null {
		return &step{at: in.TypeRange, write: func(*editor) {}} // a null is as good as absent
	}
	found := in.traceNode(c.Before)
	if c.After != nil {
		return found.set(c.After)
	}
	if found == nil || found.item.Empty() || len(found.value.Variables()) > 0 {
		return nil
	}
	return unlessJSON(&step{at: found.item, isFollowed: true, write: func(e *editor) { e.remove(found.item, false) }})
}

// followAddition adds to the object or the tuple that a computed value comes from.
func (in *Instance) followAddition(c evaluated.Change) *step {
	if c.Key != "" {
		return in.traceNode(c.Parent, c.Key).set(c.After)
	}
	found := in.traceNode(c.Parent)
	if found == nil || evaluated.HasUnknown(c.After) {
		return nil
	}
	if _, isTuple := found.value.(*hclsyntax.TupleConsExpr); !isTuple {
		return nil
	}
	s := itemAddition(found.value, "", c.After)
	s.isFollowed = true
	return s
}

// set returns the step that writes a value at a spot, which may be nil.
func (found *spot) set(value *node) *step {
	var s *step
	switch {
	case found == nil || evaluated.HasUnknown(value):
		return nil
	case found.object != nil:
		s = itemAddition(found.object, found.key, nested(found.below, value))
	case found.block != nil:
		argument := nested(found.below, value)
		s = &step{at: found.block.TypeRange, write: func(e *editor) { e.addAttribute(found.block, found.key, argument) }}
	case len(found.value.Variables()) > 0:
		return nil
	default:
		s = &step{at: found.value.Range(), write: func(e *editor) { e.replace(found.value.Range(), value) }}
	}
	s.isFollowed = true
	return s
}

// nested returns the objects that lead along a path to a value.
func nested(path Path, value *node) *node {
	for _, key := range slices.Backward(path) {
		value = document.NewMap(nil).Set(key, value).Node
	}
	return value
}
