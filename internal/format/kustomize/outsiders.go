package kustomize

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/probesmith/probesmith/internal/format/checkout"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// isUsedByOutsider reports whether an overlay that was not named shares a file with a build.
// One that includes the build itself does not count, since any change to the build reaches it.
func (s *schedule) isUsedByOutsider(path string, b *build) bool {
	shares := func(outsider *build) bool { return outsider.plan.files[path] != nil && !outsider.includes(b.first()) }
	// A base may be a repository of its own, with the overlays beside it.
	for _, root := range []string{s.rootAbove(filepath.Dir(path)), rootAround(path, b.plan.top.folder)} {
		if root == "" {
			continue
		}
		if _, seen := s.outsiders[root]; !seen {
			s.outsiders[root] = s.outsidersIn(root)
		}
		if slices.ContainsFunc(s.outsiders[root], shares) {
			return true
		}
	}
	return false
}

// rootAround returns the git root of an overlay's folder. If there is none, it returns the nearest folder above that also has a file.
func rootAround(file, overlay string) string {
	if root := source.RepositoryRoot(overlay); root != "" {
		return root
	}
	for _, above := range source.FoldersAbove(overlay) {
		if source.IsWithin(file, above) {
			return above
		}
	}
	return ""
}

// rootAbove returns the git root. If there is none, it returns the outermost folder above that is under the paths given, or "".
func (s *schedule) rootAbove(folder string) string {
	if root := source.RepositoryRoot(folder); root != "" {
		return root
	}
	for _, above := range slices.Backward(source.FoldersAbove(folder)) {
		if s.in.MayEdit(above) {
			return above
		}
	}
	return ""
}

// proveOutsiders builds those that include what is edited. They may override a change, but they must not break,
// and they must keep the patches of a Flux Kustomization, which a parent's patch would replace as a whole.
func (e *editor) proveOutsiders(again map[*build]*build, edited *store, edits map[string]source.Edit) (failures []failure) {
	var reached []*build
	for _, root := range slices.Sorted(maps.Keys(e.outsiders)) {
		reached = append(reached, e.outsiders[root]...)
	}
	reached = slices.DeleteFunc(reached, func(b *build) bool { return b.plan.fault != nil || editsIn(b, edits) == "" })
	if len(reached) == 0 {
		return nil
	}
	reached = outermost(reached)
	rebuilt := make([]*build, len(reached))
	var toRun []*build
	for i, outsider := range reached {
		b, isNew := e.planAgain(outsider, nil, edited, edits)
		rebuilt[i] = b
		if isNew {
			toRun = append(toRun, b)
		}
	}
	runAll(toRun, func(b *build) { b.run(serving{stamped: true, slim: true}, serving{}) })
	for i, outsider := range reached {
		if rebuilt[i].fault == nil {
			failures = append(failures, e.lostPatches(outsider, rebuilt[i], again)...)
			continue
		}
		runAll([]*build{outsider}, func(b *build) { b.run(serving{}) })
		if outsider.fault == nil {
			failures = append(failures, e.broken(outsider, rebuilt[i]))
		}
	}
	return failures
}

// lostPatches returns a failure for each Flux Kustomization whose edited patches the outsider's new build does not have.
func (e *editor) lostPatches(outsider, rebuilt *build, again map[*build]*build) (failures []failure) {
	for _, o := range rebuilt.objects {
		if !isFlux(o.Ref) {
			continue
		}
		got := decodeFlux(o.root())
		for _, b := range succeeded(e.done) {
			isThatOne := got != nil && b.flux != nil && b.flux.Name == got.Name && b.flux.spec.Path == got.spec.Path
			if isThatOne && outsider.includes(b) && !got.hasNewPatches(b.flux, again[b].flux) {
				reason := "the build of " + outsider.name() + " replaces the patches of " + b.name()
				failures = append(failures, failure{suspects: e.suspects(b, nil), reason: reason})
			}
		}
	}
	return failures
}

// hasNewPatches reports whether it has each patch that after has and before has not.
func (f *fluxKustomization) hasNewPatches(before, after *fluxKustomization) bool {
	return !slices.ContainsFunc(after.spec.Patches, func(patch types.Patch) bool {
		isSame := func(other types.Patch) bool { return strings.TrimSpace(other.Patch) == strings.TrimSpace(patch.Patch) }
		return !slices.ContainsFunc(before.spec.Patches, isSame) && !slices.ContainsFunc(f.spec.Patches, isSame)
	})
}

// outsidersIn plans the builds of a repository that are neither in the input nor a part of what is.
func (s *schedule) outsidersIn(root string) (outsiders []*build) {
	mayDefineBuild := func(link string) bool { return isKustomization(link) || checkout.IsYAML(link) }
	for _, link := range checkout.Root(root).Files(mayDefineBuild) {
		outsiders = append(outsiders, s.outsidersAt(link, root)...)
	}
	return outsiders
}

func (s *schedule) outsidersAt(link, root string) []*build {
	path := s.store.resolve(root, link)
	if s.tried[path] || s.in.WasOpened(path) || !source.IsWithin(path, root) || !source.IsRegular(path) {
		return nil
	}
	if !isKustomization(link) {
		mentionsFlux, _ := source.Scan(path, func(text []byte) bool { return bytes.Contains(text, []byte(fluxGroup)) })
		if !mentionsFlux {
			return nil
		}
	}
	return s.buildsIn(path, link)
}
