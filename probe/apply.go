package probe

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/probesmith/probesmith/probe/engine"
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
	pod := &template.Spec
	var result Result
	for i := range pod.InitContainers {
		applyInPod(pod, &pod.InitContainers[i], engine.RoleInit, changes, &result)
	}
	for i := range pod.Containers {
		applyInPod(pod, &pod.Containers[i], engine.RoleApp, changes, &result)
	}
	for i := range changes {
		name := changes[i].Container
		if findContainer(pod.Containers, name) == nil && findContainer(pod.InitContainers, name) == nil {
			result.addMissingContainer(&changes[i], slices.Concat(pod.InitContainers, pod.Containers))
		}
	}
	return template, result
}

// applyInPod applies to one container of a pod the changes that name it.
func applyInPod(pod *corev1.PodSpec, target *corev1.Container, role engine.Role, changes []Change, result *Result) {
	var plan containerPlan
	isNamed := false
	for i := range changes {
		if changes[i].Container == target.Name {
			plan.addChange(&changes[i])
			isNamed = true
		}
	}
	if !isNamed {
		return
	}
	container := engine.NewContainer(target, role)
	container.HostNetwork = pod.HostNetwork
	plan.apply(container, target, result)
}

// findContainer returns the address of the container with a name, or nil.
func findContainer(containers []corev1.Container, name string) *corev1.Container {
	for i := range containers {
		if containers[i].Name == name {
			return &containers[i]
		}
	}
	return nil
}

// ApplyToContainer is [ApplyToTemplate] for one container. A change need not name it.
func ApplyToContainer(base *corev1.Container, changes ...Change) (*corev1.Container, Result) {
	target := base.DeepCopy()
	if target == nil {
		target = &corev1.Container{}
	}
	var result Result
	var plan containerPlan
	for i := range changes {
		change := &changes[i]
		if change.Container == "" || change.Container == target.Name {
			plan.addChange(change)
		} else {
			result.addMissingContainer(change, []corev1.Container{*target})
		}
	}
	plan.apply(engine.NewContainer(target, engine.RoleApp), target, &result)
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
		unknownKind := engine.Diagnostic{Code: engine.CodeUnmatched, Message: "there is no such kind of probe"}
		result.addError(unknownKind, &engine.Step{Path: path})
		return base.DeepCopy(), result
	}
	*slot = base

	plan := containerPlan{defaults: defaults}
	if override != nil {
		plan.addStep(k, override.step(), path)
	}
	container := engine.NewContainer(target, engine.RoleApp)
	container.PortsUnknown = true
	plan.apply(container, target, &result)
	return *slot, result
}
