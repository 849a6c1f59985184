package lint

import (
	"slices"

	"github.com/probesmith/probesmith/internal/config"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
)

// idleIgnores returns the entries that have hidden none of the findings, although their rules ran on all that they could be for.
func (l *Linter) idleIgnores(findings []*found, workloads []model.Workload, coverage *pipeline.Coverage) (idle []config.Ignore) {
	if coverage.Unreadable != nil {
		return nil
	}
	mayLackWorkloads := slices.ContainsFunc(coverage.Unread, mayHoldWorkloads)
	for _, entry := range l.team.Ignore {
		isItsWorkload := func(w model.Workload) bool { return w.Matches(entry.Workload) }
		isInSight := !mayLackWorkloads || (entry.Workload != "" && slices.ContainsFunc(workloads, isItsWorkload))
		isHidden := func(f *found) bool { return entry.Hides(&f.Finding) }
		if l.runs(entry.Rule) && isInSight && !slices.ContainsFunc(findings, isHidden) {
			idle = append(idle, entry)
		}
	}
	return idle
}

// runs reports whether a rule is on, and has what it needs to find something in an input.
func (l *Linter) runs(rule string) bool {
	lacksPolicies := rule == policyNotMet.Name && l.team.Policies == nil
	return l.byName[rule] != nil && !lacksPolicies && rule != unusedIgnore.Name
}

// mayHoldWorkloads reports whether another run, such as one with --fetch, may find workloads in what this one has not read.
func mayHoldWorkloads(u model.Unread) bool {
	return slices.Contains([]string{"chart", "kustomization", "release", "helm-values", "module", "no-access"}, u.Cause.Code)
}

// UnusedIgnores returns a finding for each of [Result.IdleIgnores]. They are true only of a run that has covered the whole repository.
func (l *Linter) UnusedIgnores(result *Result) (findings []model.Finding) {
	if l.byName[unusedIgnore.Name] == nil {
		return nil
	}
	for _, entry := range result.IdleIgnores {
		subject := entry.Rule
		if entry.Workload != "" {
			subject += " in " + entry.Workload
		}
		findings = append(findings, model.Finding{
			Rule:     unusedIgnore.Name,
			Severity: unusedIgnore.Severity,
			Message:  "the ignore entry for " + subject + " matches no finding",
			Hint:     unusedIgnore.Hint,
			Position: entry.Position,
		})
	}
	return l.team.adjust(findings)
}
