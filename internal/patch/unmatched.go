package patch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/suggest"
	"github.com/probesmith/probesmith/probe"
)

// Present is a workload that the input has, for telling the user what was there.
type Present struct {
	policy.Workload
	Containers []string
	// Init holds the init containers that are not sidecars.
	Init []string
}

// Add notes one of the workload's containers.
func (p *Present) Add(c *probe.Container) {
	if c.Role.TakesProbes() {
		p.Containers = append(p.Containers, c.Name)
	} else {
		p.Init = append(p.Init, c.Name)
	}
}

const mostListed = 20

// Unmatched reports each override that found nothing to act on, as a warning if that is allowed.
func Unmatched(policies *policy.Set, usage *policy.Usage, present []Present, allowed bool) []report.Finding {
	template := report.Finding{Rule: "unmatched", Severity: probe.SeverityError}
	if allowed {
		template.Severity = probe.SeverityWarning
	}
	var findings []report.Finding
	entries, steps := usage.Unused()
	var names []string
	if len(entries) > 0 {
		names = containerNames(present)
	}
	for i, entry := range entries {
		f := template
		f.Position = entry.Position()
		f.Message = fmt.Sprintf("%q selects no container", entry.Container)
		if entry.Policy.Scope != policy.ScopeCommandLine {
			f.Message = "in policy " + entry.Policy.Name + ", " + f.Message
		}
		if f.Hint = unmatchedHint(entry, present, names); i == 0 {
			f.Notes = inventory(present)
		}
		findings = append(findings, f)
	}
	for _, step := range steps {
		f := template
		f.Position = policies.Position(probe.Source{Step: step})
		container := policies.EntryOf(step).Container
		f.Message = fmt.Sprintf("no container that %q selects has a %s probe to change", container, step.Kind)
		f.Hint = "to add one, give from, or a handler with its port or command and strategy: AddIfMissing"
		if step.Rule.From != "" {
			f.Message = fmt.Sprintf("no container that %q selects has a %s to copy", container, step.Rule.From)
			f.Hint = "copy another probe, or give a handler"
		}
		findings = append(findings, f)
	}
	return findings
}

func containerNames(present []Present) []string {
	var names []string
	for _, p := range present {
		names = append(names, p.Containers...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func unmatchedHint(entry *policy.Entry, present []Present, names []string) string {
	if slices.ContainsFunc(names, func(name string) bool { return entry.Selects(&probe.Container{Name: name}) }) {
		return "there is such a container, but its workload is outside the policy's target or namespace"
	}
	if slices.ContainsFunc(present, func(p Present) bool { return slices.Contains(p.Init, entry.Container) }) {
		return "that is an init container, and only one with restartPolicy: Always takes probes"
	}
	if near, found := suggest.Nearest(entry.Container, names, 2); found {
		return "did you mean " + near + "?"
	}
	return ""
}

func inventory(present []Present) []string {
	if len(present) == 0 {
		return []string{"the input has no containers"}
	}
	lines := []string{"the input has:"}
	for _, p := range present[:min(len(present), mostListed)] {
		lines = append(lines, "  "+p.String()+": "+strings.Join(p.Containers, ", "))
	}
	if len(present) > mostListed {
		lines = append(lines, fmt.Sprintf("  and %d more", len(present)-mostListed))
	}
	return lines
}
