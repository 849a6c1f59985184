package probetest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/probesmith/probesmith/probe"
)

// Migration describes one field of overrides in an operator's resource, and how
// the operator applies it before and after moving over to package probe.
type Migration struct {
	// Path leads to the overrides, as in "spec.services.*.overrides.deployment.spec.template".
	// A "*" stands for every key of an object, and a list on the way needs no index.
	Path string
	// Base is the pod template that the operator builds before it applies them.
	Base *corev1.PodTemplateSpec
	// Old is the operator's own merging. If it is nil, [StrategicMerge] is used.
	Old Apply
	// New is the merging that takes its place. If it is nil, [probe.MergePodTemplate] is used.
	New Apply
}

// Apply returns a pod template with the stored overrides, which are JSON, applied. It may change base.
type Apply func(base *corev1.PodTemplateSpec, stored []byte) (*corev1.PodTemplateSpec, error)

// StrategicMerge is the [Apply] of an operator that calls
// strategicpatch.StrategicMergePatch, and decodes the result into a new template.
func StrategicMerge(base *corev1.PodTemplateSpec, stored []byte) (*corev1.PodTemplateSpec, error) {
	return mergeInto(&corev1.PodTemplateSpec{}, base, stored)
}

// StrategicMergeOverBase is the [Apply] of an operator that decodes the result
// over the template that it started from, as Temporal's does. A key that the
// merge has removed then keeps its old value.
func StrategicMergeOverBase(base *corev1.PodTemplateSpec, stored []byte) (*corev1.PodTemplateSpec, error) {
	return mergeInto(base, base, stored)
}

func mergeInto(target, base *corev1.PodTemplateSpec, patch []byte) (*corev1.PodTemplateSpec, error) {
	original, err := json.Marshal(base)
	if err != nil {
		return nil, err
	}
	patched, err := strategicpatch.StrategicMergePatch(original, patch, corev1.PodTemplateSpec{})
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(patched, target)
	return target, err
}

// Comparison is the outcome of [CompareStored].
type Comparison struct {
	// Compared is the number of stored overrides that were found. If it is 0, check the migrations' paths.
	Compared int
	// Differences are in the order of the resources.
	Differences []Difference
}

// Difference is one way in which a stored override changes its meaning.
type Difference struct {
	// Resource is "namespace/name", or the name alone if the resource has no namespace.
	Resource string
	// Path leads to the override in the resource.
	Path string
	// Detail says what changes, as in "container service: livenessProbe.initialDelaySeconds changes from 150 to 0".
	// It gives the values of a probe's numbers only, since others may be secret.
	Detail string
}

// String returns the difference as one line.
func (d Difference) String() string {
	return d.Resource + ": " + d.Path + ": " + d.Detail
}

// CheckStored fails the test once for each difference that [CompareStored] finds
// in a file of resources. It also fails if the file has no override to compare.
func CheckStored(t testing.TB, path string, migrations ...Migration) {
	t.Helper()
	resources, err := os.ReadFile(path)
	if err != nil {
		t.Error(err)
		return
	}
	comparison, err := CompareStored(resources, migrations...)
	if err != nil {
		t.Errorf("%s: %v", path, err)
		return
	}
	if comparison.Compared == 0 {
		t.Errorf("%s has no override at the path of any migration", path)
	}
	for _, difference := range comparison.Differences {
		t.Error(difference)
	}
}

// CompareStored applies each stored override in the old way and in the new way,
// and lists how the pod templates differ. resources is YAML or JSON: a list, as
// from "kubectl get -o yaml", or a stream of resources.
func CompareStored(resources []byte, migrations ...Migration) (Comparison, error) {
	all, err := readResources(resources)
	if err != nil {
		return Comparison{}, fmt.Errorf("reading the resources: %w", err)
	}
	var comparison Comparison
	for _, r := range all {
		for _, migration := range migrations {
			for _, override := range findOverrides(r.text, strings.Split(migration.Path, "."), nil) {
				comparison.add(r.name, override, migration)
			}
		}
	}
	return comparison, nil
}

func (c *Comparison) add(resourceName string, override storedOverride, migration Migration) {
	c.Compared++
	for _, detail := range migration.compare(override.text) {
		c.Differences = append(c.Differences, Difference{
			Resource: resourceName,
			Path:     override.path.String(),
			Detail:   detail,
		})
	}
}

// compare returns a sentence for each way in which the old and the new merging differ on one override.
func (m Migration) compare(stored []byte) []string {
	if m.Old == nil {
		m.Old = StrategicMerge
	}
	if m.New == nil {
		m.New = probe.MergePodTemplate
	}
	if m.Base == nil {
		m.Base = &corev1.PodTemplateSpec{}
	}
	before, oldErr := m.Old(m.Base.DeepCopy(), stored)
	after, newErr := m.New(m.Base.DeepCopy(), stored)
	switch {
	case oldErr != nil && newErr != nil:
		return nil
	case oldErr != nil:
		return []string{"it was refused, and now applies"}
	case newErr != nil:
		return []string{"it is now refused: " + newErr.Error()}
	}
	return compareTemplates(before, after)
}

type resource struct {
	name string
	text json.RawMessage
}

func readResources(stream []byte) ([]resource, error) {
	const lookAhead = 4096 // bytes that the decoder reads to tell JSON from YAML
	decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(stream), lookAhead)
	var all []resource
	for {
		var document json.RawMessage
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		if err != nil {
			return nil, err
		}
		found, err := resourcesIn(document)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
}

// resourcesIn returns the items of a document that is a list, or else the document itself.
func resourcesIn(document json.RawMessage) ([]resource, error) {
	if len(document) == 0 {
		return nil, nil
	}
	var header struct {
		Metadata struct {
			Namespace string `json:"namespace"`
			Name      string `json:"name"`
		} `json:"metadata"`
		Items []json.RawMessage `json:"items"`
	}
	err := json.Unmarshal(document, &header)
	if err != nil {
		return nil, err
	}
	if header.Items == nil {
		name := strings.TrimPrefix(header.Metadata.Namespace+"/"+header.Metadata.Name, "/")
		return []resource{{name: name, text: document}}, nil
	}
	var all []resource
	for _, item := range header.Items {
		found, err := resourcesIn(item)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

type storedOverride struct {
	path *field.Path
	text json.RawMessage
}

// findOverrides returns the values at the end of keys, starting from a value that stands at path.
func findOverrides(value json.RawMessage, keys []string, path *field.Path) []storedOverride {
	if len(keys) == 0 {
		if string(value) == "null" {
			return nil
		}
		return []storedOverride{{path: path, text: value}}
	}

	// The value is a list, an object or neither, so at most one of these fills its target.
	var items []json.RawMessage
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(value, &items)
	_ = json.Unmarshal(value, &fields)

	var found []storedOverride
	for i, item := range items {
		found = append(found, findOverrides(item, keys, path.Index(i))...)
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if keys[0] == key || keys[0] == "*" {
			found = append(found, findOverrides(fields[key], keys[1:], path.Child(key))...)
		}
	}
	return found
}
