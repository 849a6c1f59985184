package config

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Ignore hides the findings of one rule that meet every condition given.
type Ignore struct {
	// The rule's name.
	Rule string `json:"rule"`
	// NAME, KIND/NAME or KIND/NAMESPACE/NAME. Each part may be a pattern.
	Workload string `json:"workload,omitempty"`
	// A container's name, or a pattern.
	Container string `json:"container,omitempty"`
	// liveness, readiness or startup.
	Probe string `json:"probe,omitempty"`
	// The file that the finding points at, or a folder above it, written as in .gitignore.
	Path string `json:"path,omitempty"`
	// Why the findings are accepted.
	Reason string `json:"reason,omitempty"`

	// Position is where the entry is written.
	Position source.Position `json:"-"`
	// files is Path, ready to be tested.
	files source.Exclusions
}

// HasFile reports whether the entry's path matches a file's real path. It is false for an entry with no path.
func (i *Ignore) HasFile(realPath string) bool { return i.files.Has(realPath) }

// hides reports whether the entry is for a finding of its rule. realPath is that of the finding's file.
func (i *Ignore) hides(f *model.Finding, realPath string) bool {
	if i.Probe != "" && i.Probe != f.Probe {
		return false
	}
	if i.Workload != "" && !f.Workload.Matches(i.Workload) {
		return false
	}
	if isItsContainer, _ := path.Match(i.Container, f.Container); i.Container != "" && !isItsContainer {
		return false
	}
	return i.Path == "" || (realPath != "" && i.HasFile(realPath))
}

// keyword returns the name of the workload, the file or the folder that the entry is for, in lower case.
// It returns "" if the entry has only patterns.
func (i *Ignore) keyword() string {
	for _, pattern := range []string{i.Workload, i.Path} {
		name := path.Base(pattern)
		isPattern := strings.ContainsAny(name, `*?[]\!/ `+"\r")
		if !isPattern && name != "." && name != ".." {
			return strings.ToLower(name)
		}
	}
	return ""
}

// IgnoreList finds the entries that hide a finding, without trying each one. It is safe for several goroutines.
type IgnoreList struct {
	entries  map[ignoreKey][]*Ignore
	hasPaths bool
	// realPaths caches the real path of each finding's file.
	realPaths sync.Map
}

type ignoreKey struct{ rule, keyword string }

// NewIgnoreList indexes some entries.
func NewIgnoreList(entries []Ignore) *IgnoreList {
	list := &IgnoreList{entries: map[ignoreKey][]*Ignore{}}
	for i := range entries {
		entry := &entries[i]
		key := ignoreKey{rule: entry.Rule, keyword: entry.keyword()}
		list.entries[key] = append(list.entries[key], entry)
		list.hasPaths = list.hasPaths || entry.Path != ""
	}
	return list
}

// Hiding returns the entries that hide a finding. They point into the slice that the list was made from.
func (list *IgnoreList) Hiding(f *model.Finding) (hiding []*Ignore) {
	if len(list.entries) == 0 {
		return nil
	}
	realPath := list.realPath(f.Position.File)
	keywords := strings.Split(strings.ToLower("/"+f.Workload.Name+"/"+filepath.ToSlash(realPath)), "/")
	slices.Sort(keywords)
	for _, keyword := range slices.Compact(keywords) {
		for _, entry := range list.entries[ignoreKey{rule: f.Rule, keyword: keyword}] {
			if entry.hides(f, realPath) {
				hiding = append(hiding, entry)
			}
		}
	}
	return hiding
}

// realPath returns "" for a name that is no file on disk, and where no entry has a path.
func (list *IgnoreList) realPath(name string) string {
	if !list.hasPaths {
		return ""
	}
	if known, isKnown := list.realPaths.Load(name); isKnown {
		return known.(string)
	}
	realPath := ""
	if source.IsRegular(name) {
		realPath = source.RealPath(name)
	}
	list.realPaths.Store(name, realPath)
	return realPath
}
