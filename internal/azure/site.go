package azure

import (
	"cmp"
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// site is the [model.Site] of a container.
type site struct {
	*app
	node      *node
	container *model.Container
	// wanted is what an edit is to make of node, or nil.
	wanted *node
	// probes holds each kind's. The first counts.
	probes [3][]*node
	// ingress names the port that Azure would probe, or is empty.
	ingress string
}

func (s *site) read() {
	for _, k := range engine.Kinds() {
		switch s.probes[k] = s.shape.find(s.node, k); {
		case len(s.probes[k]) == 0:
		case isUnknown(s.probes[k][0]):
			s.container.Probes[k] = &engine.Written{Gaps: []engine.Gap{{}}}
		default:
			s.container.Probes[k] = s.shape.read(s.probes[k][0], k)
		}
	}
}

// unknownBy is [model.Container.UnknownBy].
func (s *site) unknownBy(k engine.Kind) string {
	if written := s.container.Probes[k]; written != nil {
		if i := slices.IndexFunc(written.Gaps, func(g engine.Gap) bool { return g.Code == "" }); i >= 0 {
			return s.computedIn(s.at(k, written.Gaps[i].Path))
		}
	}
	return ""
}

// at returns the node at a path from a probe, or the nearest above it.
func (s *site) at(k engine.Kind, path string) *node {
	if len(s.probes[k]) == 0 {
		return cmp.Or(get(s.node, "name"), s.node)
	}
	place, _ := document.Place{Value: s.probes[k][0]}.Follow(document.ParsePath(s.shape.locate(path)))
	return place.Value
}

// Quote implements [model.Site].
func (s *site) Quote(k engine.Kind, path string, part model.Part) (source.Position, source.Excerpt) {
	if part == model.Name {
		return s.text.quote(s.origins[cmp.Or(get(s.node, "name"), s.node)], model.Value)
	}
	return s.text.quote(s.origins[s.at(k, path)], part)
}

// Position implements [model.Site].
func (s *site) Position(k engine.Kind, path string) source.Position {
	at, _ := s.Quote(k, path, model.Key)
	return at
}

// Origin implements [model.Site].
func (s *site) Origin(p *engine.Resolved, f engine.Field) model.Origin {
	from := model.OriginAt(s, p, f)
	if from.Layer != engine.LayerPlatformDefault {
		from.Expression = s.origins[s.at(p.Kind, p.Source(f).Key)].by
	}
	return from
}

// SetAt implements [model.Site].
func (s *site) SetAt(k engine.Kind) model.SetAt {
	at := model.SetAt{Kind: s.resource.Kind, Name: s.resource.Name, Path: s.containersPath + "[name=" + s.container.Name + "]." + s.shape.setAt(k)}
	if by := s.computedIn(s.at(k, "")); by != "" && len(s.probes[k]) > 0 {
		at.Note = "It is set, at least in part, by " + by + "."
	}
	return at
}

// Repair implements [model.Site]. What it would mend elsewhere, such as a quoted number, is no fault here.
func (*site) Repair(engine.Kind, func(engine.Code) bool) []string { return nil }
