package policy

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/probesmith/probesmith/internal/source"
	"github.com/probesmith/probesmith/probe"
)

// Usage notes which overrides have found something, so that none is dropped in
// silence. It is safe for several goroutines.
type Usage struct {
	set   *Set
	steps map[*probe.Step]*stepUsage
}

type stepUsage struct{ selected, hit atomic.Bool }

// NewUsage starts with nothing used.
func NewUsage(set *Set) *Usage {
	u := &Usage{set: set, steps: make(map[*probe.Step]*stepUsage, len(set.entryOf))}
	for step := range set.entryOf {
		u.steps[step] = &stepUsage{}
	}
	return u
}

// Note records the steps that selected one container, and those of them that found no probe there.
func (u *Usage) Note(selected, missed []*probe.Step) {
	for _, step := range selected {
		if use := u.steps[step]; use != nil && !use.hit.Load() {
			use.selected.Store(true)
			if !slices.Contains(missed, step) {
				use.hit.Store(true)
			}
		}
	}
}

// Unused returns the entries that selected no container, and, of the other
// entries, the steps that found no probe in any.
func (u *Usage) Unused() (entries []*Entry, steps []*probe.Step) {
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

// Misses says which condition of an entry's policy a workload does not meet. Its labels are blamed if nothing else is to blame.
func (s *Set) Misses(entry *Entry, w Workload) string {
	c := &s.policies[slices.IndexFunc(s.policies, func(c compiled) bool { return c.entries[0].Policy == entry.Policy })]
	switch {
	case len(c.kinds) > 0 && !slices.Contains(c.kinds, w.Kind):
		return "target.kinds does not have " + w.Kind
	case !c.takesName(w.Name):
		return "target.names does not have " + w.Name
	case c.namespace != "" && w.Namespace != "" && c.namespace != w.Namespace:
		return "the policy is for namespace " + c.namespace
	case c.pods == nil:
		return "its namespace does not match target.namespaceSelector"
	}
	return "its pod's labels, or its namespace's, do not match the target's selector"
}

// AbsentName is one of a target's names that no workload has.
type AbsentName struct {
	Policy   *Policy
	Name     string
	Position source.Position
}

// AbsentNames returns those of the targets that have other names too, which would hide a misspelling. present is sorted.
func (s *Set) AbsentNames(present []string) (absent []AbsentName) {
	for i := range s.policies {
		p := s.policies[i].entries[0].Policy
		if p.Spec.Target == nil {
			continue
		}
		first := len(absent)
		for j, name := range p.Spec.Target.Names {
			if _, found := slices.BinarySearch(present, name); !found && !isPattern(name) {
				absent = append(absent, AbsentName{p, name, p.Position(fmt.Sprintf("spec.target.names[%d]", j))})
			}
		}
		if len(absent)-first == len(p.Spec.Target.Names) {
			absent = absent[:first] // its entries select nothing, and are reported
		}
	}
	return absent
}
