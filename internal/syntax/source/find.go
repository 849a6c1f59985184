package source

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Search says which files a list of arguments leads to.
type Search struct {
	// Wants chooses among the files in a folder, by name. A file that is named is always wanted.
	Wants func(name string) bool
	// Exclude holds patterns in the syntax of .gitignore.
	// They start from the working folder, and from each folder that is named.
	Exclude []string
	// Standing holds what is left out before Exclude has its say.
	Standing Exclusions
	// Gitignore makes a walk skip what the repository's .gitignore files exclude.
	Gitignore bool
	// AsWalked treats a file that is named as if a walk had found it.
	AsWalked bool
}

// Entry is one thing that a search has found.
type Entry struct {
	// Path is as the user would write it, and Real is absolute with links followed. Both are "-" for standard input.
	Path, Real string
	Kind       EntryKind
	// Named says that the user gave this very path.
	Named bool
	// Hidden is the outermost hidden folder that the walk entered on its way to the entry, or is empty.
	Hidden string
	// Escapes says that the entry is a link which a walk has followed out of the repository.
	Escapes bool
	// OtherPaths holds the other paths that lead to the same file, as links do. None is in a hidden folder.
	OtherPaths []string
	// Err says why a ClosedFolder cannot be listed.
	Err error
}

// EntryKind tells files from what a walk could not enter.
type EntryKind uint8

// The kinds.
const (
	FileEntry EntryKind = iota
	StdinEntry
	// LinkedFolder is a link to a folder that no walk covers.
	LinkedFolder
	ClosedFolder
)

// Find returns, in order, what files, folders and "-" lead to. A file comes once, however many names lead to it.
func (s Search) Find(paths []string) []Entry {
	f := finder{Search: s, index: map[string]int{}}
	f.exclude = s.Standing.rules.with(RealPath("."), s.Exclude)
	for _, path := range paths {
		if path == "-" {
			f.add(Entry{Path: path, Real: path, Kind: StdinEntry, Named: true})
			continue
		}
		entry := Entry{Path: path, Real: RealPath(path), Named: true}
		info, err := os.Stat(path)
		switch {
		case err == nil && info.IsDir():
			f.walkNamed(entry)
		case err != nil || !s.AsWalked:
			f.add(entry)
		case s.Wants(filepath.Base(path)) && !f.exclude.ignoreWithParents(entry.Real):
			entry.Named = false
			f.add(entry)
		}
	}
	return f.settleLinks()
}

// Covers returns a test of whether a real path lies in one of some folders, and is not excluded.
func (s Search) Covers(folders []string) func(path string) bool {
	exclude := s.Standing.rules.with(RealPath("."), s.Exclude)
	var roots []string
	for _, folder := range folders {
		roots = append(roots, RealPath(folder))
		exclude = exclude.with(RealPath(folder), s.Exclude)
	}
	return func(path string) bool {
		return isWithinAny(path, roots) && !exclude.ignoreWithParents(path)
	}
}

type finder struct {
	Search
	exclude ignoreRules
	entries []Entry
	// index leads from a real path to its place in entries.
	index map[string]int
	// roots holds the real paths of the folders that were named.
	roots []string
}

func isWithinAny(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return IsWithin(path, folder) })
}

// add keeps one entry for each real path. A name that the user gave, or that is not hidden, replaces an earlier name.
func (f *finder) add(entry Entry) {
	i, seen := f.index[entry.Real]
	if !seen {
		f.index[entry.Real] = len(f.entries)
		f.entries = append(f.entries, entry)
		return
	}
	earlier := &f.entries[i]
	newlyNamed := entry.Named && !earlier.Named
	newlyVisible := entry.Hidden == "" && earlier.Hidden != ""
	if newlyNamed || newlyVisible {
		entry.OtherPaths = earlier.OtherPaths
		*earlier, entry = entry, *earlier
	}
	if entry.Hidden == "" && entry.Path != earlier.Path {
		earlier.OtherPaths = append(earlier.OtherPaths, entry.Path)
	}
}

// walk holds the rules that are in force in the folder being walked.
type walk struct {
	exclude, gitignore ignoreRules
	// repository is the root of the git repository that the walk began in, or is empty.
	repository string
}

func (f *finder) walkNamed(folder Entry) {
	f.roots = append(f.roots, folder.Real)
	w := walk{exclude: f.exclude.with(folder.Real, f.Exclude), repository: RepositoryRoot(folder.Real)}
	if f.Gitignore {
		w.gitignore = gitignoresAbove(folder.Real)
	}
	// A folder that is named is read even if git ignores the folder or all that is inside.
	// Only a pattern for every name matches anyName.
	const anyName = "\x01"
	if w.gitignore.ignoreWithParents(filepath.Join(folder.Real, anyName)) {
		w.gitignore = nil
	}
	f.walk(folder, w)
}

func (f *finder) walk(folder Entry, w walk) {
	listed, err := os.ReadDir(folder.Path)
	if err != nil {
		folder.Kind = ClosedFolder
		folder.Err = pathError(folder.Path, err)
		f.add(folder)
		return
	}
	hasGitignore := slices.ContainsFunc(listed, func(e fs.DirEntry) bool { return e.Name() == ".gitignore" })
	if f.Gitignore && hasGitignore {
		w.gitignore = w.gitignore.withGitignore(folder.Real)
	}
	for _, item := range listed {
		name := item.Name()
		if name == ".git" || (item.Type().IsRegular() && !f.Wants(name)) {
			continue
		}
		entry := Entry{Path: filepath.Join(folder.Path, name), Real: filepath.Join(folder.Real, name), Hidden: folder.Hidden}
		if w.exclude.ignore(entry.Real, item.IsDir()) || w.gitignore.ignore(entry.Real, item.IsDir()) {
			continue
		}
		switch {
		case item.IsDir():
			if entry.Hidden == "" && strings.HasPrefix(name, ".") {
				entry.Hidden = entry.Path
			}
			f.walk(entry, w)
		case item.Type().IsRegular():
			f.add(entry)
		default:
			f.follow(entry, w)
		}
	}
}

// follow deals with a link or a special file. It passes over a link that leads
// nowhere, as an editor's lock does, and a pipe, which would hang when opened.
func (f *finder) follow(entry Entry, w walk) {
	info, err := os.Stat(entry.Path)
	if err != nil {
		return
	}
	if w.exclude.ignore(entry.Real, info.IsDir()) {
		return
	}
	entry.Real = RealPath(entry.Path)
	entry.Escapes = w.repository != "" && !IsWithin(entry.Real, w.repository)
	switch {
	case info.IsDir():
		entry.Kind = LinkedFolder
		f.add(entry)
	case info.Mode().IsRegular() && f.Wants(filepath.Base(entry.Path)):
		f.add(entry)
	}
}

// settleLinks returns the entries. A link into a folder that was named too escapes nothing,
// and a linked folder there has been walked under its real name.
func (f *finder) settleLinks() []Entry {
	kept := f.entries[:0]
	for _, entry := range f.entries {
		covered := isWithinAny(entry.Real, f.roots)
		entry.Escapes = entry.Escapes && !covered
		if entry.Kind != LinkedFolder || !covered {
			kept = append(kept, entry)
		}
	}
	return kept
}
