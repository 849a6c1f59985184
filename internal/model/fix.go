package model

import (
	"slices"

	"github.com/probesmith/probesmith/internal/support/words"
	"github.com/probesmith/probesmith/probe/engine"
)

// Fix is the patch command that settles a finding.
type Fix struct {
	// Inputs holds the paths, and a chart's -f flags. With none, the command is a filter.
	Inputs []string
	Flags  []string
}

// SetFix makes a command the finding's hint.
func (f *Finding) SetFix(fix Fix) {
	f.Fix = &fix
	command := slices.Concat([]string{"probesmith", "patch"}, fix.Inputs, fix.Flags)
	if fix.Inputs != nil {
		command = append(command, "-w")
	}
	f.Hint = words.Command(command...)
}

// Absorb takes the place of a finding with the same cause in another overlay, so that its fix reaches both.
// Two releases of a chart cannot share a command.
func (f *Finding) Absorb(other *Finding) {
	if f.Fix == nil || other.Fix == nil || slices.Contains(f.Fix.Inputs, "-f") || slices.Contains(other.Fix.Inputs, "-f") {
		return
	}
	inputs := f.Fix.Inputs
	if len(other.Fix.Inputs) == 1 && !slices.Contains(inputs, other.Fix.Inputs[0]) {
		inputs = slices.Concat(inputs, other.Fix.Inputs)
	}
	// An overlay may give the workload another name.
	flags := slices.Clone(f.Fix.Flags)
	at := slices.Index(other.Fix.Flags, "--workload")
	if workload := other.Fix.Flags[at : at+2]; !slices.Contains(flags, workload[1]) {
		flags = slices.Insert(flags, endOfWorkloads(flags), workload...)
	}
	f.SetFix(Fix{Inputs: inputs, Flags: flags})
}

// endOfWorkloads returns the index after the last --workload flag. Those stand together.
func endOfWorkloads(flags []string) int {
	end := slices.Index(flags, "--workload")
	for end < len(flags) && flags[end] == "--workload" {
		end += 2
	}
	return end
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
