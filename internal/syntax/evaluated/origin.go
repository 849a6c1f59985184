package evaluated

import (
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Origin is where a node came from.
type Origin struct {
	// By names what computes the node, and is empty for a literal.
	By string
	// Whole says that the node is an expression's whole value, and no part of one.
	Whole bool
	// StandIn says that the node stands for an unknown number of blocks.
	StandIn bool

	// One of these is set.
	Document document.Place
	HCL      *HCLPlace
}

// HCLPlace is where a node is written in HCL.
type HCLPlace struct {
	// Key is the attribute's name or the block's type, and Entry takes in both that and the value.
	Key, Value, Entry hcl.Range
	// Block is set for a block. For the list of the blocks of one type it is the block around them, and ListOf is that type.
	Block  *hclsyntax.Block
	ListOf string
	// Expression is set for the value of an attribute, and for an item.
	Expression hclsyntax.Expression
}

// Origins has an entry for each node of an evaluated tree, and none for a node that an edit has made.
type Origins map[*Node]*Origin

// Source is the text that a tree was evaluated from.
type Source interface {
	Origins() Origins
	// QuoteKey and QuoteValue return the place of a node, and its line if that is safe to show.
	QuoteKey(*Node) (source.Position, source.Excerpt)
	QuoteValue(*Node) (source.Position, source.Excerpt)
	// Rewrite notes that a map is to become after. changes is the difference, and touches only what is literal.
	Rewrite(before, after *Node, changes []Change)
}

// Follower is a [Source] that can also make a change inside what is computed, by following the value to the literal that sets it.
type Follower interface {
	Source
	// Obstacle says why a change cannot be written, or returns nil. Rewrite takes any change that has none.
	Obstacle(Change) *model.Obstacle
	// Follows reports whether a change with no obstacle lands where an expression has its value from.
	Follows(Change) bool
}

// Adopt copies a computed value, so that all of it points at the expression.
func (all Origins) Adopt(n *Node, o Origin) *Node {
	adopted := document.MapChildren(n, func(_ string, child *Node) *Node {
		part := o
		part.Whole = false
		return all.Adopt(child, part)
	})
	all[adopted] = &o
	return adopted
}

// ComputedIn returns what computes n or a part of it, or "".
func (all Origins) ComputedIn(n *Node) string {
	if n == nil {
		return ""
	}
	if o := all[n]; o != nil && o.By != "" {
		return o.By
	}
	for _, child := range n.Content {
		if by := all.ComputedIn(child); by != "" {
			return by
		}
	}
	return ""
}

// Borrow gives a new copy the expressions of its original wherever the two have the same value, so that they stay in step.
func (all Origins) Borrow(copied, original *Node) *Node {
	if all[copied] != nil {
		return copied // it was read, and is no copy
	}
	if o := all[original]; o != nil && o.Whole && document.Equal(AsNumber(original), copied) {
		return original
	}
	if !document.TypeOf(copied).IsCollection() {
		return copied
	}
	return document.MapChildren(copied, func(key string, child *Node) *Node {
		from := Get(original, key)
		items := document.Items(original)
		if i, err := strconv.Atoi(key); err == nil && i < len(items) {
			from = items[i]
		}
		return all.Borrow(child, from)
	})
}
