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
		now, set := after.Get(f)
		if set && (!wasSet || now != was) {
			m.Set(string(f), document.NewInt(now))
		} else if wasSet && !set {
			m.Delete(string(f))
		}
	}
	return m.Node
}

// writeHandlers puts a new handler in the place of the handler that it evicts.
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
		droppedGaps := dropResolvedGaps(handler, 1, action.Type, before, after)
		wroteFields := writeFields(handler, old, action)
		if droppedGaps || wroteFields {
			m.SetAt(place, string(action.Type), handler.Node)
		}
	}
}

// writeFields brings a handler from old to action, and reports whether any field differs.
func writeFields(handler document.MapBuilder, old, action *engine.Action) (changed bool) {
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
	return changed
}

// newHandler starts from the entries that the new handler has in common with the
// evicted handler, so that the editor keeps those entries as they are written.
func newHandler(action *engine.Action, evicted []*document.Node, after *engine.Written) *document.Node {
	handler := document.NewMap(nil)
	if len(evicted) > 0 {
		handler = document.NewMap(evicted[0])
	}
	fields := action.Type.Fields()
	inherited := document.NewMap(handler.Node).Node // a copy, since the loop deletes from handler
	for key := range document.Entries(inherited) {
		f := engine.Field(document.Text(key))
		stays := slices.Contains(fields, f) && (action.Has(f) || after.Unknown(f))
		if !stays {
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

// dropResolvedGaps deletes the keys of m that were gaps and no longer are. A key that is about
// to get a value keeps its place. depth is 0 if m is the probe, and 1 if m is the handler t.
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
			header := document.NewMap(nil)
			header.Set("name", document.NewString(h.Name))
			header.Set("value", document.NewString(h.Value))
			items = append(items, header.Node)
		}
	default:
		return document.NewString(**a.Text(f))
	}
	return document.NewList(items...)
}
