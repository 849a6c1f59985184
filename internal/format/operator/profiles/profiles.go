// Package profiles holds the built-in profiles, and an index of them. A run parses only the profiles of the kinds that it meets.
package profiles

import (
	"embed"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

//go:embed *.yaml
var files embed.FS

// Files returns the names of the profiles' files.
func Files() (names []string) {
	entries, _ := files.ReadDir(".")
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// Text returns the text of one of the [Files].
func Text(name string) []byte {
	text, _ := files.ReadFile(name)
	return text
}

type indexEntry struct{ group, kind, file string }

// Kinds returns the kinds that the files describe.
func Kinds() (kinds []schema.GroupKind) {
	for _, entry := range index {
		kinds = append(kinds, schema.GroupKind{Group: entry.group, Kind: entry.kind})
	}
	return kinds
}

// FileOf returns the file that describes a kind, or "".
func FileOf(group, kind string) string {
	if i := slices.IndexFunc(index, func(e indexEntry) bool { return e.kind == kind && e.group == group }); i >= 0 {
		return index[i].file
	}
	return ""
}
