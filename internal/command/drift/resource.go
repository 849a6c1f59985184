package drift

import (
	"cmp"
	"fmt"

	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

// againstResource compares one probe, which may be absent, with what its resource asks and its CRD promises.
func againstResource(pod *model.Pod, c *model.Container, k engine.Kind, p *engine.Resolved) []model.Finding {
	b := operator.BindingOf(c.Site)
	if b == nil || b.Object == nil || b.Path(k) == "" {
		return nil
	}
	r := resourceComparison{binding: b, kind: k, resource: b.Ref.Kind + "/" + b.Ref.Name, podsHave: podsHave(pod)}
	actual := valuesOf(p)
	asked := b.Asked(k)
	if asked != nil && asked.Actions != nil && !p.HasHandler(&asked.Actions[0]) {
		r.notInPod(engine.FieldHandler, string(asked.Actions[0].Type), describeHandler(asked.Actions[:1]), actual[0])
	}
	for i, f := range comparedFields[1:] {
		got := actual[i+1]
		if b.Asks(k, f) {
			value, _ := asked.Get(f)
			r.compareNumber(f, string(f), value, got)
		} else if derived, set := b.Derived(k, f); set {
			r.compareNumber(f, "", derived, got)
		} else if p != nil {
			r.comparePromise(f, got)
		}
	}
	if site, isAssembled := c.Site.(model.AssembledSite); isAssembled {
		return site.Relocate(r.findings)
	}
	return r.findings
}

// podsHave returns the words that bring in an actual value.
func podsHave(pod *model.Pod) string {
	switch {
	case pod.Object.Kind == "": // a prediction
		return "the pods will have"
	case pod.IsPod():
		return "the pods have"
	}
	return "the pod template has"
}

// resourceComparison collects the findings for one probe.
type resourceComparison struct {
	binding *operator.Binding
	kind    engine.Kind
	// resource and podsHave are pieces of the messages.
	resource, podsHave string
	findings           []model.Finding
}

// compareNumber looks at a number that the resource sets, at a path in the stanza, or derives.
func (r *resourceComparison) compareNumber(f engine.Field, path string, asked int64, got model.Quantity) {
	if model.Number(asked) != got {
		r.notInPod(f, path, model.Number(asked), got)
	}
}

func (r *resourceComparison) notInPod(f engine.Field, path string, asked, got model.Quantity) {
	message := fmt.Sprintf("%s asks for %s %s, and %s %s", r.resource, f, asked, r.podsHave, got)
	found := finding(&settingNotInPod, message, asked, got)
	found.Field = string(f)
	found.Position, found.Excerpt = r.binding.Quote(r.kind, path, model.Value)
	r.findings = append(r.findings, found)
}

// comparePromise looks at a number that the resource does not set. The schema's default goes before the description's.
func (r *resourceComparison) comparePromise(f engine.Field, got model.Quantity) {
	place := r.binding.Promised(r.kind)
	if place == nil {
		return
	}
	promise := place.Numbers[f]
	promised := cmp.Or(promise.Default, promise.Described)
	if promised == nil || model.Number(*promised) == got {
		return
	}

	rule := &documentedDefaultDiffers
	path, isMissing := r.binding.MissingParent(r.kind)
	var claim string
	switch {
	case promise.Default == nil:
		claim = fmt.Sprintf("the CRD's description says that %s defaults to %d, but the default is in the code of %s, and",
			f, *promised, r.binding.Operator())
	case isMissing:
		rule = &defaultNeverApplies
		claim = fmt.Sprintf("the CRD's default of %d for %s never applies, because %s has no %s;", *promised, f, r.resource, path)
	default:
		claim = fmt.Sprintf("the CRD's default for %s is %d, and", f, *promised)
	}
	found := finding(rule, fmt.Sprintf("%s %s %s", claim, r.podsHave, got), model.Number(*promised), got)
	found.Field = string(f)
	found.Position = promise.Position
	if promise.Default == nil && r.binding.IsDocumented(r.kind) {
		found.Severity = engine.SeverityInfo // only the description is wrong, and the user cannot mend that
	}
	found.Hint = fmt.Sprintf("write the value that you want in %s at %s.%s; explain prints the command", r.resource, path, f)
	r.findings = append(r.findings, found)
}
