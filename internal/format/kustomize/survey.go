package kustomize

import (
	"path/filepath"
	"slices"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Survey implements [format.Surveyor]. It adds the files that a kustomization uses and the walk has left out, and marks the patches.
func (Format) Survey(found *format.Found) {
	s := survey{kustomizations: map[string]*kustomization{}, patches: map[string]*model.PatchUse{}}
	s.addUsed(found)
	for i := range found.Entries {
		if entry := &found.Entries[i]; entry.IsPlainFile() {
			s.visit(filepath.Dir(entry.Real))
		}
	}
	for i := range found.Entries {
		entry := &found.Entries[i]
		entry.Patch = s.patches[entry.Real]
		if entry.IsPlainFile() && isKustomization(entry.Path) && found.Named[source.RealPath(filepath.Dir(entry.Path))] {
			entry.Named = true // naming a folder asks for its build
		}
	}
}

type survey struct {
	// kustomizations holds, for each real folder that has been looked at, its kustomization or nil.
	kustomizations map[string]*kustomization
	// patches holds each file that one of those lists, by its real path.
	patches map[string]*model.PatchUse
}

// visit returns the kustomization of a real folder, or nil. It looks at the folders
// above too, whether or not they were given, so that a file means the same however it is reached.
func (s *survey) visit(folder string) *kustomization {
	if k, seen := s.kustomizations[folder]; seen {
		return k
	}
	if parent := filepath.Dir(folder); parent != folder && !source.IsRepository(folder) {
		s.visit(parent)
	}
	s.kustomizations[folder] = nil
	file := fileIn(folder)
	if file == nil {
		return nil
	}
	k, err := parse(file)
	if err != nil {
		return nil // that is reported only if the file is among the inputs
	}
	s.kustomizations[folder] = k
	s.addPatchesOf(k)
	return k
}

func (s *survey) addPatchesOf(k *kustomization) {
	for _, patch := range k.patches {
		use := s.patches[patch.path]
		if use == nil {
			use = &model.PatchUse{}
			s.patches[patch.path] = use
		}
		if patch.hasTarget && !slices.Contains(use.Targets, patch.targetName) {
			use.Targets = append(use.Targets, patch.targetName)
		}
	}
}

func (s *survey) addUsed(found *format.Found) {
	indexOf := map[string]int{}
	var pending []source.Entry
	for i, entry := range found.Entries {
		indexOf[entry.Real] = i
		if entry.Hidden == "" && isKustomization(entry.Path) {
			pending = append(pending, entry.Entry)
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		for _, used := range s.usedBy(&pending[0]) {
			i, isFound := indexOf[used.Real]
			isTaken := isFound && found.Entries[i].Hidden == ""
			if isTaken || !found.MayAdd(used.Real) || !source.IsRegular(used.Real) {
				continue
			}
			if isFound {
				found.Entries[i].Entry = used
			} else {
				indexOf[used.Real] = len(found.Entries)
				found.Entries = append(found.Entries, format.Entry{Entry: used})
			}
			if isKustomization(used.Path) {
				pending = append(pending, used)
			}
		}
	}
}

// usedBy returns the files that a kustomization uses. A folder stands for the kustomization in it.
func (s *survey) usedBy(user *source.Entry) (used []source.Entry) {
	folder := filepath.Dir(user.Real)
	k := s.visit(folder)
	if k == nil {
		return nil
	}
	for _, path := range k.uses() {
		if file := fileIn(path); file != nil {
			path = file.Name
		}
		fromFolder, _ := filepath.Rel(folder, path)
		used = append(used, source.Entry{Path: filepath.Join(filepath.Dir(user.Path), fromFolder), Real: source.RealPath(path)})
	}
	return used
}
