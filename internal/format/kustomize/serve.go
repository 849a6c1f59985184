package kustomize

import (
	"encoding/json"
	"io/fs"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// serving says how the files that kustomize gets differ from those that are kept. If it is zero, they do not.
type serving struct {
	// stamped adds the stamps, and slim leaves out what has no bearing on probes.
	stamped, slim bool
	// secretless empties each secretGenerator, so that no error can quote one.
	secretless bool
}

// server is the file system of one build. It has only the files of the plan, and cannot write to the disk.
type server struct {
	// FileSystem is an empty one in memory, for what a build does not call.
	filesys.FileSystem
	serving
	plan *plan
	// leftOut is nil unless the build is slim.
	leftOut *slimming
}

func newServer(p *plan, how serving) *server {
	s := &server{FileSystem: filesys.MakeFsInMemory(), serving: how, plan: p}
	if how.slim {
		s.leftOut = newSlimming(p)
	}
	return s
}

// realPath spares the disk a path that the plan has as it is.
func (s *server) realPath(path string) string {
	path = filepath.Clean(path)
	if s.plan.files[path] != nil || s.plan.recipes[path] != nil {
		return path
	}
	return source.RealPath(path)
}

func (s *server) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	path = s.realPath(path)
	switch {
	case s.plan.recipes[path] != nil:
		return filesys.ConfirmedDir(path), "", nil
	case s.plan.files[path] != nil:
		return filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path), nil
	}
	return "", "", &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
}

func (s *server) ReadFile(path string) ([]byte, error) {
	if r := s.plan.recipes[filepath.Dir(path)]; r != nil && r.path == path {
		return s.recipe(r)
	}
	file := s.plan.files[s.realPath(path)]
	if file == nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}
	if s.plan.verbatim[file] || !slices.ContainsFunc(s.plan.steps, func(st step) bool { return st.text == file }) {
		return file.raw()
	}
	return s.content(file), nil
}

// content returns resources or a patch.
func (s *server) content(t *text) []byte {
	if !s.stamped {
		return t.content()
	}
	var splices []source.Splice
	for _, sh := range t.sheets() {
		if s.leftOut.has(sh) {
			splices = append(splices, source.Splice{Start: sh.span.Start, End: sh.span.End})
		} else {
			splices = append(splices, sh.stamping()...)
		}
	}
	return source.Apply(nil, t.content(), 0, len(t.content()), splices)
}

// recipe returns a kustomization as JSON, unless it is served as it is kept.
//
//nolint:staticcheck // kustomize still takes its deprecated fields
func (s *server) recipe(r *recipe) ([]byte, error) {
	if !r.isComposed && s.serving == (serving{}) {
		return r.file.content(), nil
	}
	spec := r.spec
	if spec.MetaData == nil {
		spec.MetaData = &types.ObjectMeta{} // or else one that lists nothing would count as an empty file
	}
	spec.PatchesStrategicMerge = nil
	spec.Patches = nil
	spec.PatchesJson6902 = nil
	for _, entry := range r.patches {
		s.addPatch(&spec, r, entry)
	}
	if s.stamped {
		spec.Replacements = slices.Clone(spec.Replacements)
		for _, c := range s.plan.copiers[r] {
			spec.Replacements = append(spec.Replacements, c.stamping())
		}
	}
	if s.secretless {
		spec.SecretGenerator = slices.Clone(spec.SecretGenerator)
		for i := range spec.SecretGenerator {
			spec.SecretGenerator[i].KvPairSources = types.KvPairSources{}
		}
	}
	return json.Marshal(spec)
}

// addPatch puts an entry back into its list, unless it is only for what is left out.
//
//nolint:staticcheck // kustomize still takes its deprecated fields
func (s *server) addPatch(spec *types.Kustomization, r *recipe, entry patchEntry) {
	content, patch := entry.inline, entry.Patch
	if content != nil {
		patch.Patch = string(s.content(content))
	} else {
		content = s.plan.files[s.realPath(filepath.Join(r.folder, patch.Path))]
	}
	if content != nil && s.leftOut.hasAll(content) {
		return
	}
	switch entry.list {
	case strategicList:
		spec.PatchesStrategicMerge = append(spec.PatchesStrategicMerge, types.PatchStrategicMerge(patch.Path+patch.Patch))
	case patchesList:
		spec.Patches = append(spec.Patches, patch)
	case jsonList:
		spec.PatchesJson6902 = append(spec.PatchesJson6902, patch)
	}
}
