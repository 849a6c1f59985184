package lint

import (
	"cmp"
	"slices"

	"github.com/probesmith/probesmith/internal/baseline"
	"github.com/probesmith/probesmith/internal/config"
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
	// Entries is what a baseline would record of the run, and Gone is what the team's baseline has beyond that.
	Entries, Gone []baseline.Entry
	// IdleIgnores holds the entries of the team's ignore list that had nothing to hide in this input.
	IdleIgnores []config.Ignore
}

// found is a finding, and what decides whether it is shown.
type found struct {
	model.Finding
	// inCopy says that it is in a replica, a ReplicaSet or the like.
	inCopy bool
	// isPredicted says that it is in the pod that a custom resource in a file will yield.
	isPredicted bool
	// isAssembled says that other units may come from the same text.
	isAssembled bool
	// home is the [format.Unit.Home] of its unit.
	home                    string
	isIgnored, isInBaseline bool
}

// checked is what came of one unit.
type checked struct {
	findings []*found
	// workloads is nil unless the team ignores something.
	workloads []model.Workload
	notes     []string
	counts    model.Checked
}

// Run checks an input, and changes nothing.
func (l *Linter) Run(in *pipeline.Input) (*Result, error) {
	enforcer := l.newEnforcer()
	units, coverage, err := pipeline.Visit(in, "Checking", func(unit *format.Unit) checked { return l.checkUnit(unit, enforcer) })
	if err != nil {
		return nil, err
	}
	result := &Result{Findings: report.Findings{Rules: l.known, Checked: coverage.Checked()}, Coverage: coverage}
	var all checked
	for _, unit := range units {
		all.findings = append(all.findings, unit.findings...)
		all.workloads = append(all.workloads, unit.workloads...)
		result.Notes = append(result.Notes, unit.notes...)
		result.Checked.Add(unit.counts)
	}
	all.add(enforcer.finish(), found{})
	findings := withoutRepeats(all.findings)
	isUsed := map[*config.Ignore]bool{}
	for _, f := range findings {
		f.Severity = l.team.severity(f.Rule, f.Severity)
		for _, entry := range l.ignores.Hiding(&f.Finding) {
			f.isIgnored = true
			isUsed[entry] = true
		}
	}
	result.IdleIgnores = l.idleIgnores(isUsed, all.workloads, coverage)
	if l.team.Paths != nil {
		l.compareWithBaseline(findings, result)
	}
	result.show(findings)
	return result, nil
}

func (l *Linter) checkUnit(unit *format.Unit, enforcer *enforcer) (result checked) {
	isAssembled := slices.ContainsFunc(unit.Pods, func(pod *model.Pod) bool { return pod.Assembled })
	result.add(l.checkPolicies(unit), found{isAssembled: isAssembled, home: unit.Home})
	result.counts.Policies = len(unit.Policies)
	enforcer.notePatches(unit.Patches)
	for _, pod := range unit.Pods {
		if isHistory(pod) {
			continue
		}
		resolutions := pod.Resolve()
		result.counts.AddPod(resolutions)
		findings := append(l.find(pod, resolutions), enforcer.check(pod)...)
		result.add(findings, found{
			inCopy:      pod.IsCopy(),
			isPredicted: pod.Object.Kind == "" && !pod.Live,
			isAssembled: isAssembled,
			home:        unit.Home,
		})
		if len(findings) > 0 || pod.Owner.Kind != "" || (pod.Evaluated && pod.Notes != nil) {
			result.notes = append(result.notes, pod.QualifiedNotes()...)
		}
		if len(l.team.Ignore) > 0 {
			result.workloads = append(result.workloads, pod.Workload)
		}
	}
	return result
}

// add takes findings that have the rest of a [found] in common.
func (c *checked) add(findings []model.Finding, common found) {
	for i := range findings {
		f := common
		f.Finding = findings[i]
		c.findings = append(c.findings, &f)
	}
}

