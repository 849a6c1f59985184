// Package schema writes an operator's declared defaults into its CRD and its
// docs, so that neither can promise what the code does not do.
package schema

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/probe"
	"github.com/probesmith/probesmith/probe/engine"
)

// Binding ties a field of a resource to the declaration that governs it.
type Binding struct {
	// Path leads to a TimingSet or an OverrideSet, as in "spec.cache.probes". A list on the way needs no index.
	Path     string
	Defaults *probe.Defaults
	// Only says that Path leads to a single Timing or Override, for this kind of probe.
	Only *probe.Kind
}

func validate(bindings []Binding) error {
	for _, b := range bindings {
		errs := b.Defaults.Validate()
		if len(errs) > 0 {
			return fmt.Errorf("the defaults of %s: %w", b.Path, errs.ToAggregate())
		}
	}
	return nil
}

// Annotate gives each number, in every version of a CRD that has the path, its
// declared bounds and a description that ends in its real default. It also limits
// the length of a port's name.
//
// It removes any "default:" on a number. The API server applies one only where the
// parent object is present, and then stores it, so it outlives a change of mind.
func Annotate(crd *apiextensionsv1.CustomResourceDefinition, bindings ...Binding) (*apiextensionsv1.CustomResourceDefinition, error) {
	if crd == nil {
		return nil, errors.New("no CRD")
	}
	err := validate(bindings)
	if err != nil {
		return nil, err
	}
	crd = crd.DeepCopy()
	for _, b := range bindings {
		b.limitPortNames(crd)
		for _, n := range b.numbers() {
			found := n.annotateVersions(crd)
			if !found {
				return nil, fmt.Errorf("%s has no field %s", crd.Name, n.fullPath())
			}
		}
	}
	return crd, nil
}

// limitPortNames gives a maxLength to the port of each handler that the binding leads to. A Timing has none.
func (b Binding) limitPortNames(crd *apiextensionsv1.CustomResourceDefinition) {
	var handlers []*apiextensionsv1.JSONSchemaProps
	for _, k := range engine.Kinds() {
		for _, handlerType := range engine.HandlerTypes() {
			path := append(b.pathTo(k), string(handlerType))
			handlers = append(handlers, findInVersions(crd, path)...)
		}
	}
	for _, handler := range handlers {
		port, exists := handler.Properties["port"]
		if exists && port.XIntOrString {
			port.MaxLength = ptr.To[int64](engine.LongestPortName)
			handler.Properties["port"] = port
		}
	}
}

// annotateVersions annotates the number in every version that has it, and reports whether one does.
func (n *number) annotateVersions(crd *apiextensionsv1.CustomResourceDefinition) bool {
	found := false
	for _, probeSchema := range findInVersions(crd, n.probePath) {
		annotated := n.annotate(probeSchema.Properties)
		found = found || annotated
	}
	return found
}

// findInVersions returns the schema at the end of a path, from each version that has the path.
func findInVersions(crd *apiextensionsv1.CustomResourceDefinition, path []string) []*apiextensionsv1.JSONSchemaProps {
	var all []*apiextensionsv1.JSONSchemaProps
	for _, version := range crd.Spec.Versions {
		if version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
			continue
		}
		found := findObject(version.Schema.OpenAPIV3Schema, path)
		if found != nil {
			all = append(all, found)
		}
	}
	return all
}

// findObject returns the schema at the end of a path, or nil. It steps through lists and maps.
// The result is a copy that shares its Properties with the original.
func findObject(s *apiextensionsv1.JSONSchemaProps, path []string) *apiextensionsv1.JSONSchemaProps {
	switch {
	case s.Items != nil && s.Items.Schema != nil:
		return findObject(s.Items.Schema, path)
	case s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil:
		return findObject(s.AdditionalProperties.Schema, path)
	case len(path) == 0:
		return s
	}
	child, exists := s.Properties[path[0]]
	if !exists {
		return nil
	}
	return findObject(&child, path[1:])
}

// defaultsTo starts the part of a description that this package writes.
const defaultsTo = " Defaults to "

// annotate changes the number among the properties of a probe. It reports false if the number should be there and is not.
func (n *number) annotate(properties map[string]apiextensionsv1.JSONSchemaProps) bool {
	key := string(n.field)
	if n.setting.Unsupported {
		delete(properties, key)
		return true
	}
	property, exists := properties[key]
	if !exists {
		return false
	}
	meaning, _, _ := strings.Cut(" "+property.Description, defaultsTo)
	property.Description = strings.TrimSpace(meaning + defaultsTo + n.defaultText + ". Allowed: " + n.describeRange() + ".")
	property.Default = nil
	property.Minimum = ptr.To(float64(n.low))
	property.Maximum = nil
	if n.hasMaximum() {
		property.Maximum = ptr.To(float64(n.high))
	}
	properties[key] = property
	return true
}

// AnnotateYAML is [Annotate] for the text of one CRD, as controller-gen writes it.
func AnnotateYAML(text []byte, bindings ...Binding) ([]byte, error) {
	var crd apiextensionsv1.CustomResourceDefinition
	err := yaml.UnmarshalStrict(text, &crd)
	if err != nil {
		return nil, err
	}
	annotated, err := Annotate(&crd, bindings...)
	if err != nil {
		return nil, err
	}
	return Marshal(annotated)
}

// Marshal returns a CRD as controller-gen would write it, without a status.
func Marshal(crd *apiextensionsv1.CustomResourceDefinition) ([]byte, error) {
	text, err := yaml.Marshal(crd)
	if err != nil {
		return nil, err
	}
	// The keys are sorted, so the status comes last.
	withoutStatus, _, _ := bytes.Cut(text, []byte("\nstatus:\n"))
	return []byte("---\n" + string(withoutStatus) + "\n"), nil
}
