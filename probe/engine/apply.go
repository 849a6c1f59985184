package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Change is what an operator and its user want of one container's probes. All
// fields but Container may be left out.
type Change struct {
	// Container names a container or a sidecar of the pod template.
	Container string
	// Defaults are the operator's. They beat the numbers in the base, so that what is declared is what runs.
	Defaults *Defaults
	// Parameters holds the values that the derivations in Defaults start from. Zero is absent.
	Parameters map[string]int64
	// Overrides are the user's.
	Overrides Set
	// Path is where Overrides stands in the user's resource, for the errors.
	Path *field.Path
}

// ApplyToTemplate returns a copy of base with the changes applied. Several
// changes to one container are merged, and a later one wins field by field.
//
// The copy can always be used. A number outside its range gives the operator's
// default, any other refused override leaves its probe at the defaults, and
// the result reports both as errors.
func ApplyToTemplate(base *corev1.PodTemplateSpec, changes ...Change) (*corev1.PodTemplateSpec, Result) {
	template := base.DeepCopy()
	if template == nil {
		template = &corev1.PodTemplateSpec{}
	}
	var result Result
	each := func(containers []corev1.Container, role Role) {
		for i := range containers {
			target := &containers[i]
			var a application
			for j := range changes {
				if changes[j].Container == target.Name {
					a.add(&changes[j])
				}
			}
			if a.changes > 0 {
				c := NewContainer(target, role)
				c.HostNetwork = template.Spec.HostNetwork
				a.run(c, target, &result)
			}
		}
	}
	each(template.Spec.InitContainers, RoleInit)
	each(template.Spec.Containers, RoleApp)
	for i := range changes {
		named := func(c corev1.Container) bool { return c.Name == changes[i].Container }
		if spec := &template.Spec; !slices.ContainsFunc(spec.Containers, named) && !slices.ContainsFunc(spec.InitContainers, named) {
			result.noContainer(changes[i].Container, changes[i].Path, slices.Concat(spec.InitContainers, spec.Containers)...)
		}
	}
	return template, result
}

// ApplyToContainer is [ApplyToTemplate] for one container. A change need not name it.
func ApplyToContainer(base *corev1.Container, changes ...Change) (*corev1.Container, Result) {
	target := base.DeepCopy()
	if target == nil {
		target = &corev1.Container{}
	}
	var result Result
	var a application
	for i := range changes {
		if name := changes[i].Container; name != "" && name != target.Name {
			result.noContainer(name, changes[i].Path, *target)
		} else {
			a.add(&changes[i])
		}
	}
	a.run(NewContainer(target, RoleApp), target, &result)
	return target, result
}

// ApplyToProbe is [ApplyToTemplate] for one probe, where nil is an absent one,
// and path is where the override stands. It cannot see the container's ports,
// so it does not check a port's name, and cannot turn one into gRPC's number.
func ApplyToProbe(k Kind, base *corev1.Probe, defaults *Defaults, override Overrider, path *field.Path) (*corev1.Probe, Result) {
	var result Result
	target := &corev1.Container{}
	slot := k.In(target)
	if slot == nil {
		result.fail(Diagnostic{Code: CodeUnmatched, Message: "there is no such kind of probe"}, &Step{Path: path})
		return base.DeepCopy(), result
	}
	*slot = base
	a := application{defaults: defaults}
	if override != nil {
		a.addStep(k, override.step(), path)
	}
	c := NewContainer(target, RoleApp)
	c.portsUnknown = true
	a.run(c, target, &result)
	return *slot, result
}

// application gathers the changes to one container.
type application struct {
	changes    int
	defaults   *Defaults
	parameters map[string]int64
	steps      []*Step
}

func (a *application) add(change *Change) {
	a.changes++
	if change.Defaults != nil {
		a.defaults = change.Defaults
	}
	if len(change.Parameters) > 0 {
		if a.parameters == nil {
			a.parameters = map[string]int64{}
		}
		maps.Copy(a.parameters, change.Parameters)
	}
	if change.Overrides != nil {
		for k, step := range change.Overrides.steps() {
			if step != nil {
				a.addStep(Kind(k), step, change.Path.Child(Kind(k).Key()))
			}
		}
	}
}

func (a *application) addStep(k Kind, step *Step, path *field.Path) {
	if step != nil {
		step.Kind, step.Layer, step.Path = k, LayerWritten, path
		a.steps = append(a.steps, step)
	}
}

// run resolves the container, and puts its probes into target.
func (a *application) run(c *Container, target *corev1.Container, result *Result) {
	c.Defaults, c.Parameters = a.defaults, a.parameters
	if a.defaults != nil {
		if mistakes := a.defaults.Validate(); len(mistakes) > 0 {
			result.fail(Diagnostic{Code: CodeInvalidValue, Container: c.Name, Message: "the operator's defaults are wrong: " + mistakes.ToAggregate().Error()}, &Step{})
			c.Defaults = nil
		}
	}
	for k, base := range c.Probes {
		if base == nil || c.Defaults == nil {
			continue
		}
		for _, f := range NumberFields() {
			if s := c.Defaults.setting(Kind(k), f); s.Default != 0 || s.Derive.From != "" {
				base.Timing = base.Without(f)
			}
		}
	}

	steps := slices.DeleteFunc(a.steps, func(step *Step) bool { return !result.admit(c, step) })
	resolution := Resolve(nil, c, steps...)
	result.Diagnostics = append(result.Diagnostics, resolution.Diagnostics...)
	for _, step := range resolution.Missed {
		result.fail(Diagnostic{
			Code: CodeUnmatched, Container: c.Name, Kind: step.Kind,
			Message: fmt.Sprintf("there is no %s probe to change", step.Kind), Hint: "only a handler with its port or command can add one",
		}, step)
	}
	for k, after := range resolution.After {
		*Kind(k).In(target) = after.withOwnerDefaults()
	}
	result.containers = append(result.containers, resolvedContainer{c.Name, resolution.After})
}

// admit reports whether a step can be applied. It takes out of the step each
// number that is out of range, as one stored before the schema had bounds may be.
func (r *Result) admit(c *Container, step *Step) bool {
	ranges := checker{Resolved: Resolved{Kind: step.Kind, platform: kubernetes, container: c}}
	for _, f := range NumberFields() {
		if value, set := step.Rule.Get(f); set {
			ranges.checkNumber(f, string(f), value)
		}
	}
	for _, d := range ranges.faults {
		step.Rule.Timing = step.Rule.Without(d.Field)
		d.Hint = "the default applies"
		r.fail(d, step)
	}
	faults := step.Rule.Validate(step.Kind)
	for _, d := range faults {
		d.Container = c.Name
		r.fail(d, step)
	}
	return len(faults) == 0
}

func (r *Result) fail(d Diagnostic, step *Step) {
	d.Severity, d.Cause = SeverityError, step.source(d.Path)
	r.Diagnostics = append(r.Diagnostics, d)
}

func (r *Result) noContainer(name string, path *field.Path, present ...corev1.Container) {
	var names []string
	for i := range present {
		names = append(names, present[i].Name)
	}
	r.fail(Diagnostic{
		Code: CodeUnmatched, Container: name,
		Message: fmt.Sprintf("there is no container %q", name), Hint: "the containers are: " + strings.Join(names, ", "),
	}, &Step{Path: path})
}
