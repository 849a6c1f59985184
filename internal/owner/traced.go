package owner

import (
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/probe"
)

// Traced is the [model.Site] of a container that an operator has made. It is
// edited where it stands, and explained through its resource.
type Traced struct {
	model.Site
	Binding *Binding
	// Expected holds the probes that the resource should yield.
	Expected [3]*probe.Resolved
}

// Trace wraps the site of a container.
func (b *Binding) Trace(site model.Site) *Traced {
	return &Traced{Site: site, Binding: b, Expected: b.resolve(b.root()).Before}
}

// Origin implements [model.Site]. A value that the resource does not explain is the pod's own.
func (t *Traced) Origin(p *probe.Resolved, f probe.Field) report.Source {
	if expected := t.Expected[p.Kind]; expected != nil && Agree(expected, p, f) {
		return t.Binding.Origin(expected, f)
	}
	if !f.IsNumber() && !t.Binding.Asks(p.Kind, probe.FieldHandler) && p.Source(f).Layer == probe.LayerWritten {
		return report.Source{Layer: probe.LayerOwnerDefault, Name: t.Binding.Operator()} // a handler varies with more than a profile says
	}
	return t.Site.Origin(p, f)
}

// SetAt implements [model.Site].
func (t *Traced) SetAt(k probe.Kind) report.SetAt {
	return t.Binding.SetAt(k)
}

// Agree reports whether two probes have the same effective value for a field.
func Agree(a, b *probe.Resolved, f probe.Field) bool {
	if f.IsNumber() {
		x, _ := a.Value(f)
		y, _ := b.Value(f)
		return x == y
	}
	x, y := a.EffectiveActions(), b.EffectiveActions()
	return len(x) == 1 && len(y) == 1 && x[0].Type == y[0].Type && (f == probe.FieldHandler || x[0].Same(&y[0], f))
}
