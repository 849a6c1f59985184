package probe

import (
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/probesmith/probesmith/probe/engine"
)

// containerPlan gathers the changes to one container, and hands them to the engine.
type containerPlan struct {
	defaults   *Defaults
	parameters map[string]int64
	steps      []*engine.Step
}

func (p *containerPlan) addChange(change *Change) {
	if change.Defaults != nil {
		p.defaults = change.Defaults
	}
	if len(change.Parameters) > 0 {
		if p.parameters == nil {
			p.parameters = map[string]int64{}
		}
		maps.Copy(p.parameters, change.Parameters)
	}
	if change.Overrides == nil {
		return
	}
	steps := change.Overrides.steps()
	for _, k := range engine.Kinds() {
		if steps[k] != nil {
			p.addStep(k, steps[k], change.Path.Child(k.Key()))
		}
	}
}

// addStep aims a step at a probe. path is where its override stands in the user's resource.
func (p *containerPlan) addStep(k Kind, step *engine.Step, path *field.Path) {
	if step == nil {
		return
	}
	step.Kind = k
	step.Layer = LayerWritten
	step.Path = path
	p.steps = append(p.steps, step)
}

// apply resolves the container, puts its probes into target, and adds what happened to result.
func (p *containerPlan) apply(container *engine.Container, target *corev1.Container, result *Result) {
	container.Parameters = p.parameters
	p.applyDefaults(container, result)

	valid := make([]*engine.Step, 0, len(p.steps))
	for _, step := range p.steps {
		dropNumbersOutOfRange(container, step, result)
		faults := step.Rule.Validate(step.Kind)
		for _, fault := range faults {
			fault.Container = container.Name
			result.addError(fault, step)
		}
		if len(faults) == 0 {
			valid = append(valid, step)
		}
	}

	resolution := engine.Resolve(nil, container, valid...)
	result.Diagnostics = append(result.Diagnostics, resolution.Diagnostics...)
	for _, step := range resolution.Missed {
		missed := engine.Diagnostic{
			Code:      engine.CodeUnmatched,
			Container: container.Name,
			Kind:      step.Kind,
			Message:   fmt.Sprintf("there is no %s probe to change", step.Kind),
			Hint:      "only a handler with its port or command can add one",
		}
		result.addError(missed, step)
	}
	for _, k := range engine.Kinds() {
		*k.In(target) = resolution.After[k].WithOwnerDefaults()
	}
	result.containers = append(result.containers, resolvedContainer{name: container.Name, probes: resolution.After})
}

// applyDefaults gives the container the operator's defaults, unless they contradict themselves.
func (p *containerPlan) applyDefaults(container *engine.Container, result *Result) {
	if p.defaults == nil {
		return
	}
	mistakes := p.defaults.Validate()
	if len(mistakes) > 0 {
		wrong := engine.Diagnostic{
			Code:      engine.CodeInvalidValue,
			Container: container.Name,
			Message:   "the operator's defaults are wrong: " + mistakes.ToAggregate().Error(),
		}
		result.addError(wrong, &engine.Step{})
		return
	}
	container.Defaults = p.defaults

	// A declared default beats the number in the base.
	for _, k := range engine.Kinds() {
		base := container.Probes[k]
		if base == nil {
			continue
		}
		for _, f := range engine.NumberFields() {
			setting := p.defaults.For(k).Of(f)
			if setting.Default != 0 || setting.Derive.From != "" {
				base.Timing = base.Without(f)
			}
		}
	}
}

// dropNumbersOutOfRange takes such numbers out of a step, so that the rest of
// it can apply. A resource that was stored before its schema had bounds may hold them.
func dropNumbersOutOfRange(container *engine.Container, step *engine.Step, result *Result) {
	for _, fault := range container.CheckNumbers(step.Kind, step.Rule.Timing) {
		step.Rule.Timing = step.Rule.Without(fault.Field)
		fault.Hint = "the default applies"
		result.addError(fault, step)
	}
}
