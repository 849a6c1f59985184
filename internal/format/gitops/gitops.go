// Package gitops renders the charts that Flux's HelmReleases and Argo CD's Applications install.
package gitops

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/format/helm"
	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

type node = document.Node

// installation is the work on one object.
type installation struct {
	object *manifest.Object
	draft  *document.Draft
	from   *documents.Reading
	in     *format.Input
	documents.Installation
}

func newInstallation(o *manifest.Object, draft *document.Draft, from *documents.Reading) *installation {
	i := &installation{object: o, draft: draft, from: from, in: from.Input()}
	i.IsWhole = true
	return i
}

// newRelease returns one that has what all have in common.
func (i *installation) newRelease(chart *helm.Chart) *helm.Release {
	return &helm.Release{Chart: chart, IsInstalled: true, Anchor: i.object.Doc.Position(i.object.Node)}
}

// ownerAt returns the object as the owner of the values at a path from the document's root.
func (i *installation) ownerAt(values document.Path) *helm.Owner {
	return &helm.Owner{Kind: i.object.Kind, Name: i.object.Name, ValuesPath: values[len(i.object.Path):]}
}

// render adds a release's pods. used holds the real paths of its files of values.
func (i *installation) render(release *helm.Release, used []string) {
	unit, err := release.Unit(i.from.Format(), i.in)
	if err != nil {
		i.fail(err)
		return
	}
	unit.Used = append(unit.Used, used...)
	i.Units = append(i.Units, unit)
}

// fail leaves the object to be read as it stands, which says what a chart that is elsewhere needs.
func (i *installation) fail(err error) {
	i.IsWhole = false
	if errors.Is(err, helm.ErrElsewhere) {
		return
	}
	i.Unread = append(i.Unread, model.Unread{
		Position: i.object.Doc.Position(i.object.Node),
		What:     i.object.Kind + "/" + i.object.Name,
		Cause:    helm.CauseOf(err),
	})
}

// pathOf leads from the document's root to a place in the object.
func (i *installation) pathOf(keys ...string) document.Path { return i.object.Path.Key(keys...) }

// near returns the file that paths in the repository are looked for from. An object that a build has made has none of its own.
func (i *installation) near() *format.File {
	if own := i.from.File(i.object); own != nil && filepath.IsAbs(own.Real) {
		return own
	}
	if at := slices.IndexFunc(i.in.All, func(file *format.File) bool { return filepath.IsAbs(file.Real) }); at >= 0 {
		return i.in.All[at]
	}
	return nil
}

// inRepository returns a path from the root of the repository that a file is in, as the user would write it, or "" if nothing is there.
// Outside git, the root is the nearest folder above the file that has such a path among the inputs. near may be nil.
func inRepository(in *format.Input, near *format.File, path string) string {
	if near == nil {
		return ""
	}
	folder := filepath.Dir(near.Real)
	roots := source.FoldersAbove(folder)
	repository := source.RepositoryRoot(folder)
	if repository != "" {
		roots = []string{repository}
	}
	for _, root := range roots {
		found := filepath.Join(root, filepath.FromSlash(path))
		realPath := source.RealPath(found)
		isAllowed := in.MayEdit(realPath) || (repository != "" && (realPath == repository || source.IsWithin(realPath, repository)))
		if _, err := os.Stat(found); err != nil || !isAllowed {
			continue
		}
		fromFile, _ := filepath.Rel(folder, found)
		return filepath.Join(filepath.Dir(near.Name), fromFile)
	}
	return ""
}

func isChart(folder string) bool {
	return folder != "" && source.IsRegular(filepath.Join(folder, "Chart.yaml"))
}

// UsedCharts returns the real paths of the charts in the repository that the input's objects install.
func UsedCharts(in *format.Input) (paths []string) {
	for _, o := range catalogOf(in).objects {
		for _, path := range slices.Concat(fluxChartPaths(o.root), argoChartPaths(o.root)) {
			if folder := inRepository(in, o.file, path); isChart(folder) {
				paths = append(paths, source.RealPath(folder))
			}
		}
	}
	return paths
}
