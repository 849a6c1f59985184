package probeyaml

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// Write returns a tree that says after, given the tree n that says before. It
// shares with n all that stays the same. For a new probe, n and before are nil.
func Write(n *document.Node, before, after *engine.Written) *document.Node {
	if before == nil {
		before = &engine.Written{}
	}
	m := document.NewMap(n)
	writeHandlers(m, before, after)
	dropResolvedGaps(m, 0, "", before, after)
	for _, f := range engine.NumberFields() {
		was, wasSet := before.Get(f)
		if now, set := after.Get(f); set && (!wasSet || now != was) {
			m.Set(string(f), document.NewInt(now))
		} else if wasSet && !set {
			m.Delete(string(f))
		}
	}
	return m.Node
}

// writeHandlers puts a new handler in the place of the one that it evicts.
func writeHandlers(m document.MapBuilder, before, after *engine.Written) {
	place := 0
	var evicted []*document.Node
	for _, old := range before.Actions {
		if engine.FindAction(after.Actions, old.Type) == nil {
			place = m.Index(string(old.Type))
			evicted = append(evicted, document.Get(m.Node, string(old.Type)))
			m.Delete(string(old.Type))
		}
	}
	for i := range after.Actions {
		action := &after.Actions[i]
		old := engine.FindAction(before.Actions, action.Type)
		if old == nil {
			m.SetAt(place, string(action.Type), newHandler(action, evicted, after))
			continue
		}
		handler := document.NewMap(document.Get(m.Node, string(action.Type)))
		changed := dropResolvedGaps(handler, 1, action.Type, before, after)
		for _, f := range action.Type.Fields() {
			if action.Same(old, f) {
				continue
			}
			changed = true
			if action.Has(f) {
				handler.Set(string(f), fieldNode(action, f))
			} else {
				handler.Delete(string(f))
			}
		}
		if changed {
			m.SetAt(place, string(action.Type), handler.Node)
		}
	}
}

// newHandler starts from the entries that the handler has in common with the
// one that it evicts, so that the editor keeps those as they are written.
func newHandler(action *engine.Action, evicted []*document.Node, after *engine.Written) *document.Node {
	handler := document.NewMap(nil)
	if len(evicted) > 0 {
		handler = document.NewMap(evicted[0])
	}
	fields := action.Type.Fields()
	for key := range document.Entries(document.NewMap(handler.Node).Node) {
		if f := engine.Field(document.Text(key)); !slices.Contains(fields, f) || (!action.Has(f) && !after.Unknown(f)) {
			handler.Delete(string(f))
		}
	}
	next := 0 // a new key follows the field before it
	for _, f := range fields {
		if action.Has(f) {
			handler.SetAt(next, string(f), fieldNode(action, f))
		} else if expression := firstWith(evicted, f); expression != nil && after.Unknown(f) {
			handler.SetAt(next, string(f), expression)
		}
		next = max(next, handler.Index(string(f))+1)
	}
	return handler.Node
}

// firstWith returns the value of a field in the first handler that has it, or nil.
func firstWith(handlers []*document.Node, f engine.Field) *document.Node {
	for _, handler := range handlers {
		if value := document.Get(handler, string(f)); value != nil {
			return value
		}
	}
	return nil
}

// dropResolvedGaps deletes the keys of m that were gaps and no longer are, but
// for those about to get a value, which keep their place. depth is that of m in the probe.
func dropResolvedGaps(m document.MapBuilder, depth int, t engine.HandlerType, before, after *engine.Written) (dropped bool) {
	for _, gap := range before.Gaps {
		if gap.Handler != t || slices.Contains(after.Gaps, gap) {
			continue
		}
		dropped = true
		_, replaced := after.Get(gap.Field)
		if action := engine.FindAction(after.Actions, t); action != nil {
			replaced = action.Has(gap.Field)
		}
		if path := document.ParsePath(gap.Path); len(path) > depth && !replaced {
			m.Delete(path[depth].Key)
		}
	}
	return dropped
}

func fieldNode(a *engine.Action, f engine.Field) *document.Node {
	var items []*document.Node
	switch f {
	case engine.FieldPort:
		if a.Port.Type == intstr.String {
			return document.NewString(a.Port.StrVal)
		}
		return document.NewInt(int64(a.Port.IntVal))
	case engine.FieldCommand:
		for _, argument := range a.Command {
			items = append(items, document.NewString(argument))
		}
	case engine.FieldHeaders:
		for _, h := range a.Headers {
			items = append(items, document.NewMap(nil).Set("name", document.NewString(h.Name)).Set("value", document.NewString(h.Value)).Node)
		}
	default:
		return document.NewString(**a.Text(f))
	}
	return document.NewList(items...)
}
