package document

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Step leads into a map by Key, or into a list by Index.
type Step struct {
	Key    string
	Index  int
	InList bool
}

// Path leads from one node to another.
type Path []Step

// Key returns a new path that goes on from p through maps.
func (p Path) Key(keys ...string) Path {
	longer := append(make(Path, 0, len(p)+len(keys)), p...)
	for _, key := range keys {
		longer = append(longer, Step{Key: key})
	}
	return longer
}

// Index returns a new path that goes on from p into a list.
func (p Path) Index(i int) Path { return append(slices.Clip(p), Step{Index: i, InList: true}) }

// String returns the path as in `a.b[0]`. A key that would be misread is quoted: `labels["x.y/z"]`.
func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		switch {
		case step.InList:
			text.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case step.Key == "" || strings.ContainsAny(step.Key, ".["):
			text.WriteString("[" + strconv.Quote(step.Key) + "]")
		case i > 0:
			text.WriteString("." + step.Key)
		default:
			text.WriteString(step.Key)
		}
	}
	return text.String()
}

// Pointer returns the path as a JSON pointer.
func (p Path) Pointer() string {
	var pointer jsontext.Pointer
	for _, step := range p {
		if step.InList {
			step.Key = strconv.Itoa(step.Index)
		}
		pointer = pointer.AppendToken(step.Key)
	}
	return string(pointer)
}

// ParsePath reads what [Path.String] writes. It also takes a key in brackets without quotes.
func ParsePath(text string) Path {
	if text == "" {
		return nil
	}
	mostSteps := 1 + strings.Count(text, ".") + strings.Count(text, "[")
	return slices.Clip(slices.AppendSeq(make(Path, 0, mostSteps), Steps(text)))
}

// Steps yields the steps of [ParsePath] one by one.
func Steps(text string) iter.Seq[Step] {
	return func(yield func(Step) bool) {
		for left := text; left != ""; {
			step, rest := parseStep(left)
			if !yield(step) {
				return
			}
			left = strings.TrimPrefix(rest, ".")
		}
	}
}

// StartsWith reports whether p is start, or goes on from it.
func (p Path) StartsWith(start Path) bool {
	return len(p) >= len(start) && slices.EqualFunc(p[:len(start)], start, Step.isSame)
}

// isSame ignores the Key of an index, in which [ParsePath] leaves its digits.
func (s Step) isSame(other Step) bool {
	if s.InList {
		return other.InList && s.Index == other.Index
	}
	return !other.InList && s.Key == other.Key
}

// parseStep reads the key, ["key"], [key] or [index] that a text starts with.
func parseStep(text string) (step Step, rest string) {
	inner, bracketed := strings.CutPrefix(text, "[")
	if !bracketed {
		end := strings.IndexAny(text, ".[")
		if end < 0 {
			end = len(text)
		}
		return Step{Key: text[:end]}, text[end:]
	}
	if quoted, err := strconv.QuotedPrefix(inner); err == nil {
		key, _ := strconv.Unquote(quoted)
		return Step{Key: key}, strings.TrimPrefix(inner[len(quoted):], "]")
	}
	inner, rest, _ = strings.Cut(inner, "]")
	index, err := strconv.Atoi(inner)
	return Step{Key: inner, Index: index, InList: err == nil}, rest
}

// Place is a value and its key. The key of a list's item, or of a root, is nil.
type Place struct{ Key, Value *Node }

// Follow goes along path as far as it exists, and reports whether that is to its end.
func (p Place) Follow(path Path) (Place, bool) {
	for _, step := range path {
		var next Place
		if !step.InList {
			next.Key, next.Value = Entry(p.Value, step.Key)
		} else if items := Items(p.Value); step.Index >= 0 && step.Index < len(items) {
			next.Value = items[step.Index]
		}
		if next.Value == nil {
			return p, false
		}
		p = next
	}
	return p, true
}

// Locate returns the node to point at for a path such as "a.b": its key or its
// value, or, if the path does not go that far, the last key on the way.
func (p Place) Locate(path string, atValue bool) *Node {
	place, found := p.Follow(ParsePath(path))
	if found && atValue {
		return place.ValueOrHead()
	}
	return place.Head()
}

// Head returns the node that stands for the whole place: the key if there is one.
func (p Place) Head() *Node {
	if p.Key != nil {
		return p.Key
	}
	return p.Value
}

// ValueOrHead returns the node to point at for a fault in the value: the value
// itself if it is a scalar that can be seen, and else the head.
func (p Place) ValueOrHead() *Node {
	if p.Value == nil || TypeOf(p.Value).IsCollection() || isEmpty(p.Value) {
		return p.Head()
	}
	return p.Value
}
