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

// change is one difference between two trees. before is nil for an addition, and after for a removal.
type change struct {
	parent *node
	// key is that in a map.
	key           string
	before, after *node
}

// diff lists the smallest changes that turn before into after. It does not look inside what is computed.
func (all origins) diff(c change) (changes []change) {
	before, after := c.before, c.after
	switch kind := document.TypeOf(before); {
	case before == after, before != nil && after != nil && document.Equal(before, after):
	case kind != document.TypeOf(after) || kind < document.List || all[before].own:
		changes = append(changes, c)
	case kind == document.Map:
		for key, value := range document.Entries(before) {
			changes = append(changes, all.diff(change{before, document.Text(key), value, document.Get(after, document.Text(key))})...)
		}
		for key, value := range document.Entries(after) {
			if name := document.Text(key); document.Get(before, name) == nil {
				changes = append(changes, change{before, name, nil, value})
			}
		}
	default:
		changes = all.diffList(before, after)
	}
	return changes
}

// diffList pairs probes by their type, and other items by their order.
func (all origins) diffList(before, after *node) (changes []change) {
	rest := slices.Clone(document.Items(after))
	for _, item := range document.Items(before) {
		c := change{parent: before, before: item}
		if i := slices.IndexFunc(rest, func(other *node) bool { return document.Equal(get(item, "type"), get(other, "type")) }); i >= 0 {
			c.after = rest[i]
			rest = slices.Delete(rest, i, i+1)
		}
		changes = append(changes, all.diff(c)...)
	}
	for _, item := range rest {
		changes = append(changes, change{parent: before, after: item})
	}
	return changes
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

// overwrites returns what computes the part that a change would replace or add to, or "".
func (all origins) overwrites(c change) string {
	if c.before == nil {
		return all[c.parent].by
	}
	return all.computedIn(c.before)
}

// borrow gives a copied probe the expressions of its source, so that the two stay in step.
func (all origins) borrow(copied, source *node) *node {
	if o := all[source]; all[copied] == nil && o != nil && o.own && document.Equal(asNumber(source), copied) {
		return source
	}
	if all[copied] != nil || document.TypeOf(copied) < document.List {
		return copied
	}
	return mapChildren(copied, func(key string, child *node) *node {
		from := get(source, key)
		if i, err := strconv.Atoi(key); err == nil && i < len(document.Items(source)) {
			from = document.Items(source)[i]
		}
		return all.borrow(child, from)
	})
}
