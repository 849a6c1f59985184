package pipeline

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/probesmith/probesmith/internal/azure"
	"github.com/probesmith/probesmith/internal/format/kustomize"
	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Sources is what a list of paths leads to, before anything is parsed.
type Sources struct {
	// Files are those that a reader may take.
	Files []*source.File
	// Errors has one entry for each input that should be read and cannot be.
	Errors []error
	Unread []model.Unread
	// EmptyStdin says that standard input was read, and held only white space.
	EmptyStdin bool

	// settings holds, by a file's name, what its place in the folders says about it.
	settings map[string]setting
	// layers returns, by a file's real path, what each build does to it. It is nil if there is no kustomization.
	layers func() map[string][]kustomize.Layers
}

// setting is what the folders around a file say about it.
type setting struct {
	// patch is nil unless a kustomization lists the file as a patch.
	patch *manifest.PatchUse
	// inChart says that the file belongs to a chart, which is reported as unread in its place.
	inChart bool
	// readOnly is nil for a file that may be edited.
	readOnly *model.Obstacle
}

var outsideRepository = &model.Obstacle{
	Reason: "the file is a link that leads out of the repository",
	Hint:   "name the file to edit it, or leave it out with --exclude",
}

// Of returns the sources that are just these files.
func Of(files ...*source.File) *Sources { return &Sources{Files: files} }

// Scope says what a walk takes.
type Scope struct {
	// Exclude holds patterns in the syntax of .gitignore.
	Exclude []string
	// AsWalked treats a file that is named as if a walk had found it.
	AsWalked bool
	// ForEditing leaves out an excluded file even if a kustomization uses it.
	ForEditing bool
}

// Load finds and reads the inputs. Of the files in a folder, it drops those that have nothing to do with probes.
func Load(paths []string, stdin io.Reader, scope Scope) *Sources {
	search := source.Search{Wants: HasKnownEnding, Exclude: scope.Exclude, Gitignore: true, AsWalked: scope.AsWalked}
	entries := search.Find(paths)
	l := loader{
		Sources: &Sources{settings: map[string]setting{}},
		folders: newFolders(),
		named:   map[string]bool{},
		listed:  map[string]int{},
		isRead:  map[string]bool{},
	}
	for _, path := range paths {
		l.named[source.RealPath(path)] = !scope.AsWalked
	}
	if !scope.ForEditing {
		search.Exclude = nil
	}
	entries = slices.DeleteFunc(l.withUsed(entries, search.Covers(paths)), l.setAside)
	files, errs := make([]*source.File, len(entries)), make([]error, len(entries))
	parallel.For(len(entries), func(i int) { files[i], errs[i] = open(&entries[i], stdin) })
	for i := range entries {
		l.take(&entries[i], files[i], errs[i])
	}
	isRead := func(path string) bool { return l.isRead[path] }
	for _, k := range l.kustomizations {
		l.Unread = append(l.Unread, k.Unread(isRead)...)
	}
	if l.kustomizations != nil {
		l.layers = sync.OnceValue(func() map[string][]kustomize.Layers { return kustomize.LayersByFile(l.kustomizations, isRead) })
	}
	if !l.sawAny && !scope.AsWalked && len(paths) > 0 {
		l.Errors = append(l.Errors, &source.Error{
			Position: source.Position{File: paths[0]},
			Message:  "the folder has nothing to read",
			Hint:     "it takes .yaml, .yml, .json and .tf files, but for those that .gitignore or --exclude leaves out",
		})
	}
	return l.Sources
}

type loader struct {
	*Sources
	folders        *folders
	kustomizations []*kustomize.Kustomization
	// named holds the real paths that the user gave.
	named map[string]bool
	// listed leads from a chart or a hidden folder to its place in Unread.
	listed map[string]int
	// isRead holds the real paths of the files that were found, and of the folders with a kustomization.
	isRead map[string]bool
	sawAny bool
}

