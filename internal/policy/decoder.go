package policy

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

// decoder reads a policy strictly, and goes on after a fault so as to find them all.
type decoder struct {
	faults []Fault
	// notAPolicy says that the object is no policy at all.
	notAPolicy bool
}

// value is a node and its path in the policy.
type value struct {
	node *document.Node
	path string
}

func (v value) child(key string) value {
	return value{document.Get(v.node, key), join(v.path, document.Path{}.Key(key).String())}
}

func (v value) name() string { return v.path[strings.LastIndex(v.path, ".")+1:] }

// errors returns the faults of decoding and of validation, in the order of the file.
func (d *decoder) errors(p *Policy) []error {
	var errs []error
	for _, err := range d.locatedFaults(p) {
		errs = append(errs, err)
	}
	return errs
}

// locatedFaults is errors with the errors' own type. Validation is silent on a part that did not decode.
func (d *decoder) locatedFaults(p *Policy) []*source.Error {
	faults := d.faults
	if !d.notAPolicy {
		for _, f := range p.Validate() {
			if !slices.ContainsFunc(d.faults, func(known Fault) bool { return overlaps(known, f) }) {
				faults = append(faults, f)
			}
		}
	}
	var located []*source.Error
	for _, f := range faults {
		located = append(located, &source.Error{Position: p.locate(f.Path, f.part), Message: f.Message, Hint: f.Hint})
	}
	slices.SortStableFunc(located, func(a, b *source.Error) int { return a.Compare(b.Position) })
	return located
}

// overlaps reports whether one fault is at, above or below the other.
func overlaps(a, b Fault) bool {
	within := func(inner, outer string) bool {
		rest, ok := strings.CutPrefix(inner, outer)
		return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
	}
	return within(a.Path, b.Path) || within(b.Path, a.Path)
}

func (d *decoder) fail(v value, which part, message, hint string) {
	d.faults = append(d.faults, Fault{Path: v.path, Message: message, Hint: hint, part: which})
}

// expect reports whether v is there with the type wanted. Any other type is a fault.
func (d *decoder) expect(v value, want document.Type) bool {
	got := document.TypeOf(v.node)
	if v.node != nil && got != want {
		hint := ""
		if want == document.String && got.IsScalar() {
			hint = "put it in quotes"
		}
		d.fail(v, atValue, fmt.Sprintf("%s is %s, and must be %s", cmp.Or(v.name(), "a policy"), got, want), hint)
	}
	return v.node != nil && got == want
}

// expectMap reports whether v is a map. A key that is not known is a fault.
func (d *decoder) expectMap(v value, known ...string) bool {
	if !d.expect(v, document.Map) {
		return false
	}
	for key := range document.Entries(v.node) {
		if name := document.Text(key); !slices.Contains(known, name) {
			message := fmt.Sprintf("%s has no field %q", cmp.Or(v.name(), "a policy"), name)
			d.fail(v.child(name), atKey, message, suggest.Hint(name, known))
		}
	}
	return true
}

func (d *decoder) text(v value) string {
	d.expect(v, document.String)
	return document.Text(v.node)
}

func (d *decoder) integer(v value) *int32 {
	if !d.expect(v, document.Number) {
		return nil
	}
	number, whole := document.Int(v.node)
	if !whole || number > math.MaxInt32 || number < math.MinInt32 {
		message := fmt.Sprintf("%s is %s, and must be a whole number up to %d", v.name(), document.Text(v.node), math.MaxInt32)
		d.fail(v, atValue, message, "")
		return nil
	}
	return new(int32(number))
}

// list reads each item of v. It returns nil only if v is not a list.
func list[T any](d *decoder, v value, read func(value) T) []T {
	if !d.expect(v, document.List) {
		return nil
	}
	items := []T{}
	for i, item := range document.Items(v.node) {
		items = append(items, read(value{item, fmt.Sprintf("%s[%d]", v.path, i)}))
	}
	return items
}

// checkRepeatsBelow finds, at any depth, a key that is written twice: the first would be dropped.
func (d *decoder) checkRepeatsBelow(v value) {
	d.checkRepeatsIn(v)
	for key := range document.Entries(v.node) {
		d.checkRepeatsBelow(v.child(document.Text(key)))
	}
	for i, item := range document.Items(v.node) {
		d.checkRepeatsBelow(value{item, fmt.Sprintf("%s[%d]", v.path, i)})
	}
}

func (d *decoder) checkRepeatsIn(v value) {
	for _, name := range document.RepeatedKeys(v.node) {
		d.fail(v.child(name), atKey, name+" is written twice, and the first would be lost", "keep one")
	}
}

// word reads one of a fixed set of words. An empty string would pass for absent.
func (d *decoder) word(v value) string {
	if d.expect(v, document.String) && document.Text(v.node) == "" {
		d.fail(v, atValue, v.name()+" is empty", "leave it out")
	}
	return document.Text(v.node)
}
