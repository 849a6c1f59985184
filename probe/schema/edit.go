package schema

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"github.com/probesmith/probesmith/probe/engine"
)

type props = apiextensionsv1.JSONSchemaProps

// editInVersions changes the schema at the end of a path, in each version of a CRD that has the path.
func editInVersions(crd *apiextensionsv1.CustomResourceDefinition, path []string, change func(*props)) {
	for _, version := range crd.Spec.Versions {
		if version.Schema != nil && version.Schema.OpenAPIV3Schema != nil {
			edit(version.Schema.OpenAPIV3Schema, path, change)
		}
	}
}

// edit changes the schema at the end of a path, if there is one. It steps through lists and maps.
func edit(s *props, path []string, change func(*props)) {
	switch {
	case s.Items != nil && s.Items.Schema != nil:
		edit(s.Items.Schema, path, change)
	case s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil:
		edit(s.AdditionalProperties.Schema, path, change)
	case len(path) == 0:
		change(s)
	default:
		child, exists := s.Properties[path[0]]
		if exists {
			edit(&child, path[1:], change)
			s.Properties[path[0]] = child
		}
	}
}

// limitPortNames gives a maxLength to the port of each handler of an override. A Timing has no handlers.
func limitPortNames(override *props) {
	for _, handler := range engine.HandlerTypes() {
		edit(override, []string{string(handler), "port"}, func(port *props) {
			if port.XIntOrString {
				port.MaxLength = ptr.To[int64](engine.LongestPortName)
			}
		})
	}
}

// liftRulesOutOfAllOf is for a probe that has CEL rules from both its field and
// its type. controller-gen v0.14 and v0.15 put those under allOf, where the API
// server refuses them. Later versions join them, in the order used here.
func liftRulesOutOfAllOf(override *props) {
	var others []props
	for _, branch := range override.AllOf {
		hasOnlyRules := equality.Semantic.DeepEqual(branch, props{XValidations: branch.XValidations})
		if hasOnlyRules {
			override.XValidations = slices.Concat(branch.XValidations, override.XValidations)
		} else {
			others = append(others, branch)
		}
	}
	override.AllOf = others
}
