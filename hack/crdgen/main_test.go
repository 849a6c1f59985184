package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xeipuuv/gojsonschema"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/internal/testkit"
)

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// generate runs the program, and returns the finished CRD and the JSON Schema. Its input
// is made from the published JSON Schema, which has the same fields as controller-gen's output.
func generate(t *testing.T) (crd apiextensionsv1.CustomResourceDefinition, jsonSchema string) {
	t.Helper()
	const format = `{
		"metadata": {"annotations": {}},
		"spec": {"scope": "Namespaced", "versions": [{"schema": {"openAPIV3Schema": %s}}]}
	}`
	input := fmt.Sprintf(format, testkit.Read(t, testkit.Root("docs", "policy.schema.json")))
	inputPath := testkit.Write(t, filepath.Join(t.TempDir(), "crd.json"), input)
	schemaPath := filepath.Join(t.TempDir(), "schema.json")

	var template strings.Builder
	noError(t, run(&template, schemaPath, []string{inputPath}))
	noError(t, yaml.UnmarshalStrict([]byte(template.String()), &crd))
	return crd, testkit.Read(t, schemaPath)
}

// accepts validates YAML against a schema. It does not run CEL rules, which the tests with an API server do.
func accepts(t *testing.T, schema, document string) bool {
	t.Helper()
	text, err := yaml.YAMLToJSON([]byte(document))
	noError(t, err)
	result, err := gojsonschema.Validate(gojsonschema.NewStringLoader(schema), gojsonschema.NewBytesLoader(text))
	noError(t, err)
	return result.Valid()
}

func TestTheCRDRefusesWhatTheCommandLineDoes(t *testing.T) {
	crd, _ := generate(t)
	entry := crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties["containers"].Items.Schema
	entrySchema, err := json.Marshal(entry)
	noError(t, err)

	verdicts := map[string]bool{
		"livenessProbe: {$patch: delete}":                         true,
		"livenessProbe: {$patch: delete, periodSeconds: 1}":       false,
		"livenessProbe: {$patch: replace, strategy: Replace}":     true,
		"livenessProbe: {$patch: replace, strategy: Merge}":       false,
		"livenessProbe: {$patch: replace, exec: {command: [a]}}":  true,
		"livenessProbe: {$patch: replace, exec: {}}":              false,
		"readinessProbe: {successThreshold: 2}":                   true,
		"startupProbe: {successThreshold: 2}":                     false,
		"livenessProbe: {grpc: {port: 65535}}":                    true,
		"livenessProbe: {grpc: {port: 65536}}":                    false,
		"livenessProbe: {httpGet: {httpHeaders: [{name: X-A}]}}":  true,
		"livenessProbe: {httpGet: {httpHeaders: [{name: 'A:'}]}}": false,
	}
	for rule, want := range verdicts {
		testkit.Equal(t, rule, want, accepts(t, string(entrySchema), "name: web-*\n"+rule))
	}
	testkit.Equal(t, "a pattern that is not closed", false, accepts(t, string(entrySchema), "name: 'web-['"))
	testkit.Contains(t, string(entrySchema), "the entry overrides no probe", "timeoutSeconds and its bounds contradict one another")
	testkit.Equal(t, "the resource policy", "keep", crd.Annotations["helm.sh/resource-policy"])
}

func TestTheJSONSchemaHasNoneOfAClustersLimits(t *testing.T) {
	_, schema := generate(t)
	const policy = "{apiVersion: probesmith.dev/v1alpha1, kind: %s, metadata: {}, spec: {containers: [{name: a, livenessProbe: %s}]}}"

	testkit.Equal(t, "a host", true, accepts(t, schema, fmt.Sprintf(policy, "ClusterProbePolicy", "{tcpSocket: {host: db}}")))
	testkit.Equal(t, "a misspelt key", false, accepts(t, schema, fmt.Sprintf(policy, "ProbePolicy", "{period: 1}")))
	testkit.Equal(t, "another kind", false, accepts(t, schema, fmt.Sprintf(policy, "Pod", "{}")))
}

func TestStandardiseWorksAtEveryDepth(t *testing.T) {
	var got, want props
	noError(t, yaml.UnmarshalStrict([]byte(`
x-kubernetes-validations: [{rule: "true"}]
properties:
  list:
    maxItems: 64
    x-kubernetes-list-type: atomic
    items: {minimum: 1, format: int32, x-kubernetes-int-or-string: true}`), &got))
	noError(t, yaml.UnmarshalStrict([]byte("{additionalProperties: false, properties: {list: {items: {minimum: 1}}}}"), &want))

	standardise(&got)
	testkit.Equal(t, "the schema", want, got)
}

func TestABadInputIsNamedAndNothingIsPrinted(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing.yaml")
	notACRD := testkit.Write(t, filepath.Join(t.TempDir(), "deployment.yaml"), "spec: {replicas: 1}")
	for _, path := range []string{missing, notACRD} {
		var template strings.Builder
		err := run(&template, "", []string{path})
		testkit.Contains(t, fmt.Sprint(err), path)
		testkit.Equal(t, "the output", "", template.String())
	}
}
