package assembled

import (
	"cmp"
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// Hide makes unknown each field of a probe for which hiddenBy names something that may set it and cannot be read.
func (m *Manifests) Hide(hiddenBy func(Field) string) {
	for _, pod := range m.Unit.Pods {
		for _, c := range pod.Containers {
			if s, isOwn := c.Site.(*site); isOwn {
				s.hide(pod, hiddenBy)
			}
		}
	}
}

func (s *site) hide(pod *model.Pod, hiddenBy func(Field) string) {
	var causes [3]string
	for k, p := range engine.Resolve(nil, &s.container.Container).Before {
		if p == nil {
			continue
		}
		timings := engine.TimingFields()
		fields := timings[:]
		if len(p.Actions) == 1 {
			fields = slices.Concat(fields, p.Actions[0].Type.Fields())
		}
		for _, f := range fields {
			gap := engine.Gap{Path: pathOf(p, f), Field: f}
			by := hiddenBy(s.field(p.Kind, gap.Path))
			if by == "" || (f.IsOptional() && !p.Actions[0].Has(f)) {
				continue
			}
			if !f.IsNumber() {
				gap.Handler = p.Actions[0].Type
			}
			causes[k] = by
			s.hidden[k] = append(s.hidden[k], gap)
		}
		written := s.container.Probes[k]
		written.Gaps = slices.Concat(written.Gaps, s.hidden[k])
	}
	if by := cmp.Or(causes[:]...); by != "" {
		s.container.UnknownBy = func(k engine.Kind) string { return causes[k] }
		pod.Notes = append(pod.Notes, "values from "+by+" may change the probes of container "+s.container.Name)
	}
}

// Write lets a change take the place of a hidden value, which is no placeholder in the manifests.
func (s *site) Write(r *engine.Resolution) []engine.Diagnostic {
	for k, hidden := range s.hidden {
		if hidden == nil {
			continue
		}
		s.noteRevealed(r.After[k], hidden)
		written := s.container.Probes[k]
		gaps := written.Gaps
		written.Gaps = gaps[:len(gaps)-len(hidden)]
		defer func() { written.Gaps = gaps }()
	}
	return s.Site.Write(r)
}

// noteRevealed notes the hidden fields that a change has given a value. after is nil if the probe is removed.
func (s *site) noteRevealed(after *engine.Resolved, hidden []engine.Gap) {
	if after == nil {
		return
	}
	for _, gap := range hidden {
		if !slices.ContainsFunc(after.Gaps, func(left engine.Gap) bool { return left.Path == gap.Path }) {
			s.manifests.revealed = append(s.manifests.revealed, s.field(after.Kind, gap.Path))
		}
	}
}

// Confirmed returns the hidden fields that a change sets to the very value that the manifests have. The manifests
// do not change there, but the source must now set the field, so that it wins. Call [Manifests.Edit] first.
func (m *Manifests) Confirmed() (confirmed []Field) {
	if m.revealed == nil {
		return nil
	}
	meant, _ := Parse(&source.File{Text: m.Meant()})
	for _, f := range m.revealed {
		if after, isThere := f.In(meant); isThere && f.Value() != nil && after.Value() != nil && document.Equal(f.Value(), after.Value()) {
			confirmed = append(confirmed, f)
		}
	}
	return confirmed
}
