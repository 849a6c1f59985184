package document

import (
	"math"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Node is a value in a document. The functions here read it as kubectl would:
// through aliases and merge keys, by YAML 1.1, and with the last of two equal
// keys winning. All of them take nil as null.
type Node = yaml.Node

const (
	tagString = "!!str"
	tagInt    = "!!int"
	tagFloat  = "!!float"
	tagBool   = "!!bool"
	tagNull   = "!!null"
	tagMerge  = "!!merge"
)

// Type is what a node becomes in JSON.
type Type uint8

// The types.
const (
	Null Type = iota
	Bool
	Number
	String
	List
	Map
)

// IsScalar reports whether the type is a boolean, a number or a string.
func (t Type) IsScalar() bool { return t == Bool || t == Number || t == String }

// IsCollection reports whether the type is a list or a map.
func (t Type) IsCollection() bool { return t == List || t == Map }

// String names the type for a message, as in "a number".
func (t Type) String() string {
	return [...]string{"null", "a boolean", "a number", "a string", "a list", "a map"}[t]
}

// TypeOf returns the type of n.
func TypeOf(n *Node) Type {
	n = resolve(n)
	switch {
	case n == nil:
		return Null
	case n.Kind == yaml.MappingNode:
		return Map
	case n.Kind == yaml.SequenceNode:
		return List
	}
	switch n.Tag {
	case tagNull:
		return Null
	case tagInt, tagFloat:
		return Number
	case tagBool:
		return Bool
	}
	if _, isBool := boolWord(n.Value); isBool && n.Style == 0 {
		return Bool
	}
	return String
}

func boolWord(word string) (value, ok bool) {
	switch word {
	case "true", "True", "TRUE", "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
		return true, true
	case "false", "False", "FALSE", "n", "N", "no", "No", "NO", "off", "Off", "OFF":
		return false, true
	}
	return false, false
}

// resolve returns the node that an alias stands for, and any other node as it is.
func resolve(n *Node) *Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// Text returns the text of any scalar but null, and "" for everything else.
func Text(n *Node) string {
	n = resolve(n)
	if n == nil || n.Tag == tagNull {
		return ""
	}
	return n.Value
}

// IsTrue reports whether n is the boolean true.
func IsTrue(n *Node) bool {
	value, _ := boolWord(Text(n))
	return value && TypeOf(n) == Bool
}

// Int returns the value of a whole number. As for kubectl, 5.0 is whole, and 010 is 8.
func Int(n *Node) (int64, bool) {
	if TypeOf(n) != Number {
		return 0, false
	}
	digits := strings.ReplaceAll(Text(n), "_", "")
	if value, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return value, true
	}
	value, err := strconv.ParseFloat(digits, 64)
	isExact := value == math.Trunc(value) && math.Abs(value) < 1<<53
	return int64(value), err == nil && isExact
}

// Items returns the items of a list, and nil for anything else.
func Items(n *Node) []*Node {
	n = resolve(n)
	if n == nil || n.Kind != yaml.SequenceNode {
		return nil
	}
	return n.Content
}

// IsQuoted reports whether a scalar is written in quotes.
func IsQuoted(n *Node) bool {
	return n != nil && resolve(n).Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0
}
