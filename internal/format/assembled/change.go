package assembled

import (
	"bytes"
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// Change is a difference between two assemblies. It stops at a probe, and does not go into one.
type Change struct {
	Field
	// Before and After are nil for what is absent.
	Before, After *node
}

// Diff returns what differs between an object and another tree for it.
func (o *Object) Diff(after *node) []Change { return diff(Field{Object: o}, o.Doc.Root, after) }

func diff(f Field, before, after *node) (changes []Change) {
	before, after = nilIfNull(before), nilIfNull(after)
	if before == after || (before != nil && after != nil && document.Equal(before, after) && !gainsRepeatedKey(before, after)) {
		return nil
	}
	_, _, inProbe := f.Stanza()
	was, now := document.Items(before), document.Items(after)
	switch {
	case !inProbe && document.TypeOf(before) == document.Map && document.TypeOf(after) == document.Map:
		for _, key := range Keys(before, after) {
			changes = append(changes, diff(f.Below(document.Path{}.Key(key)), document.Get(before, key), document.Get(after, key))...)
		}
		return changes
	case !inProbe && len(was) > 0 && len(was) == len(now):
		for i := range was {
			changes = append(changes, diff(f.Below(document.Path{}.Index(i)), was[i], now[i])...)
		}
		return changes
	}
	return []Change{{Field: f, Before: before, After: after}}
}

func nilIfNull(n *node) *node {
	if document.TypeOf(n) == document.Null {
		return nil
	}
	return n
}

// Keys returns those of some maps, each once.
func Keys(maps ...*node) (keys []string) {
	seen := map[string]bool{}
	for _, m := range maps {
		for key := range document.Entries(m) {
			if name := document.Text(key); !seen[name] {
				seen[name] = true
				keys = append(keys, name)
			}
		}
	}
	return keys
}

// Alike reports whether two values for the field come to the same in a cluster. A null is the same
// as nothing, and in a workload's probe a value is the same as nothing if it is Kubernetes' default.
func (f Field) Alike(a, b *node) bool {
	if hasRepeatedKey(a) != hasRepeatedKey(b) {
		return false
	}
	if equalButForNulls(a, b) {
		return true
	}
	k, isProbe := f.WorkloadsProbe()
	if !isProbe {
		return false
	}
	x, y := resolve(k, a), resolve(k, b)
	if x == nil || y == nil || len(x.Gaps)+len(y.Gaps) > 0 || !engine.EqualActions(x.EffectiveActions(), y.EffectiveActions()) {
		return false
	}
	numbers := engine.NumberFields()
	return !slices.ContainsFunc(numbers[:], func(number engine.Field) bool {
		first, _ := x.Value(number)
		second, _ := y.Value(number)
		return first != second
	})
}

// WorkloadsProbe reports whether the field is a whole probe that gets Kubernetes' defaults, and no operator's.
func (f Field) WorkloadsProbe() (engine.Kind, bool) {
	if len(f.Path) == 0 || kinds.Find(f.Group(), f.Kind) == nil || f.Container() == "" {
		return 0, false
	}
	return engine.ParseKind(f.Path[len(f.Path)-1].Key)
}

func resolve(k engine.Kind, probe *node) *engine.Resolved {
	var c engine.Container
	c.Probes[k] = probeyaml.Reader{}.Read(probe)
	return engine.Resolve(nil, &c).Before[k]
}

func equalButForNulls(a, b *node) bool {
	a, b = nilIfNull(a), nilIfNull(b)
	if a == nil || b == nil {
		return a == b
	}
	if document.TypeOf(a) != document.Map || document.TypeOf(b) != document.Map {
		return document.Equal(a, b)
	}
	return !slices.ContainsFunc(Keys(a, b), func(key string) bool { return !equalButForNulls(document.Get(a, key), document.Get(b, key)) })
}

func gainsRepeatedKey(before, after *node) bool {
	return hasRepeatedKey(after) && !hasRepeatedKey(before)
}

// hasRepeatedKey is true where a template prints a key that its values give too. A strict API server refuses that.
func hasRepeatedKey(n *node) bool {
	if n == nil {
		return false
	}
	return (document.TypeOf(n) == document.Map && document.Overridden(n) != nil) || slices.ContainsFunc(n.Content, hasRepeatedKey)
}

// Mismatch is where a new assembly is not what was meant.
type Mismatch struct {
	// Change has what was meant as Before, and what came out as After. Its Field is zero if the objects themselves differ.
	Change
}

// Describe names the place, and shows no value.
func (m *Mismatch) Describe() string {
	if m.Object == nil {
		return "the list of objects"
	}
	if stanza, k, inProbe := m.Stanza(); inProbe && stanza.Container() != "" {
		return "the " + k.String() + " probe of container " + stanza.Container() + " in " + m.String()
	}
	return m.Address().Path + " in " + m.String()
}

// Compare returns where some manifests differ from those that were meant, or nothing if they come to the same.
func Compare(meant, got []byte) (mismatches []Mismatch) {
	meantSpans := document.Split(&source.File{Text: meant})
	gotSpans := document.Split(&source.File{Text: got})
	if len(meantSpans) != len(gotSpans) {
		return []Mismatch{{}}
	}
	for i := range meantSpans {
		if bytes.Equal(meantSpans[i].Text(), gotSpans[i].Text()) {
			continue
		}
		meantDoc, meantErr := meantSpans[i].Parse()
		gotDoc, gotErr := gotSpans[i].Parse()
		if meantErr != nil || gotErr != nil {
			return append(mismatches, Mismatch{})
		}
		for _, change := range objectOf(meantDoc).Diff(gotDoc.Root) {
			if !change.Alike(change.Before, change.After) {
				mismatches = append(mismatches, Mismatch{change})
			}
		}
	}
	return mismatches
}

// Refuse returns the error for a change that cannot be written.
func (c *Change) Refuse(at source.Position, message, hint string) error {
	refusal := &model.Refusal{Finding: model.Finding{
		Rule:      string(model.CodeNotSettable),
		Severity:  engine.SeverityError,
		Position:  at,
		Workload:  c.Workload,
		Container: c.Container(),
		Message:   message,
		Hint:      hint,
	}}
	if _, k, inProbe := c.Stanza(); inProbe {
		refusal.Probe = k.String()
	}
	return refusal
}
