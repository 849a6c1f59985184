package shape

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// Site is the [model.Site] of a container.
type Site struct {
	Node      *evaluated.Node
	Container *model.Container
	// Probes holds those of each kind. The first counts.
	Probes [3][]*evaluated.Node
	// Warn, if set, returns the warnings about a change that can be written. before or after may be nil.
	Warn func(r *engine.Resolution, k engine.Kind, before, after *evaluated.Node) []engine.Diagnostic

	resource   *Resource
	containers *Containers
	shape      Shape
	origins    evaluated.Origins
	// wanted is what an edit is to make of Node, or nil.
	wanted *evaluated.Node
}

func newSite(r *Resource, containers *Containers, n *evaluated.Node) *Site {
	s := &Site{Node: n, resource: r, containers: containers, shape: containers.Shape, origins: r.Source.Origins()}
	s.Container = &model.Container{
		Container: engine.Container{Name: cmp.Or(evaluated.Text(evaluated.Get(n, "name")), UnknownName)},
		Site:      s,
		Image:     evaluated.Text(evaluated.Get(n, "image")),
		UnknownBy: s.unknownBy,
	}
	for _, k := range engine.Kinds() {
		s.Probes[k] = s.shape.Find(n, k)
		switch first := s.first(k); {
		case first == nil:
		case evaluated.IsUnknown(first):
			s.Container.Probes[k] = &engine.Written{Gaps: []engine.Gap{{}}} // a gap with no path hides the whole probe
		default:
			s.Container.Probes[k] = s.shape.Read(first, k)
		}
	}
	return s
}

// first returns the probe of a kind that counts, or nil.
func (s *Site) first(k engine.Kind) *evaluated.Node {
	if len(s.Probes[k]) == 0 {
		return nil
	}
	return s.Probes[k][0]
}

// unknownBy is [model.Container.UnknownBy].
func (s *Site) unknownBy(k engine.Kind) string {
	written := s.Container.Probes[k]
	if written == nil {
		return ""
	}
	i := slices.IndexFunc(written.Gaps, func(g engine.Gap) bool { return g.Code == "" })
	if i < 0 {
		return ""
	}
	return s.origins.ComputedIn(s.At(k, written.Gaps[i].Path))
}

func (s *Site) nameNode() *evaluated.Node { return cmp.Or(evaluated.Get(s.Node, "name"), s.Node) }

// At returns the node at a path from a probe, or the nearest above it.
func (s *Site) At(k engine.Kind, path string) *evaluated.Node {
	if s.first(k) == nil {
		return s.nameNode()
	}
	place, _ := document.Place{Value: s.first(k)}.Follow(document.ParsePath(s.shape.Locate(path)))
	return place.Value
}

// SetBy names what computes the value at a path from a probe, or returns "".
func (s *Site) SetBy(k engine.Kind, path string) string { return s.origins[s.At(k, path)].By }

// Quote implements [model.Site].
func (s *Site) Quote(k engine.Kind, path string, part model.Part) (source.Position, source.Excerpt) {
	switch part {
	case model.Name:
		return s.resource.Source.QuoteValue(s.nameNode())
	case model.Value:
		return s.resource.Source.QuoteValue(s.At(k, path))
	default:
		return s.resource.Source.QuoteKey(s.At(k, path))
	}
}

// Position implements [model.Site].
func (s *Site) Position(k engine.Kind, path string) source.Position {
	at, _ := s.Quote(k, path, model.Key)
	return at
}

// Origin implements [model.Site].
func (s *Site) Origin(p *engine.Resolved, f engine.Field) model.Origin {
	origin := model.OriginAt(s, p, f)
	if origin.Layer != engine.LayerPlatformDefault {
		origin.Expression = s.SetBy(p.Kind, p.Source(f).Key)
	}
	return origin
}

// SetAt implements [model.Site].
func (s *Site) SetAt(k engine.Kind) model.SetAt {
	at := model.SetAt{
		Kind: s.resource.AsWritten.Kind,
		Name: s.resource.AsWritten.Name,
		Path: s.containers.Path + "[name=" + s.Container.Name + "]." + s.shape.PathTo(k),
	}
	if s.Container.Name == "" {
		index := slices.Index(document.Items(s.containers.List), s.Node)
		at.Path = fmt.Sprintf("%s[%d].%s", s.containers.Path, index, s.shape.PathTo(k))
	}
	if by := s.origins.ComputedIn(s.first(k)); by != "" {
		at.Note = "It is set, at least in part, by " + by + "."
	}
	return at
}
