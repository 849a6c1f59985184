package lint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/source"
	"github.com/probesmith/probesmith/internal/suggest"
	"github.com/probesmith/probesmith/probe"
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
func (l *Linter) Check(pod *model.Pod, resolutions []probe.Resolution) []report.Finding {
	c := check{linter: l, pod: pod}
	if pod.Remarks != nil {
		for _, f := range pod.Remarks() {
			if rule := l.rule(f.Rule, pod); rule != nil {
				f.Workload, f.Hint = pod.Workload, cmp.Or(f.Hint, rule.Hint)
				c.findings = append(c.findings, f)
			}
		}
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
	slices.SortStableFunc(c.findings, func(a, b report.Finding) int { return a.Position.Compare(b.Position) })
	return c.findings
}

// WithoutRepeats drops each finding in a copy of a pod spec, such as a replica,
// that its workload already has. copied tells which findings are in copies.
func WithoutRepeats(findings []report.Finding, copied []bool) []report.Finding {
	if !slices.Contains(copied, true) {
		return findings
	}
	type key struct {
		workload                       policy.Workload
		container, kind, rule, message string
	}
	keyOf := func(f *report.Finding) key { return key{f.Workload, f.Container, f.Probe, f.Rule, f.Message} }
	seen := map[key]bool{}
	for i := range findings {
		if !copied[i] {
			seen[keyOf(&findings[i])] = true
		}
	}
	kept := findings[:0]
	for i, f := range findings {
		if k := keyOf(&f); !copied[i] || !seen[k] {
			seen[k], kept = true, append(kept, f)
		}
	}
	return kept
}

func vetted(container *model.Container, findings []report.Finding) (kept []report.Finding) {
	for _, f := range findings {
		if k, _ := probe.ParseKind(f.Probe); container.Vet(k, &f) {
			kept = append(kept, f)
		}
	}
	return kept
}

// Repair notes, at each container's site, the fixes that have one right answer. It returns their number.
func (l *Linter) Repair(pod *model.Pod) (count int) {
	for _, container := range pod.Containers {
		for _, k := range probe.Kinds() {
			count += len(l.repair(pod, container, k))
		}
	}
	return count
}

func (l *Linter) repair(pod *model.Pod, container *model.Container, k probe.Kind) []string {
	return container.Repair(k, func(code probe.Code) bool { return l.rule(string(code), pod) != nil })
}

// check is what a rule looks at, and where it reports.
type check struct {
	linter    *Linter
	pod       *model.Pod
	container *model.Container
	probes    [3]*probe.Resolved

	rule *Rule
	// probe is set for eachProbe and eachHandler, and handler for eachHandler.
	probe   *probe.Resolved
	handler *probe.Action

	findings []report.Finding
}

func (c *check) run(rule *Rule) {
	c.rule = rule
	switch {
	case !c.container.Role.TakesProbes():
	case rule.eachContainer != nil:
		rule.eachContainer(c)
	case rule.eachProbe != nil:
		c.eachProbe(rule.eachProbe)
	case rule.eachHandler != nil:
		c.eachHandler(rule.eachHandler)
	}
}

func (c *check) eachProbe(visit func(*check)) {
	for _, c.probe = range c.probes {
		if c.probe != nil {
			visit(c)
		}
	}
}

func (c *check) eachHandler(visit func(*check)) {
	c.eachProbe(func(c *check) {
		for i := range c.probe.Actions {
			c.handler = &c.probe.Actions[i]
			visit(c)
		}
	})
}

// report adds a finding of the current rule, at the value of a path in the
// current probe. The caller may still change it.
func (c *check) report(path, format string, args ...any) *report.Finding {
	return c.reportAt(c.probe.Kind, path, model.Value, fmt.Sprintf(format, args...))
}

func (c *check) reportAt(k probe.Kind, path string, part model.Part, message string) *report.Finding {
	f := report.Finding{
		Rule: c.rule.Name, Severity: c.rule.Severity, Message: message, Hint: c.rule.Hint,
		Workload: c.pod.Workload, Container: c.container.Name, Probe: k.String(), Field: path,
	}
	f.Position, f.Excerpt = c.container.Quote(k, path, part)
	c.findings = append(c.findings, f)
	return &c.findings[len(c.findings)-1]
}

// at returns the path of a field of the current handler.
func (c *check) at(f probe.Field) string { return string(c.handler.Type) + "." + string(f) }

// engineFaults reports what the engine itself knows to be wrong.
func (c *check) engineFaults() {
	for _, p := range c.probes {
		if p == nil {
			continue
		}
		faults := p.Faults()
		if len(faults) == 0 {
			continue
		}
		fixable := c.linter.repair(c.pod, c.container, p.Kind)
		for i := range faults {
			d := &faults[i]
			if c.rule = c.linter.rule(string(d.Code), c.pod); c.rule == nil || c.container.Excuses(d) {
				continue
			}
			// A grace period that may not be there at all is a fault of its key.
			part := model.Value
			if d.Code == probe.CodeUnknownField || d.Path == "" || (d.Code == probe.CodeGraceInvalid && d.Kind == probe.Readiness) {
				part = model.Key
			}
			f := c.reportAt(d.Kind, d.Path, part, d.Message)
			f.Severity, f.Rejected, f.Hint = d.Severity, d.Rejected, cmp.Or(d.Hint, f.Hint)
			f.Fixable = slices.Contains(fixable, d.Path)
			c.refine(f, d, p)
		}
	}
}

// refine adds what the engine cannot know, since it sees one container and no cluster.
func (c *check) refine(f *report.Finding, d *probe.Diagnostic, p *probe.Resolved) {
	switch d.Code {
	case probe.CodeGatedField:
		f.Rejected = slices.Contains(c.linter.gates, gates[d.Field])
	case probe.CodePortNameUnresolved:
		for _, a := range p.Actions {
			for _, other := range c.pod.Containers {
				if a.Port == nil || a.Port.StrVal == "" || other == c.container {
					continue
				}
				if number, has := other.PortNumber(a.Port.StrVal); has {
					f.Hint = fmt.Sprintf("container %s has that port, but a probe sees only its own container's names; write %d", other.Name, number)
				}
			}
		}
	}
}
