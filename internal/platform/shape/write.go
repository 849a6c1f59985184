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
	if changes := s.origins.Diff(s.Node, edited); changes != nil {
		s.wanted = edited
		s.resource.Source.Rewrite(s.Node, edited, changes)
	}
	return diagnostics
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
		return &model.Obstacle{Reason: "the container has several " + k.String() + " probes, or may have", Hint: "keep one"}
	}
	for _, change := range s.origins.Diff(s.Node, s.shape.Put(s.Node, k, s.first(k), after)) {
		by := s.origins.Overwrites(change)
		if by == "" {
			continue
		}
		what := cmp.Or(change.Key, "the probe")
		if change.Before == nil {
			return &model.Obstacle{
				Reason: what + " would be added to what comes from " + by + ", which is not edited",
				Hint:   "add it there, or leave this container out with --container",
			}
		}
		return &model.Obstacle{Reason: what + " is set by " + by + ", and is not overwritten", Hint: "change it there"}
	}
	return nil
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
