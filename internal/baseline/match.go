package baseline

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Match reports, for each of a run's entries, whether a baseline has it. gone holds the baseline's entries that the run lacks.
//
// Beside an equal fingerprint, it takes the same fault in a file that has been moved, and
// in a file that was read by itself one time and through an overlay the other.
func Match(recorded, current []Entry, paths *source.RepositoryPaths) (isKnown []bool, gone []Entry) {
	isRecorded := fingerprintsOf(recorded)
	isCurrent := fingerprintsOf(current)
	unmatched := map[Fault][]*Entry{}
	for i := range recorded {
		if old := &recorded[i]; !isCurrent[old.Fingerprint] {
			unmatched[old.Fault] = append(unmatched[old.Fault], old)
		}
	}
	isKnown = make([]bool, len(current))
	for i := range current {
		e := &current[i]
		if !isRecorded[e.Fingerprint] {
			candidates := unmatched[e.Fault]
			j := slices.IndexFunc(candidates, func(old *Entry) bool { return hasMoved(old, e, paths) || isRenamedByABuild(old, e) })
			if j >= 0 {
				isRecorded[e.Fingerprint] = true
				isCurrent[candidates[j].Fingerprint] = true
				unmatched[e.Fault] = slices.Delete(candidates, j, j+1)
			}
		}
		isKnown[i] = isRecorded[e.Fingerprint]
	}
	gone = slices.DeleteFunc(slices.Clone(recorded), func(old Entry) bool { return isCurrent[old.Fingerprint] })
	return isKnown, gone
}

// WithoutMoved returns a baseline's entries, but for those that a run has found again in another file.
func WithoutMoved(recorded, current []Entry, paths *source.RepositoryPaths) []Entry {
	_, gone := Match(recorded, current, paths)
	isGone := fingerprintsOf(gone)
	return slices.DeleteFunc(slices.Clone(recorded), func(old Entry) bool {
		return !isGone[old.Fingerprint] && !source.IsRegular(paths.Real(old.File))
	})
}

func fingerprintsOf(entries []Entry) map[string]bool {
	all := make(map[string]bool, len(entries))
	for i := range entries {
		all[entries[i].Fingerprint] = true
	}
	return all
}

func hasMoved(old, e *Entry, paths *source.RepositoryPaths) bool {
	return old.Workload == e.Workload && old.Workload.Kind != "" && old.File != e.File && !source.IsRegular(paths.Real(old.File))
}

// isRenamedByABuild allows for a namespace, a prefix and a suffix.
func isRenamedByABuild(a, b *Entry) bool {
	if a.File != b.File || a.Workload.Kind != b.Workload.Kind || a.IsAssembled == b.IsAssembled {
		return false
	}
	built, plain := a, b
	if b.IsAssembled {
		built, plain = b, a
	}
	return strings.Contains(built.Workload.Name, plain.Workload.Name)
}
