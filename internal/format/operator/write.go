package operator

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/probe/engine"
)

const useAPolicy = "apply the policy in the cluster instead, where it changes the pods themselves"

// refusal is why a resource cannot say something.
type refusal struct {
	field  engine.Field
	reason string
}

// refuseProbe returns a refusal that is about the probe as a whole, and so blames what set its handler.
func refuseProbe(reason string) *refusal { return &refusal{field: engine.FieldHandler, reason: reason} }

// compose returns the stanza that makes the operator give the probe wanted. It
// checks that by predicting from the stanza, and so also finds the unchanged
// values that must be written because a stanza drops the defaults.
func (b *Binding) compose(k engine.Kind, before, wanted *engine.Resolved) (*document.Node, *refusal) {
	if reason := b.obstacle(k, before, wanted); reason != "" {
		return nil, refuseProbe(reason)
	}
	path := b.Path(k)
	old := &engine.Written{}
	earlier := b.stanzas(b.root(), k) // those that the operator applies before the stanza at path
	if last := len(earlier) - 1; last >= 0 && earlier[last].path == path {
		old = earlier[last].written
		earlier = earlier[:last]
	}
	next := b.withChanges(k, old, before, wanted)

	// The first round may add the numbers that came out wrong. The second must be right.
	for round := 1; ; round++ {
		node := probeyaml.Write(lookUp(b.root(), path), old, next)
		if b.spec.Settings.Handler == HandlerNeedsNull && next.Actions != nil {
			node = withNulls(node, b.merge(b.root(), k, earlier), next)
		}
		got := b.predictWith(k, node)
		if !sameHandler(got, wanted) {
			return nil, refuseProbe(b.Operator() + " would not give this handler, whatever " + path + " says")
		}
		wrong := differingNumbers(got, wanted)
		if wrong == nil {
			return node, nil
		}
		for _, f := range wrong {
			want, _ := wanted.Value(f)
			if round > 1 || !b.uses(k, f, want) {
				return nil, &refusal{field: f, reason: fmt.Sprintf("%s cannot be set to %d in %s", f, want, b.Ref.Workload)}
			}
			next.Timing = next.With(f, want)
		}
	}
}

// withChanges returns a copy of the stanza old, with the changes from before to wanted that the operator takes.
func (b *Binding) withChanges(k engine.Kind, old *engine.Written, before, wanted *engine.Resolved) *engine.Written {
	next := *old
	next.Gaps = slices.DeleteFunc(slices.Clone(old.Gaps), func(g engine.Gap) bool { return !slices.Contains(wanted.Gaps, g) })
	for _, f := range engine.NumberFields() {
		if !b.takes(k, f) {
			continue
		}
		_, had := old.Get(f)
		value, set := wanted.Get(f)
		switch {
		case set && wanted.Source(f).Step != nil:
			next.Timing = next.With(f, value)
		case !set && had && before.Source(f).Layer == engine.LayerWritten:
			next.Timing = next.Without(f)
		}
	}
	hasNewHandler := b.takes(k, engine.FieldHandler) && !sameHandler(before, wanted)
	if hasNewHandler || b.spec.Settings.Handler == HandlerRequired {
		next.Actions = wanted.Actions
	}
	return &next
}

// predictWith returns the probe that the operator would give if the resource had this stanza.
func (b *Binding) predictWith(k engine.Kind, stanza *document.Node) *engine.Resolved {
	scratch := document.NewDraft(b.root())
	put(scratch, nil, b.Path(k), stanza)
	return b.resolve(scratch.Root()).After[k]
}

func differingNumbers(a, b *engine.Resolved) (fields []engine.Field) {
	for _, f := range engine.NumberFields() {
		if !Agree(a, b, f) {
			fields = append(fields, f)
		}
	}
	return fields
}

// obstacle returns what plainly stands in the way of a change, or "".
func (b *Binding) obstacle(k engine.Kind, before, wanted *engine.Resolved) string {
	s := &b.spec.Settings
	switch candidates := b.Candidates(k); {
	case candidates != nil:
		return "the setting could belong at any of: " + strings.Join(candidates, ", ")
	case b.Path(k) == "":
		return fmt.Sprintf("%s has no setting for this container's %s probe", b.Ref.Kind, k)
	case wanted == nil:
		return b.Operator() + " offers no way to remove a probe"
	case before == nil && !s.Adds:
		return b.Operator() + " offers no way to add a probe"
	case !b.takes(k, engine.FieldHandler) && !sameHandler(before, wanted):
		return b.Operator() + " takes timings only, and keeps the handler"
	case s.Excludes != "" && lookUp(b.root(), s.Excludes) != nil:
		return b.Operator() + " refuses a probe setting beside " + s.Excludes
	}
	return ""
}

func sameHandler(a, b *engine.Resolved) bool {
	return a != nil && b != nil && engine.EqualActions(a.EffectiveActions(), b.EffectiveActions())
}

// withNulls adds what [HandlerNeedsNull] takes to drop the handlers of base, which may be nil.
func withNulls(node *document.Node, base, next *engine.Written) *document.Node {
	m := document.NewMap(node)
	if base == nil {
		return m.Node
	}
	for _, old := range base.Actions {
		if old.Type != next.Actions[0].Type {
			m.SetAt(0, "$patch", document.NewString("replace"))
			m.SetAt(1, string(old.Type), document.NewNull())
		}
	}
	return m.Node
}

func hasNull(node *document.Node) bool {
	for _, value := range document.Entries(node) {
		if document.TypeOf(value) == document.Null {
			return true
		}
	}
	return false
}
