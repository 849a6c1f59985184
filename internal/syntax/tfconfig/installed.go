package tfconfig

import (
	"cmp"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/go-version"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

const defaultDataFolder = ".terraform"

// dataFolder returns where terraform init puts what it downloads, as a path from a root.
func dataFolder() string { return cmp.Or(os.Getenv("TF_DATA_DIR"), defaultDataFolder) }

// DataFolder returns the real path of the folder that terraform init has put modules in, or "" if it has not.
func (r *Root) DataFolder() string {
	if len(r.installed()) == 0 || filepath.IsAbs(dataFolder()) {
		return ""
	}
	return source.RealPath(filepath.Join(r.path, dataFolder()))
}

// installedModule is an entry of modules.json.
type installedModule struct {
	Key     string `json:"Key"`
	Source  string `json:"Source"`
	Version string `json:"Version"`
	Dir     string `json:"Dir"`
}

func (r *Root) readInstalled() map[string]installedModule {
	file, _ := r.beside(filepath.Join(dataFolder(), "modules", "modules.json"))
	var manifest struct {
		Modules []installedModule `json:"Modules"`
	}
	if file == nil || json.Unmarshal(file.Text, &manifest) != nil {
		return nil // the calls are then reported as unread
	}
	installed := map[string]installedModule{}
	for _, module := range manifest.Modules {
		installed[module.Key] = module
	}
	return installed
}

// satisfies reports whether the module is still what a call asks for. Terraform records a longer form of the source,
// so each word of the call's must be in that. Its subfolder and its query, such as a ref, must be in the call's in turn.
func (m installedModule) satisfies(address, versionConstraint string) bool {
	if !hasWordsOf(m.Source, address) || !hasWordsOf(address, selectorOf(m.Source)) {
		return false
	}
	constraint, err := version.NewConstraint(versionConstraint)
	if err != nil {
		return true
	}
	installed, err := version.NewVersion(m.Version)
	return err == nil && constraint.Check(installed)
}

func hasWordsOf(address, other string) bool {
	words := wordsOf(address)
	isMissing := func(word string) bool { return !slices.Contains(words, word) && !slices.Contains(words, word+".git") }
	return !slices.ContainsFunc(wordsOf(other), isMissing)
}

func wordsOf(address string) []string {
	if unescaped, err := url.PathUnescape(address); err == nil {
		address = unescaped
	}
	return strings.FieldsFunc(address, func(c rune) bool { return strings.ContainsRune(`/\:@?=&`, c) || unicode.IsSpace(c) })
}

// selectorOf returns the subfolder and the query of a module's source.
func selectorOf(address string) string {
	if _, afterScheme, hasScheme := strings.Cut(address, "://"); hasScheme {
		address = afterScheme
	}
	address, query, _ := strings.Cut(address, "?")
	_, subfolder, _ := strings.Cut(address, "//")
	return subfolder + "?" + query
}
