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
	binding := operator.Of(e.container.Site)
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
		was := map[engine.Field]string{}
		if originals[k] != nil {
			original := e.probe(originals[k])
			for _, v := range slices.Concat(original.Handler, original.Numbers) {
				was[v.Field] = v.Text
			}
		}
		p := &shown.Probes[at]
		for _, values := range [][]report.Value{p.Handler, p.Numbers} {
			for i := range values {
				v := &values[i]
				id := traced.SetBy[v.Field]
				if id == "" || v.Source.Layer == engine.LayerPolicy { // a preview comes later
					continue
				}
				v.Source = model.Origin{Layer: engine.LayerPolicy, Original: was[v.Field]}
				v.Source.Kind, v.Source.Name, _ = strings.Cut(id, "/")
				if binding != nil && binding.Asks(k, v.Field) {
					notes = append(notes, fmt.Sprintf("%s hides the %s that %s/%s sets for %s, so changing it there has no effect", id, v.Field, binding.Ref.Kind, binding.Ref.Name, what))
				}
				if sentence := "What a policy sets is changed in that policy."; !slices.Contains(p.Meaning, sentence) {
					p.Meaning = append(p.Meaning, sentence)
				}
			}
		}
	}
	return notes
}
