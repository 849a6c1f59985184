// Package pipeline is the way from paths to pods and back to edits, which every command takes.
// It finds files, has the formats read them, visits the pods, and gathers and prints the edits.
package pipeline

import (
	"slices"
	"sync"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Input is the files of a run, each with the format that has claimed it.
type Input struct {
	// Options may be changed until the input is first read.
	Options
	// Errors has one entry for each input that should be read and cannot be opened.
	Errors []error
	// EmptyStdin says that standard input was read, and held only white space.
	EmptyStdin bool
	// StartProgress, if set, is called at the start of each visit.
	StartProgress func(label string, bytes int) Progress

	formats []format.Format
	files   []claimed
	// unread lists what was found and not opened.
	unread []model.Unread
	// opened holds the real path of each file that was opened.
	opened map[string]bool
	// given has a key for each real path that the user gave.
	given map[string]bool
	// readOnly holds, by a file's name, why it may not be edited.
	readOnly map[string]*model.Obstacle
	// lent holds the names of the files that a format reads only for what they say about others.
	lent map[string]bool
	// varFileErrors has one entry for each file of variables that a format could not compile.
	varFileErrors []error
	// readings has an entry for each format, which is nil if it has no file. It is nil until the input is read.
	readings []format.Reading
}

// Options say how to read an input, and which pods to visit.
type Options struct {
	format.Options
	// NamespaceLabels, if not nil, are those of each namespace that the input has no Namespace object for.
	NamespaceLabels map[string]string
	// Workloads, if set, chooses the pods by the NAME or KIND/NAME of their workload or their resource. Each is a pattern.
	Workloads []string
	// Keep, if set, chooses among them.
	Keep func(*model.Pod) bool
	// VisitAll visits the pods that are not chosen too. [Options.Chooses] then tells them apart.
	VisitAll bool
}

// Progress is told how many bytes have been visited.
type Progress interface {
	Add(bytes int)
	Stop()
}

// claimed is a file, and the index of its format.
type claimed struct {
	*format.File
	format int
}

const unclaimed = -1

// New returns an input of just these files.
func New(formats []format.Format, files ...*source.File) *Input {
	in := &Input{formats: formats, opened: map[string]bool{}, readOnly: map[string]*model.Obstacle{}}
	in.Add(files...)
	return in
}

// Add takes files that come from no folder, such as a cluster's answers.
func (in *Input) Add(files ...*source.File) {
	for _, file := range files {
		if c := in.claim(&format.File{File: file}); c.format != unclaimed {
			in.files = append(in.files, c)
		}
	}
	in.Reread()
}

func (in *Input) claim(file *format.File) claimed {
	for i, f := range slices.Backward(in.formats) {
		if f.Claims(file) {
			return claimed{File: file, format: i}
		}
	}
	return claimed{File: file, format: unclaimed}
}

// Files returns those that a format has claimed.
func (in *Input) Files() []*source.File {
	files := make([]*source.File, len(in.files))
	for i, file := range in.files {
		files[i] = file.File.File
	}
	return files
}

// Readings returns a reading for each format, or nil for one that has no file. It splits and surveys the files once.
func (in *Input) Readings() []format.Reading {
	if in.readings != nil {
		return in.readings
	}
	byFormat := make([][]*format.File, len(in.formats))
	shared := format.Input{Options: in.Options.Options, MayEdit: in.mayEdit, Cache: &sync.Map{}}
	shared.VarFiles, in.varFileErrors = in.compileVarFiles()
	shared.WasOpened = func(path string) bool { return in.opened[path] }
	for _, file := range in.files {
		byFormat[file.format] = append(byFormat[file.format], file.File)
		shared.All = append(shared.All, file.File)
	}
	in.readings = make([]format.Reading, len(in.formats))
	in.lent = map[string]bool{}
	for i, f := range slices.Backward(in.formats) {
		own := shared
		own.Files = slices.DeleteFunc(byFormat[i], in.withhold)
		if _, assembles := f.(format.Assembler); assembles || len(own.Files) > 0 {
			in.readings[i] = f.Read(&own)
		}
	}
	return in.readings
}

// compileVarFiles returns the files of variables as the formats read them.
func (in *Input) compileVarFiles() (files []*source.File, errs []error) {
	files = in.VarFiles
	for _, f := range in.formats {
		compiler, compiles := f.(format.VarFileCompiler)
		if !compiles {
			continue
		}
		given := files
		files = nil
		for _, file := range given {
			compiled, err := compiler.CompileVarFile(file)
			files = append(files, compiled...)
			if err != nil {
				errs = append(errs, err)
			}
		}
	}
	return files, errs
}

// withhold reports whether a file is kept from its format, and notes one that is only lent to it.
func (in *Input) withhold(file *format.File) bool {
	for _, reading := range in.readings {
		if taker, takes := reading.(format.Taker); takes && taker.Takes(file) {
			in.lent[file.Name] = taker.Lends(file)
			return !in.lent[file.Name]
		}
	}
	return false
}

// isSettled reports whether some other reading has read what one calls unread.
func (in *Input) isSettled(unread *model.Unread, by format.Reading) bool {
	if _, isTaker := by.(format.Taker); !isTaker && in.lent[unread.Position.File] {
		return true
	}
	return slices.ContainsFunc(in.readings, func(reading format.Reading) bool {
		taker, takes := reading.(format.Taker)
		return takes && reading != by && taker.Settles(unread)
	})
}

func (in *Input) mayEdit(path string) bool {
	for given := range in.given {
		if path == given || source.IsWithin(path, given) {
			return true
		}
	}
	return false
}

// SharedEdits returns the edits that formats choose only after a visit, in which each unit's Edits has been called.
func (in *Input) SharedEdits() ([]source.Edit, error) {
	var all []source.Edit
	var errs model.Errors
	for _, reading := range in.readings {
		editor, edits := reading.(format.Editor)
		if !edits {
			continue
		}
		own, err := editor.Edits()
		all = append(all, own...)
		if err != nil {
			errs = append(errs, err)
		}
	}
	return all, errs.OrNil()
}

// Reread forgets what has been read, for when a file's text has changed.
func (in *Input) Reread() { in.readings = nil }
