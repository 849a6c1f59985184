package gitops

import (
	"path/filepath"
	"slices"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/checkout"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// repository finds the files of the repository on disk that an object is in.
type repository struct {
	in *format.Input
	// near is the file that the search starts from. It is nil if the input has no file on disk.
	near *format.File
}

// repositoryAround takes the file of an object. One that comes out of a build is not on disk, so the first file that is stands in.
func repositoryAround(in *format.Input, file *format.File) repository {
	isOnDisk := func(file *format.File) bool { return file != nil && filepath.IsAbs(file.Real) }
	if isOnDisk(file) {
		return repository{in: in, near: file}
	}
	if i := slices.IndexFunc(in.All, isOnDisk); i >= 0 {
		return repository{in: in, near: in.All[i]}
	}
	return repository{in: in}
}

// rootWith returns the folder that a path in the repository starts from. It is false if the path is not there.
func (r repository) rootWith(path string) (checkout.Root, bool) {
	if r.near == nil {
		return "", false
	}
	return checkout.RootWith(r.in, filepath.Dir(r.near.Real), path)
}

// shown returns an absolute path as the user would write it.
func (r repository) shown(path string) string {
	fromFile, _ := filepath.Rel(filepath.Dir(r.near.Real), path)
	return filepath.Join(filepath.Dir(r.near.Name), fromFile)
}

// localFolder is the folder in the repository that a release installs.
type localFolder struct {
	root checkout.Root
	// path is absolute.
	path string
}

func isChart(folder string) bool { return source.IsRegular(filepath.Join(folder, "Chart.yaml")) }

// UsedCharts returns the real paths of the charts in the repository that the input's objects install.
func UsedCharts(in *format.Input) (paths []string) {
	for _, o := range catalogOf(in).objects {
		repo := repositoryAround(in, o.file)
		spec := document.Get(o.root, "spec")
		if o.kind == "HelmRelease" {
			spec = document.Get(spec, "chart", "spec")
		}
		if folder := localFluxChart(repo, spec, o.namespace); folder != nil {
			paths = append(paths, source.RealPath(folder.path))
		}
		for _, s := range argoSourcesOf(repo, o.root) {
			if s.hasLocalChart() {
				paths = append(paths, source.RealPath(s.folder.path))
			}
		}
	}
	return paths
}
