package schema_test

import (
	"fmt"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"github.com/probesmith/probesmith/probe"
	"github.com/probesmith/probesmith/probe/internal/expect"
	"github.com/probesmith/probesmith/probe/schema"
)

// In version v1, a map of lists leads to a set. The other versions do not have it.
const crdText = `
metadata: {name: pools.example.com}
spec:
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          properties:
            pools:
              additionalProperties:
                items:
                  properties:
                    livenessProbe:
                      properties:
                        initialDelaySeconds: {}
                        periodSeconds: {description: How often. Defaults to 10., default: 10}
                        timeoutSeconds: {maximum: 9}
                        successThreshold: {}
                        failureThreshold: {}
                        terminationGracePeriodSeconds: {}
                    readinessProbe:
                      properties:
                        grpc: {properties: {port: {x-kubernetes-int-or-string: true}}}
    - {name: v2, schema: {openAPIV3Schema: {}}}
    - {name: v3}
`

var pools = schema.Binding{
	Path: "pools",
	Defaults: &probe.Defaults{Liveness: probe.Settings{
		PeriodSeconds:                 probe.Setting{Default: 15, Max: 60},
		FailureThreshold:              probe.Setting{Derive: probe.Derivation{From: "spec.a|b"}},
		TerminationGracePeriodSeconds: probe.Setting{Unsupported: true},
	}},
}

func TestAnnotate(t *testing.T) {
	crd := expect.Decode[*apiextensionsv1.CustomResourceDefinition](t, crdText)
	annotated, err := schema.Annotate(crd, pools)
	expect.NoError(t, err)

	set := annotated.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["pools"].AdditionalProperties.Schema.Items.Schema
	want := expect.Decode[map[string]apiextensionsv1.JSONSchemaProps](t, `
initialDelaySeconds: {minimum: 0, description: "Defaults to 0. Allowed: 0 or more."}
periodSeconds: {minimum: 1, maximum: 60, description: "How often. Defaults to 15. Allowed: 1 to 60."}
timeoutSeconds: {minimum: 1, description: "Defaults to 1. Allowed: 1 or more."}
successThreshold: {minimum: 1, maximum: 1, description: "Defaults to 1. Allowed: only 1."}
failureThreshold: {minimum: 1, description: "Defaults to a value worked out from spec.a|b (3 if that is not set). Allowed: 1 or more."}`)
	expect.Equal(t, "the numbers", want, set.Properties["livenessProbe"].Properties)
	port := set.Properties["readinessProbe"].Properties["grpc"].Properties["port"]
	expect.Equal(t, "the longest name of a port", ptr.To[int64](15), port.MaxLength)
	expect.Equal(t, "the argument", expect.Decode[*apiextensionsv1.CustomResourceDefinition](t, crdText), crd)
}

func TestRulesAreLiftedOutOfAllOf(t *testing.T) {
	const format = "spec: {versions: [{schema: {openAPIV3Schema: {properties: {probes: {properties: {startupProbe: %s}}}}}}]}"
	const generated = "{allOf: [{x-kubernetes-validations: [{rule: a}]}, {x-kubernetes-validations: [{rule: b}]}, {required: [c]}]}"
	const repaired = "{x-kubernetes-validations: [{rule: b}, {rule: a}], allOf: [{required: [c]}]}"

	got, err := schema.AnnotateYAML([]byte(fmt.Sprintf(format, generated)), schema.Binding{Path: "probes"})
	expect.NoError(t, err)
	want, err := schema.AnnotateYAML([]byte(fmt.Sprintf(format, repaired)))
	expect.NoError(t, err)
	expect.Equal(t, "the CRD", string(want), string(got))
}

func TestAnnotatingTwiceChangesNothingMore(t *testing.T) {
	once, err := schema.AnnotateYAML([]byte(crdText), pools)
	expect.NoError(t, err)
	twice, err := schema.AnnotateYAML(once, pools)
	expect.NoError(t, err)

	expect.Equal(t, "the text", string(once), string(twice))
	if !strings.HasPrefix(string(once), "---\n") || strings.Contains(string(once), "status:") {
		t.Errorf("the text is not as controller-gen writes it:\n%s", once)
	}
}

func TestAnnotateRefuses(t *testing.T) {
	_, err := schema.Annotate(nil)
	expect.Contains(t, fmt.Sprint(err), "no CRD")

	_, err = schema.AnnotateYAML([]byte("kind: Deployment\nspec: {replicas: 1}"))
	expect.Contains(t, fmt.Sprint(err), "replicas")

	misspelt := schema.Binding{Path: "pool", Defaults: pools.Defaults}
	_, err = schema.AnnotateYAML([]byte(crdText), misspelt)
	expect.Contains(t, fmt.Sprint(err), "pools.example.com has no field pool.livenessProbe.initialDelaySeconds")

	setTakenForOneProbe := schema.Binding{Path: "pools", Only: ptr.To(probe.Liveness)}
	_, err = schema.AnnotateYAML([]byte(crdText), setTakenForOneProbe)
	expect.Contains(t, fmt.Sprint(err), "has no field pools.initialDelaySeconds")

	wrong := schema.Binding{Path: "pools", Defaults: expect.Decode[*probe.Defaults](t, "liveness: {periodSeconds: {min: 20}}")}
	_, err = schema.AnnotateYAML([]byte(crdText), wrong)
	expect.Contains(t, fmt.Sprint(err), "the defaults of pools")
	_, err = schema.UpdatePage([]byte(schema.TableStart+schema.TableEnd), wrong)
	expect.Contains(t, fmt.Sprint(err), "the defaults of pools")
}

func TestUpdatePageReplacesOnlyTheTable(t *testing.T) {
	page := "Before\n" + schema.TableStart + "\n| old |\n" + schema.TableEnd + "\nAfter\n"
	updated, err := schema.UpdatePage([]byte(page), pools)
	expect.NoError(t, err)

	want := strings.Join([]string{
		"Before",
		schema.TableStart,
		"",
		"| Field | Default | Allowed |",
		"|---|---|---|",
		"| `pools.livenessProbe.initialDelaySeconds` | 0 | 0 or more |",
		"| `pools.livenessProbe.periodSeconds` | 15 | 1 to 60 |",
		"| `pools.livenessProbe.timeoutSeconds` | 1 | 1 or more |",
		"| `pools.livenessProbe.successThreshold` | 1 | only 1 |",
		"| `pools.livenessProbe.failureThreshold` | a value worked out from spec.a\\|b (3 if that is not set) | 1 or more |",
		"",
		schema.TableEnd,
		"After",
		"",
	}, "\n")
	expect.Equal(t, "the page", want, string(updated))

	_, err = schema.UpdatePage([]byte("No table"), pools)
	expect.Contains(t, fmt.Sprint(err), "the page needs the lines")
}

func TestATableOfOneProbe(t *testing.T) {
	table, err := schema.Table(schema.Binding{
		Path:     "spec.check",
		Defaults: expect.Decode[*probe.Defaults](t, "startup: {failureThreshold: {derive: {from: spec.start, default: 300}}}"),
		Only:     ptr.To(probe.Startup),
	})
	expect.NoError(t, err)
	expect.Contains(t, table,
		"| `spec.check.failureThreshold` | a value worked out from spec.start (300 s if that is not set) |",
		"| `spec.check.terminationGracePeriodSeconds` | the pod's |",
	)
}
