package tfconfig

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// This file has the functions that read files. The configuration is not trusted, and what they return may end up in a report.
// So they read only data and templates in the repository, and give an unknown value for anything else.

// mostLoadedBytes keeps the files that a configuration loads from using up its steps.
const mostLoadedBytes = 128 << 10

// loadableExtensions are those of data and of templates, and not those of keys, state or variable files.
var loadableExtensions = []string{".yaml", ".yml", ".json", ".txt", ".tftpl", ".tpl", ".tmpl"}

// paths returns the value of "path". As in Terraform, its folders are relative to the root module.
func (m *Module) paths() cty.Value {
	fromRoot, err := filepath.Rel(m.root.key, folderKey(m.folder.path))
	if m.root.path == "" || err != nil {
		return cty.DynamicVal
	}
	return cty.ObjectVal(map[string]cty.Value{
		"module": cty.StringVal(filepath.ToSlash(fromRoot)),
		"root":   cty.StringVal("."),
		"cwd":    cty.DynamicVal,
	})
}

// loadablePath returns the real path that a function's argument leads to. It is false if that may not be looked at.
func (m *Module) loadablePath(argument string) (path string, mayLoad bool) {
	if m.root.path == "" || filepath.IsAbs(argument) || strings.HasPrefix(argument, "~") {
		return "", false
	}
	path = source.RealPath(filepath.Join(m.root.key, argument))
	if !slices.Contains(loadableExtensions, filepath.Ext(path)) || strings.HasSuffix(path, ".tfvars.json") {
		return "", false
	}
	// A downloaded module is itself in a hidden folder, and may read its own files.
	for _, top := range [...]string{folderKey(m.folder.path), m.root.key, m.rootFolder().repository()} {
		if top != "" && source.IsWithin(path, top) && !hasHiddenPart(path[len(top):]) {
			return path, true
		}
	}
	return "", false
}

func hasHiddenPart(path string) bool { return strings.Contains("/"+filepath.ToSlash(path), "/.") }

// load returns the file that a function's argument names, or nil.
func (m *Module) load(argument string) *source.File {
	path, mayLoad := m.loadablePath(argument)
	if !mayLoad {
		return nil
	}
	if info, err := os.Stat(path); err != nil || info.Size() > mostLoadedBytes {
		return nil
	}
	w := m.root.workspace
	file, err := w.open(path)
	if err != nil || (w.inputs.WasOpened != nil && w.inputs.WasOpened(path) && isManifest(file)) {
		return nil
	}
	if m.loaded == nil {
		m.loaded = map[string]bool{}
	}
	m.loaded[path] = true
	return file
}

// isManifest reports whether a file looks like a Kubernetes object. One that is among the inputs is read
// and edited there, and would be reported twice if it were loaded too.
func isManifest(file *source.File) bool {
	return bytes.Contains(file.Text, []byte("apiVersion")) && bytes.Contains(file.Text, []byte("kind"))
}

// Loaded returns the real paths of the files that functions have read so far, in the root module and in all that it calls.
func (m *Module) Loaded() []string { return slices.Sorted(maps.Keys(m.loaded)) }

// file is the function of that name. A missing file gives an unknown value and no error, since a build may make it.
func (m *Module) file(arguments []cty.Value) (cty.Value, error) {
	if file := m.load(arguments[0].AsString()); file != nil {
		return cty.StringVal(string(file.Text)), nil
	}
	return cty.DynamicVal, nil
}

func (m *Module) fileExists(arguments []cty.Value) (cty.Value, error) {
	path, mayLoad := m.loadablePath(arguments[0].AsString())
	if !mayLoad {
		return cty.DynamicVal, nil
	}
	if source.IsRegular(path) {
		return cty.True, nil
	}
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return cty.False, nil
	}
	return cty.DynamicVal, nil
}

// templateFile is the function templatefile. A template that it calls in turn gives an unknown value.
func (m *Module) templateFile(arguments []cty.Value, at hcl.Range) (cty.Value, error) {
	file := m.load(arguments[0].AsString())
	if file == nil || m.isInTemplate || wholeOf(file).checkSize() != nil || !m.spend(len(file.Text)/8, at) {
		return cty.DynamicVal, nil
	}
	template, diagnostics := hclsyntax.ParseTemplate(file.Text, file.Name, hcl.InitialPos)
	if diagnostics.HasErrors() {
		return cty.NilVal, diagnostics
	}
	m.isInTemplate = true
	defer func() { m.isInTemplate = false }()
	context := &hcl.EvalContext{Variables: arguments[1].AsValueMap(), Functions: map[string]function.Function{}}
	text, diagnostics := m.meter(template, passed, context).Value(context)
	if diagnostics.HasErrors() {
		return cty.NilVal, diagnostics
	}
	return text, nil
}
