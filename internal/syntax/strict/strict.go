// Package strict reads the documents that users write for probesmith itself, such as a policy.
// It refuses what it does not know, and goes on after a fault so as to find them all.
package strict

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/support/suggest"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Value is a node and its path from the root. The node is nil if nothing is written there.
type Value struct {
	Node *document.Node
	Path string
}

// Child returns the value of a key.
func (v Value) Child(key string) Value {
	return Value{Node: document.Get(v.Node, key), Path: Join(v.Path, document.Path{}.Key(key).String())}
}

// Items returns the items of a list, and nil for any other value.
func (v Value) Items() (items []Value) {
	for i, item := range document.Items(v.Node) {
		items = append(items, Value{Node: item, Path: fmt.Sprintf("%s[%d]", v.Path, i)})
	}
	return items
}

// Name returns the end of the path, for a message.
func (v Value) Name() string { return v.Path[strings.LastIndex(v.Path, ".")+1:] }

// Join appends a relative path, which may be empty.
func Join(base, relative string) string {
	if relative == "" || base == "" || relative[0] == '[' {
		return base + relative
	}
	return base + "." + relative
}

// Part chooses between a key and its value.
type Part bool

// The parts.
const (
	AtKey   Part = false
	AtValue Part = true
)

// Fault is something wrong with a document.
type Fault struct {
	// Path leads from the root to the fault.
	Path          string
	Part          Part
	Message, Hint string
}

// Locate turns faults into errors, in the order of the file. position finds the key or the value at a path.
func Locate(faults []Fault, position func(path string, part Part) source.Position) (located []*source.Error) {
	for _, f := range faults {
		located = append(located, &source.Error{Position: position(f.Path, f.Part), Message: f.Message, Hint: f.Hint})
	}
	slices.SortStableFunc(located, func(a, b *source.Error) int { return a.Compare(b.Position) })
	return located
}

// Decoder reads values, and gathers the faults in them.
type Decoder struct {
	// Noun is what messages call the root, such as "a policy".
	Noun   string
	Faults []Fault
}

// Fail adds a fault.
func (d *Decoder) Fail(v Value, part Part, message, hint string) {
	d.Faults = append(d.Faults, Fault{Path: v.Path, Part: part, Message: message, Hint: hint})
}

// Expect reports whether v is there with the type wanted. Any other type is a fault.
func (d *Decoder) Expect(v Value, want document.Type) bool {
	got := document.TypeOf(v.Node)
	if v.Node != nil && got != want {
		hint := ""
		if want == document.String && got.IsScalar() {
			hint = "put it in quotes"
		}
		d.Fail(v, AtValue, fmt.Sprintf("%s is %s, and must be %s", cmp.Or(v.Name(), d.Noun), got, want), hint)
	}
	return v.Node != nil && got == want
}

// ExpectMap reports whether v is a map. A key that is not known is a fault.
func (d *Decoder) ExpectMap(v Value, known ...string) bool {
	if !d.Expect(v, document.Map) {
		return false
	}
	for key := range document.Entries(v.Node) {
		if name := document.Text(key); !slices.Contains(known, name) {
			message := fmt.Sprintf("%s has no field %q", cmp.Or(v.Name(), d.Noun), name)
			d.Fail(v.Child(name), AtKey, message, suggest.Hint(name, known))
		}
	}
	return true
}

// Text reads a string.
func (d *Decoder) Text(v Value) string {
	d.Expect(v, document.String)
	return document.Text(v.Node)
}

// Word reads a string that may not be empty, since that would pass for absent.
func (d *Decoder) Word(v Value) string {
	if d.Expect(v, document.String) && document.Text(v.Node) == "" {
		d.Fail(v, AtValue, v.Name()+" is empty", "leave it out")
	}
	return document.Text(v.Node)
}

// Integer returns nil for a number that is absent or has a fault.
func (d *Decoder) Integer(v Value) *int32 {
	if !d.Expect(v, document.Number) {
		return nil
	}
	number, whole := document.Int(v.Node)
	if !whole || number > math.MaxInt32 || number < math.MinInt32 {
		message := fmt.Sprintf("%s is %s, and must be a whole number up to %d", v.Name(), document.Text(v.Node), math.MaxInt32)
		d.Fail(v, AtValue, message, "")
		return nil
	}
	return new(int32(number))
}

// List reads each item of v. It returns nil only if v is not a list.
func List[T any](d *Decoder, v Value, read func(Value) T) []T {
	if !d.Expect(v, document.List) {
		return nil
	}
	items := []T{}
	for _, item := range v.Items() {
		items = append(items, read(item))
	}
	return items
}

// CheckRepeatsBelow is [Decoder.CheckRepeatsIn] at any depth.
func (d *Decoder) CheckRepeatsBelow(v Value) {
	d.CheckRepeatsIn(v)
	for key := range document.Entries(v.Node) {
		d.CheckRepeatsBelow(v.Child(document.Text(key)))
	}
	for _, item := range v.Items() {
		d.CheckRepeatsBelow(item)
	}
}

// CheckRepeatsIn finds each key that a map has twice: the first would be dropped.
func (d *Decoder) CheckRepeatsIn(v Value) {
	for _, name := range document.RepeatedKeys(v.Node) {
		d.Fail(v.Child(name), AtKey, name+" is written twice, and the first would be lost", "delete one of them")
	}
}
