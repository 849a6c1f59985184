package azure

import (
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/document"
)

type node = document.Node

// maxNodes bounds what the evaluation of one file or module may make or loop over.
const (
	maxNodes     = 1_000_000
	tooManySteps = "evaluating this takes more than the limit of 1,000,000 steps, or makes more than 16 MB of text"
)

// unknownText is the string that stands for a value which cannot be worked out, or may not be shown.
const unknownText = "\x00unknown"

func newUnknown() *node { return document.NewString(unknownText) }

func isUnknown(n *node) bool { return document.Text(n) == unknownText }

func isListOrAbsent(n *node) bool {
	return document.TypeOf(n) == document.List || document.TypeOf(n) == document.Null || isUnknown(n)
}

// origin is where a node of an evaluated tree came from.
type origin struct {
	// by names what computes it, and is empty for a literal.
	by string
	// own says that the node is a whole expression's value, and no part of one.
	own bool
	// standIn says that the node stands for an unknown number of blocks.
	standIn bool

	// written is the place in a YAML or JSON document, and syntax that in HCL. One is set.
	written document.Place
	syntax  *syntax
}

// origins has an entry for each node of an evaluated tree, and none for a node that an edit has made.
type origins map[*node]*origin

// adopt copies a computed value, so that all of it points at the expression.
func (all origins) adopt(n *node, o origin) *node {
	adopted := document.MapChildren(n, func(_ string, child *node) *node {
		part := o
		part.own = false
		return all.adopt(child, part)
	})
	all[adopted] = &o
	return adopted
}

// get follows keys, whatever their case, as ARM does. All below an unknown node is that node.
func get(n *node, keys ...string) *node {
	for _, name := range keys {
		if isUnknown(n) {
			return n
		}
		n = document.Get(n, keyAsWritten(n, name))
	}
	return n
}

// keyAsWritten returns a map's last key that differs from name only in case, or else name.
func keyAsWritten(n *node, name string) string {
	for key := range document.Entries(n) {
		if strings.EqualFold(document.Text(key), name) {
			name = document.Text(key)
		}
	}
	return name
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
