package profile_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/invopop/jsonschema"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/format/operator/profiles"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/internal/testkit/schema"
	"github.com/probesmith/probesmith/probe/engine"
)

type node = jsonschema.Schema

func ofType(name string) *node { return &node{Type: name} }

func oneOfWords[T ~string](words ...T) *node {
	n := ofType("string")
	for _, word := range words {
		n.Enum = append(n.Enum, string(word))
	}
	return n
}

// customSchema describes the types that are not written as their fields suggest.
func customSchema(t reflect.Type) *node {
	condition := &node{AnyOf: []*node{ofType("string"), ofType("boolean"), {Ref: "#/$defs/Expression"}}}
	types := engine.HandlerTypes()
	switch t {
	case reflect.TypeFor[profile.Template]():
		return &node{Ref: "#/$defs/Workload"}
	case reflect.TypeFor[profile.Condition]():
		return condition
	case reflect.TypeFor[profile.ProbeConditions]():
		byProbe := &node{Type: "object", PropertyNames: oneOfWords("liveness", "readiness", "startup"), AdditionalProperties: condition}
		return &node{AnyOf: []*node{condition, byProbe}}
	case reflect.TypeFor[jsontext.Value]():
		return &node{}
	case reflect.TypeFor[corev1.Probe](), reflect.TypeFor[engine.Handler]():
		return &node{Type: "object", Description: "Written as in a pod's probe."}
	case reflect.TypeFor[intstr.IntOrString]():
		return &node{AnyOf: []*node{ofType("integer"), ofType("string")}}
	case reflect.TypeFor[profile.HandlerMode]():
		return oneOfWords(append([]profile.HandlerMode{profile.HandlerFixed}, profile.HandlerModes...)...)
	case reflect.TypeFor[profile.Verification]():
		return oneOfWords(profile.VerifiedByRunning, profile.VerifiedByReading)
	case reflect.TypeFor[engine.HandlerType]():
		return oneOfWords(types[:]...)
	case reflect.TypeFor[engine.Settings]():
		numbers := engine.NumberFields()
		return &node{Type: "object", PropertyNames: oneOfWords(numbers[:]...), AdditionalProperties: &node{Ref: "#/$defs/engine.Setting"}}
	}
	return nil
}

// allowExpressions lets an expression, or a null that takes back a merged key, stand for each value below a schema.
func allowExpressions(n *node) {
	orExpression := func(value *node) *node {
		allowExpressions(value)
		either := &node{Description: value.Description, AnyOf: []*node{value, {Ref: "#/$defs/Expression"}}}
		value.Description = ""
		return either
	}
	if n.Items != nil {
		n.Items = orExpression(n.Items)
	}
	if n.AdditionalProperties != nil && n.AdditionalProperties != jsonschema.FalseSchema {
		n.AdditionalProperties = orExpression(n.AdditionalProperties)
	}
	for pair := n.Properties.Oldest(); pair != nil; pair = pair.Next() {
		pair.Value = orExpression(pair.Value)
	}
}

// inWorkloads leads the reflector to the types that a workload is made of.
type inWorkloads struct {
	Workload profile.Workload
	Setting  engine.Setting
}

var schemaFile = testkit.Root("docs", "profile.schema.json")

func TestGeneratedSchema(t *testing.T) {
	folders := []string{"internal/format/operator/profile", "probe/engine"}
	root := schema.Of[profile.Profile](t, customSchema, folders...)
	for name, definition := range schema.Of[inWorkloads](t, customSchema, folders...).Definitions {
		allowExpressions(definition)
		root.Definitions[name] = definition
	}
	expression := &node{Type: "object", Properties: jsonschema.NewProperties(), AdditionalProperties: jsonschema.FalseSchema}
	expression.Properties.Set("cel", ofType("string"))
	expression.Required = []string{"cel"}
	root.Definitions["Expression"] = &node{Description: "A value that CEL works out, or none.", AnyOf: []*node{expression, ofType("null")}}
	root.Properties.Value("apiVersion").Const = profile.APIVersion
	root.Properties.Value("kind").Const = profile.Kind
	testkit.Generated(t, schemaFile, schema.Text(t, root))
}

func TestTheSchemaTakesEveryBuiltInProfileAndFindsMistakes(t *testing.T) {
	validate := schema.Validator(t, schemaFile)
	for _, name := range profiles.Files() {
		testkit.Equal(t, name, nil, validate(string(profiles.Text(name))))
	}
	testkit.Equal(t, "a small profile", nil, validate(shopProfile))
	for old, wrong := range map[string]string{
		"paths:":        "path:",
		"settings: {}":  "settings: {handler: Swaps}",
		"plural: shops": "",
		"name: web":     "name: {cell: spec.name}",
	} {
		testkit.Equal(t, wrong+" is refused", true, validate(strings.Replace(shopProfile, old, wrong, 1)) != nil)
	}
}
