// Package checkout finds the files that a Flux or Argo CD object takes from a repository, if that repository is the one on disk.
package checkout

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Root is the real folder that the paths of a repository start from.
type Root string

// Join returns a path from the root. As in Flux, a path that starts with ".." stays inside the root.
func (r Root) Join(path string) string {
	return filepath.Join(string(r), filepath.Join(string(filepath.Separator), filepath.FromSlash(path)))
}

// RootWith returns the root of the git repository that a real folder is in, if it has a path.
// Outside git, it returns the outermost folder above that has the path among the inputs.
func RootWith(in *format.Input, folder, path string) (_ Root, found bool) {
	repository := source.RepositoryRoot(folder)
	candidates := []string{repository}
	if repository == "" {
		candidates = source.FoldersAbove(folder)
	}
	for _, candidate := range slices.Backward(candidates) {
		target := Root(candidate).Join(path)
		if _, err := os.Stat(target); err != nil {
			continue
		}
		realPath := source.RealPath(target)
		if in.MayEdit(realPath) || (repository != "" && source.IsWithin(realPath, repository)) {
			return Root(candidate), true
		}
	}
	return "", false
}

// Files returns the paths of the wanted files below the root. It follows no link to a folder, and enters no other repository.
func (r Root) Files(wants func(path string) bool) (paths []string) {
	_ = filepath.WalkDir(string(r), func(path string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil:
		case entry.IsDir() && path != string(r) && (entry.Name() == ".git" || source.IsRepository(path)):
			return filepath.SkipDir
		case !entry.IsDir() && wants(path):
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// IsYAML goes by a file's name.
func IsYAML(path string) bool { return filepath.Ext(path) == ".yaml" || filepath.Ext(path) == ".yml" }
