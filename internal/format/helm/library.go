package helm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/helm/fetch"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Library finds charts and their dependencies. It is safe for several goroutines.
type Library struct {
	in *format.Input
	// shared holds a func() (*Chart, error) for each chart that something uses, by its real path.
	shared sync.Map
}

// silenceHelm keeps Helm's warnings, which may quote values, off standard error. It has no logger of its own to set.
var silenceHelm = sync.OnceFunc(func() { log.SetOutput(io.Discard) })

// LibraryOf returns that of an input.
func LibraryOf(in *format.Input) *Library {
	silenceHelm()
	return format.Once(in, func() *Library { return &Library{in: in} })
}

// Open loads a folder or an archive, with every dependency.
func (l *Library) Open(path string) (*Chart, error) { return l.open(path, nil) }

// Shared is [Library.Open] for a chart that several releases may use. It loads each once.
func (l *Library) Shared(path string) (*Chart, error) {
	load, _ := l.shared.LoadOrStore(source.RealPath(path), sync.OnceValues(func() (*Chart, error) { return l.Open(path) }))
	return load.(func() (*Chart, error))()
}

// Find returns the path of a chart that is not in the repository: from --chart, or else with --fetch from its repository.
func (l *Library) Find(ref fetch.Reference) (string, error) {
	if path, isGiven := l.in.Charts.Paths[ref.Name]; isGiven {
		return path, nil
	}
	if l.in.Charts.Fetch && ref.Repository != "" {
		return fetch.Chart(context.Background(), ref)
	}
	if !l.in.Charts.Fetch {
		return "", ErrElsewhere
	}
	return "", &source.Error{
		Message: "the input does not say where the chart " + ref.Name + " comes from",
		Hint:    fmt.Sprintf("give --chart %s=PATH", ref.Name),
	}
}

// ErrElsewhere says that a chart is not in the repository, and that the user has not asked for it.
var ErrElsewhere = errors.New("the chart is not in the repository")

// open takes the real paths of the charts that depend on this one.
func (l *Library) open(path string, dependents []string) (*Chart, error) {
	realPath := source.RealPath(path)
	if slices.Contains(dependents, realPath) {
		return nil, &source.Error{
			Message: "the chart " + path + " depends on itself",
			Hint:    "remove the circular dependency from Chart.yaml",
		}
	}
	c, err := load(path, l.in)
	if err != nil {
		return nil, err
	}
	return c, l.addMissing(c, c.Chart, path, append(slices.Clip(dependents), realPath))
}

// addMissing gives a chart, and each below it, the dependencies that its charts folder lacks.
func (l *Library) addMissing(root *Chart, c *chart.Chart, folder string, dependents []string) error {
	for _, sub := range c.Dependencies() {
		if err := l.addMissing(root, sub, filepath.Join(folder, "charts", sub.Name()), dependents); err != nil {
			return err
		}
	}
	for _, wanted := range c.Metadata.Dependencies {
		if slices.ContainsFunc(c.Dependencies(), func(sub *chart.Chart) bool { return sub.Name() == wanted.Name }) {
			continue
		}
		path, err := l.pathOfDependency(wanted, c, folder)
		if err != nil {
			root.standIn(c, wanted, err)
			continue
		}
		sub, err := l.open(path, dependents)
		if err != nil {
			return err
		}
		c.AddDependency(sub.Chart)
		root.adopt(sub)
	}
	return nil
}

func (l *Library) pathOfDependency(wanted *chart.Dependency, of *chart.Chart, folder string) (string, error) {
	if local, isLocal := strings.CutPrefix(wanted.Repository, "file://"); isLocal && l.in.Charts.Paths[wanted.Name] == "" {
		path := filepath.Join(folder, local)
		if filepath.IsAbs(local) || !MayFollow(l.in, folder, path) {
			return "", source.Errorf(source.Position{}, "the file:// path of the dependency %s is outside the repository", wanted.Name)
		}
		return path, nil
	}
	ref := fetch.Reference{Repository: wanted.Repository, Name: wanted.Name, Version: wanted.Version}
	if of.Lock != nil {
		isWanted := func(d *chart.Dependency) bool { return d != nil && d.Name == wanted.Name }
		if i := slices.IndexFunc(of.Lock.Dependencies, isWanted); i >= 0 {
			ref.Version = of.Lock.Dependencies[i].Version
		}
	}
	if _, isGiven := l.in.Charts.Paths[wanted.Name]; !isGiven && !l.in.Charts.Fetch {
		return "", &source.Error{
			Message: "the dependency " + wanted.Name + " is missing",
			Hint:    fmt.Sprintf("run helm dependency build, or give --chart %s=PATH or --fetch", wanted.Name),
		}
	}
	return l.Find(ref)
}

// MayFollow reports whether a relative reference from a folder may be read. It must stay in the git repository, if there is one.
func MayFollow(in *format.Input, folder, path string) bool {
	realPath := source.RealPath(path)
	root := source.RepositoryRoot(source.RealPath(folder))
	return root == "" || source.IsWithin(realPath, root) || in.MayEdit(realPath)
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
