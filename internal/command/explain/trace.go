package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/probe/engine"
)

// credit names, as the source of their values, the policies that the webhook
// has applied to a container. It returns what else the reader should know.
func (e *explainer) credit(shown *report.Container, trace *admission.Trace) (notes []string) {
	originals := engine.Resolve(nil, trace.Original(&e.container.Container)).Before
	binding := operator.BindingOf(e.container.Site)
	for _, k := range engine.Kinds() {
		traced := trace.Probe(shown.Name, k)
		if traced == nil || traced.Rewritten {
			continue
		}
		what := fmt.Sprintf("the %s probe of container %s", k, shown.Name)
		at := slices.IndexFunc(shown.Probes, func(p report.Probe) bool { return p.Kind == k })
		if at < 0 {
			notes = append(notes, traced.SetBy[engine.FieldHandler]+" removed "+what)
			continue
		}
		for _, f := range creditProbe(&shown.Probes[at], traced.SetBy, e.textsOf(originals[k])) {
			if binding != nil && binding.Asks(k, f) {
				notes = append(notes, fmt.Sprintf("%s hides the %s that %s/%s sets for %s, so changing it there has no effect",
					traced.SetBy[f], f, binding.Ref.Kind, binding.Ref.Name, what))
			}
		}
	}
	return notes
}

// textsOf returns each value of a probe as it is shown. p may be nil.
func (e *explainer) textsOf(p *engine.Resolved) map[engine.Field]string {
	texts := map[engine.Field]string{}
	if p == nil {
		return texts
	}
	shown := e.probe(p)
	for _, v := range slices.Concat(shown.Handler, shown.Numbers) {
		texts[v.Field()] = v.Text()
	}
	return texts
}

// creditProbe gives each value that a policy has set that policy as its source, and returns those fields.
func creditProbe(p *report.Probe, setBy, originals map[engine.Field]string) (credited []engine.Field) {
	for _, values := range [][]report.Value{p.Handler, p.Numbers} {
		for i, v := range values {
			field := v.Field()
			isPreviewed := v.Source().Layer == engine.LayerPolicy // that comes later than the webhook
			if setBy[field] == "" || isPreviewed {
				continue
			}
			source := model.Origin{Layer: engine.LayerPolicy, Original: originals[field]}
			source.Kind, source.Name, _ = strings.Cut(setBy[field], "/")
			values[i] = report.NewValue(field, v.Text(), source)
			credited = append(credited, field)
		}
	}
	if credited != nil {
		p.Meaning = append(p.Meaning, "To change a value that a policy sets, edit that policy.")
	}
	return credited
}
