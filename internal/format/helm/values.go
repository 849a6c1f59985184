package helm

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

type node = document.Node

// values are as Helm has them: what JSON decodes to.
type values = map[string]any

func copyValues(from values) values {
	copied, _ := copyValue(from).(values)
	return copied
}

func copyValue(value any) any {
	switch value := value.(type) {
	case values:
		copied := make(values, len(value))
		for key, child := range value {
			copied[key] = copyValue(child)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = copyValue(item)
		}
		return copied
	}
	return value
}

// valueAt returns nil for a key that is not set.
func valueAt(value any, key document.Path) any {
	for _, step := range key {
		if list, isList := value.([]any); isList && step.InList && step.Index < len(list) {
			value = list[step.Index]
		} else if table, isTable := value.(values); isTable && !step.InList {
			value = table[step.Key]
		} else {
			return nil
		}
	}
	return value
}

// setValue makes the tables on the way to a key. It does nothing if something else is in the way.
func setValue(all values, key document.Path, value any) {
	last := len(key) - 1
	if last > 0 && !key[last].InList && valueAt(all, key[:last]) == nil {
		setValue(all, key[:last], values{})
	}
	switch parent := valueAt(all, key[:last]).(type) {
	case values:
		if !key[last].InList {
			parent[key[last].Key] = value
		}
	case []any:
		if key[last].InList && key[last].Index < len(parent) {
			parent[key[last].Index] = value
		}
	}
}

// walkValues calls visit for each value below one, in the order of the keys, and goes on into it if visit returns true.
// visit must not keep the key.
func walkValues(value any, key document.Path, visit func(key document.Path, value any) bool) {
	enter := func(step document.Step, child any) {
		if childKey := append(key, step); visit(childKey, child) { //nolint:gocritic // siblings share the path's array on purpose
			walkValues(child, childKey, visit)
		}
	}
	switch value := value.(type) {
	case values:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			enter(document.Step{Key: name}, value[name])
		}
	case []any:
		for i, item := range value {
			enter(document.Step{Index: i, InList: true}, item)
		}
	}
}

// isEmpty is true for what a template's "if" and "with" pass over, but for false.
func isEmpty(value any) bool {
	switch value := value.(type) {
	case values:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || value == "" || value == 0.0
}

// nodeOf returns a value as a tree for an edit.
func nodeOf(value any) *node {
	text, _ := json.Marshal(value) // values come from JSON
	n, _ := document.ParseValue(string(text))
	return document.Plain(n)
}

// valuesOfNode returns what Kubernetes makes of a map in an object.
func valuesOfNode(n *node) (values, error) {
	all := values{}
	if document.TypeOf(n) == document.Null {
		return all, nil
	}
	return all, json.Unmarshal([]byte(document.JSON(n)), &all)
}

// mentionsProbe reports whether some step of a path is named after a probe, or after health.
func mentionsProbe(path document.Path) bool {
	return slices.ContainsFunc(path, func(step document.Step) bool {
		name := strings.ToLower(step.Key)
		_, namesKind := clue.KindIn(name)
		return namesKind || strings.Contains(name, "probe") || strings.Contains(name, "health")
	})
}
