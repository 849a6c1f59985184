package operator

import (
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

// Traced is the [model.Site] of a container that an operator has made. It is
// edited where it stands, and explained through its resource.
type Traced struct {
	model.Site
	Binding *Binding
	// Expected holds the probes that the resource should yield. It is nil if the input does not tell them.
	Expected *[3]*engine.Resolved
}

// Trace wraps the site of a container.
func (b *Binding) Trace(site model.Site) *Traced {
	t := &Traced{Site: site, Binding: b}
	if b.whyUnknown() == "" {
		t.Expected = new(b.resolve().Before)
	}
	return t
}

// Origin implements [model.Site]. The chain leads from the pod to the resource or its operator, where those explain the value.
func (t *Traced) Origin(p *engine.Resolved, f engine.Field) model.Origin {
	origin := t.Site.Origin(p, f)
	if t.Expected == nil || t.Expected[p.Kind] == nil {
		return origin
	}
	expected := t.Expected[p.Kind]
	var from model.Origin
	switch {
	case Agree(expected, p, f):
		from = t.Binding.Origin(expected, f)
	case !f.IsNumber() && p.Source(f).Layer == engine.LayerWritten && t.Binding.ownsHandler(p.Kind):
		from = model.Origin{Layer: engine.LayerOwnerDefault, Name: t.Binding.Operator()} // as another release may give it
	default:
		return origin
	}
	if from.Layer != engine.LayerOwnerDefault || !t.Binding.mayComeFromResource(p, f) {
		origin.From = &from
	}
	return origin
}

// ownsHandler reports whether nothing in the resource has a say in a probe's handler.
func (b *Binding) ownsHandler(k engine.Kind) bool {
	if b.ties != nil || b.Asks(k, engine.FieldHandler) || (b.Object == nil && b.changesHandler(k)) {
		return false
	}
	return b.workload.template.ExpressionsFor(b.index, "handlers."+k.String()) == nil
}

// SetAt implements [model.Site].
func (t *Traced) SetAt(k engine.Kind) model.SetAt {
	return t.Binding.SetAt(k)
}

// Agree reports whether two probes have the same effective value for a field.
func Agree(a, b *engine.Resolved, f engine.Field) bool {
	if f.IsNumber() {
		x, _ := a.Value(f)
		y, _ := b.Value(f)
		return x == y
	}
	x, y := a.EffectiveActions(), b.EffectiveActions()
	if len(x) != 1 || len(y) != 1 || x[0].Type != y[0].Type {
		return false
	}
	return f == engine.FieldHandler || x[0].Same(&y[0], f)
}

// TraceOf returns the traced site behind a site, or nil.
func TraceOf(site model.Site) *Traced {
	if assembled, isAssembled := site.(model.AssembledSite); isAssembled {
		site = assembled.InOutput()
	}
	traced, _ := site.(*Traced)
	return traced
}
