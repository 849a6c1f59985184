package document

import (
	"slices"
)

// Equal reports whether two nodes mean the same. The order of keys does not count.
func Equal(a, b *Node) bool {
	a, b = resolve(a), resolve(b)
	if a == b {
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
		y, yWhole := Int(b)
		if xWhole && yWhole {
			return x == y
		}
	}
	return a.Value == b.Value
}

func equalMaps(a, b []*Node) bool {
	if len(a) != len(b) {
		return false
	}
	var others map[string]*Node // b's values, indexed only once the orders are found to differ
	for i := 0; i < len(a); i += 2 {
		name := keyName(a[i])
		other := b[i+1]
		if keyName(b[i]) != name {
			if others == nil {
				others = valuesByName(b)
			}
			other = others[name]
			if other == nil {
				return false
			}
		}
		if !Equal(a[i+1], other) {
			return false
		}
	}
	return true
}
