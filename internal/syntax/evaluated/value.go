// Package evaluated is a tree of values that were worked out from expressions, as in Terraform or an ARM template.
// A value may be unknown, and each remembers where it came from, so that only what is literal is edited.
package evaluated

import (
	"slices"
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/document"
)

// Node is a node of the tree.
type Node = document.Node

// The limit on what the evaluation of one file or module may make or loop over.
const (
	MostSteps = 1_000_000
	// BytesPerStep is how much text counts as one step.
	BytesPerStep = 16
	TooManySteps = "evaluating this takes more than the limit of 1,000,000 steps, or makes more than 16 MB of text"
)

// UnknownText is the string that stands for a value which cannot be worked out, or may not be shown.
const UnknownText = "\x00unknown"

// Unknown returns a new unknown value.
func Unknown() *Node { return document.NewString(UnknownText) }

// IsUnknown reports whether the node itself is unknown.
func IsUnknown(n *Node) bool { return document.Text(n) == UnknownText }

// HasUnknown reports whether the node or any part of it is unknown.
func HasUnknown(n *Node) bool { return IsUnknown(n) || slices.ContainsFunc(n.Content, HasUnknown) }

// MayBeList is true for a list, for an absent value and for an unknown one.
func MayBeList(n *Node) bool {
	return document.TypeOf(n) == document.List || document.TypeOf(n) == document.Null || IsUnknown(n)
}

// Text returns the text of a scalar, or "" if it is unknown.
func Text(n *Node) string {
	if IsUnknown(n) {
		return ""
	}
	return document.Text(n)
}

// Get follows keys, whatever their letter case. All below an unknown node is that node.
func Get(n *Node, keys ...string) *Node {
	for _, name := range keys {
		if IsUnknown(n) {
			return n
		}
		n = document.Get(n, KeyAsWritten(n, name))
	}
	return n
}

// KeyAsWritten returns a map's last key that differs from name only in case, or else name.
func KeyAsWritten(n *Node, name string) string {
	for key := range document.Entries(n) {
		if strings.EqualFold(document.Text(key), name) {
			name = document.Text(key)
		}
	}
	return name
}

// Member returns an item of a list or a value of a map, or nil.
func Member(n, key *Node) *Node {
	items := document.Items(n)
	if i, isIndex := document.Int(key); isIndex && i >= 0 && i < int64(len(items)) {
		return items[i]
	}
	return Get(n, document.Text(key))
}

// Bool returns a new true or false.
func Bool(value bool) *Node {
	n, _ := document.ParseValue(strconv.FormatBool(value))
	return n
}

// AsNumber turns "8080" into a number, and returns any other node itself.
func AsNumber(n *Node) *Node {
	if document.TypeOf(n) != document.String {
		return n
	}
	if number, err := strconv.ParseInt(document.Text(n), 10, 64); err == nil {
		return document.NewInt(number)
	}
	return n
}

// DecodeJSON returns the value in a string of JSON, and any other node itself.
func DecodeJSON(n *Node) *Node {
	if document.TypeOf(n) != document.String || IsUnknown(n) {
		return n
	}
	value, err := document.ParseValue(document.Text(n))
	if err != nil || value == nil {
		return Unknown()
	}
	return value
}
