package pipeline

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/probesmith/probesmith/internal/format/kustomize"
	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// folders knows what the folders above a file make of it: a part of a chart, or a kustomization's patch.
// It looks above the paths that were given, so that a file means the same however it is reached.
type folders struct {
	// charts holds, for each folder that has been looked at, the nearest chart at or above it, or "".
	charts map[string]string
	// patches holds each file that a kustomization in those folders lists, by its real path.
	patches map[string]*manifest.PatchUse
	// kustomizations holds that of each folder which has one.
	kustomizations map[string]*kustomize.Kustomization
}

func newFolders() *folders {
	return &folders{
		charts:         map[string]string{},
		patches:        map[string]*manifest.PatchUse{},
		kustomizations: map[string]*kustomize.Kustomization{},
	}
}

// visit looks at a real folder and those above it, and returns the chart that it is in, or "".
func (f *folders) visit(folder string) string {
	if chart, seen := f.charts[folder]; seen {
		return chart
	}
	chart := ""
	if parent := filepath.Dir(folder); parent != folder && !source.IsRepository(folder) {
		chart = f.visit(parent)
	}
	if _, err := os.Stat(filepath.Join(folder, chartFile)); err == nil {
		chart = folder
	}
	f.charts[folder] = chart
	if file := kustomize.FileIn(folder); file != nil {
		// One that does not parse is reported only if it is among the inputs.
		if k, err := kustomize.Read(file); err == nil {
			f.kustomizations[folder] = k
			f.addPatchesOf(k)
		}
	}
	return chart
}

const chartFile = "Chart.yaml"

func (f *folders) addPatchesOf(k *kustomize.Kustomization) {
	for _, patch := range k.Patches {
		use := f.patches[patch.Path]
		if use == nil {
			use = &manifest.PatchUse{}
			f.patches[patch.Path] = use
		}
		if patch.HasTarget && !slices.Contains(use.Targets, patch.TargetName) {
			use.Targets = append(use.Targets, patch.TargetName)
		}
	}
}
