package document

import (
	"iter"
	"math"
	"slices"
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

func (t Type) String() string {
	return [...]string{"null", "a boolean", "a number", "a string", "a list", "a map"}[t]
}

// TypeOf returns the type of n.
func TypeOf(n *Node) Type {
	switch n = resolve(n); {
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

func resolve(n *Node) *Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// Text returns the text of any scalar but null, and "" for everything else.
func Text(n *Node) string {
	if n = resolve(n); n == nil || n.Tag == tagNull {
		return ""
	}
	return n.Value
}

// IsTrue reports whether n is the boolean true.
func IsTrue(n *Node) bool {
	value, _ := boolWord(Text(n))
	return value && TypeOf(n) == Bool
}

// Int returns the value of a whole number. As for kubectl, 5.0 is one, and 010 is 8.
func Int(n *Node) (int64, bool) {
	if TypeOf(n) != Number {
		return 0, false
	}
	digits := strings.ReplaceAll(Text(n), "_", "")
	if value, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return value, true
	}
	value, err := strconv.ParseFloat(digits, 64)
	return int64(value), err == nil && value == math.Trunc(value) && math.Abs(value) < 1<<53
}

// Items returns the items of a list, and nil for anything else.
func Items(n *Node) []*Node {
	if n = resolve(n); n == nil || n.Kind != yaml.SequenceNode {
		return nil
	}
	return n.Content
}

// Get follows keys through nested maps. It returns nil if one is missing.
func Get(n *Node, keys ...string) *Node {
	for _, key := range keys {
		_, n = Entry(n, key)
	}
	return n
}

// Entry returns the key and the value that a map has for name, or nils.
func Entry(n *Node, name string) (key, value *Node) {
	if n = resolve(n); n == nil || n.Kind != yaml.MappingNode {
		return nil, nil
	}
	for i := len(n.Content) - 2; i >= 0; i -= 2 {
		key, value = n.Content[i], n.Content[i+1]
		if !isMerge(key, value) {
			if resolve(key).Value == name {
				return key, value
			}
			continue
		}
		for _, merged := range mergeSources(value) {
			if key, value := Entry(merged, name); key != nil {
				return key, value
			}
		}
	}
	return nil, nil
}

// Entries yields the keys and values of a map, each key once. [Text] gives a key's name.
func Entries(n *Node) iter.Seq2[*Node, *Node] {
	return func(yield func(key, value *Node) bool) {
		content := flatten(n)
		for i := 0; i < len(content); i += 2 {
			if !yield(content[i], content[i+1]) {
				return
			}
		}
	}
}

// StringMap returns the scalars of a map, such as an object's labels.
func StringMap(n *Node) map[string]string {
	content := flatten(n)
	if len(content) == 0 {
		return nil
	}
	values := make(map[string]string, len(content)/2)
	for i := 0; i < len(content); i += 2 {
		values[Text(content[i])] = Text(content[i+1])
	}
	return values
}

// isMerge reports whether an entry merges other maps in. A "<<" with any other value is an ordinary key.
func isMerge(key, value *Node) bool {
	return key.Tag == tagMerge && !slices.ContainsFunc(mergeSources(value), func(n *Node) bool { return TypeOf(n) != Map })
}

// mergeSources returns the maps that a merge key names. An earlier one wins.
func mergeSources(value *Node) []*Node {
	if value.Kind == yaml.SequenceNode {
		return value.Content
	}
	return []*Node{value}
}

// flatten returns a map's keys and values in turn, with merges expanded and each key once.
func flatten(n *Node) []*Node {
	if n = resolve(n); n == nil || n.Kind != yaml.MappingNode {
		return nil
	}
	if isPlainMap(n.Content) {
		return n.Content
	}
	var content []*Node
	at := make(map[string]int, len(n.Content)/2)
	put := func(key, value *Node) {
		name := keyName(key)
		if i, seen := at[name]; seen {
			content[i], content[i+1] = key, value
		} else {
			at[name] = len(content)
			content = append(content, key, value)
		}
	}
	for i := 0; i < len(n.Content); i += 2 {
		if key, value := n.Content[i], n.Content[i+1]; !isMerge(key, value) {
			put(key, value)
			continue
		}
		for _, merged := range slices.Backward(mergeSources(n.Content[i+1])) {
			for key, value := range Entries(merged) {
				put(key, value)
			}
		}
	}
	return content
}

// isPlainMap reports, for a small map, that it has no merge and no key twice.
func isPlainMap(content []*Node) bool {
	if len(content) > 64 {
		return false
	}
	for i := 0; i < len(content); i += 2 {
		if content[i].Kind != yaml.ScalarNode || content[i].Tag == tagMerge {
			return false
		}
		for j := 0; j < i; j += 2 {
			if content[i].Value == content[j].Value {
				return false
			}
		}
	}
	return true
}

// keyName tells keys apart, also the lists and maps that YAML allows as keys.
func keyName(key *Node) string {
	if key = resolve(key); key.Kind == yaml.ScalarNode {
		return key.Value
	}
	return "\x00" + oneLine.flow(key, "")
}

// Equal reports whether two nodes mean the same. The order of keys does not count.
func Equal(a, b *Node) bool {
	if a, b = resolve(a), resolve(b); a == b {
		return true
	}
	kind := TypeOf(a)
	if kind != TypeOf(b) {
		return false
	}
	switch kind {
	case Null:
		return true
	case List:
		return slices.EqualFunc(a.Content, b.Content, Equal)
	case Map:
		return equalMaps(flatten(a), flatten(b))
	case Number:
		x, xWhole := Int(a)
		if y, yWhole := Int(b); xWhole && yWhole {
			return x == y
		}
	}
	return a.Value == b.Value
}

func equalMaps(a, b []*Node) bool {
	if len(a) != len(b) {
		return false
	}
	var others map[string]*Node
	for i := 0; i < len(a); i += 2 {
		name, other := keyName(a[i]), b[i+1]
		if keyName(b[i]) != name {
			if others == nil {
				others = valuesByName(b)
			}
			if other = others[name]; other == nil {
				return false
			}
		}
		if !Equal(a[i+1], other) {
			return false
		}
	}
	return true
}

func valuesByName(content []*Node) map[string]*Node {
	values := make(map[string]*Node, len(content)/2)
	for i := 0; i < len(content); i += 2 {
		values[keyName(content[i])] = content[i+1]
	}
	return values
}

// RepeatedKeys returns the keys that a map has written more than once.
func RepeatedKeys(n *Node) []string {
	if n = resolve(n); TypeOf(n) != Map || isPlainMap(n.Content) {
		return nil
	}
	var repeated []string
	count := map[string]int{}
	for i := 0; i < len(n.Content); i += 2 {
		name := keyName(n.Content[i])
		if count[name]++; count[name] == 2 && n.Content[i].Tag != tagMerge {
			repeated = append(repeated, name)
		}
	}
	return repeated
}

// IsQuoted reports whether a scalar is written in quotes.
func IsQuoted(n *Node) bool {
	return n != nil && resolve(n).Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0
}