// compareWithBaseline gives each finding its fingerprint, and notes those that the baseline has.
func (l *Linter) compareWithBaseline(findings []*found, result *Result) {
	identifier := baseline.NewIdentifier(l.team.Paths)
	compares := l.team.AcceptsAll || l.team.Baseline != nil
	var compared []*found
	for _, f := range findings {
		entry := identifier.Identify(&f.Finding, cmp.Or(f.home, f.Position.File))
		entry.IsAssembled = f.isAssembled
		f.Fingerprint = entry.Fingerprint
		if compares && !f.isIgnored {
			compared = append(compared, f)
			result.Entries = append(result.Entries, entry)
		}
	}
	matches, gone := baseline.Match(l.team.Baseline, result.Entries, l.team.Paths)
	result.Gone = slices.DeleteFunc(gone, func(old baseline.Entry) bool { return !l.runs(old.Rule) })
	for i, f := range compared {
		f.isInBaseline = l.team.AcceptsAll
		if matches[i] == nil {
			continue
		}
		if how := matches[i].Worsened(&f.Finding); how != "" {
			f.Notes = append(f.Notes, how)
		} else {
			f.isInBaseline = true
		}
	}
}

// cause is what several overlays of one base have in common, where each shows the same fault.
type cause struct {
	at                              source.Position
	container, probe, rule, message string
}

func (f *found) cause() cause {
	// One value of a chart may feed several containers.
	return cause{at: f.Position, container: cmp.Or(f.ValuesKey, f.Container), probe: f.Probe, rule: f.Rule, message: f.Message}
}

// show lists or counts one finding for each cause. A cause is ignored only if all its findings are,
// and is in the baseline if one of them is, so that a new overlay of an old base brings nothing new.
func (r *Result) show(findings []*found) {
	standsFor := map[cause]*found{}
	for _, f := range findings {
		if !f.isAssembled {
			continue
		}
		if first := standsFor[f.cause()]; first == nil || (first.isIgnored && !f.isIgnored) || (f.isInBaseline && !first.isInBaseline) {
			standsFor[f.cause()] = f
		}
	}
	for _, f := range findings {
		if f.isAssembled && !f.isIgnored && standsFor[f.cause()] != f {
			standsFor[f.cause()].Absorb(&f.Finding)
		}
	}
	r.List = make([]model.Finding, 0, len(findings))
	for _, f := range findings {
		switch {
		case f.isAssembled && standsFor[f.cause()] != f:
		case f.isIgnored:
			r.Hidden.Ignored++
		case f.isInBaseline:
			r.Hidden.InBaseline++
		default:
			r.List = append(r.List, f.Finding)
		}
	}
}

// isHistory is true for a ReplicaSet or the like in a cluster, which keeps those of old rollouts too.
func isHistory(pod *model.Pod) bool {
	return pod.Live && pod.IsCopy() && !pod.IsPod() && pod.Object.Kind != ""
}

// withoutRepeats drops each finding in a copy of a pod spec that its workload already has.
// The resources in two files do not repeat each other, though they yield workloads of one name: each needs its own repair.
func withoutRepeats(findings []*found) []*found {
	if !slices.ContainsFunc(findings, func(f *found) bool { return f.inCopy }) {
		return findings
	}
	// Two findings are the same to a reader if they say the same about the same probe.
	type key struct {
		workload                       model.Workload
		container, kind, rule, message string
	}
	keyOf := func(f *found) key { return key{f.Workload, f.Container, f.Probe, f.Rule, f.Message} }
	seen := map[key]bool{}
	for _, f := range findings {
		if !f.inCopy {
			seen[keyOf(f)] = true
		}
	}
	type prediction struct {
		key
		at source.Position
	}
	predictions := map[prediction]bool{}
	predicted := map[key]bool{}
	kept := findings[:0]
	for _, f := range findings {
		k := keyOf(f)
		isRepeat := false
		switch {
		case f.isPredicted:
			isRepeat = predictions[prediction{k, f.Position}] || (seen[k] && f.Policy == "")
			predictions[prediction{k, f.Position}] = true
			predicted[k] = true
		case f.inCopy:
			isRepeat = seen[k] || predicted[k]
			seen[k] = true
		}
		if !isRepeat {
			kept = append(kept, f)
		}
	}
	return kept
}
