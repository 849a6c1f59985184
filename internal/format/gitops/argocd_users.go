package gitops

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/checkout"
	"github.com/probesmith/probesmith/internal/format/kustomize"
	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// valueFileUsers tells which values files only one Application takes values from. An edit of any other would reach more than was meant.
type valueFileUsers struct {
	// counts holds, by a file's real path, the number of sources that list it.
	counts map[string]int
	// ofSets holds patterns for the files that an ApplicationSet may list.
	ofSets []string
}

func (u *valueFileUsers) hasOneUser(realPath string) bool {
	matches := func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, filepath.ToSlash(realPath)) }
	return u.counts[realPath] == 1 && !slices.ContainsFunc(u.ofSets, matches)
}

// valueFileUsersIn counts Applications as they are applied: one that two overlays build counts twice.
func valueFileUsersIn(in *format.Input) *valueFileUsers {
	return format.Once(in, func() *valueFileUsers {
		outputs := kustomize.OutputsOf(in)
		files := slices.Concat(outputs.Files, outputs.BuiltElsewhere, in.All, unopenedUsers(in))
		files = slices.DeleteFunc(files, func(file *format.File) bool { return outputs.StandFor(file) || !listsValueFiles(file.Text) })
		users := &valueFileUsers{counts: map[string]int{}}
		for _, o := range newCatalog(files, "Application", "ApplicationSet", "List").objects {
			users.add(repositoryAround(in, o.file), o.root)
		}
		return users
	})
}

func listsValueFiles(text []byte) bool { return bytes.Contains(text, []byte("valueFiles")) }

func (u *valueFileUsers) add(repo repository, object *node) {
	for _, item := range document.Items(document.Get(object, "items")) {
		u.add(repo, item)
	}
	if document.TextAt(object, "kind") == "ApplicationSet" {
		u.addPatterns(object)
		return
	}
	for _, s := range argoSourcesOf(repo, object) {
		files, _ := s.valueFiles(chartFiles{repository: repo})
		for _, file := range files {
			u.counts[file.realPath()]++
		}
	}
}

// addPatterns takes every valueFiles list in a part of an ApplicationSet, since a generator may have a template too.
func (u *valueFileUsers) addPatterns(n *node) {
	for _, name := range textsAt(n, "helm", "valueFiles") {
		u.ofSets = append(u.ofSets, patternOfSetsFile(document.TextAt(n, "path"), name))
	}
	for _, child := range document.Entries(n) {
		u.addPatterns(child)
	}
	for _, child := range document.Items(n) {
		u.addPatterns(child)
	}
}

// unknownPart matches what an ApplicationSet's generator or Argo CD fills in, with the rest of that part of the path.
var unknownPart = lazy.Regexp(`[^/]*(\{\{.*?\}\}|\$)[^/]*`)

// patternOfSetsFile returns a pattern for the part of a file's path that comes after the last part that is not known.
func patternOfSetsFile(folder, name string) string {
	if !path.IsAbs(name) && !strings.HasPrefix(name, "$") {
		name = folder + "/" + name
	}
	parts := unknownPart().Split(name, -1)
	known := path.Join("/", parts[len(parts)-1])
	if known == "/" {
		// The file's own name is not known, so its folder has to do.
		return path.Join("/**", path.Join("/", parts[max(len(parts)-2, 0)]), "**")
	}
	return "/**" + known
}

// unopenedUsers returns the files of the git repository that list values files and are not in the input. Only an edit needs them.
func unopenedUsers(in *format.Input) (files []*format.File) {
	repo := repositoryAround(in, nil)
	if in.OnlyReads || repo.near == nil {
		return nil
	}
	root := source.RepositoryRoot(filepath.Dir(repo.near.Real))
	if root == "" {
		return nil
	}
	for _, link := range checkout.Root(root).Files(checkout.IsYAML) {
		realPath := source.RealPath(link)
		if in.WasOpened(realPath) || !source.IsWithin(realPath, root) || !source.IsRegular(realPath) {
			continue
		}
		if isUser, _ := source.Scan(realPath, listsValueFiles); !isUser {
			continue
		}
		if file, err := source.OpenRegular(realPath); err == nil {
			files = append(files, &format.File{File: file, Real: realPath})
		}
	}
	return files
}
