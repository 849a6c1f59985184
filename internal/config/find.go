package config

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// otherFileName is taken too, since a config that is passed over would switch a team's checks off in silence.
const otherFileName = ".probesmith.yml"

// Find reads the nearest config in the working folder or above it, up to the root of the repository.
// It returns an empty config if there is none. rules returns the name of every rule.
func Find(rules func() []string) (*Config, error) {
	for _, folder := range source.FoldersAbove(source.RealPath(".")) {
		var found []string
		for _, name := range []string{FileName, otherFileName} {
			if _, err := os.Lstat(filepath.Join(folder, name)); err == nil {
				found = append(found, fromWorkingFolder(filepath.Join(folder, name)))
			}
		}
		if len(found) > 1 {
			at := source.Position{File: found[1]}
			return nil, &source.Error{Position: at, Message: found[0] + " exists too", Hint: "delete one of them"}
		}
		if len(found) == 1 {
			return Open(found[0], rules())
		}
	}
	return &Config{}, nil
}

// Open reads the config in a file. It may be a link, but not out of its repository.
func Open(name string, rules []string) (*Config, error) {
	folder := source.RealPath(filepath.Dir(name))
	c := &Config{root: rootOf(folder)}
	c.File = Path{Name: name, Real: filepath.Join(folder, filepath.Base(name)), at: source.Position{File: name}}
	if err := c.checkInside(c.File.at, "the config", source.RealPath(name)); err != nil {
		return nil, err
	}
	file, err := source.OpenRegular(name)
	if err != nil {
		return nil, err
	}
	if err := c.read(file, rules); err != nil {
		return nil, err
	}
	return c, nil
}

// rootOf returns the root of a folder's git repository. Without one, that is the folder, or the working folder if that is above it.
func rootOf(folder string) string {
	if root := source.RepositoryRoot(folder); root != "" {
		return root
	}
	if here := source.RealPath("."); source.IsWithin(folder, here) && filepath.Dir(here) != here {
		return here
	}
	return folder
}

// folder returns the real folder that the config's paths start from.
func (c *Config) folder() string { return filepath.Dir(c.File.Real) }

// Domain returns the real folder that the config is for: its own, or its repository if it is used from elsewhere.
// With no config, it is the working folder's repository, or else the working folder.
func (c *Config) Domain() string {
	here := source.RealPath(".")
	switch {
	case c.File.Real == "":
		return cmp.Or(source.RepositoryRoot(here), here)
	case source.IsWithin(here, c.folder()):
		return c.folder()
	}
	return c.root
}
