// Package patch applies policies to manifests, and says what came of each override.
package patch

import (
	"slices"

	"github.com/probesmith/probesmith/internal/manifest"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/source"
	"github.com/probesmith/probesmith/probe"
)

// Result is what patching would do. Its edits are to be used only if it has not failed.
type Result struct {
	// Unreadable has the first fault of each file that does not parse. The rest is empty if there is one.
	Unreadable []error
	// Findings has the refusals, as errors, and the warnings.
	Findings []report.Finding
	// Edits has one entry for each file, in order.
	Edits   []source.Edit
	Changes []Change
}

// Refused reports whether an override was refused.
func (r *Result) Refused() bool {
	return slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Severity == probe.SeverityError })
}

// outcome is what came of one document.
type outcome struct {
	splices  []source.Splice
	findings []report.Finding
	changes  []Change
	present  []Present
}

// Apply works out the edits that the policies make. allowUnmatched turns an
// override that finds nothing from an error into a warning.
func Apply(input *manifest.Input, policies *policy.Set, allowUnmatched bool) *Result {
	p := patcher{input: input, policies: policies, usage: policy.NewUsage(policies)}
	outcomes := make([]outcome, len(input.Spans))
	result := &Result{}
	result.Unreadable = input.Each(func(i int, doc *manifest.Document) { outcomes[i] = p.document(doc) })
	if result.Unreadable != nil {
		return result
	}

	var present []Present
	for i, o := range outcomes {
		if span := &input.Spans[i]; span.Start == 0 {
			result.Edits = append(result.Edits, source.Edit{File: span.File})
		}
		edit := &result.Edits[len(result.Edits)-1]
		edit.Splices = append(edit.Splices, o.splices...)
		result.Findings = append(result.Findings, o.findings...)
		result.Changes = append(result.Changes, o.changes...)
		present = append(present, o.present...)
	}
	result.Findings = append(result.Findings, Unmatched(policies, p.usage, present, allowUnmatched)...)
	return result
}

type patcher struct {
	input    *manifest.Input
	policies *policy.Set
	usage    *policy.Usage
}

func (p *patcher) document(doc *manifest.Document) outcome {
	var o outcome
	draft := doc.Draft()
	for _, object := range doc.Objects {
		for _, pod := range object.Pods {
			subject := p.input.Subject(pod)
			entries := p.policies.For(subject)
			present := Present{Workload: subject.Workload}
			for _, c := range pod.Containers {
				present.Add(&c.Container)
				steps := policy.Steps(entries, &c.Container)
				if len(steps) == 0 {
					continue
				}
				resolution := probe.Resolve(nil, &c.Container, steps...)
				p.usage.Note(steps, resolution.Missed)
				c.Write(draft, &resolution)
				p.describe(&o, subject.Workload, c, &resolution)
			}
			o.present = append(o.present, present)
		}
	}
	var err error
	if o.splices, err = draft.Splices(); err != nil {
		o.findings = append(o.findings, report.FromError(err))
	}
	return o
}

func (p *patcher) describe(o *outcome, workload policy.Workload, c *manifest.Container, r *probe.Resolution) {
	for i := range r.Diagnostics {
		d := &r.Diagnostics[i]
		o.findings = append(o.findings, Finding(p.policies, d, workload, c.Position(d.Kind, d.Path)))
	}
	for _, k := range probe.Kinds() {
		if r.Changed(k) {
			o.changes = append(o.changes, Change{
				Position: c.Position(k, ""), Workload: workload, Container: c.Name, Kind: k,
				What: Describe(r.Before[k], r.After[k]),
			})
		}
	}
}

// Finding presents a diagnostic of [probe.Resolve], with the override that caused it.
func Finding(policies *policy.Set, d *probe.Diagnostic, workload policy.Workload, at source.Position) report.Finding {
	f := report.FromDiagnostic(d, workload, at)
	if d.Cause.Step == nil {
		f.Notes = []string{"the input already had this fault"}
		return f
	}
	note := "caused by "
	if d.Severity == probe.SeverityError {
		note = "refused: "
	}
	if entry := policies.EntryOf(d.Cause.Step); entry != nil && entry.Policy.Scope != policy.ScopeCommandLine {
		note += "policy " + entry.Policy.Name + " at "
	}
	f.Notes = []string{note + policies.Position(d.Cause).String()}
	return f
}
