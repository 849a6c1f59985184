package azure

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

var startsAsHCL = lazy.Regexp(`\A(?s:\s|(?:#|//)[^\n]*\n|/\*.*?\*/)*(?:(?:resource|variable|provider|data|module|output)\s+"|(?:terraform|locals)\s*\{)`)

// IsTerraform goes by a file's name, and for standard input by how it starts.
func IsTerraform(file *source.File) bool {
	return strings.EqualFold(filepath.Ext(file.Name), ".tf") || (file.Name == source.StdinName && startsAsHCL().Match(file.Text[:min(len(file.Text), 1<<16)]))
}

// Module is the given Terraform files of one folder.
type Module struct {
	Files []*source.File
	// VarFiles are applied after the folder's own.
	VarFiles []*source.File
	// callers are the given modules that call this one.
	callers []*Module
	// calls holds the sources, as written, of the given modules that this one calls.
	calls []string
}

var localSource = lazy.Regexp(`(?m)\bsource\s*=\s*"(\.\.?/[^"]*)"`)

// Modules groups Terraform files by their folder.
func Modules(files, varFiles []*source.File) (modules []*Module) {
	byFolder := map[string]*Module{}
	for _, file := range files {
		folder := filepath.Dir(file.Name)
		if byFolder[folder] == nil {
			byFolder[folder] = &Module{VarFiles: varFiles}
			modules = append(modules, byFolder[folder])
		}
		byFolder[folder].Files = append(byFolder[folder].Files, file)
	}
	for _, file := range files {
		if !bytes.Contains(file.Text, []byte("module")) {
			continue
		}
		for _, match := range localSource().FindAllSubmatch(file.Text, -1) {
			if called, caller := byFolder[filepath.Join(filepath.Dir(file.Name), string(match[1]))], byFolder[filepath.Dir(file.Name)]; called != nil {
				called.callers = append(called.callers, caller)
				caller.calls = append(caller.calls, string(match[1]))
			}
		}
	}
	return modules
}

// inherit notes the variables that a caller sets, and returns the lock file of the root module above, or nil.
func (given *Module) inherit(m *module) (lock *source.File) {
	for _, caller := range given.callers {
		for _, file := range caller.Files {
			body, _ := parseHCL(file)
			for i := 0; body != nil && i < len(body.Blocks); i++ {
				for name, argument := range body.Blocks[i].Body.Attributes {
					if body.Blocks[i].Type == "module" {
						m.unseen["var."+name] = "the calling module at " + line(argument.NameRange)
					}
				}
			}
		}
	}
	for above, levels := given, 0; len(above.callers) > 0 && levels < 20 && lock == nil; levels++ {
		above = above.callers[0]
		lock, _ = source.OpenRegular(filepath.Join(filepath.Dir(above.Files[0].Name), lockFile))
	}
	return lock
}

const lockFile = ".terraform.lock.hcl"

// neighbours reads the folder's own files that were not given. The tfvars files come in Terraform's order.
func (given *Module) neighbours() (others, varFiles []*source.File, lock *source.File, errs []error) {
	if given.Files[0].Name == source.StdinName {
		return nil, nil, nil, nil
	}
	folder := filepath.Dir(given.Files[0].Name)
	isGiven := map[string]bool{}
	for _, file := range given.Files {
		isGiven[filepath.Base(file.Name)] = true
	}
	entries, _ := os.ReadDir(folder)
	var automatic []*source.File
	for _, entry := range entries {
		name, plain := entry.Name(), strings.TrimSuffix(entry.Name(), ".json")
		isVars := plain == "terraform.tfvars" || strings.HasSuffix(plain, ".auto.tfvars")
		isConfiguration := (filepath.Ext(name) == ".tf" || isOverrideName(plain)) && name[0] != '.'
		if isGiven[name] || (!isVars && name != lockFile && !isConfiguration) {
			continue
		}
		if info, err := os.Stat(filepath.Join(folder, name)); err != nil || !info.Mode().IsRegular() {
			continue
		}
		switch file, err := source.Open(filepath.Join(folder, name)); {
		case err != nil && isVars:
			errs = append(errs, err)
		case err != nil:
		case plain == "terraform.tfvars":
			varFiles = append(varFiles, file)
		case isVars:
			automatic = append(automatic, file)
		case name == lockFile:
			lock = file
		case slices.ContainsFunc([]string{"variable", "locals", "required_providers"}, func(word string) bool { return bytes.Contains(file.Text, []byte(word)) }) || isOverride(file):
			others = append(others, file)
		}
	}
	return others, append(varFiles, automatic...), lock, errs
}

func isOverride(file *source.File) bool {
	return isOverrideName(strings.TrimSuffix(filepath.Base(file.Name), ".json"))
}

func isOverrideName(name string) bool {
	return name == "override.tf" || strings.HasSuffix(name, "_override.tf")
}
