// Package patch applies policies to manifests, and says what came of each override.
package patch

import (
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// Result is what patching would do. Its edits are to be used only if it has not failed.
type Result struct {
	// Coverage says what was read. If something is unreadable, the rest of the result is empty.
	*pipeline.Coverage
	// Findings has the refusals, as errors, and the warnings.
	Findings []model.Finding
	// Edits has one entry for each file, in order.
	Edits   []source.Edit
	Changes []Change
	// Notes says what had to be assumed about the pods that a policy selects.
	Notes []string
}

// Change is one probe that is written anew.
type Change struct {
	File      string
	Workload  model.Workload
	Container string
	Kind      engine.Kind
	What      string
}

// Refused reports whether an override was refused.
func (r *Result) Refused() bool { return model.Tally(r.Findings).Errors > 0 }

// outcome is what came of one unit.
type outcome struct {
	edits    []source.Edit
	findings []model.Finding
	changes  []Change
	notes    []string
}

// Apply works out the edits that the policies make.
func (a *Applier) Apply(in *pipeline.Input) *Result {
	outcomes, coverage := pipeline.Map(in, a.edit)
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
		if model.Tally(findings).Errors == 0 {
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
				findings = slices.DeleteFunc(findings, func(f model.Finding) bool {
					return f.Severity == engine.SeverityWarning && f.Container == c.Name && f.Probe == d.Kind.String() && (d.Severity == engine.SeverityError || f.Rule == string(d.Code))
				})
			}
			findings = a.appendFindings(findings, pod, c, written)
			for _, k := range engine.Kinds() {
				if r.Changed(k) {
					o.changes = append(o.changes, Change{pod.Position.File, pod.Workload, c.Name, k, model.Difference(r.Before[k], r.After[k])})
				}
			}
		}
		o.findings = append(o.findings, findings...)
	}
	var err error
	if o.edits, err = unit.Edits(); err != nil {
		o.findings = append(o.findings, model.FindingFromError(err))
	}
	return o
}

// write notes a container's changes at its site, and returns what cannot be written.
func write(pod *model.Pod, c *model.Container, r *engine.Resolution) (refusals []engine.Diagnostic) {
	if pod.ReadOnly == nil {
		return c.Write(r)
	}
	for _, k := range engine.Kinds() {
		if r.Changed(k) {
			refusals = append(refusals, engine.Diagnostic{
				Code:      model.CodeNotSettable,
				Severity:  engine.SeverityError,
				Container: c.Name,
				Kind:      k,
				Message:   pod.ReadOnly.Reason,
				Hint:      pod.ReadOnly.Hint,
				Cause:     r.Cause(k, engine.FieldHandler),
			})
		}
	}
	return refusals
}
