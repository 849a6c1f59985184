package kustomize

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"
)

// The lists of patches, in the order in which kustomize applies them.
const (
	strategicList = "patchesStrategicMerge"
	patchesList   = "patches"
	jsonList      = "patchesJson6902"
)

// recipe is a kustomization as kustomize decodes it, or as Flux makes it.
type recipe struct {
	// folder is the real path that its references start from, and path is where kustomize finds it.
	folder, path string
	// file is nil if Flux has generated it all.
	file *text
	spec types.Kustomization
	// patches holds those of all three lists.
	patches []patchEntry
	// isComposed says that spec is not what the file has.
	isComposed bool
	// err says why kustomize would not take it.
	err error
}

// patchEntry is one item of a list of patches.
type patchEntry struct {
	types.Patch
	// list is empty for a patch that a transformer names.
	list string
	// inline is nil for a patch in a file.
	inline *text
}

// recipeIn returns the kustomization in a real folder, or nil.
func (s *store) recipeIn(folder string) *recipe {
	r, seen := s.recipes[folder]
	if seen {
		return r
	}
	for _, name := range fileNames {
		switch file := s.file(s.resolve(folder, name)); {
		case file == nil:
		case r == nil:
			r = &recipe{folder: folder, path: filepath.Join(folder, name), file: file}
			r.err = s.decode(r)
		default:
			r.err = errors.New("the folder also has a " + name + ", and kustomize takes only one")
		}
	}
	s.recipes[folder] = r
	return r
}

func (s *store) decode(r *recipe) error {
	file, err := r.file.open()
	if err != nil {
		return err
	}
	// This parser holds the text to the limits, before kustomize's sees it.
	if _, err := r.top().sheet.parse(); err != nil {
		return err
	}
	err = r.spec.Unmarshal(file.Text)
	if err != nil {
		_ = yaml.Unmarshal(file.Text, &r.spec) // as far as it goes, so that its bases are not taken for unshared
	}
	r.spec.FixKustomization()
	s.addPatches(r)
	return cmp.Or(err, r.spec.CheckEmpty())
}

// addPatches gathers the three lists.
//
//nolint:staticcheck // kustomize still takes its deprecated fields
func (s *store) addPatches(r *recipe) {
	for i, item := range r.spec.PatchesStrategicMerge {
		patch := types.Patch{Path: string(item)}
		if _, isInline := inlineResources(string(item)); isInline {
			patch = types.Patch{Patch: string(item)}
		}
		r.patches = append(r.patches, s.newPatchEntry(strategicList, patch, r.top().anyCase(strategicList).item(i)))
	}
	for i, patch := range r.spec.Patches {
		r.patches = append(r.patches, s.newPatchEntry(patchesList, patch, r.top().anyCase(patchesList).item(i).anyCase("patch")))
	}
	for i, patch := range r.spec.PatchesJson6902 {
		r.patches = append(r.patches, s.newPatchEntry(jsonList, patch, r.top().anyCase(jsonList).item(i).anyCase("patch")))
	}
}

// newPatchEntry takes the place that the patch's text has, if it is inline.
func (s *store) newPatchEntry(list string, patch types.Patch, host spot) patchEntry {
	entry := patchEntry{Patch: patch, list: list}
	if patch.Patch != "" {
		entry.inline = s.inlineText(host, patch.Patch)
	}
	return entry
}

// top returns the root of its file.
func (r *recipe) top() spot { return spot{sheet: r.file.sheets()[0]} }

func (r *recipe) isComponent() bool { return r.spec.Kind == types.ComponentKind }

// dataFiles returns the references that kustomize loads as neither a resource, a patch nor a plugin's configuration.
func (r *recipe) dataFiles() (references []string) {
	references = append(references, r.spec.Crds...)
	references = append(references, r.spec.Configurations...)
	if path, hasPath := r.spec.OpenAPI["path"]; hasPath {
		references = append(references, path)
	}
	for _, generator := range r.spec.ConfigMapGenerator {
		references = append(references, sourcesOf(generator.KvPairSources)...)
	}
	for _, generator := range r.spec.SecretGenerator {
		references = append(references, sourcesOf(generator.KvPairSources)...)
	}
	return references
}

func sourcesOf(sources types.KvPairSources) (references []string) {
	for _, reference := range sources.FileSources {
		if _, path, hasKey := strings.Cut(reference, "="); hasKey {
			reference = path
		}
		references = append(references, reference)
	}
	return append(references, sources.EnvSources...)
}

// inlineResources tells YAML from the path of a file as kustomize does, where it takes either.
func inlineResources(item string) (resources []*resource.Resource, isInline bool) {
	if !strings.ContainsAny(item, ":\n#") {
		return nil, false
	}
	resources, err := parseResources([]byte(item))
	return resources, err == nil
}

// parseResources parses as kustomize does, once the text has been held to the limits.
func parseResources(content []byte) (resources []*resource.Resource, err error) {
	if err := checkLimits(content); err != nil {
		return nil, err
	}
	defer recoverAs(&err)
	return provider.NewDefaultDepProvider().GetResourceFactory().SliceFromBytes(content)
}
