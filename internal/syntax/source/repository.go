package source

import (
	"path/filepath"
)

// RepositoryPaths names files from the root of their repository, so that a name does not depend on the working folder.
// It is not safe for several goroutines. A nil one leaves names as they are.
type RepositoryPaths struct {
	// root is that of the working folder's repository. Without one, isGit is false.
	root  string
	isGit bool
	names map[string]string
}

// NewRepositoryPaths takes the real folder that stands for the root where the working folder is in no git repository.
func NewRepositoryPaths(fallback string) *RepositoryPaths {
	p := &RepositoryPaths{root: fallback, names: map[string]string{}}
	if root := RepositoryRoot(RealPath(".")); root != "" {
		p.root = root
		p.isGit = true
	}
	return p
}

// Of returns a file's name, with slashes. A file in no repository is named from the working folder if it is below that.
// What is no file keeps its name.
func (p *RepositoryPaths) Of(file string) string {
	if p == nil {
		return filepath.ToSlash(file)
	}
	name, isKnown := p.names[file]
	if !isKnown {
		name = filepath.ToSlash(p.find(file))
		p.names[file] = name
	}
	return name
}

func (p *RepositoryPaths) find(file string) string {
	if !IsRegular(file) && !IsFolder(file) {
		return file
	}
	path := RealPath(file)
	root := p.root
	if !p.isGit || !IsWithin(path, root) {
		if own := RepositoryRoot(path); own != "" {
			root = own
		}
	}
	for _, folder := range []string{root, RealPath(".")} {
		if below, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(below) {
			return below
		}
	}
	return path
}

// Real undoes [RepositoryPaths.Of] for a file of the working folder's repository.
func (p *RepositoryPaths) Real(name string) string {
	if filepath.IsAbs(name) {
		return filepath.FromSlash(name)
	}
	return filepath.Join(p.root, filepath.FromSlash(name))
}
