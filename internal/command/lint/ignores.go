package lint

import (
	"slices"
	"sync"

	"github.com/probesmith/probesmith/internal/config"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// idleIgnores returns the entries that have hidden no finding, although their rules ran on all that they could be for.
func (l *Linter) idleIgnores(isUsed map[*config.Ignore]bool, workloads []model.Workload, coverage *pipeline.Coverage) []config.Ignore {
	var idle []config.Ignore
	seen := sync.OnceValue(func() *sight { return newSight(workloads, coverage) })
	for i := range l.team.Ignore {
		entry := &l.team.Ignore[i]
		if !isUsed[entry] && l.runs(entry.Rule) && seen().covers(entry) {
			idle = append(idle, *entry)
		}
	}
	return idle
}

// sight is what a run has read, and what it has missed.
type sight struct {
	workloads []model.Workload
	// read and missed hold the real paths of files. A missed one does not parse, or stands for a chart or the like that was not read.
	read, missed []string
}

func newSight(workloads []model.Workload, coverage *pipeline.Coverage) *sight {
	s := &sight{workloads: workloads}
	for _, fault := range model.FindingsFromErrors(coverage.Unreadable...) {
		s.missed = append(s.missed, source.RealPath(fault.Position.File))
	}
	for _, unread := range coverage.Unread {
		if mayHoldWorkloads(unread) {
			s.missed = append(s.missed, source.RealPath(unread.Position.File))
		}
	}
	if s.missed == nil {
		return s
	}
	s.read = slices.Clone(coverage.Used)
	for _, file := range coverage.Files {
		s.read = append(s.read, source.RealPath(file.Name))
	}
	return s
}

// covers reports whether the run has read what an entry is for.
// If the run has missed something, the entry must name a workload that was read, or files of which none was missed.
func (s *sight) covers(entry *config.Ignore) bool {
	isItsWorkload := func(w model.Workload) bool { return w.Matches(entry.Workload) }
	switch {
	case s.missed == nil:
		return true
	case entry.Workload != "" && slices.ContainsFunc(s.workloads, isItsWorkload):
		return true
	}
	return entry.Path != "" && !slices.ContainsFunc(s.missed, entry.HasFile) && slices.ContainsFunc(s.read, entry.HasFile)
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
	return l.adjust(findings)
}
