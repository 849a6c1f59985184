package document

import (
	"iter"
	"slices"

	"go.yaml.in/yaml/v4"
)

// Get follows keys through nested maps. It returns nil if one is missing.
func Get(n *Node, keys ...string) *Node {
	for _, key := range keys {
		_, n = Entry(n, key)
	}
	return n
}

// TextAt is [Text] of what [Get] finds.
func TextAt(n *Node, keys ...string) string { return Text(Get(n, keys...)) }

// Entry returns the key and the value that a map has for name, or nils.
func Entry(n *Node, name string) (key, value *Node) {
	n = resolve(n)
	if n == nil || n.Kind != yaml.MappingNode {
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

// mergeSources returns the maps that a merge key names. An earlier map wins.
func mergeSources(value *Node) []*Node {
	if value.Kind == yaml.SequenceNode {
		return value.Content
	}
	return []*Node{value}
}

// flatten returns a map's keys and values in turn, with merges expanded and each key once.
func flatten(n *Node) []*Node {
	n = resolve(n)
	if n == nil || n.Kind != yaml.MappingNode {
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
			content[i] = key
			content[i+1] = value
		} else {
			at[name] = len(content)
			content = append(content, key, value)
		}
	}
	eachWritten(n, put)
	return content
}

// eachWritten visits the entries of a map and of those that it merges, so that of two equal keys the later wins.
func eachWritten(n *Node, visit func(key, value *Node)) {
	for i := 0; i < len(n.Content); i += 2 {
		key, value := n.Content[i], n.Content[i+1]
		if !isMerge(key, value) {
			visit(key, value)
			continue
		}
		for _, merged := range slices.Backward(mergeSources(value)) {
			eachWritten(resolve(merged), visit)
		}
	}
}

// mostPlainNodes is the size up to which comparing every two keys is faster than building an index.
const mostPlainNodes = 64

// isPlainMap reports whether a map is sure to have no merge and no key twice. It is false for any large map.
func isPlainMap(content []*Node) bool {
	if len(content) > mostPlainNodes {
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

// keyName returns a text that identifies a key, even if the key is a list or a map, as YAML allows.
func keyName(key *Node) string {
	key = resolve(key)
	if key.Kind == yaml.ScalarNode {
		return key.Value
	}
	return "\x00" + oneLine.flow(key, "")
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
	n = resolve(n)
	if TypeOf(n) != Map || isPlainMap(n.Content) {
		return nil
	}
	var repeated []string
	count := map[string]int{}
	for i := 0; i < len(n.Content); i += 2 {
		name := keyName(n.Content[i])
		count[name]++
		if count[name] == 2 && n.Content[i].Tag != tagMerge {
			repeated = append(repeated, name)
		}
	}
	return repeated
}

// Overridden returns the entries of a map that a later entry with the same key replaces.
func Overridden(n *Node) (lost []Place) {
	n = resolve(n)
	if n == nil || n.Kind != yaml.MappingNode || isPlainMap(n.Content) {
		return nil
	}
	last := map[string]Place{}
	for i := 0; i < len(n.Content); i += 2 {
		name := keyName(n.Content[i])
		if earlier, seen := last[name]; seen {
			lost = append(lost, earlier)
		}
		last[name] = Place{Key: n.Content[i], Value: n.Content[i+1]}
	}
	return lost
}
