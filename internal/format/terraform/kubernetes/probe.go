package kubernetes

import (
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/probe/engine"
)

// probeShape is the [shape.Shape] of a notation. It reads and edits what the provider sends, and carries each change back.
type probeShape struct{ notation }

var probeReader = probeyaml.Reader{
	IsExpression: func(_ engine.Field, text string) bool { return text == evaluated.UnknownText },
}

func (s probeShape) PathTo(k engine.Kind) string { return s.name(k.Key()) }

func (s probeShape) Find(container *node, k engine.Kind) []*node {
	return s.unwrap(valueAt(s.notation, container, k.Key()))
}

func (s probeShape) Locate(path string) string {
	_, isInBlocks := s.notation.(blocks)
	if !isInBlocks {
		return path
	}
	var own document.Path
	for step := range document.Steps(path) {
		if step.InList {
			own = own.Index(step.Index)
			continue
		}
		own = own.Key(s.name(step.Key))
		if engine.HandlerType(step.Key).Fields() != nil {
			own = own.Index(0)
		}
	}
	return own.String()
}

// sent returns a probe as the provider sends it, or nil for nil. It sends a null as an empty object.
func (s probeShape) sent(probe *node) *node {
	if probe != nil && isNull(probe) {
		return document.NewMap(nil).Node
	}
	return asSent(s.notation, probe, probeFields)
}

// Read does not count an unknown handler as one, since it may turn out not to be there.
func (s probeShape) Read(probe *node, _ engine.Kind) *engine.Written {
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

func (s probeShape) Write(probe *node, _ engine.Kind, before, after *engine.Written) *node {
	was := s.sent(probe)
	now := s.settle(was, withoutEmptyFields(probeyaml.Write(was, before, after)))
	return rewrite(s.notation, probe, was, now, probeFields)
}

// withoutEmptyFields leaves out of a probe's handlers each empty text and empty list, which means the same as none.
func withoutEmptyFields(probe *node) *node {
	draft := document.NewDraft(probe)
	for _, t := range engine.HandlerTypes() {
		for key, value := range document.Entries(document.Get(probe, string(t))) {
			if isEmptyText(value) || isEmptyList(value) {
				draft.Open(document.Path{}.Key(string(t))).Delete(document.Text(key))
			}
		}
	}
	return draft.Root()
}

func isEmptyList(n *node) bool {
	return document.TypeOf(n) == document.List && len(document.Items(n)) == 0
}

func (s probeShape) Put(container *node, k engine.Kind, _, after *node) *node {
	edited := document.NewMap(container)
	if after == nil {
		edited.Delete(s.PathTo(k))
	} else {
		edited.Set(s.PathTo(k), s.wrap(after))
	}
	return edited.Node
}

// Repair implements [shape.Repairer]. A quoted number is no fault here, and stays.
func (s probeShape) Repair(probe *node, _ engine.Kind, allowed func(engine.Code) bool) (*node, []string) {
	sent := s.sent(probe)
	fixed, paths := probeyaml.Repair(sent, allowed)
	return rewrite(s.notation, probe, sent, fixed, probeFields), paths
}
