package tfconfig

import (
	"cmp"
	"encoding/json"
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

// satisfies reports whether the module is still what a call asks for. Terraform
// records a longer form of the source, so each word of the call's must be in it.
func (m installedModule) satisfies(address, versionConstraint string) bool {
	wordsOf := func(text string) []string {
		return strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(`/\:@?=&`, c) || unicode.IsSpace(c) })
	}
	recorded := wordsOf(m.Source)
	for _, word := range wordsOf(address) {
		if !slices.Contains(recorded, word) && !slices.Contains(recorded, word+".git") {
			return false
		}
	}
	constraint, err := version.NewConstraint(versionConstraint)
	if err != nil {
		return true
	}
	installed, err := version.NewVersion(m.Version)
	return err == nil && constraint.Check(installed)
}
