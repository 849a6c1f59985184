package apply

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/support/suggest"
	"github.com/probesmith/probesmith/probe/engine"
)

const mostListed = 20

// reportUnmatched gives a finding for each override that found nothing to act on. left holds the parts where one could not tell.
func (a *Applier) reportUnmatched(left map[*engine.Step]*places) []model.Finding {
	template := model.Finding{Rule: string(engine.CodeUnmatched), Severity: a.unmatched}
	findings := a.absentNames()
	entries, steps := a.usage.Unused()
	var names []string
	if len(entries) > 0 {
		names = containerNames(a.present)
	}
	for i, entry := range entries {
		f := template
		f.Position = entry.Position()
		f.Message = fmt.Sprintf("%q selects no container", entry.Container)
		if entry.Policy.Scope != policy.ScopeCommandLine {
			f.Message = "in policy " + entry.Policy.Name + ", " + f.Message
		}
		if i < mostListed { // each hint looks through the whole input
			f.Hint = a.unmatchedHint(entry, names)
		}
		if i == 0 {
			f.Notes = a.inventory()
		}
		findings = append(findings, f)
	}
	hasResources := slices.ContainsFunc(a.present, func(p present) bool { return p.Resource.Kind != "" })
	for _, step := range steps {
		if parts := left[step]; parts != nil {
			f := a.aboutParts(step, parts)
			f.Rule, f.Severity = string(engine.CodeUnresolvable), a.unmatched
			findings = append(findings, f)
			continue
		}
		f := template
		f.Position = a.Policies.Position(engine.Source{Step: step})
		container := a.Policies.EntryOf(step).Container
		f.Message = fmt.Sprintf("no container that %q selects has a %s probe to change", container, step.Kind)
		f.Hint = "to add one, give from, or a handler with its port or command and strategy: AddIfMissing"
		if a.Policies.EntryOf(step).Policy.Scope == policy.ScopeCommandLine && step.Rule.Handler != (engine.Handler{}) {
			f.Hint = fmt.Sprintf("to add one, give the handler's port or command, and --container NAME or --set %s.strategy=AddIfMissing", step.Kind)
		}
		if step.Rule.From != "" {
			f.Message = fmt.Sprintf("no container that %q selects has a %s to copy", container, step.Rule.From)
			f.Hint = "copy another probe, or give a handler"
		}
		if hasResources {
			f.Hint += "; where an operator has no setting for it, apply the policy in the cluster"
		}
		findings = append(findings, f)
	}
	return findings
}

// absentNames only warns, since one policy may name the workloads of several inputs.
func (a *Applier) absentNames() (findings []model.Finding) {
	if a.Narrowed {
		return nil
	}
	var names []string
	for _, p := range a.present {
		names = append(names, p.Name, p.Resource.Name)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	for i, absent := range a.Policies.AbsentNames(names) {
		f := model.Finding{
			Rule: string(engine.CodeUnmatched), Severity: engine.SeverityWarning, Position: absent.Position,
			Message: fmt.Sprintf("in policy %s, no workload is named %q", absent.Policy.Name, absent.Name),
		}
		if i < mostListed {
			f.Hint = suggest.Near(absent.Name, names)
		}
		findings = append(findings, f)
	}
	return findings
}

func containerNames(all []present) []string {
	var names []string
	for _, p := range all {
		names = append(names, p.containers...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (a *Applier) unmatchedHint(entry *policy.Entry, names []string) string {
	all, selected := a.present, func(name string) bool { return entry.Selects(&engine.Container{Name: name}) }
	if slices.ContainsFunc(names, selected) {
		if i := slices.IndexFunc(all, func(p present) bool { return p.Resource.Kind != "" }); i >= 0 && entry.IsPattern() {
			return "a pattern reaches the settings of an operator's resource only if target.kinds has its kind, such as " + all[i].Resource.Kind + "; or name the container"
		}
		outside := all[slices.IndexFunc(all, func(p present) bool { return slices.ContainsFunc(p.containers, selected) })].Workload
		return outside.String() + " has such a container, but " + entry.Misses(outside)
	}
	if slices.ContainsFunc(all, func(p present) bool { return slices.Contains(p.init, entry.Container) }) {
		return "that is an init container, and only one with restartPolicy: Always takes probes"
	}
	return suggest.Near(entry.Container, names)
}

func (a *Applier) inventory() []string {
	all, subject := slices.DeleteFunc(slices.Clone(a.present), func(p present) bool { return p.containers == nil && p.init == nil }), "the input"
	if a.Narrowed {
		subject = "the chosen part of the input"
	}
	if len(all) == 0 {
		return []string{subject + " has no containers"}
	}
	lines := []string{subject + " has:"}
	for _, p := range all[:min(len(all), mostListed)] {
		lines = append(lines, "  "+p.String()+": "+strings.Join(p.containers, ", "))
	}
	if len(all) > mostListed {
		lines = append(lines, fmt.Sprintf("  and %d more", len(all)-mostListed))
	}
	return lines
}
