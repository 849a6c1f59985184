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
	// Expected holds the probes that the resource should yield.
	Expected [3]*engine.Resolved
}

// Trace wraps the site of a container.
func (b *Binding) Trace(site model.Site) *Traced {
	return &Traced{Site: site, Binding: b, Expected: b.resolve(b.root()).Before}
}

// Origin implements [model.Site]. The chain leads from the pod to the resource or its operator, where those explain the value.
func (t *Traced) Origin(p *engine.Resolved, f engine.Field) model.Origin {
	origin := t.Site.Origin(p, f)
	expected := t.Expected[p.Kind]
	switch {
	case expected != nil && Agree(expected, p, f):
		origin.From = new(t.Binding.Origin(expected, f))
	case !f.IsNumber() && !t.Binding.Asks(p.Kind, engine.FieldHandler) && p.Source(f).Layer == engine.LayerWritten:
		// A handler varies with more than a profile says.
		origin.From = &model.Origin{Layer: engine.LayerOwnerDefault, Name: t.Binding.Operator()}
	}
	return origin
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
