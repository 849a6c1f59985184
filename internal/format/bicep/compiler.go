package bicep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// defaultTimeLimit is for one run of the compiler, which takes a few seconds.
const defaultTimeLimit = 2 * time.Minute

var errNoCompiler = errors.New("the Bicep compiler is not installed")

// compiler runs the program bicep.
type compiler struct {
	// program is empty if there is none.
	program   string
	timeLimit time.Duration
}

// findCompiler looks on PATH, and then where "az bicep install" puts it.
func findCompiler(timeLimit time.Duration) compiler {
	candidates := []string{"bicep"}
	azFolder := os.Getenv("AZURE_CONFIG_DIR")
	if home, err := os.UserHomeDir(); azFolder == "" && err == nil {
		azFolder = filepath.Join(home, ".azure")
	}
	if filepath.IsAbs(azFolder) { // a relative one would lead into the repository
		candidates = append(candidates, filepath.Join(azFolder, "bin", "bicep"))
	}
	c := compiler{timeLimit: cmp.Or(timeLimit, defaultTimeLimit)}
	for _, candidate := range candidates {
		if program, err := exec.LookPath(candidate); err == nil && c.program == "" {
			c.program = program
		}
	}
	return c
}

// compiled is the template that a file comes to.
type compiled struct {
	entry *file
	// template has the name of the entry.
	template *source.File
	// files are those that went into it, and loaded the real paths of those that its functions have read.
	files   []*file
	loaded  []string
	leftOut []call
}

func (c *compiled) parse() (*document.Document, error) {
	doc, err := document.Split(c.template)[0].Parse()
	if err != nil || doc.Root == nil {
		return nil, source.Errorf(source.Position{File: c.entry.Name}, "the compiled template is too large, or is not valid JSON")
	}
	return doc, nil
}

// compile tries a second time if the compiler finds a fault, since that may be in something that the apps can do without.
func (c compiler) compile(entry *file) (*compiled, error) {
	if c.program == "" {
		return nil, errNoCompiler
	}
	result, err := c.try(entry, firstTry)
	first, isFault := errors.AsType[*fault](err)
	if !isFault || !secondTryDiffers(entry) {
		return result, err
	}
	result, err = c.try(entry, secondTry)
	if err != nil && first.code == codeNotRestored {
		return nil, first // a stand-in may be the cause of the other
	}
	return result, err
}

func secondTryDiffers(entry *file) bool {
	differs := func(l *link) bool { return firstTry.replaces(l) != secondTry.replaces(l) }
	return slices.ContainsFunc(reach([]*file{entry}, usedBy), func(f *file) bool { return slices.ContainsFunc(f.links, differs) })
}

func (c compiler) try(entry *file, which attempt) (*compiled, error) {
	folder, err := os.MkdirTemp("", "probesmith-bicep")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	s := &stage{folder: source.RealPath(folder), attempt: which}
	input, err := s.fill(entry)
	if err != nil {
		return nil, err
	}
	output := filepath.Join(s.folder, "template.json")
	if err := c.run(s, input, output); err != nil {
		return nil, err
	}
	template, err := source.OpenRegular(output)
	if err != nil {
		return nil, errors.New("the Bicep compiler did not write a readable template")
	}
	template.Name = entry.Name
	return &compiled{entry: entry, template: template, files: s.files, loaded: s.loaded, leftOut: s.leftOut}, nil
}

// dotnetSettings keep the compiler's runtime from listening for a debugger, bound its heap to 2 GiB, and spare it work at the start.
var dotnetSettings = []string{"DOTNET_EnableDiagnostics=0", "DOTNET_GCHeapHardLimit=0x80000000", "DOTNET_TieredPGO=0"}

func (c compiler) run(s *stage, input, output string) error {
	log, err := os.Create(filepath.Join(s.folder, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	ctx, cancel := context.WithTimeout(context.Background(), c.timeLimit)
	defer cancel()
	command := exec.CommandContext(ctx, c.program, "build", input, "--no-restore", "--outfile", output)
	command.Dir = s.folder
	command.Env = append(os.Environ(), dotnetSettings...)
	command.Stderr = log
	err = command.Run()
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("the Bicep compiler did not finish within the limit of %v", c.timeLimit)
	}
	messages, _ := os.ReadFile(log.Name()) // with none, the exit code is all that there is to tell
	if f := s.firstFault(string(messages)); f != nil {
		return f
	}
	firstLine, _, _ := strings.Cut(strings.TrimSpace(string(messages)), "\n")
	return fmt.Errorf("%s has failed: %s", c.program, cmp.Or(withoutValues(strings.TrimSpace(firstLine)), err.Error()))
}

// fault is what the compiler finds wrong with a file.
type fault struct {
	at            source.Position
	code, message string
}

func (f *fault) Error() string { return f.code + ": " + f.message }

// Codes of the compiler's.
const (
	codeFaultInModule = "BCP104"
	codeNotRestored   = "BCP190"
)

// errorLine matches "…/3/copy.bicep(12,5) : Error BCP018: Expected the "=" character. [https://…]".
var errorLine = lazy.Regexp(`(?m)[/\\](\d+)[/\\]` + copyName + `\.\w+\((\d+),(\d+)\) : Error ([\w-]+): (.*?)( \[https:\S+\])?\r?$`)

// firstFault picks the one of the compiler's errors that is likeliest to cause the others. It returns nil if there is none.
func (s *stage) firstFault(messages string) *fault {
	var faults []*fault
	for _, match := range errorLine().FindAllStringSubmatch(messages, -1) {
		number, _ := strconv.Atoi(match[1])
		if number >= len(s.files) {
			continue
		}
		f := &fault{code: match[4], message: withoutValues(s.withOwnNames(match[5]))}
		f.at.File = s.files[number].Name
		f.at.Line, _ = strconv.Atoi(match[2])
		f.at.Column, _ = strconv.Atoi(match[3])
		faults = append(faults, f)
	}
	if faults == nil {
		return nil
	}
	rank := map[string]int{codeNotRestored: -1, codeFaultInModule: 1}
	return slices.MinFunc(faults, func(a, b *fault) int { return rank[a.code] - rank[b.code] })
}

// withoutValues cuts from a message all from the first single quote to the last. The compiler quotes strings so, and one may be a secret.
func withoutValues(message string) string {
	first, last := strings.Index(message, "'"), strings.LastIndex(message, "'")
	if first == last {
		return message
	}
	return message[:first] + "'…'" + message[last+1:]
}
