// Package schema makes the JSON Schemas of the formats that users write, from the Go types that read them.
package schema

import (
	"encoding/json"
	"path"
	"reflect"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"
	validator "github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/internal/testkit"
)

// Of returns the schema of a type. The comments in some folders, which are relative to the repository's root, become its descriptions.
// A type from another package than the first folder's is defined under its qualified name.
// custom may be nil, and may return nil for a type that needs no schema of its own.
func Of[T any](t *testing.T, custom func(reflect.Type) *jsonschema.Schema, folders ...string) *jsonschema.Schema {
	t.Helper()
	t.Chdir(testkit.Root())
	reflector := jsonschema.Reflector{Mapper: custom, Anonymous: true, ExpandedStruct: true}
	reflector.Namer = func(named reflect.Type) string {
		if pkg := path.Base(named.PkgPath()); named.Name() != "" && named.PkgPath() != "" && pkg != path.Base(folders[0]) {
			return pkg + "." + named.Name()
		}
		return named.Name()
	}
	for _, folder := range folders {
		if err := reflector.AddGoComments("github.com/probesmith/probesmith", folder); err != nil {
			t.Fatal(err)
		}
	}
	for key, comment := range reflector.CommentMap {
		text, _, _ := strings.Cut(comment, "\n+") // the markers for controller-gen
		reflector.CommentMap[key] = strings.ReplaceAll(text, "\n", " ")
	}
	return reflector.ReflectFromType(reflect.TypeFor[T]())
}

// Text returns a schema as the content of its file.
func Text(t *testing.T, s *jsonschema.Schema) string {
	t.Helper()
	text, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	return string(text) + "\n"
}

// Validator returns a function that checks a YAML text against the schema in a file.
func Validator(t *testing.T, file string) func(text string) error {
	t.Helper()
	compiled, err := validator.NewCompiler().Compile(file)
	if err != nil {
		t.Fatal(err)
	}
	return func(text string) error {
		var value any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			return err
		}
		return compiled.Validate(value)
	}
}
