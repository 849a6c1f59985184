package kustomize

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/checkout"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

const fluxGroup = "kustomize.toolkit.fluxcd.io"

// fluxKustomization is a Flux object that builds a folder.
type fluxKustomization struct {
	model.Ref
	spec fluxSpec
	// object is set if it comes out of a build, which may have patched it. Otherwise sheet is its document.
	object *object
	sheet  *sheet
	// file is the real path of the one that defines it.
	file     string
	position source.Position
}

// fluxSpec has the fields that bear on the build.
type fluxSpec struct {
	Path                    string              `json:"path"`
	SourceRef               checkout.FluxSource `json:"sourceRef"`
	TargetNamespace         string              `json:"targetNamespace"`
	NamePrefix              string              `json:"namePrefix"`
	NameSuffix              string              `json:"nameSuffix"`
	Components              []string            `json:"components"`
	IgnoreMissingComponents bool                `json:"ignoreMissingComponents"`
	Patches                 []types.Patch       `json:"patches"`
	Images                  []types.Image       `json:"images"`
	PostBuild               variables           `json:"postBuild"`
	// Only the beta APIs have these two lists.
	PatchesStrategicMerge []any `json:"patchesStrategicMerge"`
	PatchesJSON6902       []any `json:"patchesJson6902"`
}

// decodeFlux returns nil for anything but a whole Flux Kustomization.
func decodeFlux(root *node) *fluxKustomization {
	f := &fluxKustomization{}
	f.APIVersion = document.TextAt(root, "apiVersion")
	f.Kind = document.TextAt(root, "kind")
	f.Name = document.TextAt(root, "metadata", "name")
	f.Namespace = document.TextAt(root, "metadata", "namespace")
	if !isFlux(f.Ref) {
		return nil
	}
	err := json.Unmarshal([]byte(document.JSON(document.Get(root, "spec"))), &f.spec)
	if err != nil || f.spec.SourceRef.Name == "" {
		return nil
	}
	return f
}

func isFlux(ref model.Ref) bool { return ref.Kind == "Kustomization" && ref.Group() == fluxGroup }

// fluxIn returns those that a file has.
func fluxIn(file *text) (all []*fluxKustomization) {
	if !bytes.Contains(file.content(), []byte(fluxGroup)) {
		return nil
	}
	for _, s := range file.sheets() {
		if s.kind() != "Kustomization" {
			continue
		}
		if f := decodeFlux(s.root()); f != nil {
			f.sheet = s
			f.file = file.path
			f.position = spot{sheet: s}.position()
			all = append(all, f)
		}
	}
	return all
}

// asFlux returns nil for any other object.
func (o *object) asFlux() *fluxKustomization {
	if !isFlux(o.Ref) || o.trace() == nil {
		return nil
	}
	f := decodeFlux(o.root())
	if f != nil {
		f.object = o
		f.file = o.trace().first().sheet.text.path
		f.position = o.trace().first().position()
		f.spec.PostBuild.load(f.Namespace, o.build.variableSource)
	}
	return f
}

// key is the same for two that are defined in one place, and come to the same build.
func (f *fluxKustomization) key() string { return f.position.String() + f.Name + f.spec.String() }

func (s *fluxSpec) String() string {
	text, _ := json.Marshal(s)
	return string(text)
}

// spotOf returns where a field of its spec is set, or else the nearest thing above that.
func (f *fluxKustomization) spotOf(inSpec document.Path) spot {
	at := slices.Concat(document.Path{}.Key("spec"), inSpec)
	if f.object == nil {
		return spot{sheet: f.sheet, path: at}
	}
	nearest, _ := f.object.follow(f.object.root(), at)
	return nearest.last()
}

// newFluxBuild plans the build in the repository at a real path. The kustomization is the one that Flux's controller writes.
func newFluxBuild(s *store, f *fluxKustomization, repository string) *build {
	folder := s.resolve(repository, checkout.Root(repository).Join(f.spec.Path))
	r := &recipe{folder: folder, path: filepath.Join(folder, fileNames[0])}
	if own := s.recipeIn(folder); own != nil {
		*r = *own
	} else {
		r.spec.Resources = s.manifestsIn(folder, repository)
	}
	r.isComposed = true
	r.spec.Namespace = cmp.Or(f.spec.TargetNamespace, r.spec.Namespace)
	r.spec.NamePrefix = cmp.Or(f.spec.NamePrefix, r.spec.NamePrefix)
	r.spec.NameSuffix = cmp.Or(f.spec.NameSuffix, r.spec.NameSuffix)
	r.spec.Images = withImages(r.spec.Images, f.spec.Images)
	r.spec.Components = slices.Clone(r.spec.Components)
	for _, component := range f.spec.Components {
		if !f.spec.IgnoreMissingComponents || source.IsFolder(s.resolve(folder, component)) {
			r.spec.Components = append(r.spec.Components, component)
		}
	}
	var added []patchEntry
	for i, patch := range f.spec.Patches {
		host := f.spotOf(document.Path{}.Key("patches").Index(i).Key("patch"))
		content := patch.Patch
		if written := document.Text(host.value()); strings.TrimSpace(written) == strings.TrimSpace(content) {
			content = written // a parent's patch that carries it has been trimmed
		}
		added = append(added, s.newPatchEntry(patchesList, types.Patch{Patch: content, Target: patch.Target}, host))
	}
	end := slices.IndexFunc(r.patches, func(entry patchEntry) bool { return entry.list == jsonList })
	if end < 0 {
		end = len(r.patches)
	}
	r.patches = slices.Concat(r.patches[:end], added, r.patches[end:])
	b := &build{plan: newPlan(s, r, repository), flux: f}
	if len(f.spec.PatchesStrategicMerge)+len(f.spec.PatchesJSON6902) > 0 {
		b.plan.fail(betaPatches, nil, "")
	}
	return b
}

// repositoryIn returns the real folder that spec.path starts from, or "" if the source is not the repository on disk.
// It takes a path that exists for a sign that the source is this repository, unless the input gives the source's URL.
func (f *fluxKustomization) repositoryIn(in *format.Input) string {
	origin, isKnown := checkout.OriginOf(in, f.spec.SourceRef, f.spec.Path)
	if !isKnown {
		return ""
	}
	inRepository := path.Join(origin.Folder, path.Join("/", f.spec.Path))
	root, isThere := checkout.RootWith(in, filepath.Dir(f.file), inRepository)
	if !isThere {
		return ""
	}
	folder := source.RealPath(root.Join(inRepository))
	identity := root.IdentifyFluxSource(in, origin.Source, f.Namespace)
	isOwn := identity == checkout.Same || (identity == checkout.NoAddress && folder != string(root)) // every repository has a root
	if !isOwn || !source.IsFolder(folder) || !source.IsWithin(folder, string(root)) {
		return ""
	}
	return source.RealPath(root.Join(origin.Folder))
}

// withImages lets what Flux sets of an image win.
func withImages(own, added []types.Image) []types.Image {
	all := slices.Clone(own)
	for _, image := range added {
		i := slices.IndexFunc(all, func(other types.Image) bool { return other.Name == image.Name })
		if i < 0 {
			all = append(all, image)
			continue
		}
		all[i].NewName = cmp.Or(image.NewName, all[i].NewName)
		if image.NewTag != "" || image.Digest != "" {
			all[i].NewTag = image.NewTag
			all[i].Digest = image.Digest
		}
	}
	return all
}
