package operator

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// predicted is the [model.Site] of a container that is known only through its resource.
type predicted struct {
	*Binding
	draft *document.Draft
}

// populate gives a pod a predicted container for each binding.
func populate(pod *model.Pod, bindings []*Binding, draft *document.Draft) *model.Pod {
	for _, b := range bindings {
		c := &model.Container{Container: *b.predict(b.root()), Site: &predicted{b, draft}}
		c.AdaptFinding = b.adaptFinding
		c.Lock = pod.Lock
		pod.Containers = append(pod.Containers, c)
	}
	pod.Remarks = func() (findings []model.Finding) {
		for _, b := range bindings {
			findings = append(findings, b.remarks()...)
		}
		return findings
	}
	return pod
}

// place returns what a path from a probe leads to in the last stanza that has it.
func (b *Binding) place(k engine.Kind, path string) (document.Place, bool) {
	for _, pattern := range slices.Backward(b.paths(k)) {
		fromRoot := append(locate(b.root(), pattern), document.ParsePath(path)...)
		if place, found := (document.Place{Value: b.root()}).Follow(fromRoot); found {
			return place, true
		}
	}
	return document.Place{}, false
}

// node returns what to point at for a path from a probe. With no stanza, that is the resource's name.
func (b *Binding) node(k engine.Kind, path string, part model.Part) *document.Node {
	if place, found := b.place(k, path); found {
		if part == model.Value {
			return place.Culprit()
		}
		return place.Head()
	}
	if place, found := b.place(k, ""); found {
		return place.Locate(path, false)
	}
	return document.Place{Value: b.root()}.Locate("metadata.name", true)
}

// Position implements [model.Site].
func (b *Binding) Position(k engine.Kind, path string) source.Position {
	return b.Object.Doc.Position(b.node(k, path, model.Key))
}

// Quote implements [model.Site].
func (b *Binding) Quote(k engine.Kind, path string, part model.Part) (source.Position, source.Excerpt) {
	n := b.node(k, path, part)
	return b.Object.Doc.Position(n), b.Object.Doc.Quote(n)
}

// Origin implements [model.Site], for a probe that the binding has predicted.
func (b *Binding) Origin(p *engine.Resolved, f engine.Field) model.Origin {
	from := p.Source(f)
	origin := model.Origin{Layer: from.Layer}
	place, written := b.place(p.Kind, from.Key)
	// The engine sees the operator's own handler as written.
	isOperatorsOwn := from.Layer == engine.LayerWritten && (!written || !b.takesPart(p.Kind, f))
	switch {
	case from.Layer == engine.LayerDerived:
		origin.Name = from.Key
		place, written = document.Place{Value: b.root()}.Follow(locate(b.root(), from.Key))
	case from.Layer == engine.LayerPlatformDefault:
		return origin
	case from.Layer == engine.LayerOwnerDefault, isOperatorsOwn:
		return model.Origin{Layer: engine.LayerOwnerDefault, Name: b.Operator()}
	}
	if written && from.Key != "" {
		at := b.Object.Doc.Position(place.Head())
		origin.File = at.File
		origin.Line = at.Line
	}
	if origin.Layer == engine.LayerWritten {
		origin.Name = b.Ref.Kind + "/" + b.Ref.Name
	}
	return origin
}

// takesPart is takes for any field, those of a handler included.
func (b *Binding) takesPart(k engine.Kind, f engine.Field) bool {
	if !f.IsNumber() {
		f = engine.FieldHandler
	}
	return b.takes(k, f)
}

// SetAt implements [model.Site].
func (b *Binding) SetAt(k engine.Kind) model.SetAt {
	at := model.SetAt{Kind: b.Ref.Kind, Name: b.Ref.Name, Path: b.Path(k), Candidates: b.Candidates(k)}
	switch {
	case at.Candidates != nil:
		at.Note = "Its CRD has several places that could fit, and nothing tells which."
	case at.Path == "":
		at.Note = b.Ref.Kind + " has no setting for it. Use a ProbePolicy in the cluster."
	case b.Object == nil:
		at.Note = "Give that resource too, for a command that changes it."
	case b.discovered != nil:
		at.Note = "That is the one place in its CRD that fits."
	case !b.takes(k, engine.FieldHandler):
		at.Note = "It takes timings only."
	}
	if at.Path != "" && b.Object != nil && b.Object.ManagedByHelm() {
		const warning = "Helm owns that resource, and an upgrade may undo a kubectl patch: change the chart's values."
		at.Note = strings.TrimSpace(at.Note + " " + warning)
	}
	return at
}

