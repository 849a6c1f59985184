package lint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/probesmith/probesmith/internal/config"
	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/internal/support/suggest"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// Config chooses the rules, and describes the cluster.
type Config struct {
	Enable, Disable []string
	// Gates lists the Kubernetes feature gates that are on.
	Gates []string
	Team
	Invocation Invocation
}

// Linter checks pods. It is safe for several goroutines.
type Linter struct {
	// known describes every rule, and rules holds those that are on.
	known  []model.Rule
	rules  []*Rule
	byName map[string]*Rule
	gates  []string
	team   Team
	// ignores indexes the team's ignore list.
	ignores *config.IgnoreList

	invocation Invocation
	steps      stepsBySettings
}

// New returns an error if the configuration names a rule that does not exist.
func New(platforms []platform.Platform, settings Config) (*Linter, error) {
	for _, name := range slices.Concat(settings.Enable, settings.Disable) {
		if names := Names(platforms); !slices.Contains(names, name) {
			return nil, &source.Error{Message: fmt.Sprintf("there is no rule %q", name), Hint: suggest.Hint(name, names)}
		}
	}
	l := &Linter{
		byName:     map[string]*Rule{},
		gates:      settings.Gates,
		team:       settings.Team,
		ignores:    config.NewIgnoreList(settings.Ignore),
		invocation: settings.Invocation,
	}
	for _, rule := range slices.Concat(Rules(platforms), teamRules) {
		described := rule.Rule
		described.Severity = settings.severity(rule.Name, rule.Severity)
		l.known = append(l.known, described)
		if settings.isOn(rule) {
			l.rules = append(l.rules, rule)
			l.byName[rule.Name] = rule
		}
	}
	return l, nil
}

// appliesTo reports whether the rule holds on the pod's platform, and no annotation switches it off.
func (r *Rule) appliesTo(pod *model.Pod) bool {
	return (r.isPlatformsOwn || pod.Platform.Holds(r.Name)) && !slices.Contains(pod.Ignored, r.Name)
}

// rule returns nil for a rule that is off for this pod.
func (l *Linter) rule(name string, pod *model.Pod) *Rule {
	if rule := l.byName[name]; rule != nil && rule.appliesTo(pod) {
		return rule
	}
	return nil
}

// Check returns the findings in a pod, in the order of the file. resolutions has one entry for each container.
func (l *Linter) Check(pod *model.Pod, resolutions []engine.Resolution) []model.Finding {
	return l.adjust(l.find(pod, resolutions))
}

// find is [Linter.Check] before the team's severities and ignores.
func (l *Linter) find(pod *model.Pod, resolutions []engine.Resolution) []model.Finding {
	c := check{linter: l, pod: pod, findings: l.remarks(pod)}
	for i, container := range pod.Containers {
		c.checkContainer(container, resolutions[i].After)
	}
	for i := 0; i < len(c.findings) && pod.Template != ""; i++ {
		c.findings[i].Template = pod.Template
		c.findings[i].Notes = append(c.findings[i].Notes, "printed by "+pod.Template+"; give the chart's folder to see the value behind it")
	}
	slices.SortStableFunc(c.findings, func(a, b model.Finding) int { return a.Position.Compare(b.Position) })
	return c.findings
}

// remarks completes what the pod's reader has found, and drops it where its rule is off.
func (l *Linter) remarks(pod *model.Pod) (findings []model.Finding) {
	if pod.Remarks == nil {
		return nil
	}
	for _, f := range pod.Remarks() {
		if rule := l.rule(f.Rule, pod); rule != nil {
			f.Workload = cmp.Or(f.Workload, pod.Workload)
			f.Hint = cmp.Or(f.Hint, rule.Hint)
			findings = append(findings, f)
		}
	}
	return findings
}

// checkPolicies returns the findings in a unit's policies.
func (l *Linter) checkPolicies(unit *format.Unit) (findings []model.Finding) {
	for _, faults := range unit.Policies {
		for _, f := range faults() {
			if rule := l.byName[f.Rule]; rule != nil {
				f.Hint = cmp.Or(f.Hint, rule.Hint)
				findings = append(findings, f)
			}
		}
	}
	return findings
}
