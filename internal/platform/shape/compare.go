package shape

import (
	"cmp"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/probe/engine"
)

// Meant spells out what the platform is to get of the pod's probes, with the changes that have been noted.
// It is the same for two pods that only write them differently, as with a null for an absent value.
func (p *Pod) Meant() string {
	var text strings.Builder
	for _, s := range p.Sites {
		text.WriteString(s.spell(cmp.Or(s.wanted, s.Node)))
	}
	return text.String()
}

// spell takes a container in the site's shape.
func (s *Site) spell(container *evaluated.Node) string {
	lines := []string{document.TextAt(container, "name")}
	for _, k := range engine.Kinds() {
		for _, probe := range s.shape.Find(container, k) {
			lines = append(lines, k.String())
			if evaluated.IsUnknown(probe) {
				continue
			}
			written := s.shape.Read(probe, k)
			for _, gap := range written.Gaps {
				lines = append(lines, gap.Path)
			}
			written.Gaps = nil
			lines = append(lines, document.JSON(probeyaml.Write(nil, nil, written)))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

// IsRepeatedIn reports whether a tree has, at any depth, each of the pod's containers with the same name and probes.
func (p *Pod) IsRepeatedIn(tree *evaluated.Node) bool {
	isMissing := func(s *Site) bool { return !s.isRepeatedIn(tree, s.spell(s.Node)) }
	return len(p.Sites) > 0 && !slices.ContainsFunc(p.Sites, isMissing)
}

func (s *Site) isRepeatedIn(tree *evaluated.Node, spelt string) bool {
	if document.Get(tree, "name") != nil && s.spell(tree) == spelt {
		return true
	}
	return slices.ContainsFunc(tree.Content, func(child *evaluated.Node) bool { return s.isRepeatedIn(child, spelt) })
}
