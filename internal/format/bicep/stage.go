package bicep

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// stage is a temporary folder with a copy of each file that one compilation needs, each in a folder that is named by a number.
// The compiler is shown nothing else: every path in the copies is rewritten to lead to another copy. Lines stay where they are.
type stage struct {
	folder  string
	attempt attempt

	// files holds the original of each copy of Bicep or of a template, by the number of its folder.
	files   []*file
	numbers map[*file]int
	// loaded holds the real path of each file that a function such as loadJsonContent reads, by the number in its copy's name.
	loaded []string
	// leftOut holds the calls of the modules that were replaced.
	leftOut []call
}

// attempt says how much a stage replaces with stand-ins.
type attempt uint8

const (
	// firstTry replaces the modules that are in a registry and have no app.
	firstTry attempt = iota
	// secondTry replaces all that is in a registry, which may not have been restored, and every module that has no app.
	secondTry
)

// replaces is also true for a module that is no file of the repository.
func (a attempt) replaces(l *link) bool {
	switch {
	case l.keyword() == "import":
		return a == secondTry && l.isInRegistry()
	case !l.isModule():
		return false
	case l.fault != "":
		return true
	case a == firstTry:
		return l.isInRegistry() && !l.mayLeadToApp()
	}
	return l.isInRegistry() || !l.mayLeadToApp()
}

// call is a module's declaration, and the file that has it.
type call struct {
	*link
	in *file
}

// fill copies a file and all that it needs. It returns the path of that file's copy.
func (s *stage) fill(entry *file) (string, error) {
	s.numbers = map[*file]int{}
	s.place(entry)
	for copied := 0; copied < len(s.files); { // each file may add more
		if err := s.copy(s.files[copied]); err != nil {
			return "", err
		}
		copied++
	}
	return filepath.Join(s.folder, s.place(entry)), nil
}

// place returns the path of a file's copy within the stage, and has the file copied.
func (s *stage) place(f *file) string {
	number, isPlaced := s.numbers[f]
	if !isPlaced {
		number = len(s.files)
		s.numbers[f] = number
		s.files = append(s.files, f)
	}
	if f.isBicep() || f.isParameters() {
		return strconv.Itoa(number) + "/" + copyName + bicepExtension
	}
	return strconv.Itoa(number) + "/" + copyName + ".json"
}

// copyName is that of each copy, but for the extension.
const copyName = "copy"

func (s *stage) copy(f *file) error {
	path := filepath.Join(s.folder, s.place(f))
	folder := filepath.Dir(path)
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	if f.tokens == nil {
		return os.WriteFile(path, f.Text, 0o600)
	}
	text, err := s.rewrite(f)
	if err != nil {
		return err
	}
	config, err := configFor(f)
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(path, text, 0o600),
		os.WriteFile(filepath.Join(folder, configName), config, 0o600),
		os.WriteFile(filepath.Join(folder, emptyModule), f.targetScope(), 0o600),
	)
}

// emptyModule lies beside each copy, and has its scope.
const emptyModule = "empty.bicep"

// targetScope returns the text of the file's declaration of it, or nil.
func (f *file) targetScope() []byte {
	i := slices.IndexFunc(f.declarations, func(d declaration) bool { return d.keyword() == "targetScope" })
	if i < 0 {
		return nil
	}
	return f.textOf(f.declarations[i].span)
}

// unknownValue is an expression that the compiler takes for any type, and that no evaluation can work out.
const unknownValue = "sys.any(sys.json(sys.any('?')))"

// rewrite returns the text of a file's copy.
func (s *stage) rewrite(f *file) ([]byte, error) {
	e := &editor{file: f}
	isLeftOut := map[string]bool{}
	for _, l := range f.links {
		switch {
		case l.keyword() == "using" || l.keyword() == "extends":
		case s.attempt.replaces(l) && !l.isModule():
			e.declareImports(l)
		case s.attempt.replaces(l):
			s.leftOut = append(s.leftOut, call{link: l, in: f})
			isLeftOut[l.name()] = true
			e.leaveOut(l)
		case l.fault != "":
			return nil, l.err(f)
		case l.target != nil:
			e.replaceToken(l.path(), "'../"+s.place(l.target)+"'")
		}
	}
	e.hideOutputs(isLeftOut)
	if f.isParameters() {
		e.turnIntoVariables()
	}
	for load := range f.tokens.calls(loadFunctions) {
		if err := s.serve(load, e); err != nil {
			return nil, err
		}
	}
	return e.text(), nil
}

// loadFunctions make the compiler read a file.
var loadFunctions = []string{"loadTextContent", "loadJsonContent", "loadYamlContent", "loadFileAsBase64", "loadDirectoryFileInfo"}

// serve copies the file that a call loads, and points the call at the copy.
// The call's value is unknown if the path is computed, or leads to no file of the repository.
func (s *stage) serve(load span, e *editor) error {
	open := slices.IndexFunc(load, func(t token) bool { return t.is("(") })
	path := load.stringAt(open + 1)
	if path == nil || (!load.has(open+2, ",") && !load.has(open+2, ")")) {
		e.replace(load, unknownValue)
		return nil
	}
	name, fault := e.file.resolve(path.text)
	if fault != "" {
		e.replace(load, unknownValue)
		return nil
	}
	copied := fmt.Sprint("loaded", len(s.loaded))
	s.loaded = append(s.loaded, source.RealPath(name))
	e.replace(load[open-1:open+2], load[open-1].text+"('../"+copied+"'")
	return copyStart(name, filepath.Join(s.folder, copied))
}

// copyStart copies no more of a file than it takes to break the compiler's own limit on what it loads.
func copyStart(from, to string) error {
	const mostBytes = 8 << 20
	original, err := os.Open(from)
	if err != nil {
		return err
	}
	defer original.Close()
	text, err := io.ReadAll(io.LimitReader(original, mostBytes))
	if err != nil {
		return err
	}
	return os.WriteFile(to, text, 0o600)
}

// withOwnNames puts the names of the user's files in the place of their copies' in a message.
func (s *stage) withOwnNames(message string) string {
	for _, f := range s.files {
		message = strings.ReplaceAll(message, filepath.Join(s.folder, s.place(f)), f.Name)
		message = strings.ReplaceAll(message, "../"+s.place(f), f.Name)
	}
	return message
}
