// Package expect has the assertions of the library's tests. The library is also
// a module of its own, so its tests use nothing that it would not require anyway.
package expect

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// Decode reads YAML or JSON, and fails the test on an unknown field.
func Decode[T any](t testing.TB, text string) T {
	t.Helper()
	var value T
	err := yaml.UnmarshalStrict([]byte(text), &value)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return value
}

// JSON returns a value as JSON.
func JSON[T any](t testing.TB, value T) string {
	t.Helper()
	text, err := json.Marshal(value)
	NoError(t, err)
	return string(text)
}

// NoError ends the test if there is an error.
func NoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal fails the test if two values differ.
func Equal[T any](t testing.TB, what string, want, got T) {
	t.Helper()
	if !reflect.DeepEqual(want, got) {
		t.Errorf("%s:\nwant %s\n got %s", what, JSON(t, want), JSON(t, got))
	}
}

// Contains fails the test unless text holds each of the parts.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
