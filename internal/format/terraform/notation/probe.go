package notation

import (
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/probe/engine"
)

// Shape is the [shape.Shape] of a notation. It reads and edits what the provider sends, and carries each change back.
type Shape struct{ Notation }

var probeReader = probeyaml.Reader{
	IsExpression: func(_ engine.Field, text string) bool { return text == evaluated.UnknownText },
}

// PathTo implements [shape.Shape].
func (s Shape) PathTo(k engine.Kind) string { return s.Name(k.Key()) }

// Find implements [shape.Shape].
func (s Shape) Find(container *node, k engine.Kind) []*node {
	return s.Unwrap(ValueAt(s.Notation, container, k.Key()))
}

// Locate implements [shape.Shape].
func (s Shape) Locate(path string) string {
	isInBlocks := document.TypeOf(s.Wrap(document.NewMap(nil).Node)) == document.List
	if !isInBlocks {
		return path
	}
	var own document.Path
	for step := range document.Steps(path) {
		if step.InList {
			own = own.Index(step.Index)
			continue
		}
		own = own.Key(s.Name(step.Key))
		if engine.HandlerType(step.Key).Fields() != nil {
			own = own.Index(0)
		}
	}
	return own.String()
}

// sent returns a probe as the provider sends it, or nil for nil. It sends a null as an empty object.
func (s Shape) sent(probe *node) *node {
	if probe != nil && IsNull(probe) {
		return document.NewMap(nil).Node
	}
	return asSent(s.Notation, probe, ProbeFields)
}

// Read implements [shape.Shape]. It does not count an unknown handler as one, since it may turn out not to be there.
func (s Shape) Read(probe *node, _ engine.Kind) *engine.Written {
	sent := s.sent(probe)
	var gaps []engine.Gap
	for _, t := range engine.HandlerTypes() {
		if evaluated.IsUnknown(document.Get(sent, string(t))) {
			document.MapBuilder{Node: sent}.Delete(string(t))
			gaps = append(gaps, engine.Gap{Path: string(t), Field: engine.FieldHandler})
		}
	}
	written := probeReader.Read(sent)
	written.Gaps = append(written.Gaps, gaps...)
	return written
}

// Write implements [shape.Shape].
func (s Shape) Write(probe *node, _ engine.Kind, before, after *engine.Written) *node {
	was := s.sent(probe)
	now := s.Settle(was, withoutEmptyFields(probeyaml.Write(was, before, after)))
	return rewrite(s.Notation, probe, was, now, ProbeFields)
}

// withoutEmptyFields leaves out of a probe's handlers each empty text and empty list, which means the same as none.
func withoutEmptyFields(probe *node) *node {
	draft := document.NewDraft(probe)
	for _, t := range engine.HandlerTypes() {
		for key, value := range document.Entries(document.Get(probe, string(t))) {
			if IsEmptyText(value) || IsEmptyList(value) {
				draft.Open(document.Path{}.Key(string(t))).Delete(document.Text(key))
			}
		}
	}
	return draft.Root()
}

// IsEmptyList reports whether a value is [].
func IsEmptyList(n *node) bool {
	return document.TypeOf(n) == document.List && len(document.Items(n)) == 0
}

// Put implements [shape.Shape].
func (s Shape) Put(container *node, k engine.Kind, _, after *node) *node {
	edited := document.NewMap(container)
	if after == nil {
		edited.Delete(s.PathTo(k))
	} else {
		edited.Set(s.PathTo(k), s.Wrap(after))
	}
	return edited.Node
}

// Repair implements [shape.Repairer]. A quoted number is no fault here, and stays.
func (s Shape) Repair(probe *node, _ engine.Kind, allowed func(engine.Code) bool) (*node, []string) {
	sent := s.sent(probe)
	fixed, paths := probeyaml.Repair(sent, allowed)
	return rewrite(s.Notation, probe, sent, fixed, ProbeFields), paths
}
