package assembled

import (
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// nestedSite is the site of a container that an object in the manifests installs, as a HelmRelease in an overlay does.
type nestedSite struct {
	model.Site
	manifests *Manifests
}

func (s *nestedSite) InOutput() model.Site { return s.Site }

func (s *nestedSite) CanWrite(r *engine.Resolution) bool { return model.CanWrite(s.Site, r) }

func (s *nestedSite) Relocate(findings []model.Finding) []model.Finding {
	return s.manifests.relocate(s.Site.(model.AssembledSite).Relocate(findings))
}

func (s *nestedSite) Position(k engine.Kind, path string) source.Position {
	return s.manifests.placeOf(s.Site.Position(k, path)).Position
}

func (s *nestedSite) Quote(k engine.Kind, path string, part model.Part) (source.Position, source.Excerpt) {
	at, excerpt := s.Site.Quote(k, path, part)
	if at.File != s.manifests.file.Name {
		return at, excerpt
	}
	place := s.manifests.placeOf(at)
	return place.Position, place.Excerpt
}

func (s *nestedSite) Origin(p *engine.Resolved, f engine.Field) model.Origin {
	origin := s.Site.Origin(p, f).End()
	if origin.File == s.manifests.file.Name {
		origin.From = linkTo(s.manifests.placeOf(source.Position{File: origin.File, Line: origin.Line, Column: origin.Column}), origin)
	}
	return origin
}
