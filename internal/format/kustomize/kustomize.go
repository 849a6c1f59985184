// Package kustomize reads what kustomizations do to their files, without building them, and restates edits as patches.
package kustomize

import (
	"cmp"
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Format is kustomizations.
type Format struct{}

// Name implements [format.Format].
func (Format) Name() string { return "kustomizations" }

// Wants implements [format.Format].
func (Format) Wants(fileName string) bool { return isKustomization(fileName) }

// Claims implements [format.Format].
func (Format) Claims(file *format.File) bool { return isKustomization(file.Name) }

func isKustomization(path string) bool { return slices.Contains(fileNames, filepath.Base(path)) }

// reading is a [format.Builder].
type reading struct {
	format.NoUnits
	// layers returns, by a file's real path, what each build does to it.
	layers func() map[string][]layers
}

// Read implements [format.Format].
func (Format) Read(in *format.Input) format.Reading {
	var coverage format.Coverage
	var all []*kustomization
	folders := map[string]bool{}
	for _, file := range in.Files {
		k, err := parse(file.File)
		if err != nil {
			// A kustomization in a chart's folder is no part of the chart, so the chart's entry among the unread does not cover it.
			coverage.AddUnparsed(&format.File{File: file.File}, err)
			continue
		}
		all = append(all, k)
		folders[filepath.Dir(file.Real)] = true
	}
	isRead := func(path string) bool { return folders[path] || in.WasOpened(path) }
	for _, k := range all {
		coverage.Unread = append(coverage.Unread, k.unread(isRead)...)
	}
	return &reading{
		NoUnits: format.NoUnits(coverage),
		layers:  sync.OnceValue(func() map[string][]layers { return layersByFile(all, isRead) }),
	}
}

func (r *reading) BuildsOf(pod *model.Pod) (builds []model.Build) {
	for _, l := range r.layers()[source.RealPath(pod.Position.File)] {
		build := model.Build{
			File:    l.top,
			Subject: pod.Subject,
			Lock:    l.lock,
			Patches: l.patchesOf(cmp.Or(pod.Resource, pod.Workload)),
		}
		build.PodLabels = labels.Merge(pod.PodLabels, l.podLabels)
		if l.namespace != "" && !probeyaml.HasPlaceholder(l.namespace) {
			build.Namespace = l.namespace
		}
		builds = append(builds, build)
	}
	return builds
}
