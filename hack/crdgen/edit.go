package main

import (
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

type props = apiextensionsv1.JSONSchemaProps

// edit changes the schema at a path, where "[]" is a list's items. It panics
// on a path that is not there, since the API's types and this program then disagree.
func edit(s *props, path string, change func(*props)) {
	if path == "" {
		change(s)
		return
	}
	key, rest, _ := strings.Cut(path, ".")
	if key == "[]" {
		edit(s.Items.Schema, rest, change)
		return
	}
	child, found := s.Properties[key]
	if !found {
		panic("the schema has no " + key)
	}
	edit(&child, rest, change)
	s.Properties[key] = child
}

func setPattern(s *props, path, pattern string) {
	edit(s, path, func(text *props) { text.Pattern = pattern })
}

// require adds a CEL rule.
func require(s *props, rule, message string) {
	s.XValidations = append(s.XValidations, apiextensionsv1.ValidationRule{Rule: rule, Message: message})
}

// anyOf and allOf join CEL conditions.
func anyOf(conditions ...string) string { return strings.Join(conditions, " || ") }

func allOf(conditions ...string) string { return strings.Join(conditions, " && ") }

// forbid refuses, in plain OpenAPI, an object that meets all the conditions.
func forbid(s *props, conditions ...condition) {
	var forbidden props
	for _, c := range conditions {
		forbidden.Required = append(forbidden.Required, c.key)
		if c.value == nil {
			continue
		}
		if forbidden.Properties == nil {
			forbidden.Properties = map[string]props{}
		}
		forbidden.Properties[c.key] = *c.value
	}
	s.AllOf = append(s.AllOf, props{Not: &forbidden})
}

// condition is met by an object that has a key, with a value that fits a schema. A nil schema fits every value.
type condition struct {
	key   string
	value *props
}

func has(key string) condition { return condition{key: key} }

func hasOneOf(key string, values ...string) condition {
	return condition{key: key, value: &props{Enum: enum(values...)}}
}

func hasEmptyObject(key string) condition {
	return condition{key: key, value: &props{MaxProperties: new(int64(0))}}
}

// hasNull works because no value gets past an empty "not", but the validator does not hold a null to it.
func hasNull(key string) condition {
	return condition{key: key, value: &props{Not: &props{}}}
}

func enum(values ...string) []apiextensionsv1.JSON {
	var all []apiextensionsv1.JSON
	for _, value := range values {
		all = append(all, apiextensionsv1.JSON{Raw: []byte(strconv.Quote(value))})
	}
	return all
}
