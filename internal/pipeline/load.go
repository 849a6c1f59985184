package pipeline

import (
	"bytes"
	"io"
	"slices"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Scope says what a walk takes.
type Scope struct {
	// Exclude holds patterns in the syntax of .gitignore.
	Exclude []string
	// Standing holds what is left out before Exclude has its say.
	Standing source.Exclusions
	// AsWalked treats a file that is named as if a walk had found it.
	AsWalked bool
	// ForEditing leaves out an excluded file even if another file uses it.
	ForEditing bool
}

func (s Scope) search(formats []format.Format) source.Search {
	return source.Search{
		Wants:     func(fileName string) bool { return Wants(formats, fileName) },
		Exclude:   s.Exclude,
		Standing:  s.Standing,
		Gitignore: true,
		AsWalked:  s.AsWalked,
	}
}

// The causes for which a whole file or folder stays unopened.
var (
	hiddenFolder = &model.UnreadCause{
		Code:    "hidden-folder",
		Summary: "a hidden folder that mentions probes",
		Hint:    "to read the folder, give its path",
	}
	linkedFolder = &model.UnreadCause{Code: "linked-folder", Summary: "a link to a folder", Hint: "to follow the link, give its path"}
	noPermission = &model.UnreadCause{Code: "no-access", Summary: "a file or a folder that cannot be opened", Hint: "check its permissions"}
)

var outsideRepository = &model.Obstacle{
	Reason: "the file is a link that leads out of the repository",
	Hint:   "name the file to edit it, or leave it out with --exclude",
}

// Wants reports whether a walk opens a file of this name.
func Wants(formats []format.Format, fileName string) bool {
	return slices.ContainsFunc(formats, func(f format.Format) bool { return f.Wants(fileName) })
}

// Load finds and opens the inputs. Of the files in a folder, it keeps only those that a format claims.
func Load(formats []format.Format, paths []string, stdin io.Reader, scope Scope) *Input {
	found := find(formats, paths, scope)
	l := loader{Input: New(formats), stdin: stdin, listed: map[string]bool{}}
	l.unread = found.Unread
	l.given = found.Named
	entries := slices.DeleteFunc(found.Entries, l.setAside)
	results := make([]opening, len(entries))
	parallel.For(len(entries), func(i int) { results[i] = l.open(&entries[i]) })
	for i := range entries {
		l.take(&entries[i], results[i])
	}
	if len(entries)+len(found.Unread) == 0 && len(paths) > 0 && !scope.AsWalked {
		l.Errors = append(l.Errors, &source.Error{
			Position: source.Position{File: paths[0]},
			Message:  "the folder has nothing to read",
			Hint:     "probesmith reads .yaml, .yml, .json, .tf and .bicep files, unless .gitignore or --exclude leaves them out",
		})
	}
	return l.Input
}

// widen puts in the place of each path what it stands for, unless the search leaves that path out.
func widen(formats []format.Format, search source.Search, paths []string) []string {
	paths = slices.Clone(paths)
	for _, f := range formats {
		assembler, assembles := f.(format.Assembler)
		if !assembles {
			continue
		}
		for i, path := range paths {
			if wider := assembler.StandsFor(path); wider != path && len(search.Find([]string{path})) > 0 {
				paths[i] = wider
			}
		}
	}
	return paths
}

// find walks the paths, and lets the formats survey what is there.
func find(formats []format.Format, paths []string, scope Scope) *format.Found {
	search := scope.search(formats)
	paths = widen(formats, search, paths)
	found := &format.Found{Named: map[string]bool{}}
	for _, entry := range search.Find(paths) {
		found.Entries = append(found.Entries, format.Entry{Entry: entry})
	}
	for _, path := range paths {
		found.Named[source.RealPath(path)] = !scope.AsWalked
	}
	if !scope.ForEditing {
		search.Exclude = nil
		search.Standing = source.Exclusions{}
	}
	found.MayAdd = search.Covers(paths)
	for _, f := range slices.Backward(formats) {
		if surveyor, surveys := f.(format.Surveyor); surveys {
			surveyor.Survey(found)
		}
	}
	return found
}

type loader struct {
	*Input
	stdin io.Reader
	// listed holds the paths that the loader has listed as unread.
	listed map[string]bool
}

// setAside reports whether an entry is not to be opened, and lists it as unread if it may yield probes.
func (l *loader) setAside(entry format.Entry) bool {
	switch {
	case entry.Hidden != "":
		l.peekInHidden(&entry)
	case entry.Kind == source.LinkedFolder:
		l.list(entry.Path, "a link to a folder", linkedFolder)
	case entry.Kind == source.ClosedFolder && !entry.Named:
		l.list(entry.Path, "a folder", noPermission)
	default:
		return false
	}
	return true
}

// list adds a path to what is unread, once.
func (l *loader) list(path, what string, cause *model.UnreadCause) {
	if !l.listed[path] {
		l.listed[path] = true
		l.unread = append(l.unread, model.Unread{Position: source.Position{File: path}, What: what, Cause: cause})
	}
}

// peekInHidden lists a hidden folder as unread once one of its files turns out to have a probe.
func (l *loader) peekInHidden(entry *format.Entry) {
	if l.listed[entry.Hidden] || entry.Kind != source.FileEntry {
		return
	}
	if found, _ := source.Scan(entry.Path, func(text []byte) bool { return clue.ProbeSetting(text) >= 0 }); found {
		l.list(entry.Hidden, "a hidden folder", hiddenFolder)
	}
}

// opening is how opening one entry went. It is zero for what a walk has found and is of no concern.
type opening struct {
	file     claimed
	err      error
	isClosed bool
}

func (l *loader) open(entry *format.Entry) opening {
	if entry.IsArchive {
		return opening{file: l.claim(&format.File{File: &source.File{Name: entry.Path}, Setting: entry.Setting, Real: entry.Real})}
	}
	file, err := entry.Open(l.stdin)
	if err == nil {
		opened := &format.File{File: file, Setting: entry.Setting, Real: entry.Real, OtherPaths: entry.OtherPaths}
		if c := l.claim(opened); c.format != unclaimed {
			return opening{file: c}
		}
		return opening{}
	}
	if entry.Named {
		return opening{err: err}
	}
	// A walk has found what cannot be taken as text. That is an error only if it bears on probes.
	matters, scanErr := source.Scan(entry.Path, clue.HasProbeOrContainers)
	switch {
	case scanErr != nil:
		return opening{isClosed: true}
	case matters:
		return opening{err: err}
	}
	return opening{}
}

func (l *loader) take(entry *format.Entry, result opening) {
	l.opened[entry.Real] = true
	switch file := result.file; {
	case result.isClosed:
		l.list(entry.Path, "a file", noPermission)
	case result.err != nil:
		l.Errors = append(l.Errors, result.err)
	case file.File != nil:
		l.files = append(l.files, file)
		if entry.Escapes {
			l.readOnly[file.Name] = outsideRepository
		}
		if entry.Kind == source.StdinEntry {
			l.EmptyStdin = len(bytes.TrimSpace(file.Text)) == 0
		}
	}
}
