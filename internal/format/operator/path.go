package operator

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/document"
)

// itemName returns the x of a step written "[name=x]".
func itemName(step document.Step) (string, bool) { return strings.CutPrefix(step.Key, "name=") }

// picksItem reports whether a path has a step written "[name=x]".
func picksItem(pattern string) bool { return strings.Contains(pattern, "[name=") }

// locate turns each "[name=x]" of a path into that item's index in root, or
// into the index past the list's end if there is none.
func locate(root *document.Node, pattern string) document.Path {
	path := document.ParsePath(pattern)
	n := root
	for i, step := range path {
		if name, picks := itemName(step); picks {
			items := document.Items(n)
			index := slices.IndexFunc(items, func(item *document.Node) bool { return document.TextAt(item, "name") == name })
			if index < 0 {
				index = len(items)
			}
			path[i] = document.Step{Index: index, InList: true}
		}
		n = valueAt(n, path[i:i+1])
	}
	return path
}

// valueAt returns nil if the path does not exist.
func valueAt(root *document.Node, path document.Path) *document.Node {
	if place, found := (document.Place{Value: root}).Follow(path); found {
		return place.Value
	}
	return nil
}

// lookUp returns the value at a path that may pick items by name, or nil.
func lookUp(root *document.Node, pattern string) *document.Node {
	return valueAt(root, locate(root, pattern))
}

// put sets the value at a path in the object at base, making the parents and the named items that are missing.
func put(draft *document.Draft, base document.Path, pattern string, value *document.Node) {
	path := slices.Concat(base, locate(valueAt(draft.Root(), base), pattern))
	for i, step := range document.ParsePath(pattern) {
		if name, picks := itemName(step); picks {
			draft.Open(path[:len(base)+i+1]).Set("name", document.NewString(name))
		}
	}
	last := len(path) - 1
	draft.Open(path[:last]).Set(path[last].Key, value)
}

// holds tests a condition in the form of [Workload.When].
func holds(root *document.Node, condition string) bool {
	if condition == "" {
		return true
	}
	if opposite, negated := strings.CutPrefix(condition, "!"); negated {
		return !holds(root, opposite)
	}
	if path, text, searches := strings.Cut(condition, "~"); searches {
		n := lookUp(root, path)
		return n != nil && strings.Contains(document.JSON(n), text)
	}
	// The "=" of a "[name=x]" is part of the path.
	if i := strings.LastIndex(condition, "="); i > strings.LastIndex(condition, "]") {
		choices := strings.Split(condition[i+1:], "|")
		return slices.Contains(choices, document.Text(lookUp(root, condition[:i])))
	}
	n := lookUp(root, condition)
	return n != nil && (document.TypeOf(n) != document.Bool || document.IsTrue(n))
}
