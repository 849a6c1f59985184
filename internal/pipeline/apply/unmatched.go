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
	entries, steps := a.usage.Unused()
	findings := slices.Concat(a.absentNames(), a.unmatchedEntries(entries))
	hasResources := slices.ContainsFunc(a.present, func(p *present) bool { return p.Resource.Kind != "" })
	for _, step := range steps {
		if parts := left[step]; parts != nil {
			f := a.aboutParts(step, parts)
			f.Rule = string(engine.CodeUnresolvable)
			f.Severity = a.unmatched
			findings = append(findings, f)
			continue
		}
		f := a.unmatchedStep(step)
		if hasResources {
			f.Hint += "; where an operator has no setting for it, apply the policy in the cluster"
		}
		findings = append(findings, f)
	}
	return findings
}

// unmatchedEntries reports the entries that select no container.
func (a *Applier) unmatchedEntries(entries []*policy.Entry) (findings []model.Finding) {
	if len(entries) == 0 {
		return nil
	}
	names := containerNames(a.present)
	for i, entry := range entries {
		f := model.Finding{
			Rule:     string(engine.CodeUnmatched),
			Severity: a.unmatched,
			Position: entry.Position(),
			Message:  fmt.Sprintf("%q selects no container", entry.Container),
		}
		if entry.Policy.Scope != policy.ScopeCommandLine {
			f.Message = "in policy " + entry.Policy.Name + ", " + f.Message
		}
		if i < mostListed { // each hint looks through the whole input
			f.Hint = a.unmatchedHint(entry, names)
		}
		findings = append(findings, f)
	}
	findings[0].Notes = a.inventory()
	return findings
}

// unmatchedStep reports a step whose containers lack the probe that it needs.
func (a *Applier) unmatchedStep(step *engine.Step) model.Finding {
	entry := a.Policies.EntryOf(step)
	f := model.Finding{
		Rule:     string(engine.CodeUnmatched),
		Severity: a.unmatched,
		Position: a.Policies.Position(engine.Source{Step: step}),
		Message:  fmt.Sprintf("no container that %q selects has a %s probe to change", entry.Container, step.Kind),
		Hint:     "to add the probe, copy another with the field from, or give a complete handler and strategy: AddIfMissing",
	}
	switch {
	case step.Rule.From != "":
		f.Message = fmt.Sprintf("no container that %q selects has a %s to copy", entry.Container, step.Rule.From)
		f.Hint = "copy another probe, or give a handler"
	case entry.Policy.Scope == policy.ScopeCommandLine && step.Rule.Handler != (engine.Handler{}):
		f.Hint = "to add the probe, give the handler's port or command, and --container NAME or " +
			"--set " + step.Kind.String() + ".strategy=AddIfMissing"
	}
	return f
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
			Rule:     string(engine.CodeUnmatched),
			Severity: engine.SeverityWarning,
			Position: absent.Position,
			Message:  fmt.Sprintf("in policy %s, no workload is named %q", absent.Policy.Name, absent.Name),
		}
		if i < mostListed {
			f.Hint = suggest.Near(absent.Name, names)
		}
		findings = append(findings, f)
	}
	return findings
}

func containerNames(all []*present) []string {
	var names []string
	for _, p := range all {
		names = append(names, p.containers...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// unmatchedHint guesses why an entry selects nothing. names are those of all the containers.
func (a *Applier) unmatchedHint(entry *policy.Entry, names []string) string {
	selects := func(name string) bool { return entry.Selects(&engine.Container{Name: name}) }
	if !slices.ContainsFunc(names, selects) {
		if slices.ContainsFunc(a.present, func(p *present) bool { return slices.Contains(p.init, entry.Container) }) {
			return "that is an init container, which can have probes only with restartPolicy: Always"
		}
		return suggest.Near(entry.Container, names)
	}
	if i := slices.IndexFunc(a.present, func(p *present) bool { return p.Resource.Kind != "" }); i >= 0 && entry.IsPattern() {
		return "a pattern reaches the settings of an operator's resource only if target.kinds has its kind, such as " +
			a.present[i].Resource.Kind + "; or name the container"
	}
	i := slices.IndexFunc(a.present, func(p *present) bool { return slices.ContainsFunc(p.containers, selects) })
	outside := a.present[i].Workload
	return outside.String() + " has such a container, but " + entry.Misses(outside)
}

// inventory lists the first workloads and their containers.
func (a *Applier) inventory() []string {
	all := slices.DeleteFunc(slices.Clone(a.present), func(p *present) bool { return p.containers == nil && p.init == nil })
	subject := "the input"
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
