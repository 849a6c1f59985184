package probe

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

// The directives of a strategic merge patch that this package acts on itself.
const (
	patchDirective      = "$patch"
	retainKeysDirective = "$retainKeys"
)

// MergePodTemplate returns base with a strategic merge patch, in JSON or YAML,
// applied. For everything but probes it is apimachinery's merge. In a probe:
//
//   - a handler of another type evicts the old one, and inherits its port and host;
//   - "$patch: replace" replaces the probe, and "$patch: delete" or null removes it;
//   - null, or a key left out of "$retainKeys", returns a field to its default.
//
// An unknown field, a zero period, timeout or threshold, a probe that is not
// there to change, and an invalid result are errors.
//
// The patch starts at the pod template, with "metadata" and "spec". A part that
// is nested wrongly, such as "containers" at the top or a probe on the pod's
// spec, is an error too, where apimachinery would drop it.
//
// These errors name the field, and come as one
// [k8s.io/apimachinery/pkg/util/errors.Aggregate] of [*field.Error].
func MergePodTemplate(base *corev1.PodTemplateSpec, patch []byte) (*corev1.PodTemplateSpec, error) {
	if base == nil {
		base = &corev1.PodTemplateSpec{}
	}
	if len(bytes.TrimSpace(patch)) == 0 {
		return base.DeepCopy(), nil
	}
	changes, err := decodePatch(patch)
	if err != nil {
		return nil, fmt.Errorf("reading the patch: %w", err)
	}

	// The probes are taken out first, so that apimachinery merges only the rest.
	containers, errs := takeProbes(changes)
	errs = append(errs, findMisplaced(changes)...)
	if len(errs) > 0 {
		slices.SortStableFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Field, b.Field) })
		return nil, errs.ToAggregate()
	}
	merged, err := strategicMerge(base, changes)
	if err != nil {
		return nil, fmt.Errorf("merging the patch: %w", err)
	}
	for i := range containers {
		errs = append(errs, containers[i].apply(base, merged)...)
	}
	if len(errs) > 0 {
		return nil, errs.ToAggregate()
	}
	return merged, nil
}

func decodePatch(patch []byte) (object, error) {
	text, err := yaml.ToJSON(patch)
	if err != nil {
		return nil, err
	}
	var changes object
	err = utiljson.Unmarshal(text, &changes)
	return changes, err
}

func strategicMerge(base *corev1.PodTemplateSpec, patch object) (merged *corev1.PodTemplateSpec, err error) {
	// strategicpatch panics on some malformed patches, such as a merge key that is a map.
	defer func() {
		cause := recover()
		if cause != nil {
			merged = nil
			err = fmt.Errorf("malformed patch: %v", cause)
		}
	}()

	var tree object
	err = convertByJSON(base, &tree)
	if err != nil {
		return nil, err
	}
	tree, err = strategicpatch.StrategicMergeMapPatch(tree, patch, corev1.PodTemplateSpec{})
	if err != nil {
		return nil, err
	}
	merged = &corev1.PodTemplateSpec{}
	err = convertByJSON(tree, merged)
	return merged, err
}

func convertByJSON[From, To any](from From, to *To) error {
	text, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return utiljson.Unmarshal(text, to)
}
