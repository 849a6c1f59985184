package tfconfig

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

const lockFile = ".terraform.lock.hcl"

// startsAsHCL matches blanks and comments, and then the head of a block.
var startsAsHCL = lazy.Regexp(`\A(?s:\s|(?:#|//)[^\n]*\n|/\*.*?\*/)*` +
	`(?:(?:resource|variable|provider|data|module|output)\s+"|(?:terraform|locals)\s*\{)`)

// IsConfiguration goes by a file's name, and for standard input by how it starts.
func IsConfiguration(file *source.File) bool {
	if file.Name == source.StdinName {
		return startsAsHCL().Match(file.Text[:min(len(file.Text), 1<<16)])
	}
	return IsConfigurationName(file.Name)
}

// IsConfigurationName reports whether a name ends in .tf or .tofu, with or without .json after that.
func IsConfigurationName(name string) bool {
	_, extension := splitName(strings.ToLower(name))
	return extension == ".tf" || extension == ".tofu"
}

// splitName returns "main" and ".tf" for both "infra/main.tf" and "main.tf.json".
func splitName(name string) (stem, extension string) {
	name = strings.TrimSuffix(filepath.Base(name), ".json")
	extension = filepath.Ext(name)
	return strings.TrimSuffix(name, extension), extension
}

func isJSON(name string) bool { return strings.HasSuffix(name, ".json") }

// isUnnamedJSON reports whether a variable file is JSON although its name does not say so, as a pipe's does not.
func isUnnamedJSON(file *source.File) bool {
	isNamedAsHCL := IsConfigurationName(file.Name) || strings.HasSuffix(file.Name, ".tfvars")
	return !isNamedAsHCL && bytes.HasPrefix(bytes.TrimSpace(file.Text), []byte("{"))
}

func isOverride(name string) bool {
	stem, _ := splitName(name)
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

// isShadowed reports whether OpenTofu reads a .tofu file in the place of a .tf file. names are those of its folder, sorted.
func isShadowed(name string, names []string) bool {
	stem, extension := splitName(name)
	twin := stem + ".tofu"
	if isJSON(name) {
		twin += ".json"
	}
	_, hasTwin := slices.BinarySearch(names, twin)
	return hasTwin && extension == ".tf"
}

// automaticVarFiles returns the variable files that Terraform reads unasked, in its order. names are sorted.
func automaticVarFiles(names []string) []string {
	var first, later []string
	for _, name := range names {
		switch withoutJSON := strings.TrimSuffix(name, ".json"); {
		case withoutJSON == "terraform.tfvars":
			first = append(first, name)
		case strings.HasSuffix(withoutJSON, ".auto.tfvars"):
			later = append(later, name)
		}
	}
	return append(first, later...)
}
