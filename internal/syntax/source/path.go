package source

import (
	"os"
	"path/filepath"
	"strings"
)

// RealPath returns the absolute path with links followed, as far as that is possible.
func RealPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return path
}

// FoldersAbove returns an absolute folder and then those above it, up to the root of its git repository if it is in one.
func FoldersAbove(folder string) []string {
	folders := []string{folder}
	for !IsRepository(folder) && filepath.Dir(folder) != folder {
		folder = filepath.Dir(folder)
		folders = append(folders, folder)
	}
	return folders
}

// RepositoryRoot returns the root of the git repository that an absolute folder is in, or "".
func RepositoryRoot(folder string) string {
	folders := FoldersAbove(folder)
	if top := folders[len(folders)-1]; IsRepository(top) {
		return top
	}
	return ""
}

// IsRepository reports whether a folder is the root of a git repository.
func IsRepository(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, ".git")) // in a worktree or a submodule it is a file
	return err == nil
}

// IsWithin reports whether a path is a folder, or is below it. Both are absolute and clean.
func IsWithin(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, withSeparator(folder))
}

func withSeparator(folder string) string {
	return strings.TrimSuffix(folder, string(filepath.Separator)) + string(filepath.Separator)
}

// IsRegular reports whether a path leads to a file, and not to a folder, a pipe or nothing.
func IsRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// IsFolder reports whether a path leads to a folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
