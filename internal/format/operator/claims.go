package operator

import (
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// Asked returns what the resource's stanzas say of a probe, whether or not the operator uses it.
// It returns nil if the resource has no stanza for the probe.
func (b *Binding) Asked(k engine.Kind) (asked *engine.Written) {
	for _, s := range b.forecast(k).stanzas {
		if asked == nil || s.written == nil {
			asked = &engine.Written{}
		}
		if s.written == nil || (s.Inherited && !s.isApplied) {
			continue
		}
		for _, f := range engine.NumberFields() {
			if value, set := s.written.Get(f); set {
				asked.Timing = asked.With(f, value)
			}
		}
		if s.written.Actions != nil && !s.Inherited {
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
func (b *Binding) Promised(k engine.Kind) *Place { return b.CRD().PlaceAt(b.Ref.Version(), b.Path(k)) }

// MissingParent returns the path of the stanza, and whether the API server skips the defaults in it.
// That happens when the stanza, or a parent, is absent and has no default of its own.
func (b *Binding) MissingParent(k engine.Kind) (string, bool) {
	path := profile.Locate(b.root(), b.Path(k))
	needed := path[:min(b.Promised(k).DefaultedFrom, len(path))]
	return b.Path(k), document.TypeOf(profile.ValueAt(b.root(), needed)) == document.Null
}

// Derived returns a number that follows from a parameter which the resource sets.
func (b *Binding) Derived(k engine.Kind, f engine.Field) (int64, bool) {
	p := b.resolve().Before[k]
	if p == nil {
		return 0, false
	}
	value, known := p.Value(f)
	origin := b.Origin(p, f)
	return value, known && origin.Layer == engine.LayerDerived && origin.Line > 0
}

// IsDocumented reports whether a probe's real defaults are in the operator's manual, whatever its CRD's descriptions say.
func (b *Binding) IsDocumented(k engine.Kind) bool { return b.home(k) != nil && b.home(k).Documented }

// BindingOf returns the binding behind a site, or nil.
func BindingOf(site model.Site) *Binding {
	switch s := site.(type) {
	case *Traced:
		return s.Binding
	case *predicted:
		return s.Binding
	case model.AssembledSite:
		return BindingOf(s.InOutput())
	}
	return nil
}
