package azure

import (
	"slices"
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/document"
)

type node = document.Node

// maxNodes bounds what the evaluation of one file or module may make or loop over.
const maxNodes = 1_000_000

// unknownText is the string that stands for a value which cannot be worked out, or may not be shown.
const unknownText = "\x00unknown"

func newUnknown() *node { return document.NewString(unknownText) }

func isUnknown(n *node) bool { return document.Text(n) == unknownText }

// origin is where a node of an evaluated tree came from.
type origin struct {
	// by names what computes it, and is empty for a literal.
	by string
	// own says that the node is a whole expression's value, and no part of one.
	own bool

	// written is the place in a YAML or JSON document, and syntax that in HCL. One is set.
	written document.Place
	syntax  *syntax
}

// origins has an entry for each node of an evaluated tree, and none for a node that an edit has made.
type origins map[*node]*origin

// adopt copies a computed value, so that all of it points at the expression.
func (all origins) adopt(n *node, o origin) *node {
	adopted := mapChildren(n, func(_ string, child *node) *node {
		part := o
		part.own = false
		return all.adopt(child, part)
	})
	all[adopted] = &o
	return adopted
}

// mapChildren returns a copy of n, with what f makes of each value or item. An item's key is its index.
func mapChildren(n *node, f func(key string, child *node) *node) *node {
	switch document.TypeOf(n) {
	case document.Map:
		m := document.NewMap(n)
		for i := 0; i < len(m.Node.Content); i += 2 {
			m.Node.Content[i+1] = f(document.Text(m.Node.Content[i]), m.Node.Content[i+1])
		}
		return m.Node
	case document.List:
		items := slices.Clone(document.Items(n))
		for i := range items {
			items[i] = f(strconv.Itoa(i), items[i])
		}
		return document.NewList(items...)
	case document.Null:
		return document.NewNull()
	}
	return new(*n)
}

// get follows keys, whatever their case, as ARM does. All below an unknown node is that node.
func get(n *node, keys ...string) *node {
	for _, name := range keys {
		if isUnknown(n) {
			return n
		}
		parent := n
		n = nil
		for key, value := range document.Entries(parent) {
			if strings.EqualFold(document.Text(key), name) {
				n = value
			}
		}
	}
	return n
}

// known returns the text of a scalar, or "" if it is unknown.
func known(n *node) string {
	if isUnknown(n) {
		return ""
	}
	return document.Text(n)
}

// asNumber turns "8080" into a number, as Terraform and Azure both do.
func asNumber(n *node) *node {
	if number, err := strconv.ParseInt(document.Text(n), 10, 64); err == nil && document.TypeOf(n) == document.String {
		return document.NewInt(number)
	}
	return n
}

// computedIn returns what computes n or a part of it, or "".
func (all origins) computedIn(n *node) string {
	if o := all[n]; o != nil && o.by != "" {
		return o.by
	}
	for i := 0; n != nil && i < len(n.Content); i++ {
		if by := all.computedIn(n.Content[i]); by != "" {
			return by
		}
	}
	return ""
}
