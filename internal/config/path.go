package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Path is a file or a folder that a config names. It is inside the repository, and may not exist.
type Path struct {
	// Name leads to it from the working folder, and Real is absolute with links followed.
	Name, Real string
	// at is where the config names it.
	at source.Position
}

// fromWorkingFolder returns the name for an absolute path that the user would write.
func fromWorkingFolder(path string) string {
	name, err := filepath.Rel(source.RealPath("."), path)
	if err != nil {
		return path
	}
	if strings.HasPrefix(name, "-") { // neither standard input nor a flag
		return "." + string(filepath.Separator) + name
	}
	return name
}

// checkInside refuses a real path outside the repository, or among git's own files, where a CI job keeps its token.
func (c *Config) checkInside(at source.Position, what, path string) error {
	below, err := filepath.Rel(c.root, path)
	isGits := func(name string) bool { return strings.EqualFold(name, ".git") }
	if err == nil && filepath.IsLocal(below) && !slices.ContainsFunc(strings.Split(filepath.ToSlash(below), "/"), isGits) {
		return nil
	}
	return &source.Error{
		Position: at,
		Message:  what + " leads out of the repository",
		Hint:     "a config may name only files in the repository; pass other files with a flag",
	}
}

// Check returns an error at the config's line if nothing is there. hint says what to do about that.
func (p Path) Check(hint string) error {
	_, err := os.Stat(p.Name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &source.Error{Position: p.at, Message: p.Name + " does not exist", Hint: hint}
	case err != nil:
		return source.Errorf(p.at, "%v", err)
	}
	return nil
}

// PathHint is the usual hint for [Path.Check].
const PathHint = "a path starts from the config's folder, and is written with /"

// Open reads a file.
func (p Path) Open(hint string) (*source.File, error) {
	if err := p.Check(hint); err != nil {
		return nil, err
	}
	if !source.IsRegular(p.Name) {
		return nil, source.Errorf(p.at, "%s is not a file", p.Name)
	}
	return source.Open(p.Name)
}

// Errorf returns an error at the config's line for the path.
func (p Path) Errorf(format string, args ...any) error { return source.Errorf(p.at, format, args...) }

// Load reads some of the config's files, and in its folders the files with one of the extensions. It follows no link out of the repository.
func (c *Config) Load(paths []Path, extensions ...string) ([]*source.File, error) {
	var files []*source.File
	var errs model.Errors
	isLoaded := map[string]bool{}
	for _, p := range paths {
		if err := p.Check(PathHint); err != nil {
			errs = append(errs, err)
			continue
		}
		entries := source.List([]string{p.Name}, extensions...)
		if len(entries) == 0 {
			errs = append(errs, p.Errorf("%s has no file to read", p.Name))
		}
		for _, entry := range entries {
			if isLoaded[entry.Real] {
				continue
			}
			isLoaded[entry.Real] = true
			file, err := c.openEntry(p, &entry)
			if err != nil {
				errs = append(errs, err)
				continue
			}
			files = append(files, file)
		}
	}
	return files, errs.OrNil()
}

func (c *Config) openEntry(in Path, entry *source.Entry) (*source.File, error) {
	if err := c.checkInside(in.at, entry.Path, entry.Real); err != nil {
		return nil, err
	}
	return source.OpenRegular(entry.Path)
}

// Exclusions returns what a walk leaves out: what exclude says, and the config's own files, which hold no workload.
func (c *Config) Exclusions() (all source.Exclusions) {
	if c.File.Real == "" {
		return all
	}
	for _, pattern := range c.Exclude {
		all = c.withPattern(all, pattern)
	}
	all = all.WithPath(c.File.Real)
	if c.Baseline.Real != "" {
		all = all.WithPath(c.Baseline.Real)
	}
	return all
}

// withPattern adds a line of .gitignore's syntax. It also takes one that starts with "./" or "../", as the config's other paths may.
func (c *Config) withPattern(all source.Exclusions, line string) source.Exclusions {
	pattern, isNegated := strings.CutPrefix(line, "!")
	folder := c.folder()
	for strings.HasPrefix(pattern, "./") || strings.HasPrefix(pattern, "../") {
		var step string
		step, pattern, _ = strings.Cut(pattern, "/")
		folder = filepath.Join(folder, step)
		line = "/" + pattern
		if isNegated {
			line = "!" + line
		}
	}
	return all.With(folder, line)
}

// Names reports whether a real path is one of the config's policies, profiles or files of values.
func (c *Config) Names(path string) bool {
	named := slices.Concat(c.Policies, c.Profiles)
	for _, chart := range c.Charts {
		named = append(named, chart.Values...)
	}
	return slices.ContainsFunc(named, func(p Path) bool { return source.IsWithin(path, p.Real) })
}
