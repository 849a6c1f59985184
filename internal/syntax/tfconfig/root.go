package tfconfig

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Root is a folder that Terraform would be run in. Its inputs are read in parts, each of which may have its own goroutine.
type Root struct {
	workspace *Workspace
	path, key string
	parts     []section
	// partsOpened tells when the last part has been opened, and the folder can be let go.
	partsOpened atomic.Int64

	// values holds a [sharedValue] for some variables and locals.
	values sync.Map

	// assigned returns the last value that a variable file gives each variable, and the errors of those files.
	assigned func() (hclsyntax.Attributes, []error)
	// locked returns the version of each provider in the lock file, by the last part of its address.
	locked func() map[string]string
	// constraints is set once, by [Root.allConstraints].
	constraints     map[string][]string
	constraintsOnce sync.Once
	// installed returns the modules that terraform init has recorded, by the names of their calls, as in "app.network".
	installed func() map[string]installedModule
}

func (w *Workspace) newRoot(path string) *Root {
	r := &Root{workspace: w, path: path, key: folderKey(path)}
	for _, file := range w.byFolder[r.key] {
		r.parts = append(r.parts, sectionsOf(file)...)
	}
	r.assigned = sync.OnceValues(r.readVarFiles)
	r.locked = sync.OnceValue(r.readLock)
	r.installed = sync.OnceValue(r.readInstalled)
	return r
}

// Sizes returns the number of bytes in each part.
func (r *Root) Sizes() (sizes []int) {
	for _, part := range r.parts {
		sizes = append(sizes, len(part.text()))
	}
	return sizes
}

// Module returns the root module, with nothing evaluated yet.
func (r *Root) Module() *Module {
	return newModule(&evaluation{}, r, r.workspace.folderByKey(r.key, r.path))
}

// Part returns the blocks of one part, and a module of its own to evaluate them in.
func (r *Root) Part(i int) (*Module, Contents) {
	m := r.Module()
	if r.partsOpened.Add(1)%int64(len(r.parts)) == 0 {
		r.workspace.forget(r.key)
	}
	if part := r.parts[i]; isOverride(part.file.Name) {
		return m, m.folder.overriddenBy(part, func(file *source.File) bool { return r.workspace.isInput[file] })
	}
	return m, m.folder.contentsOf(r.parts[i])
}

// folders returns the root's own, and those of the modules that it calls, by their real paths. It takes the installed ones that are wanted.
func (r *Root) folders(own *folder, wants func(installedModule) bool) map[string]*folder {
	folders := map[string]*folder{r.key: own}
	r.workspace.reach(own, false, folders)
	for _, module := range r.installed() {
		if !wants(module) {
			continue
		}
		if f := r.workspace.moduleAt(own, module.Dir); f != nil {
			folders[folderKey(f.path)] = f
		}
	}
	return folders
}

// allConstraints returns those on each provider's version, in the root and in every module that it calls.
// It takes the root's folder, which the workspace may have let go of already.
func (r *Root) allConstraints(own *folder) map[string][]string {
	r.constraintsOnce.Do(func() {
		r.constraints = map[string][]string{}
		folders := r.folders(own, func(module installedModule) bool { return module.Key != "" }) // the empty key is the root's
		for _, key := range slices.Sorted(maps.Keys(folders)) {
			for name, constraints := range folders[key].constraints {
				r.constraints[name] = append(r.constraints[name], constraints...)
			}
		}
	})
	return r.constraints
}

// Files returns the names of the files that give the root its values, and of those of the local modules that it calls.
func (r *Root) Files() map[string]bool {
	own := r.workspace.folderByKey(r.key, r.path)
	// A local module whose source is computed is known only from what is installed.
	folders := r.folders(own, func(module installedModule) bool { return isLocalSource(module.Source) })
	names := map[string]bool{}
	for _, f := range folders {
		for _, s := range f.sections {
			names[s.file.Name] = true
		}
	}
	assigned, _ := r.assigned()
	for _, attribute := range assigned {
		names[attribute.SrcRange.Filename] = true
	}
	return names
}

// beside opens a file by its path from the root's folder. It returns nil and no error if there is none.
func (r *Root) beside(path string) (*source.File, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.path, path)
	}
	if r.path == "" || !source.IsRegular(path) {
		return nil, nil
	}
	return r.workspace.open(path)
}

func (r *Root) readVarFiles() (assigned hclsyntax.Attributes, errs []error) {
	var names []string
	entries, _ := os.ReadDir(r.path)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	var files []*source.File
	for _, name := range automaticVarFiles(names) {
		if file, err := r.beside(name); err != nil {
			errs = append(errs, err)
		} else if file != nil {
			files = append(files, file)
		}
	}
	assigned = hclsyntax.Attributes{}
	for _, file := range slices.Concat(files, r.workspace.inputs.VarFiles) {
		attributes, err := parseVariables(file)
		if err != nil {
			errs = append(errs, err)
		}
		maps.Copy(assigned, attributes)
	}
	return assigned, errs
}

func parseVariables(file *source.File) (hclsyntax.Attributes, error) {
	body, err := wholeOf(file).parse()
	if err != nil {
		return nil, err
	}
	if _, diagnostics := body.JustAttributes(); diagnostics.HasErrors() {
		return nil, located(file, diagnostics)
	}
	return body.Attributes, nil
}

func (r *Root) readLock() map[string]string {
	lock, _ := r.beside(lockFile)
	if lock == nil {
		return nil
	}
	locked := map[string]string{}
	for _, block := range wholeOf(lock).contents().Blocks {
		if len(block.Labels) == 1 {
			name := block.Labels[0][strings.LastIndex(block.Labels[0], "/")+1:]
			locked[name] = cmp.Or(locked[name], constantText(block.Block, "version"))
		}
	}
	return locked
}
