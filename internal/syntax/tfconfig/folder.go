package tfconfig

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// startsAsHCL matches blanks and comments, and then the head of a block.
var startsAsHCL = lazy.Regexp(`\A(?s:\s|(?:#|//)[^\n]*\n|/\*.*?\*/)*` +
	`(?:(?:resource|variable|provider|data|module|output)\s+"|(?:terraform|locals)\s*\{)`)

// IsConfiguration goes by a file's name, and for standard input by how it starts.
func IsConfiguration(file *source.File) bool {
	if file.Name == source.StdinName {
		return startsAsHCL().Match(file.Text[:min(len(file.Text), 1<<16)])
	}
	return strings.EqualFold(filepath.Ext(file.Name), ".tf")
}

// Folder is those of the inputs' Terraform files that are in one folder.
type Folder struct {
	Files []*source.File
	// varFiles are applied after the folder's own.
	varFiles []*source.File
	// callers are the folders among the inputs that call this one as a module.
	callers []*Folder
	// calls holds the sources, as written, of the folders among the inputs that this one calls.
	calls []string
}

var localSource = lazy.Regexp(`(?m)\bsource\s*=\s*"(\.\.?/[^"]*)"`)

// Folders groups Terraform files by their folder.
func Folders(files, varFiles []*source.File) (folders []*Folder) {
	byPath := map[string]*Folder{}
	for _, file := range files {
		path := filepath.Dir(file.Name)
		if byPath[path] == nil {
			byPath[path] = &Folder{varFiles: varFiles}
			folders = append(folders, byPath[path])
		}
		byPath[path].Files = append(byPath[path].Files, file)
	}
	for _, file := range files {
		if !bytes.Contains(file.Text, []byte("module")) {
			continue
		}
		path := filepath.Dir(file.Name)
		for _, match := range localSource().FindAllSubmatch(file.Text, -1) {
			if called := byPath[filepath.Join(path, string(match[1]))]; called != nil {
				called.callers = append(called.callers, byPath[path])
				byPath[path].calls = append(byPath[path].calls, string(match[1]))
			}
		}
	}
	return folders
}

// Includes reports whether a module block calls a folder that is among the inputs.
func (f *Folder) Includes(call *hclsyntax.Block) bool {
	from := call.Body.Attributes["source"]
	return from != nil && slices.Contains(f.calls, evaluated.Text(constant(from.Expr)))
}

// callersArguments returns each argument of a module block in the folders that call this one.
func (f *Folder) callersArguments() (arguments []*hclsyntax.Attribute) {
	for _, caller := range f.callers {
		for _, file := range caller.Files {
			body, err := parseHCL(file)
			if err != nil {
				continue
			}
			for _, block := range body.Blocks {
				if block.Type == "module" {
					arguments = slices.AppendSeq(arguments, maps.Values(block.Body.Attributes))
				}
			}
		}
	}
	return arguments
}

// mostCallers bounds the climb to the root module, since folders may call each other in a loop.
const mostCallers = 20

// callersLock returns the lock file of the nearest calling folder that has one, or nil.
func (f *Folder) callersLock() *source.File {
	above := f
	for level := 0; level < mostCallers && len(above.callers) > 0; level++ {
		above = above.callers[0]
		if lock, err := source.OpenRegular(filepath.Join(filepath.Dir(above.Files[0].Name), lockFile)); err == nil {
			return lock
		}
	}
	return nil
}

const lockFile = ".terraform.lock.hcl"

// neighbours are a folder's files that are not among the inputs.
type neighbours struct {
	// configuration holds those that may declare something.
	configuration []*source.File
	// varFiles come in Terraform's order.
	varFiles []*source.File
	lock     *source.File
	// errs has an error for each variable file that cannot be read.
	errs []error
}

func (f *Folder) neighbours() (found neighbours) {
	if f.Files[0].Name == source.StdinName {
		return found
	}
	folder := filepath.Dir(f.Files[0].Name)
	isInput := map[string]bool{}
	for _, file := range f.Files {
		isInput[filepath.Base(file.Name)] = true
	}
	entries, _ := os.ReadDir(folder)
	var automatic []*source.File
	for _, entry := range entries {
		name := entry.Name()
		withoutJSON := strings.TrimSuffix(name, ".json")
		isVariables := withoutJSON == "terraform.tfvars" || strings.HasSuffix(withoutJSON, ".auto.tfvars")
		isConfiguration := (filepath.Ext(name) == ".tf" || isOverrideName(withoutJSON)) && name[0] != '.'
		isWanted := isVariables || isConfiguration || name == lockFile
		if isInput[name] || !isWanted || !source.IsRegular(filepath.Join(folder, name)) {
			continue
		}
		file, err := source.Open(filepath.Join(folder, name))
		switch {
		case err != nil && isVariables:
			found.errs = append(found.errs, err)
		case err != nil: // a configuration that cannot be read only leaves values unknown
		case withoutJSON == "terraform.tfvars":
			found.varFiles = append(found.varFiles, file)
		case isVariables:
			automatic = append(automatic, file)
		case name == lockFile:
			found.lock = file
		case mayDeclare(file):
			found.configuration = append(found.configuration, file)
		}
	}
	found.varFiles = append(found.varFiles, automatic...)
	return found
}

func mayDeclare(file *source.File) bool {
	mentions := func(word string) bool { return bytes.Contains(file.Text, []byte(word)) }
	return mentions("variable") || mentions("locals") || mentions("required_providers") || isOverride(file)
}

func isOverride(file *source.File) bool {
	return isOverrideName(strings.TrimSuffix(filepath.Base(file.Name), ".json"))
}

func isOverrideName(name string) bool {
	return name == "override.tf" || strings.HasSuffix(name, "_override.tf")
}
