package kustomize

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// store holds the files that builds use, so that each is opened and parsed once. Its methods are for one goroutine.
type store struct {
	// opened holds, by real path, the files that are not read from the disk: those of the run, and edited ones.
	opened   map[string]*source.File
	isEdited map[string]bool
	// workingFolder is what the names of other files are relative to. If it is empty, they are absolute.
	workingFolder string

	realPaths map[string]string
	files     map[string]*text
	inline    map[inlineKey]*text
	// recipes holds, for each real folder that has been looked at, its kustomization or nil.
	recipes map[string]*recipe
	// lastID numbers what gets a stamp.
	lastID int
}

// inlineKey tells the inline patches apart. Several builds may come by the same one.
type inlineKey struct {
	sheet         *sheet
	path, content string
}

func newStore(files []*format.File) *store {
	s := emptyStore()
	for _, file := range files {
		if !isOnDisk(file) {
			continue
		}
		s.opened[file.Real] = file.File
		if s.workingFolder == "" && !filepath.IsAbs(file.Name) {
			s.workingFolder = source.RealPath(".")
		}
	}
	return s
}

func emptyStore() *store {
	return &store{
		opened:    map[string]*source.File{},
		isEdited:  map[string]bool{},
		realPaths: map[string]string{},
		files:     map[string]*text{},
		inline:    map[inlineKey]*text{},
		recipes:   map[string]*recipe{},
	}
}

// isOnDisk is false for standard input, for a cluster's answer and for an archive.
func isOnDisk(file *format.File) bool { return filepath.IsAbs(file.Real) && !file.IsArchive }

// with returns a new store in which some files, by their real paths, are edited.
func (s *store) with(edits map[string]source.Edit) *store {
	edited := emptyStore()
	edited.workingFolder = s.workingFolder
	edited.realPaths = s.realPaths
	edited.opened = maps.Clone(s.opened)
	for path, edit := range edits {
		edited.isEdited[path] = true
		edited.opened[path] = &source.File{Name: edit.File.Name, Text: edit.Text()}
	}
	return edited
}

// resolve returns the real path of what a kustomization in a real folder names.
func (s *store) resolve(folder, reference string) string {
	path := filepath.FromSlash(reference)
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	if s.opened[path] != nil {
		return path
	}
	if s.realPaths[path] == "" {
		s.realPaths[path] = source.RealPath(path)
	}
	return s.realPaths[path]
}

// nameOf returns a real path as reports show it.
func (s *store) nameOf(path string) string {
	if file := s.opened[path]; file != nil {
		return file.Name
	}
	if relative, err := filepath.Rel(s.workingFolder, path); err == nil {
		return relative
	}
	return path
}

// file returns the text at a real path, or nil if there is no regular file. It does not open the file yet.
func (s *store) file(path string) *text {
	if t := s.files[path]; t != nil {
		return t
	}
	opened, name := s.opened[path], s.nameOf(path)
	if opened == nil && !source.IsRegular(path) {
		return nil
	}
	t := s.newText(func() (*source.File, error) {
		if opened != nil {
			return opened, nil
		}
		file, err := source.OpenRegular(path)
		if err == nil {
			file.Name = name
		}
		return file, err
	})
	t.path = path
	t.raw = sync.OnceValues(func() ([]byte, error) {
		if s.isEdited[path] {
			return opened.Text, nil
		}
		return readBytes(path)
	})
	s.files[path] = t
	return t
}

// inlineText returns the YAML in the string at host.
func (s *store) inlineText(host spot, content string) *text {
	key := inlineKey{sheet: host.sheet, path: host.path.String(), content: content}
	if s.inline[key] == nil {
		file := &source.File{Name: host.position().File, Text: []byte(content)}
		t := s.newText(func() (*source.File, error) { return file, nil })
		t.path = host.sheet.text.path
		t.host = &host
		s.inline[key] = t
	}
	return s.inline[key]
}

func (s *store) newStamp() string {
	s.lastID++
	return stampPrefix + strconv.Itoa(s.lastID)
}

func (s *store) newText(open func() (*source.File, error)) *text {
	t := &text{open: sync.OnceValues(open)}
	stamp := s.newStamp()
	t.sheets = sync.OnceValue(func() (sheets []*sheet) {
		file, err := t.open()
		if err != nil {
			return nil
		}
		for i, span := range document.Split(file) {
			sheets = append(sheets, newSheet(t, &span, stamp+"-"+strconv.Itoa(i)))
		}
		return sheets
	})
	t.isEncrypted = sync.OnceValue(func() bool {
		return slices.ContainsFunc(t.sheets(), func(s *sheet) bool { return document.Get(s.root(), "sops", "mac") != nil })
	})
	return t
}

// text is a file, or a patch that is written inline in one.
type text struct {
	// path is the real path of that file.
	path string
	// host is the string that holds an inline patch, and is nil for a file.
	host   *spot
	open   func() (*source.File, error)
	sheets func() []*sheet
	// isEncrypted says that SOPS has encrypted the file.
	isEncrypted func() bool
	// raw returns the bytes of a file, which need not be text.
	raw func() ([]byte, error)
}

// content returns nothing for a file that is no text.
func (t *text) content() []byte {
	file, err := t.open()
	if err != nil {
		return nil
	}
	return file.Text
}

// readBytes takes any bytes, as a generator does.
func readBytes(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > source.MaxBytes {
		return nil, source.Errorf(source.Position{File: path}, "the file is larger than the limit of %d MiB", source.MaxBytes>>20)
	}
	return os.ReadFile(path)
}

// depth counts the strings that the text is inside of.
func (t *text) depth() int {
	if t.host == nil {
		return 0
	}
	return t.host.sheet.text.depth() + 1
}
