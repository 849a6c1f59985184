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
		c.AdaptFinding, c.Lock = b.adaptFinding, pod.Lock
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
		if place, found := (document.Place{Value: b.root()}).Follow(append(locate(b.root(), pattern), document.ParsePath(path)...)); found {
			return place, true
		}
	}
	return document.Place{}, false
}

func (b *Binding) node(k engine.Kind, path string, part model.Part) *document.Node {
	if place, found := b.place(k, path); found && part == model.Value {
		return place.Culprit()
	} else if found {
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
	switch {
	case from.Layer == engine.LayerDerived:
		origin.Name = from.Key
		place, written = document.Place{Value: b.root()}.Follow(locate(b.root(), from.Key))
	case from.Layer == engine.LayerPlatformDefault:
		return origin
	case from.Layer == engine.LayerOwnerDefault, from.Layer == engine.LayerWritten && (!written || !b.takesPart(p.Kind, f)):
		return model.Origin{Layer: engine.LayerOwnerDefault, Name: b.Operator()}
	}
	if written && from.Key != "" {
		at := b.Object.Doc.Position(place.Head())
		origin.File, origin.Line = at.File, at.Line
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
		at.Note = strings.TrimSpace(at.Note + " Helm owns that resource, and an upgrade may undo a kubectl patch: change the chart's values.")
	}
	return at
}

// Write implements [model.Site].
func (s *predicted) Write(r *engine.Resolution) (diagnostics []engine.Diagnostic) {
	for _, k := range engine.Kinds() {
		if !r.Changed(k) {
			continue
		}
		d := engine.Diagnostic{Container: s.expand(s.spec.Name), Kind: k}
		if refusal, refused := s.refuseOverwrite(r, k); refused {
			diagnostics = append(diagnostics, refusal)
			continue
		}
		node, why := s.compose(k, r.Before[k], r.After[k])
		if why == nil && !s.isFree(k, node) {
			why = &refusal{engine.FieldHandler, "another container's probe is set at " + s.Path(k) + " too, and to something else"}
		}
		if why != nil {
			d.Code, d.Severity, d.Message, d.Hint = model.CodeNotSettable, engine.SeverityError, why.reason, useAPolicy
			d.Cause = r.Cause(k, why.field)
			diagnostics = append(diagnostics, d)
			continue
		}
		put(s.draft, s.Object.Path, s.Path(k), node)
		if s.CRD != nil && s.Promised(k) == nil && !s.spec.Settings.Schemaless {
			d.Code, d.Severity, d.Cause = "not-in-crd", engine.SeverityWarning, r.Cause(k, engine.FieldHandler)
			d.Message, d.Hint = "the CRD in the input has no "+s.Path(k)+", so the API server will refuse or drop it", "upgrade the CRD first"
			diagnostics = append(diagnostics, d)
		}
		if hasNull(node) && s.spec.Settings.Handler == HandlerNeedsNull {
			d.Code, d.Severity, d.Cause = "needs-server-side-apply", engine.SeverityWarning, r.Cause(k, engine.FieldHandler)
			d.Message = s.Operator() + " needs a null to drop its own handler, and client-side apply and merge patches lose a null"
			d.Hint = "use kubectl apply --server-side; where that is not possible, apply the policy in the cluster"
			diagnostics = append(diagnostics, d)
		}
	}
	return diagnostics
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
