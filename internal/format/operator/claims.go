package operator

import (
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// Asked returns what the resource's stanzas say of a probe, whether or not the operator uses it.
// It returns nil if the resource has no stanza for the probe.
func (b *Binding) Asked(k engine.Kind) *engine.Written {
	stanzas := b.stanzas(b.root(), k)
	if stanzas == nil {
		return nil
	}
	asked := &engine.Written{}
	for _, s := range stanzas {
		for _, f := range engine.NumberFields() {
			if value, set := s.written.Get(f); set {
				asked.Timing = asked.With(f, value)
			}
		}
		if s.written.Actions != nil {
			asked.Actions = s.written.Actions
		}
	}
	return asked
}

// Asks reports whether a stanza sets a number, or the handler.
func (b *Binding) Asks(k engine.Kind, f engine.Field) bool {
	asked := b.Asked(k)
	if asked == nil {
		return false
	}
	_, set := asked.Get(f)
	return set || (f == engine.FieldHandler && asked.Actions != nil)
}

// Promised returns what the CRD says of a probe's stanza, or nil.
func (b *Binding) Promised(k engine.Kind) *Place { return b.CRD.PlaceAt(b.Ref.Version(), b.Path(k)) }

// MissingParent returns the path of the stanza, and whether the API server skips the defaults in it.
// That happens when the stanza, or a parent, is absent and has no default of its own.
func (b *Binding) MissingParent(k engine.Kind) (string, bool) {
	path := locate(b.root(), b.Path(k))
	needed := path[:min(b.Promised(k).DefaultedFrom, len(path))]
	return b.Path(k), document.TypeOf(valueAt(b.root(), needed)) == document.Null
}

// Derived returns a number that follows from a parameter which the resource sets.
func (b *Binding) Derived(k engine.Kind, f engine.Field) (int64, bool) {
	parameter := b.spec.Defaults.Setting(k, f).Derive.From
	if parameter == "" || lookUp(b.root(), parameter) == nil {
		return 0, false
	}
	p := b.resolve(b.root()).Before[k]
	value, known := p.Value(f)
	return value, known && p.Source(f).Layer == engine.LayerDerived
}

// Of returns the binding behind a site, or nil.
func Of(site model.Site) *Binding {
	switch s := site.(type) {
	case *Traced:
		return s.Binding
	case *predicted:
		return s.Binding
	case model.AssembledSite:
		return Of(s.InOutput())
	}
	return nil
}
