package main

import (
	"encoding/json"
	"os"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/probesmith/probesmith/api/v1alpha1"
)

// writeJSONSchema turns a CRD's schema into one for editors. That is for files, so it has none of a cluster's own limits.
func writeJSONSchema(path string, root *props) error {
	edit(root, "apiVersion", func(s *props) { s.Enum = enum(v1alpha1.APIVersion) })
	edit(root, "kind", func(s *props) { s.Enum = enum(v1alpha1.KindProbePolicy, v1alpha1.KindClusterProbePolicy) })
	standardise(root)
	root.Schema = "http://json-schema.org/draft-07/schema#"
	root.Title = "probesmith policy"
	root.Required = []string{"apiVersion", "kind", "metadata", "spec"}

	text, err := json.MarshalIndent(root, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o600)
}

// standardise takes out what only Kubernetes understands, and refuses unknown keys, at every depth.
func standardise(s *props) {
	s.XValidations = nil
	s.XIntOrString = false
	s.XListType = nil
	s.XListMapKeys = nil
	s.XMapType = nil
	s.MaxItems = nil
	s.Format = ""
	if s.Properties != nil {
		s.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{Allows: false}
	}
	for key := range s.Properties {
		edit(s, key, standardise)
	}
	if s.Items != nil {
		standardise(s.Items.Schema)
	}
}
