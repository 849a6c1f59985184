package operator

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// written returns what a path from a probe leads to in the last stanza that has it.
func (b *Binding) written(k engine.Kind, path string) (document.Place, bool) {
	for _, s := range slices.Backward(b.forecast(k).stanzas) {
		if at, found := s.find(b.root(), path); found {
			return at, true
		}
	}
	return document.Place{}, false
}

// cause returns the field of the resource from which the operator works out a part of its own container, or nil.
func (b *Binding) cause(path string) document.Path {
	if b.ties != nil {
		return nil
	}
	for _, part := range b.workload.template.ExpressionsFor(b.index, path) {
		if cause := b.workload.scope().Cause(part); cause != nil {
			return cause
		}
	}
	return nil
}

// node returns what to point at for a path from a probe. With no stanza, that is the resource's name.
func (b *Binding) node(k engine.Kind, path string, part model.Part) *document.Node {
	if at, found := b.written(k, path); found {
		if part == model.Value {
			return at.ValueOrHead()
		}
		return at.Head()
	}
	if at, found := b.written(k, ""); found {
		return at.Locate(path, false)
	}
	return document.Place{Value: b.root()}.Locate("metadata.name", true)
}

// Position implements [model.Site].
func (b *Binding) Position(k engine.Kind, path string) source.Position {
	return b.Object.Doc.Position(b.node(k, path, model.Key))
}

// Quote implements [model.Site].
func (b *Binding) Quote(k engine.Kind, path string, part model.Part) (source.Position, source.Excerpt) {
	return b.quote(b.node(k, path, part))
}

func (b *Binding) quote(n *document.Node) (source.Position, source.Excerpt) {
	return b.Object.Doc.Position(n), b.Object.Doc.Quote(n)
}

// Origin implements [model.Site], for a probe that the binding has predicted.
func (b *Binding) Origin(p *engine.Resolved, f engine.Field) model.Origin {
	from := p.Source(f)
	switch from.Layer {
	case engine.LayerDerived:
		parameter := b.workload.expand(from.Key)
		return b.derivedFrom(parameter, profile.Locate(b.root(), parameter))
	case engine.LayerOwnerDefault:
		return b.operatorsOwn("defaults." + p.Kind.String() + "." + string(f))
	case engine.LayerWritten:
		if at, found := b.setter(p, f); found {
			return b.originAt(at, model.Origin{Layer: engine.LayerWritten, Name: b.Ref.Kind + "/" + b.Ref.Name})
		}
		// The engine sees the operator's own handler as written.
		if f == engine.FieldHandler {
			return model.Origin{Layer: engine.LayerOwnerDefault, Name: b.Operator()}
		}
		return b.operatorsOwn("handlers." + p.Kind.String() + "." + from.Key)
	}
	if at, found := b.written(p.Kind, from.Key); found && from.Key != "" && from.Layer != engine.LayerPlatformDefault {
		return b.originAt(at, model.Origin{Layer: from.Layer})
	}
	return model.Origin{Layer: from.Layer}
}

// setter returns where the stanza that decides a field has it.
func (b *Binding) setter(p *engine.Resolved, f engine.Field) (document.Place, bool) {
	path := p.Source(f).Key
	for _, s := range slices.Backward(b.forecast(p.Kind).stanzas) {
		if !s.isApplied || s.written == nil {
			continue
		}
		handler, _, _ := strings.Cut(path, ".")
		isUsed := s.TakesHandler(engine.HandlerType(handler))
		if f.IsNumber() {
			value, _ := s.written.Get(f)
			isUsed = s.Uses(f, value)
		}
		if at, found := s.find(b.root(), path); found && isUsed {
			return at, true
		}
	}
	return document.Place{}, false
}

// operatorsOwn returns the origin of a value of the profile's, at a path from the container.
func (b *Binding) operatorsOwn(path string) model.Origin {
	if cause := b.cause(path); cause != nil {
		return b.derivedFrom(pathByNames(b.root(), cause), cause)
	}
	return model.Origin{Layer: engine.LayerOwnerDefault, Name: b.Operator()}
}

func (b *Binding) derivedFrom(name string, path document.Path) model.Origin {
	origin := model.Origin{Layer: engine.LayerDerived, Name: name}
	if at, found := (document.Place{Value: b.root()}).Follow(path); found {
		return b.originAt(at, origin)
	}
	return origin
}

func (b *Binding) originAt(at document.Place, origin model.Origin) model.Origin {
	position := b.Object.Doc.Position(at.Head())
	origin.File = position.File
	origin.Line = position.Line
	return origin
}

// SetAt implements [model.Site].
func (b *Binding) SetAt(k engine.Kind) model.SetAt {
	at := model.SetAt{Kind: b.Ref.Kind, Name: b.Ref.Name, Path: b.Path(k), Candidates: b.candidates(k)}
	switch {
	case at.Candidates != nil:
		at.Note = "No field of its CRD can be matched to this container with certainty."
	case at.Path == "":
		at.Note = sentence(b.noSetting("this probe")) + ". Use a ProbePolicy in the cluster."
	case b.home(k).Blocked != "":
		at.Note = "It cannot be written there now: " + b.home(k).Blocked + "."
	case b.Object == nil:
		at.Note = "Add that resource to the input to get a command that changes it."
	case b.ties != nil:
		at.Note = "That is the only field of its CRD that fits this container."
	case b.home(k).keys != nil:
		at.Note = "Each timing has a key of its own there."
	case !b.changesHandler(k):
		at.Note = "It takes timings only."
	}
	if at.Path != "" && b.Object != nil && b.Object.ManagedByHelm() {
		const warning = "Helm owns that resource, and an upgrade may undo a kubectl patch: change the chart's values."
		at.Note = strings.TrimSpace(at.Note + " " + warning)
	}
	return at
}

// noSetting says that no place is known for something. It claims that there is none only if a profile or a whole schema shows that.
func (b *Binding) noSetting(what string) string {
	if b.ties == nil {
		return b.Ref.Kind + " has no setting for " + what
	}
	if open := b.CRD().schemalessIn(b.Ref.Version()); open != nil {
		return "the CRD of " + b.Ref.Kind + " shows no field for " + what +
			", but there may be one: the CRD has no schema for " + someOf(open)
	}
	return "the CRD of " + b.Ref.Kind + " has no field with probe settings for " + what
}

// someOf lists the first few of some paths.
func someOf(paths []string) string {
	const most = 3
	if len(paths) <= most {
		return strings.Join(paths, ", ")
	}
	return strings.Join(paths[:most], ", ") + " and more"
}

func sentence(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
