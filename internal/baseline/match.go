package baseline

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Match returns, for each of a run's entries, the baseline's entry for it, or nil. gone holds the baseline's entries that the run lacks.
//
// Beside an equal fingerprint, it takes the same fault in a file that has been moved, and
// in a file that was read by itself one time and through an overlay the other.
func Match(recorded, current []Entry, paths *source.RepositoryPaths) (matches []*Entry, gone []Entry) {
	byFingerprint := make(map[string]*Entry, len(recorded))
	isFound := fingerprintsOf(current)
	unmatched := map[place][]*Entry{}
	for i := range recorded {
		old := &recorded[i]
		byFingerprint[old.Fingerprint] = old
		if !isFound[old.Fingerprint] {
			for _, key := range old.places() {
				unmatched[key] = append(unmatched[key], old)
			}
		}
	}

	matches = make([]*Entry, len(current))
	for i := range current {
		e := &current[i]
		isSame := func(old *Entry) bool {
			return !isFound[old.Fingerprint] && (isRenamedByABuild(old, e) || hasMoved(old, e, paths))
		}
		for _, key := range e.places() {
			if byFingerprint[e.Fingerprint] != nil {
				break
			}
			if j := slices.IndexFunc(unmatched[key], isSame); j >= 0 {
				old := unmatched[key][j]
				byFingerprint[e.Fingerprint] = old
				isFound[old.Fingerprint] = true
			}
		}
		matches[i] = byFingerprint[e.Fingerprint]
	}
	gone = slices.DeleteFunc(slices.Clone(recorded), func(old Entry) bool { return isFound[old.Fingerprint] })
	return matches, gone
}

// place is a fault together with its workload or with its file. Two entries can match only if they share one.
type place struct {
	Fault
	workload model.Workload
	file     string
}

func (e *Entry) places() [2]place {
	return [2]place{{Fault: e.Fault, workload: e.Workload}, {Fault: e.Fault, file: e.File}}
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
	if a.IsAssembled == b.IsAssembled || a.File != b.File || a.Workload.Kind != b.Workload.Kind {
		return false
	}
	built, plain := a, b
	if b.IsAssembled {
		built, plain = b, a
	}
	return strings.Contains(built.Workload.Name, plain.Workload.Name)
}
