package kustomize

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format/checkout"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// leftOutByFlux are the YAML files that Flux leaves out of every source. It does so with the usual hidden ones too, such as
// .github and .sops.yaml. All hidden files count as left out here, since the walk reads or lists those that have a probe.
var leftOutByFlux = []string{".*", "appveyor.yml", "cloudbuild.yaml", "codeship-services.yml", "codeship-steps.yml"}

// manifestsIn returns the resources of the kustomization that Flux generates for a folder that has none:
// each YAML file at any depth, and each folder that has a kustomization in the place of its files.
func (s *store) manifestsIn(folder, repository string) (references []string) {
	var ignored source.Exclusions
	for _, above := range slices.Backward(source.FoldersAbove(folder)) {
		if source.IsWithin(above, repository) {
			ignored = withSourceIgnore(ignored, above)
		}
	}
	ignored = ignored.With(folder, leftOutByFlux...)
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, _ error) error {
		reference := "." + filepath.ToSlash(strings.TrimPrefix(path, folder))
		switch {
		case path == folder:
		case !entry.IsDir():
			if entry.Type().IsRegular() && checkout.IsYAML(path) && !ignored.Has(path) { // Flux's artifact has no links
				references = append(references, reference)
			}
		case strings.HasPrefix(entry.Name(), "."):
			return filepath.SkipDir
		case s.recipeIn(path) != nil && !ignored.Has(s.recipeIn(path).path):
			references = append(references, reference)
			return filepath.SkipDir
		default:
			ignored = withSourceIgnore(ignored, path)
		}
		return nil
	})
	return references
}

// withSourceIgnore adds the patterns of a real folder's .sourceignore, if it has one.
func withSourceIgnore(ignored source.Exclusions, folder string) source.Exclusions {
	file, err := source.OpenRegular(filepath.Join(folder, ".sourceignore"))
	if err != nil {
		return ignored
	}
	return ignored.With(folder, strings.Split(string(file.Text), "\n")...)
}
