package kustomize

import (
	"bytes"
	"path"
	"path/filepath"
	"strings"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// bootstrapSource is the name that Flux gives to the repository that it is installed from.
const bootstrapSource = "flux-system"

// fluxSources tells whether a Flux Kustomization takes its path from the repository that it is in, or from another.
type fluxSources struct {
	in    *format.Input
	store *store
	// addresses holds the URL of each GitRepository and OCIRepository in the input, by its kind and name. It is nil until needed.
	addresses map[string]string
}

// repositoryOf returns the real folder that a Flux Kustomization's path starts from, or "" if that is not at hand.
func (s *fluxSources) repositoryOf(f *fluxKustomization) string {
	for _, root := range s.rootsAbove(filepath.Dir(f.file)) {
		folder := f.folderIn(s.store, root)
		if isFolder(folder) && source.IsWithin(folder, root) && s.isOwn(f, root, folder) {
			return root
		}
	}
	return ""
}

// rootsAbove returns the git root. If there is none, it returns the folders above that are under the paths given, outermost first.
func (s *fluxSources) rootsAbove(folder string) (roots []string) {
	if root := source.RepositoryRoot(folder); root != "" {
		return []string{root}
	}
	for _, above := range source.FoldersAbove(folder) {
		if s.in.MayEdit(above) {
			roots = append([]string{above}, roots...)
		}
	}
	return roots
}

// isOwn takes a path that exists for a sign that the source is this repository, unless something speaks against that.
func (s *fluxSources) isOwn(f *fluxKustomization, root, folder string) bool {
	ref := f.spec.SourceRef
	if ref.Name == bootstrapSource {
		return true
	}
	address, isKnown := s.addressOf(ref.Kind, ref.Name)
	if !isKnown {
		return folder != root // every repository has a root
	}
	own, _ := s.addressOf(ref.Kind, bootstrapSource)
	name := repositoryName(address)
	return name == repositoryName(own) || name == strings.ToLower(filepath.Base(root))
}

func repositoryName(address string) string {
	return strings.TrimSuffix(path.Base(strings.ToLower(address)), ".git")
}

func (s *fluxSources) addressOf(kind, name string) (address string, isKnown bool) {
	if s.addresses == nil {
		s.addresses = map[string]string{}
		for _, file := range s.in.All {
			s.addAddresses(file)
		}
	}
	address, isKnown = s.addresses[kind+"/"+name]
	return address, isKnown
}

func (s *fluxSources) addAddresses(file *format.File) {
	if !isOnDisk(file) || !bytes.Contains(file.Text, []byte("source.toolkit.fluxcd.io")) {
		return
	}
	for _, sh := range s.store.file(file.Real).sheets() {
		if kind := sh.kind(); kind == "GitRepository" || kind == "OCIRepository" {
			s.addresses[kind+"/"+document.TextAt(sh.root(), "metadata", "name")] = document.TextAt(sh.root(), "spec", "url")
		}
	}
}
