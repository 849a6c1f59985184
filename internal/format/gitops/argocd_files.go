package gitops

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/probesmith/probesmith/internal/format/checkout"
	"github.com/probesmith/probesmith/internal/format/helm"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

var errFileElsewhere = unsupported("an Application that takes values from a URL or from another repository", pipeArgosManifests)

// addValueFiles returns the files that it adds. Only a last file that is the Application's alone becomes the target of edits.
func (s *argoSource) addValueFiles(release *helm.Release) ([]chartFile, error) {
	opener := chartFiles{repository: s.repository, chart: release.Chart}
	files, err := s.valueFiles(opener)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		layer, err := opener.layerOf(file)
		if err != nil {
			return nil, err
		}
		release.Layers = append(release.Layers, layer)
		release.Target = nil
		if s.mayEdit(file) {
			release.Target = layer
			release.AlsoEdits = append(release.AlsoEdits, layer)
		}
	}
	return files, nil
}

func (s *argoSource) mayEdit(file chartFile) bool {
	if file.isPacked {
		return false
	}
	in, realPath := s.repository.in, file.realPath()
	isChartsOwn := s.folder != nil && realPath == source.RealPath(filepath.Join(s.folder.path, "values.yaml"))
	return in.MayEdit(realPath) && !isChartsOwn && valueFileUsersIn(in).hasOneUser(realPath)
}

// valueFiles returns the files that exist, each once, and the first error. As in Argo CD, a pattern leaves out what is listed by name.
func (s *argoSource) valueFiles(opener chartFiles) (files []chartFile, firstErr error) {
	names := textsAt(s.node, "helm", "valueFiles")
	listed := make([]chartFile, len(names))
	errs := make([]error, len(names))
	for i, name := range names {
		listed[i], errs[i] = s.locate(name)
	}
	for i, file := range listed {
		var found []chartFile
		switch {
		case errs[i] != nil:
			continue
		case isPattern(names[i]):
			found = opener.glob(file)
		case opener.exists(file):
			found = []chartFile{file}
		}
		if found == nil && !document.IsTrue(document.Get(s.node, "helm", "ignoreMissingValueFiles")) {
			errs[i] = missingFile(names[i])
		}
		for _, match := range found {
			if !slices.Contains(files, match) && (match == file || !slices.Contains(listed, match)) {
				files = append(files, match)
			}
		}
	}
	return files, cmp.Or(errs...)
}

func isPattern(name string) bool { return strings.ContainsAny(name, "*?[") }

// locate returns where a file would be. Its name starts at the chart, at the repository's root with "/", or at another source with "$ref/".
func (s *argoSource) locate(written string) (chartFile, error) {
	first, rest, _ := strings.Cut(written, "/")
	if lender := s.sourceWithRef(first); lender != nil {
		return s.locateInRepository(document.TextAt(lender, "repoURL"), s.expandVariables(rest))
	}
	name := s.expandVariables(written)
	isInOtherGit := s.folder == nil && s.text("chart") == "" && !s.isOCI()
	switch {
	case strings.Contains(name, "://"), strings.HasPrefix(first, "$") && !strings.Contains(first, "ARGOCD_"):
		return chartFile{}, errFileElsewhere
	case s.folder != nil && path.IsAbs(name):
		return chartFile{path: s.folder.root.Join(name)}, nil
	case s.folder != nil:
		return chartFile{path: filepath.Join(s.folder.path, filepath.FromSlash(name))}, nil
	case isInOtherGit && !filepath.IsLocal(name):
		return chartFile{}, errFileElsewhere
	}
	return packedFile(name), nil
}

// sourceWithRef takes a name such as "$values", and returns nil if no source of the Application has that ref.
func (s *argoSource) sourceWithRef(name string) *node {
	for _, other := range document.Items(document.Get(s.application, "spec", "sources")) {
		if name == "$"+document.TextAt(other, "ref") {
			return other
		}
	}
	return nil
}

// locateInRepository takes the URL of a repository, and a path or a pattern from its root.
func (s *argoSource) locateInRepository(address, name string) (chartFile, error) {
	folder, _ := doublestar.SplitPattern(name)
	// The file may be missing, and so may its folder.
	for _, landmark := range []string{name, folder, "."} {
		root, isThere := s.repository.rootWith(landmark)
		if isThere && root.Identify(s.repository.in, address) != checkout.Other {
			return chartFile{path: root.Join(name)}, nil
		}
	}
	return chartFile{}, errFileElsewhere
}
