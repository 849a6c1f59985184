package shape

import (
	"slices"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/probe/engine"
)

// Write implements [Shape]. It changes only the attributes in which before and after differ.
// A field that the provider lacks is left out, so the platform's table must refuse any value for it but its default.
func (b Blocks) Write(probe *evaluated.Node, k engine.Kind, before, after *engine.Written) *evaluated.Node {
	if before == nil {
		before = &engine.Written{}
	}
	was := probeyaml.Write(nil, nil, &engine.Written{Timing: before.Timing, Actions: before.Actions})
	now := probeyaml.Write(nil, nil, &engine.Written{Timing: after.Timing, Actions: after.Actions})
	closed := slices.DeleteFunc(slices.Clone(before.Gaps), func(g engine.Gap) bool { return slices.Contains(after.Gaps, g) })

	block := b.withoutGaps(probe, "", closed)
	timings := engine.NumberFields()
	b.writeFields(block, k, timings[:], was, now)
	for _, t := range engine.HandlerTypes() {
		name := b.nameOf(string(t))
		old := FirstBlock(document.Get(block.Node, name))
		wanted := document.Get(now, string(t))
		if wanted == nil {
			if old != nil && !evaluated.IsUnknown(old) {
				block.Delete(name)
			}
			continue
		}
		handler := b.withoutGaps(old, t, closed)
		b.writeFields(handler, k, t.Fields(), document.Get(was, string(t)), wanted)
		if old == nil || !document.Equal(old, handler.Node) {
			block.Set(name, document.NewList(handler.Node))
		}
	}
	return block.Node
}

// withoutGaps returns a copy of a probe's block, or of a handler's, without what stands in those of the gaps that are its own.
func (b Blocks) withoutGaps(block *evaluated.Node, handler engine.HandlerType, gaps []engine.Gap) document.MapBuilder {
	edited := document.NewMap(block)
	for _, gap := range gaps {
		switch path := document.ParsePath(gap.Path); {
		case handler == "" && len(path) == 1:
			edited.Delete(b.nameOf(path[0].Key))
		case handler != "" && len(path) > 1 && gap.Handler == handler:
			edited.Delete(b.nameOf(path[1].Key))
		}
	}
	return edited
}

// writeFields takes was and now in Kubernetes' shape. was may be nil.
func (b Blocks) writeFields(block document.MapBuilder, k engine.Kind, fields []engine.Field, was, now *document.Node) {
	for _, f := range fields {
		old, wanted := document.Get(was, string(f)), document.Get(now, string(f))
		switch {
		case !b.Has(k, f), old == nil && wanted == nil:
		case wanted == nil:
			block.Delete(b.nameOf(string(f)))
		case old == nil || !document.Equal(old, wanted):
			block.Set(b.nameOf(string(f)), wanted)
		}
	}
}