// withUsed adds the files that a kustomization among the entries uses, and that the walk has left out. isCovered says which may be added.
func (l *loader) withUsed(entries []source.Entry, isCovered func(path string) bool) []source.Entry {
	found := map[string]int{}
	var pending []source.Entry
	for i, entry := range entries {
		found[entry.Real] = i
		if entry.Hidden == "" && isKustomization(&entry) {
			pending = append(pending, entry)
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		folder := filepath.Dir(pending[0].Real)
		l.folders.visit(folder)
		k := l.folders.kustomizations[folder]
		if k == nil {
			continue
		}
		for _, path := range k.Uses() {
			if file := kustomize.FileIn(path); file != nil {
				path = file.Name
			}
			i, isFound := found[path]
			if (isFound && entries[i].Hidden == "") || !isCovered(path) || !source.IsRegular(path) {
				continue
			}
			below, _ := filepath.Rel(folder, path)
			used := source.Entry{Path: filepath.Join(filepath.Dir(pending[0].Path), below), Real: path}
			if isFound {
				entries[i] = used
			} else {
				found[path], entries = len(entries), append(entries, used)
			}
			if isKustomization(&used) {
				pending = append(pending, used)
			}
		}
	}
	return entries
}

// setAside reports whether an entry is not to be opened, and lists it as unread if it may yield probes.
func (l *loader) setAside(entry source.Entry) bool {
	switch {
	case entry.Hidden != "":
		l.peekInHidden(&entry)
		return true
	case entry.Kind == source.LinkedFolder:
		l.list(entry.Path, "a link to a folder", linkedFolder)
		return true
	case entry.Kind == source.ClosedFolder && !entry.Named:
		l.list(entry.Path, "a folder", noPermission)
		return true
	}
	l.sawAny = true
	if entry.Kind != source.FileEntry {
		return false
	}
	chart := l.folders.visit(filepath.Dir(entry.Real))
	if chart == "" {
		return false
	}
	// A file that is named is read as a file, unless it stands for the chart.
	templates := filepath.Join(chart, "templates")
	isChartsOwn := entry.Real == filepath.Join(chart, chartFile) || entry.Real == filepath.Join(chart, "values.yaml")
	if !isChartsOwn && (entry.Named || !source.IsWithin(entry.Real, templates)) {
		return false
	}
	below, _ := filepath.Rel(filepath.Dir(entry.Real), chart)
	unread := l.list(filepath.Join(filepath.Dir(entry.Path), below), "the chart "+filepath.Base(chart), unrenderedChart)
	unread.Named = unread.Named || entry.Named || l.named[chart] || l.named[templates]
	return true
}

// list adds a folder to Unread, once.
func (l *loader) list(path, what string, cause *model.UnreadCause) *model.Unread {
	if _, seen := l.listed[path]; !seen {
		l.listed[path] = len(l.Unread)
		l.Unread = append(l.Unread, model.Unread{Position: source.Position{File: path}, What: what, Cause: cause})
	}
	return &l.Unread[l.listed[path]]
}

// peekInHidden lists a hidden folder as unread once one of its files turns out to have a probe.
func (l *loader) peekInHidden(entry *source.Entry) {
	if _, listed := l.listed[entry.Hidden]; listed || entry.Kind != source.FileEntry {
		return
	}
	if found, _ := source.Scan(entry.Path, func(text []byte) bool { return clue.ProbeSetting(text) >= 0 }); found {
		l.list(entry.Hidden, "a hidden folder", hiddenFolder)
	}
}

var errNoAccess = errors.New("no access")

// open returns neither a file nor an error for what a walk has found and is of no concern.
func open(entry *source.Entry, stdin io.Reader) (*source.File, error) {
	file, err := entry.Open(stdin)
	if entry.Named {
		return file, err
	}
	if err != nil {
		matters, scanErr := source.Scan(entry.Path, clue.HasProbeOrContainers)
		switch {
		case scanErr != nil:
			return nil, errNoAccess
		case matters:
			return nil, err
		}
		return nil, nil
	}
	if !mayMatter(file.Text) && !azure.IsTerraform(file) && !isKustomization(entry) {
		return nil, nil
	}
	return file, nil
}

func isKustomization(entry *source.Entry) bool {
	return slices.Contains(kustomize.FileNames, filepath.Base(entry.Path))
}

// take files away what open has returned.
func (l *loader) take(entry *source.Entry, file *source.File, err error) {
	l.isRead[entry.Real] = true
	around := setting{patch: l.folders.patches[entry.Real], inChart: !entry.Named && l.folders.charts[filepath.Dir(entry.Real)] != ""}
	if entry.Escapes {
		around.readOnly = outsideRepository
	}
	switch language := languageOf(entry.Path); {
	case errors.Is(err, errNoAccess):
		l.list(entry.Path, "a file", noPermission)
	case err != nil:
		l.Errors = append(l.Errors, err)
	case file == nil, strings.HasSuffix(entry.Path, ".tfvars.json"): // variables are read with their module
	case isKustomization(entry):
		l.takeKustomization(entry, file)
	case language != nil && entry.Named && language.cause != inTemplate:
		l.Unread = append(l.Unread, model.Unread{Position: source.Position{File: file.Name}, What: language.what, Cause: language.cause, Named: true})
	case language != nil && !entry.Named:
		if !around.inChart {
			l.Unread = append(l.Unread, unreadIn(file, language.what, language.cause)...)
		}
	case around.inChart && !bytes.Contains(file.Text, []byte("apiVersion")) && !azure.IsTerraform(file): // more of the chart's values
	default:
		l.EmptyStdin = l.EmptyStdin || (entry.Kind == source.StdinEntry && len(bytes.TrimSpace(file.Text)) == 0)
		l.Files = append(l.Files, file)
		if around != (setting{}) {
			l.settings[file.Name] = around
		}
	}
}

func (l *loader) takeKustomization(entry *source.Entry, file *source.File) {
	k, err := kustomize.Read(file)
	if err != nil {
		l.excuse(file, err)
		return
	}
	l.kustomizations = append(l.kustomizations, k)
	l.isRead[filepath.Dir(entry.Real)] = true
}

// excuse deals with a file that does not parse. That is an error, unless a walk has found the file
// and it is a template, or has nothing to do with probes.
func (s *Sources) excuse(file *source.File, err error) {
	switch {
	case !file.Walked:
		s.Errors = append(s.Errors, err)
	case s.settings[file.Name].inChart, !clue.HasProbeOrContainers(file.Text):
	case clue.IsTemplate(file.Text) && !azure.IsTerraform(file):
		s.Unread = append(s.Unread, unreadIn(file, "a template", inTemplate)...)
	default:
		s.Errors = append(s.Errors, err)
	}
}
