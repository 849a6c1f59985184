package assembled

import (
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// site is the [model.Site] of a container in the manifests. Its changes are noted there, and its places lead to the source.
type site struct {
	model.Site
	manifests *Manifests
	object    *Object
	container *model.Container
	// hidden holds the gaps that [Manifests.Hide] has added to each probe.
	hidden [3][]engine.Gap
}

func (s *site) InOutput() model.Site { return s.Site }

func (s *site) Relocate(findings []model.Finding) []model.Finding {
	return s.manifests.relocate(findings)
}

// probe returns where a probe is in the object, or would be. It is false if there is no such place.
func (s *site) probe(k engine.Kind) (Field, bool) {
	// A site has a place only for a probe that is there, or that it could add.
	if s.container.Probes[k] == nil && s.container.Part != nil {
		return Field{}, false
	}
	at := s.Site.SetAt(k)
	if at.Path == "" || at.Kind != s.object.Kind || at.Name != s.object.Name {
		return Field{}, false
	}
	return s.object.at(at.Path), true
}

// field returns the one at a path from a probe, also if it is not written.
func (s *site) field(k engine.Kind, path string) Field {
	written, found := s.manifests.fieldAt(s.Site.Position(k, path))
	if !found {
		written = Field{Object: s.object}
	}
	steps := document.ParsePath(path)
	if len(steps) > 0 && len(written.Path) > 0 && steps[len(steps)-1] == written.Path[len(written.Path)-1] {
		return written
	}
	if probe, hasPlace := s.probe(k); hasPlace {
		return probe.Below(steps)
	}
	return written
}

func (s *site) Position(k engine.Kind, path string) source.Position {
	return s.manifests.source.Locate(s.field(k, path)).Position
}

func (s *site) Quote(k engine.Kind, path string, part model.Part) (source.Position, source.Excerpt) {
	if part == model.Name {
		inOutput, _ := s.Site.Quote(k, path, part)
		place := s.manifests.placeOf(inOutput).of(part)
		return place.Position, place.Excerpt
	}
	place := s.manifests.source.Locate(s.field(k, path)).of(part)
	return place.Position, place.Excerpt
}

// Origin adds a link to the chain. A default gets one only if a value would set the field.
func (s *site) Origin(p *engine.Resolved, f engine.Field) model.Origin {
	origin := s.Site.Origin(p, f).End()
	place := s.manifests.source.Locate(s.field(p.Kind, pathOf(p, f)))
	if origin.File == s.manifests.file.Name || place.ValuesKey != "" {
		origin.From = linkTo(place, origin)
	}
	return origin
}

func linkTo(place Place, from model.Origin) *model.Origin {
	from.File = place.Position.File
	from.Line = place.Position.Line
	from.Column = place.Position.Column
	from.IsChartsDefault = from.IsChartsDefault || place.IsChartsDefault
	if place.ValuesKey != "" {
		from.ValuesKey = place.ValuesKey
	}
	return &from
}

// pathOf leads from a probe to a field, written or not.
func pathOf(p *engine.Resolved, f engine.Field) string {
	switch {
	case f.IsNumber():
		return string(f)
	case len(p.Actions) == 0:
		return ""
	case f == engine.FieldHandler:
		return string(p.Actions[0].Type)
	}
	return string(p.Actions[0].Type) + "." + string(f)
}

func (s *site) SetAt(k engine.Kind) model.SetAt {
	probe, hasPlace := s.probe(k)
	if !hasPlace {
		return s.Site.SetAt(k)
	}
	return s.manifests.source.SetAt(probe, s.Site.SetAt(k))
}

// Repairs leaves out a fix to what cannot be edited.
func (s *site) Repairs(k engine.Kind, allowed func(engine.Code) bool) []model.Repair {
	isFixed := func(path string) bool { return s.manifests.source.Locate(s.field(k, path)).IsFixed }
	return slices.DeleteFunc(s.Site.Repairs(k, allowed), func(r model.Repair) bool { return slices.ContainsFunc(r.Paths, isFixed) })
}

// CanWrite implements [model.LimitedSite].
func (s *site) CanWrite(r *engine.Resolution) bool {
	for _, k := range engine.Kinds() {
		isFixed := func(path string) bool { return s.manifests.source.Locate(s.field(k, path)).IsFixed }
		if r.Changed(k) && slices.ContainsFunc(changedPaths(r.Before[k], r.After[k]), isFixed) && !s.canReplace(k) {
			return false
		}
	}
	return model.CanWrite(s.Site, r)
}

func (s *site) canReplace(k engine.Kind) bool {
	replacer, mayReplace := s.manifests.source.(Replacer)
	probe, hasPlace := s.probe(k)
	return mayReplace && hasPlace && replacer.CanReplace(probe)
}

// changedPaths leads from a probe to each field that differs. It has only the empty path if the probe is added or removed.
func changedPaths(before, after *engine.Resolved) (paths []string) {
	if before == nil || after == nil {
		return []string{""}
	}
	for _, f := range engine.NumberFields() {
		was, _ := before.Get(f)
		if now, _ := after.Get(f); now != was {
			paths = append(paths, string(f))
		}
	}
	if len(before.Actions) != 1 || len(after.Actions) != 1 || before.Actions[0].Type != after.Actions[0].Type {
		return append(paths, pathOf(after, engine.FieldHandler))
	}
	for _, f := range after.Actions[0].Type.Fields() {
		if !after.Actions[0].Same(&before.Actions[0], f) {
			paths = append(paths, pathOf(after, f))
		}
	}
	return paths
}
