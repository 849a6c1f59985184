// Package kustomize builds kustomizations and Flux Kustomizations with kustomize's own library, says which file
// sets each field of the result, and makes changes in those files or in a patch. It also restates edits as patches.
//
// A build starts from a plan of all the files that it will read (plan.go), which is checked before kustomize runs (guard.go).
// Each resource and patch is served with a stamp (stamp.go), so an object comes out with the list of its layers. Applying
// those again gives each field's place (replay.go). A change has several ways of being written (ways.go), and the
// best is kept whose new build is what was meant (prove.go). What cannot be built is read file by file (unbuilt.go).
package kustomize

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Format is kustomizations.
type Format struct {
	// Documents reads what is built.
	Documents documents.Format
}

// Name implements [format.Format].
func (Format) Name() string { return "kustomizations" }

// Wants implements [format.Format].
func (Format) Wants(fileName string) bool { return isKustomization(fileName) }

// Claims implements [format.Format].
func (Format) Claims(file *format.File) bool { return isKustomization(file.Name) }

// StandsFor implements [format.Assembler]. A kustomization stands for its folder.
func (Format) StandsFor(path string) string {
	if isKustomization(path) && source.IsRegular(path) {
		return filepath.Dir(path)
	}
	return path
}

func isKustomization(path string) bool { return slices.Contains(fileNames, filepath.Base(path)) }

// IsIn reports whether a folder has a kustomization.
func IsIn(folder string) bool {
	return slices.ContainsFunc(fileNames, func(name string) bool { return source.IsRegular(filepath.Join(folder, name)) })
}

func mayDefineBuild(file *format.File) bool {
	return isOnDisk(file) && (isKustomization(file.Name) || bytes.Contains(file.Text, []byte(fluxGroup)))
}

// Read implements [format.Format]. It builds at once, since only that tells which files are left to the other formats.
func (f Format) Read(in *format.Input) format.Reading {
	if !slices.ContainsFunc(in.All, mayDefineBuild) {
		return nil
	}
	s := newSchedule(in)
	s.buildAll()
	s.publishOutputs()
	return newReading(f.Documents, s)
}
