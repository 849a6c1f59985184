package lint

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

// draft is a finding of the current container, before findings with the same cause are merged.
type draft struct {
	model.Finding
	rule   *Rule
	kind   engine.Kind
	offers []override
}

// finish turns the drafts into findings, one for each cause.
func (c *check) finish() {
	drafts := c.drafts
	c.drafts = nil
	if adapt := c.container.AdaptFinding; adapt != nil {
		drafts = slices.DeleteFunc(drafts, func(d *draft) bool { return !adapt(d.kind, &d.Finding) })
	}
	if len(drafts) > 1 {
		all := slices.Clone(drafts)
		drafts = slices.DeleteFunc(drafts, func(d *draft) bool { return slices.ContainsFunc(all, d.followsFrom) })
	}
	for len(drafts) > 0 {
		first := drafts[0]
		same := []*draft{first}
		drafts = slices.DeleteFunc(drafts[1:], func(d *draft) bool {
			isSame := d.rule == first.rule && d.rule.spansProbes && d.Message == first.Message && !d.Rejected
			if isSame {
				same = append(same, d)
			}
			return isSame
		})
		c.findings = append(c.findings, c.merge(same))
	}
}

// followsFrom reports whether another finding about the same probe says more, so that this one would only repeat it.
func (d *draft) followsFrom(other *draft) bool {
	return d.kind == other.kind && d.Severity != engine.SeverityError && slices.Contains(other.rule.covers, d.Rule)
}

// merge turns drafts with the same message about several probes into one finding, the most severe. Its fix settles them all.
func (c *check) merge(same []*draft) model.Finding {
	gravest := same[max(0, slices.IndexFunc(same, func(d *draft) bool { return d.Severity != engine.SeverityInfo }))]
	f := gravest.Finding
	var others []string
	var settings override
	isSettled := true
	for _, d := range same {
		if d.kind != gravest.kind && !slices.Contains(others, d.Probe) {
			others = append(others, d.Probe)
		}
		own := c.chooseOverride(d)
		isSettled = isSettled && own != nil
		for _, setting := range own {
			if !slices.Contains(settings, setting) {
				settings = append(settings, setting)
			}
		}
	}
	if others != nil {
		f.Notes = append(f.Notes, "the same holds for "+strings.Join(others, " and "))
	}
	f.ValuesKey = c.valuesKey(gravest)
	if isSettled {
		c.addFix(&f, settings)
	}
	return f
}

// valuesKey returns the value of a chart behind a finding, or "". Several containers may share it.
func (c *check) valuesKey(d *draft) string {
	if !c.pod.Assembled || c.probes[d.kind] == nil {
		return ""
	}
	field := engine.Field(d.Field)
	if !field.IsNumber() {
		field = engine.FieldHandler
	}
	return c.container.Origin(c.probes[d.kind], field).End().ValuesKey
}
