// Package patch applies policies to manifests, and says what came of each override.
package patch

import (
	"slices"

	"github.com/probesmith/probesmith/internal/input"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/source"
	"github.com/probesmith/probesmith/probe"
)

// Result is what patching would do. Its edits are to be used only if it has not failed.
type Result struct {
	// Coverage says what was read. If something is unreadable, the rest of the result is empty.
	*input.Coverage
	// Findings has the refusals, as errors, and the warnings.
	Findings []report.Finding
	// Edits has one entry for each file, in order.
	Edits   []source.Edit
	Changes []Change
	// Notes says what had to be assumed about the pods that a policy selects.
	Notes []string
}

// Change is one probe that is written anew.
type Change struct {
	File      string
	Workload  policy.Workload
	Container string
	Kind      probe.Kind
	What      string
}

// Refused reports whether an override was refused.
func (r *Result) Refused() bool { return report.Tally(r.Findings).Errors > 0 }

// outcome is what came of one unit.
type outcome struct {
	edits    []source.Edit
	findings []report.Finding
	changes  []Change
	notes    []string
}

// Apply works out the edits that the policies make.
func (a *Applier) Apply(in *input.Input) *Result {
	outcomes, coverage := input.Map(in, a.edit)
	result := &Result{Coverage: coverage}
	if coverage.Unreadable != nil {
		return result
	}
	var edits []source.Edit
	for _, o := range outcomes {
		edits = append(edits, o.edits...)
		result.Findings = append(result.Findings, o.findings...)
		result.Notes = append(result.Notes, o.notes...)
		result.Changes = append(result.Changes, o.changes...)
	}
	result.Edits = coverage.Gather(edits)
	result.Findings = append(result.Findings, a.Finish()...)
	return result
}

func (a *Applier) edit(unit *model.Unit) outcome {
	var o outcome
	for _, bare := range unit.Patches {
		a.Resolve(bare) // its labels and its lock bear on the workload that it patches
	}
	for _, pod := range unit.Pods {
		resolutions, findings := a.Resolve(pod)
		if report.Tally(findings).Errors == 0 {
			findings = append(findings, a.refuseForBuilds(pod)...)
		}
		for i, c := range pod.Containers {
			r := &resolutions[i]
			if len(r.Steps) > 0 && (pod.Owner.Kind != "" || pod.Platform != nil) {
				o.notes = append(o.notes, pod.Said()...)
				if pod.Object.Kind != "" && pod.Owner.Kind != "" {
					o.notes = append(o.notes, pod.Object.String()+": it comes from "+pod.Owner.String()+", whose operator may undo an edit; patch that, or apply the policy in the cluster")
				}
			}
			written := write(pod, c, r)
			for _, d := range written {
				// The engine's warning is moot if the change cannot be made, or if the site knows more of the same.
				findings = slices.DeleteFunc(findings, func(f report.Finding) bool {
					return f.Severity == probe.SeverityWarning && f.Container == c.Name && f.Probe == d.Kind.String() && (d.Severity == probe.SeverityError || f.Rule == string(d.Code))
				})
			}
			findings = a.appendFindings(findings, pod, c, written)
			for _, k := range probe.Kinds() {
				if r.Changed(k) {
					o.changes = append(o.changes, Change{pod.Position.File, pod.Workload, c.Name, k, report.Difference(r.Before[k], r.After[k])})
				}
			}
		}
		o.findings = append(o.findings, findings...)
	}
	var err error
	if o.edits, err = unit.Edits(); err != nil {
		o.findings = append(o.findings, report.FromError(err))
	}
	return o
}

// write notes a container's changes at its site, and returns what cannot be written.
func write(pod *model.Pod, c *model.Container, r *probe.Resolution) (refusals []probe.Diagnostic) {
	if pod.ReadOnly == nil {
		return c.Write(r)
	}
	for _, k := range probe.Kinds() {
		if r.Changed(k) {
			refusals = append(refusals, probe.Diagnostic{
				Code:      model.CodeNotSettable,
				Severity:  probe.SeverityError,
				Container: c.Name,
				Kind:      k,
				Message:   pod.ReadOnly.Reason,
				Hint:      pod.ReadOnly.Hint,
				Cause:     r.Cause(k, probe.FieldHandler),
			})
		}
	}
	return refusals
}
