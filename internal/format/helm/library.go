package helm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"slices"
	"sync"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/helm/fetch"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Library finds charts and their dependencies. It is safe for several goroutines.
type Library struct {
	in *format.Input
	// shared holds a func() (*Chart, error) for each chart that something uses, by its real path.
	shared sync.Map
	// rendered has a key for the real folder of each file:// dependency that some release has switched on.
	rendered sync.Map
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

// MayFollow reports whether a relative reference from a folder may be read. It must stay in the git repository, if there is one.
func MayFollow(in *format.Input, folder, path string) bool {
	realPath := source.RealPath(path)
	root := source.RepositoryRoot(source.RealPath(folder))
	return root == "" || source.IsWithin(realPath, root) || in.MayEdit(realPath)
}
