package model

import (
	"slices"

	"github.com/probesmith/probesmith/internal/support/words"
	"github.com/probesmith/probesmith/probe/engine"
)

// Fix is the patch command that settles a finding.
type Fix struct {
	// Paths is empty for a command that filters standard input.
	Paths []string
	// Flags say how to read the paths.
	Flags []string
	// Workloads and Containers hold patterns.
	Workloads, Containers []string
	// Change holds the flags that say what to change.
	Change []string
}

// SetFix makes a command the finding's hint.
func (f *Finding) SetFix(fix Fix) {
	f.Fix = &fix
	command := slices.Concat([]string{"probesmith", "patch"}, fix.Paths, fix.Flags)
	add := func(flag string, values []string) {
		for _, value := range values {
			command = append(command, flag, value)
		}
	}
	add("--workload", fix.Workloads)
	add("-c", fix.Containers)
	command = append(command, fix.Change...)
	if fix.Paths != nil {
		command = append(command, "-w")
	}
	f.Hint = words.Command(command...)
}

// Absorb takes the place of a finding with the same cause in another overlay or container.
// Its fix then reaches both, if one command can do that.
func (f *Finding) Absorb(other *Finding) {
	if f.Container != other.Container || (f.ValuesKey != "" && f.Workload != other.Workload) {
		note := "the same value sets it for container " + other.Container + " in " + other.Workload.String()
		if !slices.Contains(f.Notes, note) {
			f.Notes = append(slices.Clip(f.Notes), note)
		}
	}
	if f.Fix == nil || other.Fix == nil || !slices.Equal(f.Fix.Flags, other.Fix.Flags) || !slices.Equal(f.Fix.Change, other.Fix.Change) {
		return
	}
	fix := *f.Fix
	fix.Paths = union(fix.Paths, other.Fix.Paths)
	fix.Workloads = union(fix.Workloads, other.Fix.Workloads)
	fix.Containers = union(fix.Containers, other.Fix.Containers)
	f.SetFix(fix)
}

func union(all, more []string) []string {
	for _, item := range more {
		if !slices.Contains(all, item) {
			all = append(slices.Clip(all), item)
		}
	}
	return all
}

// LimitedSite is a [Site] that cannot take every change, and can tell beforehand.
type LimitedSite interface {
	// CanWrite is false if the change would be refused. It notes nothing.
	CanWrite(*engine.Resolution) bool
}

// CanWrite is false if a site knows that it would refuse a change.
func CanWrite(site Site, r *engine.Resolution) bool {
	limited, isLimited := site.(LimitedSite)
	return !isLimited || limited.CanWrite(r)
}
