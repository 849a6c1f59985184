package engine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// object is a JSON object, in the form in which strategicpatch takes it.
type object = map[string]any

// MergePodTemplate returns base with a strategic merge patch, in JSON or YAML,
// applied. For everything but probes it is apimachinery's merge. In a probe:
//
//   - a handler of another type evicts the old one, and inherits its port and host;
//   - "$patch: replace" replaces the probe, and "$patch: delete" or null removes it;
//   - null, or a key left out of "$retainKeys", returns a field to its default.
//
// An unknown field, a zero period, timeout or threshold, a probe that is not
// there to change, and an invalid result are errors that name the field. They
// come as one [k8s.io/apimachinery/pkg/util/errors.Aggregate] of [*field.Error].
func MergePodTemplate(base *corev1.PodTemplateSpec, patch []byte) (*corev1.PodTemplateSpec, error) {
	if base == nil {
		base = &corev1.PodTemplateSpec{}
	}
	if len(bytes.TrimSpace(patch)) == 0 {
		return base.DeepCopy(), nil
	}
	var changes object
	patch, err := yaml.ToJSON(patch)
	if err == nil {
		err = utiljson.Unmarshal(patch, &changes)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the patch: %w", err)
	}

	probes, errs := takeProbes(changes)
	if len(errs) > 0 {
		return nil, errs.ToAggregate()
	}
	merged, err := strategicMerge(base, changes)
	if err != nil {
		return nil, fmt.Errorf("merging the patch: %w", err)
	}
	for i := range probes {
		errs = append(errs, probes[i].apply(base, merged)...)
	}
	if len(errs) > 0 {
		return nil, errs.ToAggregate()
	}
	return merged, nil
}

func strategicMerge(base *corev1.PodTemplateSpec, patch object) (merged *corev1.PodTemplateSpec, err error) {
	// strategicpatch panics on some malformed patches, such as a merge key that is a map.
	defer func() {
		if cause := recover(); cause != nil {
			merged, err = nil, fmt.Errorf("malformed patch: %v", cause)
		}
	}()
	var tree object
	if err := recode(base, &tree); err != nil {
		return nil, err
	}
	if tree, err = strategicpatch.StrategicMergeMapPatch(tree, patch, corev1.PodTemplateSpec{}); err != nil {
		return nil, err
	}
	merged = &corev1.PodTemplateSpec{}
	return merged, recode(tree, merged)
}

func recode[From, To any](from From, to *To) error {
	text, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return utiljson.Unmarshal(text, to)
}

// containerPatch is the probes that a patch has for one container.
type containerPatch struct {
	list, name string
	path       *field.Path
	probes     [kindCount]*probePatch
}

// takeProbes moves the probes out of a patch.
func takeProbes(patch object) (taken []containerPatch, errs field.ErrorList) {
	spec, _ := patch["spec"].(object)
	for _, list := range [...]string{"initContainers", "containers", "ephemeralContainers"} {
		items, _ := spec[list].([]any)
		for i, item := range items {
			container, _ := item.(object)
			name, _ := container["name"].(string)
			c := containerPatch{list: list, name: name, path: field.NewPath("spec", list).Index(i)}
			for key, value := range container {
				if !strings.HasSuffix(strings.ToLower(key), "probe") {
					continue
				}
				delete(container, key)
				if k, ok := ParseKind(key); ok {
					var faults field.ErrorList
					c.probes[k], faults = readProbePatch(value, c.path.Child(key))
					errs = append(errs, faults...)
				} else {
					errs = append(errs, unknownKey(c.path, key))
				}
			}
			if c.probes != [kindCount]*probePatch{} && container["$patch"] != "delete" {
				taken = append(taken, c)
			}
		}
	}
	slices.SortFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Field, b.Field) })
	return taken, errs
}

func (p *containerPatch) find(template *corev1.PodTemplateSpec) (*corev1.Container, Role) {
	containers, role := template.Spec.Containers, RoleApp
	if p.list == "initContainers" {
		containers, role = template.Spec.InitContainers, RoleInit
	}
	if i := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == p.name }); i >= 0 {
		return &containers[i], role
	}
	return nil, role
}

// apply changes the container in merged.
func (p *containerPatch) apply(base, merged *corev1.PodTemplateSpec) field.ErrorList {
	if p.list == "ephemeralContainers" {
		return field.ErrorList{field.Forbidden(p.path, "an ephemeral container may not have probes")}
	}
	target, role := p.find(merged)
	// The merge adds a container for a misspelt name.
	if known, _ := p.find(base); target == nil || (known == nil && target.Image == "") {
		return field.ErrorList{field.NotFound(p.path.Child("name"), p.name)}
	}
	c := NewContainer(target, role)
	c.HostNetwork = merged.Spec.HostNetwork
	var a application
	for k, patch := range p.probes {
		if patch != nil {
			patch.clear(c.Probes[k])
			a.addStep(Kind(k), patch.override.step(), p.path.Child(Kind(k).Key()))
		}
	}
	var result Result
	steps := slices.Clone(a.steps)
	a.run(c, target, &result)
	// What the API server would refuse is an error, also if the base had it or a null brought it about.
	for i := range result.Diagnostics {
		if d := &result.Diagnostics[i]; d.Rejected && d.Cause.Step == nil {
			step := steps[slices.IndexFunc(steps, func(s *Step) bool { return s.Kind == d.Kind })]
			d.Severity, d.Cause = SeverityError, step.source(d.Path)
		}
	}
	return result.Errors()
}
