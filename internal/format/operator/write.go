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

// compose returns the stanza that makes the operator give the probe wanted. It
// checks that by predicting from the stanza, and so also finds the unchanged
// values that must be written because a stanza drops the defaults.
func (b *Binding) compose(k engine.Kind, before, wanted *engine.Resolved) (*document.Node, *refusal) {
	path := b.Path(k)
	if why := b.obstacle(k, before, wanted); why != nil {
		return nil, why
	}
	old, next := &engine.Written{}, &engine.Written{}
	stanzas := b.stanzas(b.root(), k)
	if last := len(stanzas) - 1; last >= 0 && stanzas[last].path == path {
		*old, *next, stanzas = *stanzas[last].written, *stanzas[last].written, stanzas[:last]
	}
	next.Gaps = slices.DeleteFunc(slices.Clone(old.Gaps), func(g engine.Gap) bool { return !slices.Contains(wanted.Gaps, g) })
	for _, f := range engine.NumberFields() {
		value, set := wanted.Get(f)
		if _, had := old.Get(f); had && !set && b.takes(k, f) && before.Source(f).Layer == engine.LayerWritten {
			next.Timing = next.Without(f)
		} else if set && wanted.Source(f).Step != nil && b.takes(k, f) {
			next.Timing = next.With(f, value)
		}
	}
	if b.spec.Settings.Handler == HandlerRequired || (b.takes(k, engine.FieldHandler) && !sameHandler(before, wanted)) {
		next.Actions = wanted.Actions
	}

	for attempt := 0; ; attempt++ {
		node := probeyaml.Write(lookUp(b.root(), path), old, next)
		if b.spec.Settings.Handler == HandlerNeedsNull && next.Actions != nil {
			node = withNulls(node, b.merge(b.root(), k, stanzas), next)
		}
		scratch := document.NewDraft(b.root())
		put(scratch, nil, path, node)
		got := b.resolve(scratch.Root()).After[k]
		if !sameHandler(got, wanted) {
			return nil, &refusal{engine.FieldHandler, b.Operator() + " would not give this handler, whatever " + path + " says"}
		}
		settled := true
		for _, f := range engine.NumberFields() {
			want, _ := wanted.Value(f)
			if have, _ := got.Value(f); have == want {
				continue
			}
			if !b.heeds(k, f, want) || attempt > 0 {
				return nil, &refusal{f, fmt.Sprintf("%s cannot be set to %d in %s", f, want, b.Ref.Workload)}
			}
			next.Timing, settled = next.With(f, want), false
		}
		if settled {
			return node, nil
		}
	}
}

// obstacle returns what plainly stands in the way of a change, or nil.
func (b *Binding) obstacle(k engine.Kind, before, wanted *engine.Resolved) *refusal {
	s := &b.spec.Settings
	var reason string
	switch candidates := b.Candidates(k); {
	case candidates != nil:
		reason = "the setting could belong at any of: " + strings.Join(candidates, ", ")
	case b.Path(k) == "":
		reason = fmt.Sprintf("%s has no setting for this container's %s probe", b.Ref.Kind, k)
	case wanted == nil:
		reason = b.Operator() + " offers no way to remove a probe"
	case before == nil && !s.Adds:
		reason = b.Operator() + " offers no way to add a probe"
	case !b.takes(k, engine.FieldHandler) && !sameHandler(before, wanted):
		reason = b.Operator() + " takes timings only, and keeps the handler"
	case s.Excludes != "" && lookUp(b.root(), s.Excludes) != nil:
		reason = b.Operator() + " refuses a probe setting beside " + s.Excludes
	default:
		return nil
	}
	return &refusal{engine.FieldHandler, reason}
}

func sameHandler(a, b *engine.Resolved) bool {
	return a != nil && b != nil && engine.EqualActions(a.EffectiveActions(), b.EffectiveActions())
}

// withNulls adds what [HandlerNeedsNull] takes to drop the handlers of base, which may be nil.
func withNulls(node *document.Node, base, next *engine.Written) *document.Node {
	m := document.NewMap(node)
	for i := 0; base != nil && i < len(base.Actions); i++ {
		if t := base.Actions[i].Type; t != next.Actions[0].Type {
			m.SetAt(0, "$patch", document.NewString("replace")).SetAt(1, string(t), document.NewNull())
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
