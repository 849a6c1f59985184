// Package tfconfig parses Terraform's configuration, works out its expressions as far as that is possible without a
// plan, and edits its literals. It knows no provider.
package tfconfig

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

type node = evaluated.Node

// Inputs is what the user has given.
type Inputs struct {
	Files []*source.File
	// OtherPaths holds, by a file's name, the other paths that lead to it. It belongs to the module of each of their folders too.
	OtherPaths map[string][]string
	// VarFiles are applied to each root module, after its own.
	VarFiles []*source.File
	// MayEdit reports whether a real path is under the paths that were given.
	MayEdit func(path string) bool
	// WasOpened, if set, reports whether a real path is an input of any format.
	WasOpened func(path string) bool
	// Prints says that the edited configuration is printed, which leaves no place for an edited variable file.
	Prints bool
}

// Workspace is the inputs, and the files around them that they use. It is safe for several goroutines.
type Workspace struct {
	// Roots are the folders of the inputs that no other input calls as a module.
	Roots []*Root

	inputs  Inputs
	isInput map[*source.File]bool
	// byFolder holds the inputs by the real path of their folder.
	byFolder map[string][]*source.File

	mutex sync.Mutex
	// byPath and byName hold each file that is open, by its real path and by the name that ranges have.
	byPath, byName map[string]*source.File
	// obstacles caches why each file may not be edited.
	obstacles map[*source.File]*model.Obstacle
	// folders holds each that is in use, by its real path.
	folders map[string]func() *folder
}

// NewWorkspace finds the root modules among some files.
func NewWorkspace(inputs Inputs) *Workspace { return newWorkspace(inputs, nil) }

// newWorkspace takes some other files in the place of those on disk.
func newWorkspace(inputs Inputs, others []*source.File) *Workspace {
	w := &Workspace{
		inputs:    inputs,
		isInput:   map[*source.File]bool{},
		byFolder:  map[string][]*source.File{},
		byPath:    map[string]*source.File{},
		byName:    map[string]*source.File{},
		obstacles: map[*source.File]*model.Obstacle{},
		folders:   map[string]func() *folder{},
	}
	for _, file := range slices.Concat(others, inputs.VarFiles, inputs.Files) {
		w.byPath[source.RealPath(file.Name)] = file
		w.byName[file.Name] = file
	}
	var paths []string
	for _, file := range inputs.Files {
		for i, path := range w.foldersOf(file) {
			key := folderKey(path)
			if w.byFolder[key] == nil {
				paths = append(paths, path)
			}
			if i == 0 || !slices.Contains(w.byFolder[key], file) {
				w.byFolder[key] = append(w.byFolder[key], file)
			}
		}
		w.isInput[file] = true
	}
	for _, path := range w.uncalled(slices.DeleteFunc(paths, w.onlyLends)) {
		w.Roots = append(w.Roots, w.newRoot(path))
	}
	return w
}

// folderOf returns "" for standard input.
func folderOf(file *source.File) string {
	if file.Name == source.StdinName {
		return ""
	}
	return filepath.Dir(file.Name)
}

func folderKey(path string) string {
	if path == "" {
		return ""
	}
	return source.RealPath(path)
}

// With returns the workspace as some edits would leave it. No file changes.
func (w *Workspace) With(edits []source.Edit) *Workspace {
	inputs := w.inputs
	inputs.Files = slices.Clone(inputs.Files)
	inputs.VarFiles = slices.Clone(inputs.VarFiles)
	var edited []*source.File
	for _, edit := range edits {
		after := &source.File{Name: edit.File.Name, Text: edit.Text(), Walked: edit.File.Walked}
		edited = append(edited, after)
		for _, files := range [][]*source.File{inputs.Files, inputs.VarFiles} {
			if i := slices.Index(files, edit.File); i >= 0 {
				files[i] = after
			}
		}
	}
	return newWorkspace(inputs, edited)
}

// uncalled returns the folders that no other one calls. Of folders that only call each other, it returns the first.
func (w *Workspace) uncalled(paths []string) []string {
	if len(paths) == 1 {
		return paths
	}
	reached := make([]map[string]*folder, len(paths))
	parallel.For(len(paths), func(i int) {
		reached[i] = map[string]*folder{}
		if slices.ContainsFunc(w.byFolder[folderKey(paths[i])], mayCallLocally) {
			w.reach(w.folder(paths[i]), true, reached[i])
		}
	})
	isCalled := map[string]bool{}
	for i, path := range paths {
		own := folderKey(path)
		if isCalled[own] {
			continue
		}
		for key := range reached[i] {
			isCalled[key] = key != own
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return isCalled[folderKey(path)] })
}

