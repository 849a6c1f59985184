package lint

import (
	"slices"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Result is what a check of a whole input has found.
type Result struct {
	report.Findings
	// Notes says what had to be assumed.
	Notes    []string
	Coverage *pipeline.Coverage
}

// checked is what came of one unit.
type checked struct {
	findings []model.Finding
	// inCopy says, for each finding, that it is in a replica, a ReplicaSet or the like.
	inCopy []bool
	// isAssembled says that other units may come from the same text.
	isAssembled bool
	notes       []string
	counts      model.Checked
}

// Run checks an input, and changes nothing.
func (l *Linter) Run(in *pipeline.Input) (*Result, error) {
	units, coverage, err := pipeline.Visit(in, "Checking", l.checkUnit)
	if err != nil {
		return nil, err
	}
	result := &Result{Findings: report.Findings{Rules: l.known, Checked: coverage.Checked()}, Coverage: coverage}
	lists := make([][]model.Finding, len(units))
	var inCopy []bool
	seen := map[cause]bool{}
	for i, unit := range units {
		if unit.isAssembled {
			unit.dropSeen(seen)
		}
		lists[i] = unit.findings
		inCopy = append(inCopy, unit.inCopy...)
		result.Notes = append(result.Notes, unit.notes...)
		result.Checked.Add(unit.counts)
	}
	result.List = withoutRepeats(slices.Concat(lists...), inCopy)
	return result, nil
}

func (l *Linter) checkUnit(unit *format.Unit) (result checked) {
	result.findings = l.checkPolicies(unit)
	result.inCopy = make([]bool, len(result.findings))
	result.counts.Policies = len(unit.Policies)
	for _, pod := range unit.Pods {
		if isHistory(pod) {
			continue
		}
		result.isAssembled = result.isAssembled || pod.Assembled
		resolutions := pod.Resolve()
		result.counts.AddPod(resolutions)
		found := l.Check(pod, resolutions)
		result.findings = append(result.findings, found...)
		result.inCopy = append(result.inCopy, slices.Repeat([]bool{pod.IsCopy()}, len(found))...)
		if len(found) > 0 || pod.Owner.Kind != "" || (pod.Evaluated && pod.Notes != nil) {
			result.notes = append(result.notes, pod.QualifiedNotes()...)
		}
	}
	return result
}

// cause is what several overlays of one base have in common, where each shows the same fault.
type cause struct {
	at                              source.Position
	container, probe, rule, message string
}

// dropSeen keeps only the findings whose cause has not been seen, and notes those.
func (c *checked) dropSeen(seen map[cause]bool) {
	findings, inCopy := c.findings, c.inCopy
	c.findings, c.inCopy = nil, nil
	for i, f := range findings {
		key := cause{at: f.Position, container: f.Container, probe: f.Probe, rule: f.Rule, message: f.Message}
		if !seen[key] {
			seen[key] = true
			c.findings = append(c.findings, f)
			c.inCopy = append(c.inCopy, inCopy[i])
		}
	}
}

// isHistory is true for a ReplicaSet or the like in a cluster, which keeps those of old rollouts too.
func isHistory(pod *model.Pod) bool {
	return pod.Live && pod.IsCopy() && !pod.IsPod() && pod.Object.Kind != ""
}

// withoutRepeats drops each finding in a copy of a pod spec that its workload already has.
func withoutRepeats(findings []model.Finding, inCopy []bool) []model.Finding {
	if !slices.Contains(inCopy, true) {
		return findings
	}
	// Two findings are the same to a reader if they say the same about the same probe.
	type key struct {
		workload                       model.Workload
		container, kind, rule, message string
	}
	keyOf := func(f *model.Finding) key { return key{f.Workload, f.Container, f.Probe, f.Rule, f.Message} }
	seen := map[key]bool{}
	for i := range findings {
		if !inCopy[i] {
			seen[keyOf(&findings[i])] = true
		}
	}
	kept := findings[:0]
	for i, f := range findings {
		if k := keyOf(&f); !inCopy[i] || !seen[k] {
			seen[k] = true
			kept = append(kept, f)
		}
	}
	return kept
}