// Write implements [model.Site].
func (s *predicted) Write(r *engine.Resolution) (diagnostics []engine.Diagnostic) {
	for _, k := range engine.Kinds() {
		if r.Changed(k) {
			diagnostics = append(diagnostics, s.writeProbe(r, k)...)
		}
	}
	return diagnostics
}

// writeProbe puts one probe's stanza into the draft. It returns a refusal, or else any warnings.
func (s *predicted) writeProbe(r *engine.Resolution, k engine.Kind) []engine.Diagnostic {
	if overwrite, refused := s.refuseOverwrite(r, k); refused {
		return []engine.Diagnostic{overwrite}
	}
	node, refused := s.compose(k, r.Before[k], r.After[k])
	if refused == nil && !s.isFree(k, node) {
		refused = refuseProbe("another container's probe is set at " + s.Path(k) + " too, and to something else")
	}
	if refused != nil {
		obstacle := model.Obstacle{Reason: refused.reason, Hint: useAPolicy}
		return []engine.Diagnostic{obstacle.Refusal(s.expand(s.spec.Name), k, r.Cause(k, refused.field))}
	}
	put(s.draft, s.Object.Path, s.Path(k), node)
	return s.warnings(r, k, node)
}

// warnings says what may keep a stanza that has been written from taking effect.
func (s *predicted) warnings(r *engine.Resolution, k engine.Kind, stanza *document.Node) (warnings []engine.Diagnostic) {
	warn := func(code engine.Code, message, hint string) {
		warnings = append(warnings, engine.Diagnostic{
			Code:      code,
			Severity:  engine.SeverityWarning,
			Container: s.expand(s.spec.Name),
			Kind:      k,
			Message:   message,
			Hint:      hint,
			Cause:     r.Cause(k, engine.FieldHandler),
		})
	}
	if s.CRD != nil && s.Promised(k) == nil && !s.spec.Settings.Schemaless {
		warn("not-in-crd",
			"the CRD in the input has no "+s.Path(k)+", so the API server will refuse or drop it",
			"upgrade the CRD first")
	}
	if hasNull(stanza) && s.spec.Settings.Handler == HandlerNeedsNull {
		warn("needs-server-side-apply",
			s.Operator()+" needs a null to drop its own handler, and client-side apply and merge patches lose a null",
			"use kubectl apply --server-side; where that is not possible, apply the policy in the cluster")
	}
	return warnings
}

// refuseOverwrite guards the placeholders in a stanza. A value that is unknown for another reason may be set.
func (s *predicted) refuseOverwrite(r *engine.Resolution, k engine.Kind) (engine.Diagnostic, bool) {
	for _, stanza := range s.stanzas(s.root(), k) {
		if refusal, refused := manifest.RefuseOverwrite(stanza.written, r, k, s.expand(s.spec.Name)); refused {
			return refusal, true
		}
	}
	return engine.Diagnostic{}, false
}

// isFree reports whether the draft has node, or still what the resource had, at a probe's path.
func (s *predicted) isFree(k engine.Kind, node *document.Node) bool {
	now := lookUp(valueAt(s.draft.Root(), s.Object.Path), s.Path(k))
	return document.Equal(now, lookUp(s.root(), s.Path(k))) || document.Equal(now, node)
}

// Repairs implements [model.Site].
func (s *predicted) Repairs(k engine.Kind, allowed func(engine.Code) bool) (repairs []model.Repair) {
	for _, stanza := range s.stanzas(s.root(), k) {
		if fixed, paths := probeyaml.Repair(stanza.node, allowed); paths != nil {
			apply := func() { put(s.draft, s.Object.Path, stanza.path, fixed) }
			repairs = append(repairs, model.Repair{Paths: paths, Apply: apply})
		}
	}
	return repairs
}
