package policy

import (
	"slices"
	"sync/atomic"

	"github.com/probesmith/probesmith/probe/engine"
)

// Usage notes which overrides have found something, so that none is dropped in
// silence. It is safe for several goroutines.
type Usage struct {
	set   *Set
	steps map[*engine.Step]*stepUsage
}

type stepUsage struct{ selected, hit atomic.Bool }

// NewUsage starts with nothing used.
func NewUsage(set *Set) *Usage {
	u := &Usage{set: set, steps: make(map[*engine.Step]*stepUsage, len(set.entryOf))}
	for step := range set.entryOf {
		u.steps[step] = &stepUsage{}
	}
	return u
}

// Note records the steps that selected one container, and those of them that found no probe there.
func (u *Usage) Note(selected, missed []*engine.Step) {
	for _, step := range selected {
		if use := u.steps[step]; use != nil && !use.hit.Load() {
			use.selected.Store(true)
			if !slices.Contains(missed, step) {
				use.hit.Store(true)
			}
		}
	}
}

// Hit reports whether a step has found a probe to act on.
func (u *Usage) Hit(step *engine.Step) bool { return u.steps[step] != nil && u.steps[step].hit.Load() }

// Unused returns the entries that selected no container, and, of the other
// entries, the steps that found no probe in any.
func (u *Usage) Unused() (entries []*Entry, steps []*engine.Step) {
	for _, entry := range u.set.Entries() {
		if !u.steps[entry.Steps[0]].selected.Load() {
			entries = append(entries, entry)
			continue
		}
		for _, step := range entry.Steps {
			if !u.steps[step].hit.Load() {
				steps = append(steps, step)
			}
		}
	}
	return entries, steps
}
