package kustomize

import (
	"bytes"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// isUsedByOutsider reports whether an overlay that was not named shares a file with a build.
// One that includes the build itself does not count, since any change to the build reaches it.
func (e *editor) isUsedByOutsider(path string, b *build) bool {
	roots := e.sources.rootsAbove(filepath.Dir(path))
	if roots == nil {
		return false
	}
	if _, seen := e.outsiders[roots[0]]; !seen {
		e.outsiders[roots[0]] = e.outsidersIn(roots[0])
	}
	return slices.ContainsFunc(e.outsiders[roots[0]], func(outsider *build) bool {
		return outsider.plan.files[path] != nil && !outsider.includes(b.first())
	})
}

// outsidersIn plans the builds of a repository that are neither in the input nor a part of what is. None of them is run.
func (e *editor) outsidersIn(root string) (outsiders []*build) {
	_ = filepath.WalkDir(root, func(link string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil:
		case entry.IsDir() && link != root && (entry.Name() == ".git" || source.IsRepository(link)):
			return filepath.SkipDir
		case !entry.IsDir() && (isKustomization(link) || isYAML(link)):
			outsiders = append(outsiders, e.outsidersAt(link, root)...)
		}
		return nil
	})
	return outsiders
}

func (e *editor) outsidersAt(link, root string) []*build {
	path := e.store.resolve(root, link)
	if e.tried[path] || e.in.WasOpened(path) || !source.IsWithin(path, root) || !source.IsRegular(path) {
		return nil
	}
	if !isKustomization(link) {
		mentionsFlux, _ := source.Scan(path, func(text []byte) bool { return bytes.Contains(text, []byte(fluxGroup)) })
		if !mentionsFlux {
			return nil
		}
	}
	return e.buildsIn(path, link)
}
