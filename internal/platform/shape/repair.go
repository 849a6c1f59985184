package shape

import (
	"cmp"
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/probe/engine"
)

// Repairer is a [Shape] in which some faults have one right answer.
type Repairer interface {
	// Repair returns a probe without those of the faults whose code is allowed, and the paths of their gaps. It does not change probe.
	Repair(probe *evaluated.Node, k engine.Kind, allowed func(engine.Code) bool) (fixed *evaluated.Node, paths []string)
}

// Repairs implements [model.Site]. It mends only what is written in the resource itself.
func (s *Site) Repairs(k engine.Kind, allowed func(engine.Code) bool) []model.Repair {
	repairer, repairs := s.shape.(Repairer)
	before := s.first(k)
	if !repairs || before == nil || evaluated.IsUnknown(before) {
		return nil
	}
	fixed, paths := repairer.Repair(before, k, allowed)
	if paths == nil || s.obstacle(k, fixed) != nil || s.follows(k, fixed) {
		return nil
	}
	apply := func() { s.rewrite(s.shape.Put(cmp.Or(s.wanted, s.Node), k, before, fixed)) }
	return []model.Repair{{Paths: paths, Apply: apply}}
}

// follows reports whether making a probe after would change a literal that an expression has its value from.
func (s *Site) follows(k engine.Kind, after *evaluated.Node) bool {
	follower, canFollow := s.resource.Source.(evaluated.Follower)
	return canFollow && slices.ContainsFunc(s.changesTo(k, after), follower.Follows)
}
