package helm

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/helm/fetch"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// addMissing gives a chart, and each below it, the dependencies that its charts folder lacks.
func (l *Library) addMissing(root *Chart, c *chart.Chart, folder string, dependents []string) error {
	var vendored []string
	for _, sub := range c.Dependencies() {
		vendored = append(vendored, sub.Name())
		if err := l.addMissing(root, sub, filepath.Join(folder, folderOfSubchart(c, sub)), dependents); err != nil {
			return err
		}
	}
	for _, wanted := range c.Metadata.Dependencies {
		// Helm renders what is in the charts folder whatever its version. A chart may want two versions of another.
		isWanted := func(sub *chart.Chart) bool {
			return sub.Name() == wanted.Name && takesVersion(wanted, sub.Metadata.Version)
		}
		if slices.Contains(vendored, wanted.Name) || slices.ContainsFunc(c.Dependencies(), isWanted) {
			continue
		}
		if err := l.addDependency(root, c, wanted, folder, dependents); err != nil {
			return err
		}
	}
	return nil
}

func (l *Library) addDependency(root *Chart, c *chart.Chart, wanted *chart.Dependency, folder string, dependents []string) error {
	path, err := l.pathOfDependency(wanted, c, folder)
	if err != nil {
		root.standIn(c, wanted, err)
		return nil
	}
	sub, err := l.open(path, dependents)
	if err != nil {
		return err
	}
	_, isGiven := l.in.Charts.Paths[wanted.Name]
	if version := sub.Metadata.Version; !isGiven && !takesVersion(wanted, version) {
		root.standIn(c, wanted, &source.Error{
			Message: fmt.Sprintf("the dependency %s must have the version %s, but has %s", wanted.Name, wanted.Version, version),
			Hint:    "correct the version in Chart.yaml",
		})
		return nil
	}
	// Helm would give a chart of another version no alias, and so none of the alias's values.
	if !chartutil.IsCompatibleRange(wanted.Version, sub.Metadata.Version) {
		wanted.Version = sub.Metadata.Version
	}
	c.AddDependency(sub.Chart)
	root.adopt(sub, source.RealPath(path))
	return nil
}

func takesVersion(wanted *chart.Dependency, version string) bool {
	return wanted.Version == "" || chartutil.IsCompatibleRange(wanted.Version, version)
}

func (l *Library) pathOfDependency(wanted *chart.Dependency, of *chart.Chart, folder string) (string, error) {
	if local, isLocal := strings.CutPrefix(wanted.Repository, "file://"); isLocal && l.in.Charts.Paths[wanted.Name] == "" {
		path := filepath.Join(folder, local)
		if filepath.IsAbs(local) || !MayFollow(l.in, folder, path) {
			return "", source.Errorf(source.Position{}, "the file:// path of the dependency %s is outside the repository", wanted.Name)
		}
		return path, nil
	}
	if _, isGiven := l.in.Charts.Paths[wanted.Name]; !isGiven && !l.in.Charts.Fetch {
		return "", &source.Error{
			Message: "the dependency " + wanted.Name + " is missing",
			Hint:    fmt.Sprintf("run helm dependency build, or give --chart %s=PATH or --fetch", wanted.Name),
		}
	}
	return l.Find(fetch.Reference{Repository: wanted.Repository, Name: wanted.Name, Version: lockedVersion(wanted, of.Lock)})
}

// lockedVersion returns the wanted range itself if the lock has no version in it, as when the lock is out of date.
func lockedVersion(wanted *chart.Dependency, lock *chart.Lock) string {
	if lock == nil {
		return wanted.Version
	}
	for _, locked := range lock.Dependencies {
		if locked != nil && locked.Name == wanted.Name && takesVersion(wanted, locked.Version) {
			return locked.Version
		}
	}
	return wanted.Version
}

// noteRendered takes a chart, and its copy that has only the dependencies which are switched on.
func (l *Library) noteRendered(c *Chart, settled *chart.Chart) {
	eachChart(settled, nil, func(sub *chart.Chart, _ document.Path) {
		if len(sub.Templates) > 0 && c.folders[sub.Templates[0]] != "" {
			l.rendered.Store(c.folders[sub.Templates[0]], true)
		}
	})
}

// isLeftOut reports whether a file:// dependency could print something, and no release has rendered it from its folder.
func (l *Library) isLeftOut(chartFile *format.File) bool {
	folder := filepath.Dir(chartFile.Real)
	if _, isRendered := l.rendered.Load(folder); isRendered || !source.IsFolder(filepath.Join(folder, "templates")) {
		return false
	}
	var metadata chart.Metadata
	return yaml.Unmarshal(chartFile.Text, &metadata) != nil || !isLibrary(&chart.Chart{Metadata: &metadata})
}

// dependenciesAmong returns the real folders that some Chart.yaml files name as dependencies with file://.
func dependenciesAmong(files []*format.File) (folders []string) {
	for _, file := range files {
		var metadata chart.Metadata
		if !strings.Contains(string(file.Text), "file://") || yaml.Unmarshal(file.Text, &metadata) != nil {
			continue
		}
		for _, d := range metadata.Dependencies {
			if d == nil {
				continue
			}
			own := filepath.Dir(file.Real)
			if local, isLocal := strings.CutPrefix(d.Repository, "file://"); isLocal && source.RealPath(filepath.Join(own, local)) != own {
				folders = append(folders, source.RealPath(filepath.Join(own, local)))
			}
		}
	}
	return folders
}
