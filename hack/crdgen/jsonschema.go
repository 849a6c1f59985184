package main

import (
	"encoding/json"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/probesmith/probesmith/api/v1alpha1"
)

// jsonSchema returns a CRD's schema for editors. It is for files, so it has none of a cluster's own limits.
func jsonSchema(root *props) []byte {
	oneOf := func(s *props, values ...string) {
		for _, value := range values {
			s.Enum = append(s.Enum, apiextensionsv1.JSON{Raw: []byte(`"` + value + `"`)})
		}
	}
	edit(root, "apiVersion", func(s *props) { oneOf(s, v1alpha1.Group+"/v1alpha1") })
	edit(root, "kind", func(s *props) { oneOf(s, v1alpha1.KindProbePolicy, v1alpha1.KindClusterProbePolicy) })
	standardise(root)
	root.Schema, root.Title, root.Required = "http://json-schema.org/draft-07/schema#", "probesmith policy", []string{"apiVersion", "kind", "metadata", "spec"}
	text, err := json.MarshalIndent(root, "", "  ")
	check(err)
	return append(text, '\n')
}

func standardise(s *props) {
	s.XValidations, s.XIntOrString, s.XListType, s.XListMapKeys, s.XMapType, s.MaxItems, s.Format = nil, false, nil, nil, nil, nil, ""
	if s.Properties != nil {
		s.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{}
	}
	for key := range s.Properties {
		edit(s, key, standardise)
	}
	if s.Items != nil {
		standardise(s.Items.Schema)
	}
}
