package lint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/suggest"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// Config chooses the rules, and describes the cluster.
type Config struct {
	Enable, Disable []string
	// Gates lists the Kubernetes feature gates that are on.
	Gates []string
}

// Linter checks pods. It is safe for several goroutines.
type Linter struct {
	rules  []*Rule
	byName map[string]*Rule
	gates  []string
}

// New returns an error if the configuration names a rule that does not exist.
func New(config Config) (*Linter, error) {
	for _, name := range slices.Concat(config.Enable, config.Disable) {
		if names := Names(); !slices.Contains(names, name) {
			return nil, &source.Error{Message: fmt.Sprintf("there is no rule %q", name), Hint: suggest.Hint(name, names)}
		}
	}
	l := &Linter{byName: map[string]*Rule{}, gates: config.Gates}
	for _, rule := range registry {
		if (!rule.OptIn || slices.Contains(config.Enable, rule.Name)) && !slices.Contains(config.Disable, rule.Name) {
			l.rules, l.byName[rule.Name] = append(l.rules, rule), rule
		}
	}
	return l, nil
}

// rule returns nil for a rule that is off for this pod.
func (l *Linter) rule(name string, pod *model.Pod) *Rule {
	if slices.Contains(pod.Ignored, name) {
		return nil
	}
	return l.byName[name]
}

// Check returns the findings in a pod, in the order of the file. resolutions has one entry for each container.
func (l *Linter) Check(pod *model.Pod, resolutions []engine.Resolution) []model.Finding {
	c := check{linter: l, pod: pod}
	if pod.Remarks != nil {
		c.findings = l.adopt(pod.Remarks(), pod)
	}
	for i, container := range pod.Containers {
		c.container, c.probes = container, resolutions[i].After
		first := len(c.findings)
		c.engineFaults()
		for _, rule := range l.rules {
			if len(pod.Ignored) == 0 || l.rule(rule.Name, pod) != nil {
				c.run(rule)
			}
		}
		if container.Vet != nil {
			c.findings = append(c.findings[:first], vetted(container, c.findings[first:])...)
		}
	}
	slices.SortStableFunc(c.findings, func(a, b model.Finding) int { return a.Position.Compare(b.Position) })
	return c.findings
}

// CheckPolicies returns the findings in a unit's policies.
func (l *Linter) CheckPolicies(unit *model.Unit) (findings []model.Finding) {
	for _, faults := range unit.Policies {
		findings = append(findings, l.adopt(faults(), &model.Pod{})...)
	}
	return findings
}

// adopt completes what a reader has found, and drops it if its rule is off.
func (l *Linter) adopt(remarks []model.Finding, pod *model.Pod) (findings []model.Finding) {
	for _, f := range remarks {
		if rule := l.rule(f.Rule, pod); rule != nil {
			f.Workload, f.Hint = cmp.Or(f.Workload, pod.Workload), cmp.Or(f.Hint, rule.Hint)
			findings = append(findings, f)
		}
	}
	return findings
}

func vetted(container *model.Container, findings []model.Finding) (kept []model.Finding) {
	for _, f := range findings {
		if k, _ := engine.ParseKind(f.Probe); container.Vet(k, &f) {
			kept = append(kept, f)
		}
	}
	return kept
}

// Repair notes, at each container's site, the fixes that have one right answer. It returns their number.
func (l *Linter) Repair(pod *model.Pod) (count int) {
	for _, container := range pod.Containers {
		for _, k := range engine.Kinds() {
			count += len(l.repair(pod, container, k))
		}
	}
	return count
}

func (l *Linter) repair(pod *model.Pod, container *model.Container, k engine.Kind) []string {
	if pod.ReadOnly != nil {
		return nil
	}
	return container.Repair(k, func(code engine.Code) bool { return l.rule(string(code), pod) != nil })
}
