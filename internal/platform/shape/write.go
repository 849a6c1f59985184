package shape

import (
	"cmp"
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/probe/engine"
)

// Write implements [model.Site].
func (s *Site) Write(r *engine.Resolution) (diagnostics []engine.Diagnostic) {
	edited := s.Node
	for _, k := range engine.Kinds() {
		if !r.Changed(k) {
			continue
		}
		before, after := s.first(k), s.compose(r, k)
		if before != nil && after != nil && document.Equal(before, after) {
			r.After[k] = r.Before[k] // the platform has no other way to say it
			continue
		}
		if obstacle := s.obstacle(k, after); obstacle != nil {
			diagnostics = append(diagnostics, obstacle.Refusal(s.Container.Name, k, r.Cause(k, "")))
			continue
		}
		edited = s.shape.Put(edited, k, before, after)
		if s.Warn != nil {
			diagnostics = append(diagnostics, s.Warn(r, k, before, after)...)
		}
	}
	s.rewrite(edited)
	return diagnostics
}

// rewrite has the source note that the container is to become edited.
func (s *Site) rewrite(edited *evaluated.Node) {
	if changes := evaluated.Changes(s.resource.Source, s.Node, edited); changes != nil {
		s.wanted = edited
		s.resource.Source.Rewrite(s.Node, edited, changes)
	}
}

// compose returns a probe as it is to be written, or nil for one that is removed.
func (s *Site) compose(r *engine.Resolution, k engine.Kind) *evaluated.Node {
	if r.After[k] == nil {
		return nil
	}
	after := s.shape.Write(s.first(k), k, s.Container.Probes[k], &r.After[k].Written)
	step := r.After[k].Source(engine.FieldHandler).Step
	if step == nil {
		return after
	}
	if from, copies := engine.ParseKind(step.Rule.From); copies && s.first(from) != nil {
		return s.origins.Borrow(after, s.first(from))
	}
	return after
}

// obstacle says why a probe cannot become after, or returns nil.
func (s *Site) obstacle(k engine.Kind, after *evaluated.Node) *model.Obstacle {
	if len(s.Probes[k]) > 1 {
		return &model.Obstacle{
			Reason: "the container has several " + k.String() + " probes, or an unknown number",
			Hint:   "keep only one of them",
		}
	}
	for _, change := range s.changesTo(k, after) {
		if obstacle := evaluated.ObstacleTo(s.resource.Source, change); obstacle != nil {
			return obstacle
		}
	}
	return nil
}

// changesTo returns the changes that make a probe after.
func (s *Site) changesTo(k engine.Kind, after *evaluated.Node) []evaluated.Change {
	return evaluated.Changes(s.resource.Source, s.Node, s.shape.Put(s.Node, k, s.first(k), after))
}

// IsAsMeant reports whether the pod, read again after its edits, has the probes that were written.
func (p *Pod) IsAsMeant(reread *Pod) bool {
	return slices.EqualFunc(p.Sites, reread.Sites, (*Site).isAsMeant)
}

func (s *Site) isAsMeant(reread *Site) bool {
	for _, k := range engine.Kinds() {
		meant := s.shape.Find(cmp.Or(s.wanted, s.Node), k)
		if !slices.EqualFunc(meant, reread.Probes[k], document.Equal) {
			return false
		}
	}
	return true
}
