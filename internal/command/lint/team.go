package lint

import (
	"slices"

	"github.com/probesmith/probesmith/internal/baseline"
	"github.com/probesmith/probesmith/internal/config"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// Team is what a team asks of its repository, and what it accepts there. The zero value changes nothing.
type Team struct {
	// Levels gives some rules another severity, or switches them off. [Config.Enable] and [Config.Disable] win over it.
	Levels map[string]config.Level
	Ignore []config.Ignore

	// Policies, if set, must be met.
	Policies *policy.Set
	// PolicyPaths names their files and folders, for a hint. It is nil if they come from standard input.
	PolicyPaths []string
	// SparesParts says that a policy is not held against a part, since the input is only the files that have changed.
	SparesParts bool

	// Paths, if set, gives each finding its fingerprint. Baseline and AcceptsAll need it.
	Paths    *source.RepositoryPaths
	Baseline []baseline.Entry
	// AcceptsAll says that every finding is about to go into a baseline.
	AcceptsAll bool
}

// The rules that are about a team's own files. They need those, and so have no example that stands by itself.
var (
	policyNotMet = &Rule{Rule: model.Rule{
		Name:     "policy-not-met",
		Severity: engine.SeverityError,
		Summary:  "A probe does not meet a policy",
		Reason:   "patch would change the probe with that policy, or would refuse to.",
		Hint:     "change the source of this workload, or apply the policy in the cluster",
	}}
	unusedIgnore = &Rule{Rule: model.Rule{
		Name:     "unused-ignore",
		Severity: engine.SeverityWarning,
		Summary:  "An entry of the config's ignore list matches no finding",
		Reason:   "The entry is misspelt, or its finding was fixed. If it stays, it could hide a new finding.",
		Hint:     "remove the entry, or correct it",
	}}
	teamRules = []*Rule{policyNotMet, unusedIgnore}
)

// isOn reports whether a rule runs.
func (c *Config) isOn(rule *Rule) bool {
	level, hasLevel := c.Levels[rule.Name]
	switch {
	case slices.Contains(c.Disable, rule.Name):
		return false
	case slices.Contains(c.Enable, rule.Name):
		return true
	case hasLevel:
		return level != config.Off
	}
	return !rule.OptIn
}

// severity returns the one that the team gives a rule, or else the usual one.
func (t *Team) severity(rule string, usual engine.Severity) engine.Severity {
	if level, hasLevel := t.Levels[rule]; hasLevel && level != config.Off {
		return engine.Severity(level)
	}
	return usual
}

func (l *Linter) isIgnored(f *model.Finding) bool { return l.ignores.Hiding(f) != nil }

// adjust drops the findings that the team ignores, and gives the others its severities.
func (l *Linter) adjust(findings []model.Finding) []model.Finding {
	findings = slices.DeleteFunc(findings, func(f model.Finding) bool { return l.isIgnored(&f) })
	for i := range findings {
		findings[i].Severity = l.team.severity(findings[i].Rule, findings[i].Severity)
	}
	return findings
}