func mayCallLocally(file *source.File) bool {
	return bytes.Contains(file.Text, []byte("module")) && bytes.Contains(file.Text, []byte(`".`))
}

// reach adds each folder that one calls, at any depth, by its real path. onlyInputs leaves out the calls in its other files.
func (w *Workspace) reach(from *folder, onlyInputs bool, reached map[string]*folder) {
	for _, block := range from.declared {
		if !block.IsCall() || (onlyInputs && !w.isInput[block.File]) {
			continue
		}
		if called := w.localModule(from, sourceOf(block)); called != nil && reached[folderKey(called.path)] == nil {
			reached[folderKey(called.path)] = called
			w.reach(called, false, reached)
		}
	}
}

// sourceOf returns the source of a module call, or "" if it is computed.
func sourceOf(call Block) string { return constantText(call.Block, "source") }

// localModule returns the folder that a source such as "./app" names. It returns nil for any other source.
func (w *Workspace) localModule(from *folder, address string) *folder {
	if !isLocalSource(address) {
		return nil
	}
	return w.moduleAt(from, withSlashes(address))
}

func isLocalSource(address string) bool {
	first, _, _ := strings.Cut(withSlashes(address), "/")
	return first == "." || first == ".."
}

// withSlashes replaces Windows' separator, which Terraform takes in a module's source on every system.
func withSlashes(address string) string { return strings.ReplaceAll(address, `\`, "/") }

// moduleAt returns nil for a folder that has no configuration, or that is outside the repository and the inputs.
func (w *Workspace) moduleAt(from *folder, path string) *folder {
	if from.path == "" {
		return nil
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(from.path, path)
	}
	key := folderKey(path)
	if top := from.repository(); top != "" && !source.IsWithin(key, top) && w.byFolder[key] == nil {
		return nil
	}
	if f := w.folderByKey(key, path); f.sections != nil {
		return f
	}
	return nil
}

func (w *Workspace) folder(path string) *folder { return w.folderByKey(folderKey(path), path) }

func (w *Workspace) folderByKey(key, path string) *folder {
	w.mutex.Lock()
	load := w.folders[key]
	if load == nil {
		load = sync.OnceValue(func() *folder { return w.loadFolder(path, w.byFolder[key]) })
		w.folders[key] = load
	}
	w.mutex.Unlock()
	return load()
}

// forget lets go of a folder's trees. It is loaded again if it is asked for.
func (w *Workspace) forget(key string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	delete(w.folders, key)
}

// open returns the same file for every path that leads to it.
func (w *Workspace) open(path string) (*source.File, error) {
	key := source.RealPath(path)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if file := w.byPath[key]; file != nil {
		return file, nil
	}
	file, err := source.OpenRegular(path)
	if err != nil {
		return nil, err
	}
	file.Walked = true
	w.byPath[key] = file
	w.byName[path] = file
	return file, nil
}

// file returns the one that a range names, or nil for a value from the environment.
func (w *Workspace) file(name string) *source.File {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.byName[name]
}

// obstacle says why a file may not be edited, or returns nil.
func (w *Workspace) obstacle(file *source.File) *model.Obstacle {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	obstacle, isKnown := w.obstacles[file]
	if !isKnown {
		obstacle = w.findObstacle(file)
		w.obstacles[file] = obstacle
	}
	return obstacle
}

func (w *Workspace) findObstacle(file *source.File) *model.Obstacle {
	path := source.RealPath(file.Name)
	folders := strings.Split(filepath.ToSlash(path), "/")
	switch {
	case slices.Contains(folders, defaultDataFolder) || slices.Contains(folders, filepath.Base(dataFolder())):
		return &model.Obstacle{
			Reason: "the change belongs in " + file.Name + ", which terraform init has downloaded and would replace",
			Hint:   "add a variable for this value in the module's own repository",
		}
	case file.Name == source.StdinName && w.isInput[file]:
		return nil
	case w.inputs.Prints && !IsConfigurationName(file.Name):
		return &model.Obstacle{
			Reason: "the change belongs in " + file.Name + ", which cannot be printed with the configuration",
			Hint:   "use -w or --diff",
		}
	case slices.Contains(w.inputs.VarFiles, file):
		return nil
	case w.isInput[file] && path == filepath.Join(folderKey(folderOf(file)), filepath.Base(file.Name)):
		return nil // it is no link, which might lead anywhere
	case (w.isInput[file] || !IsConfigurationName(file.Name)) && w.inputs.MayEdit(path):
		return nil
	}
	return &model.Obstacle{
		Reason: "the change belongs in " + file.Name + ", which is not among the inputs",
		Hint:   "name the folder " + filepath.Dir(file.Name) + ", and do not exclude the file",
	}
}
