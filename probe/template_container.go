package probe

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/probesmith/probesmith/probe/engine"
)

// containerList is one of the three lists of containers in a pod's spec.
type containerList struct {
	key  string
	role engine.Role
}

var containerLists = [...]containerList{
	{key: "initContainers", role: engine.RoleInit},
	{key: "containers", role: engine.RoleApp},
	{key: "ephemeralContainers", role: engine.RoleEphemeral},
}

// containerPatch is the probes that a patch has for one container.
type containerPatch struct {
	name string
	role engine.Role
	// path leads to the container in the patch.
	path *field.Path
	// probes is indexed by [Kind]. It has nil for a probe that the patch does not mention.
	probes [kindCount]*probePatch
}

// takeProbes moves the probes out of a patch.
func takeProbes(patch object) ([]containerPatch, field.ErrorList) {
	var taken []containerPatch
	var errs field.ErrorList
	spec, _ := patch["spec"].(object)
	for _, list := range containerLists {
		items, _ := spec[list.key].([]any)
		for i, item := range items {
			fields, _ := item.(object)
			name, _ := fields["name"].(string)
			container := containerPatch{
				name: name,
				role: list.role,
				path: field.NewPath("spec", list.key).Index(i),
			}
			errs = append(errs, container.takeProbes(fields)...)

			hasProbes := container.probes != [kindCount]*probePatch{}
			if !hasProbes || fields[patchDirective] == "delete" {
				continue
			}
			// One dash too many in YAML puts a probe into a list item of its own.
			if fields["name"] == nil {
				const detail = "a probe must be in the same list item as its container's name"
				errs = append(errs, field.Required(container.path.Child("name"), detail))
			}
			taken = append(taken, container)
		}
	}
	return taken, errs
}

// takeProbes moves the probes out of one container's fields. Any other key that ends in "probe" is a misspelt one.
func (p *containerPatch) takeProbes(fields object) field.ErrorList {
	var errs field.ErrorList
	for key, value := range fields {
		if !strings.HasSuffix(strings.ToLower(key), "probe") {
			continue
		}
		delete(fields, key)
		k, known := engine.ParseKind(key)
		if !known {
			errs = append(errs, unknownField(p.path, key))
			continue
		}
		patch, faults := readProbePatch(value, p.path.Child(key))
		p.probes[k] = patch
		errs = append(errs, faults...)
	}
	return errs
}

// findIn returns the address of the container that the patch is for, or nil.
func (p *containerPatch) findIn(template *corev1.PodTemplateSpec) *corev1.Container {
	if p.role == engine.RoleInit {
		return findContainer(template.Spec.InitContainers, p.name)
	}
	return findContainer(template.Spec.Containers, p.name)
}

// apply changes the container's probes in merged, which is base with the rest of the patch applied.
func (p *containerPatch) apply(base, merged *corev1.PodTemplateSpec) field.ErrorList {
	if p.role == engine.RoleEphemeral {
		return field.ErrorList{field.Forbidden(p.path, "an ephemeral container may not have probes")}
	}
	target := p.findIn(merged)
	// For a misspelt name, the merge has added a container with no image.
	if target == nil || (target.Image == "" && p.findIn(base) == nil) {
		return field.ErrorList{field.NotFound(p.path.Child("name"), p.name)}
	}

	container := engine.NewContainer(target, p.role)
	container.HostNetwork = merged.Spec.HostNetwork
	var plan containerPlan
	var steps stepsByKind
	for _, k := range engine.Kinds() {
		patch := p.probes[k]
		if patch == nil {
			continue
		}
		patch.clearIn(container.Probes[k])
		steps[k] = patch.override.step()
		plan.addStep(k, steps[k], p.path.Child(k.Key()))
	}
	var result Result
	plan.apply(container, target, &result)

	// What the API server would refuse is an error, also if the base had it or a null brought it about.
	for i := range result.Diagnostics {
		d := &result.Diagnostics[i]
		if d.Rejected && d.Cause.Step == nil {
			d.Severity = engine.SeverityError
			d.Cause = steps[d.Kind].Source(d.Path)
		}
	}
	return result.Errors()
}
