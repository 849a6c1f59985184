package pipeline

import (
	"bytes"
	"slices"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Covers returns a test of whether a walk of some paths would come to a real path, if there were a file.
func (s Scope) Covers(paths []string) func(path string) bool { return s.search(nil).Covers(paths) }

// ReachesAll reports whether a walk of some paths meets all that may bear on probes in a folder. In doubt, it is false.
// Only the scope's standing exclusions count as no part of the folder, and the files for which isBeside is true.
func ReachesAll(formats []format.Format, paths []string, scope Scope, folder string, isBeside func(path string) bool) bool {
	covers := scope.Covers(paths)
	whole := Scope{Standing: scope.Standing}
	if scope.Exclude == nil && covers(folder) {
		return true
	}
	isInFolder := func(path string) bool { return source.IsWithin(source.RealPath(path), folder) }
	if !covers(folder) && !slices.ContainsFunc(paths, isInFolder) {
		return false
	}
	for _, entry := range whole.search(formats).Find([]string{folder}) {
		if entry.Kind != source.FileEntry || entry.Hidden != "" || covers(entry.Real) || isBeside(entry.Real) {
			continue
		}
		if entry.Escapes {
			return false
		}
		if matters, err := source.Scan(entry.Path, mayBearOnProbes); matters || err != nil {
			return false
		}
	}
	return true
}

// mayBearOnProbes is also true for any object, and for a list of things to include.
func mayBearOnProbes(text []byte) bool {
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	return clue.HasProbeOrContainers(text) || has("apiVersion") || has("resource") || has("module ")
}
