package source

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Batch is what a list of arguments leads to.
type Batch struct {
	Files []*File
	// Skipped lists what a folder walk passed over, each with the reason.
	Skipped []string
	// Errors has one entry for each input that could not be read.
	Errors []error
}

// Load reads files, folders and "-" for stdin, in order. In a folder it reads
// the files with one of the extensions given. A file is read once, however many
// names lead to it.
func Load(paths []string, stdin io.Reader, extensions ...string) Batch {
	l := loader{extensions: extensions, seen: map[string]bool{}}
	for _, path := range paths {
		if path == "-" {
			if l.firstVisit(path) {
				l.add(Read(StdinName, stdin))
			}
		} else if info, err := os.Stat(path); err == nil && info.IsDir() {
			l.walk(path)
		} else {
			l.open(path, realPath(path))
		}
	}
	return l.Batch
}

type loader struct {
	Batch
	extensions []string
	seen       map[string]bool
}

func (l *loader) firstVisit(key string) bool {
	seen := l.seen[key]
	l.seen[key] = true
	return !seen
}

func (l *loader) add(file *File, err error) {
	if err != nil {
		l.Errors = append(l.Errors, err)
	} else {
		l.Files = append(l.Files, file)
	}
}

func (l *loader) open(path, resolved string) {
	if l.firstVisit(resolved) {
		l.add(Open(path))
	}
}

func (l *loader) walk(folder string) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		l.add(nil, pathError(folder, err))
		return
	}
	realFolder := realPath(folder)
	isChart := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "Chart.yaml" })
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(folder, entry.Name())
		wanted := slices.Contains(l.extensions, strings.ToLower(filepath.Ext(name)))
		switch {
		case entry.IsDir() && strings.HasPrefix(name, "."):
			l.skip(path, "a hidden folder")
		case entry.IsDir() && isChart && name == "templates":
			l.skip(path, "a Helm chart's unrendered templates; pipe in the output of helm template")
		case entry.IsDir():
			l.walk(path)
		case entry.Type().IsRegular():
			if wanted {
				l.open(path, filepath.Join(realFolder, name))
			}
		default:
			l.follow(path, wanted)
		}
	}
}

// follow deals with a link or a special file in a folder. Opening a pipe would hang.
func (l *loader) follow(path string, wanted bool) {
	switch info, err := os.Stat(path); {
	case err == nil && info.IsDir():
		l.skip(path, "a link to a folder")
	case !wanted:
	case err == nil && !info.Mode().IsRegular():
		l.skip(path, "not a regular file")
	default:
		l.open(path, realPath(path))
	}
}

func (l *loader) skip(path, reason string) {
	l.Skipped = append(l.Skipped, path+": "+reason)
}

// realPath returns the absolute path with links followed, as far as that is possible.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return path
}
