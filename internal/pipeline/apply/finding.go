package apply

import (
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/probe/engine"
)

// findingsOf presents diagnostics, each with the override that caused it.
func (a *Applier) findingsOf(pod *model.Pod, c *model.Container, diagnostics []engine.Diagnostic) (findings []model.Finding) {
	for i := range diagnostics {
		d := &diagnostics[i]
		f := model.FindingFromDiagnostic(d, pod.Workload, c.Position(d.Kind, d.Path))
		f.Notes = a.notesOnCause(d)
		if d.Code == engine.CodeUnresolvable {
			explainUnknown(&f, d, pod, c)
		}
		findings = append(findings, f)
	}
	return findings
}

func (a *Applier) notesOnCause(d *engine.Diagnostic) []string {
	if d.Cause.Step == nil && d.Severity == engine.SeverityWarning {
		return []string{"the input already had this fault"}
	}
	entry := a.Policies.EntryOf(d.Cause.Step)
	if entry == nil {
		return nil
	}
	note := "caused by "
	if d.Severity == engine.SeverityError {
		note = "refused: "
	}
	if entry.Policy.Scope != policy.ScopeCommandLine {
		note += "policy " + entry.Policy.Name + " at "
	}
	return []string{note + a.Policies.Position(d.Cause).String()}
}

// explainUnknown adds to a finding why the input does not show what the override depends on.
func explainUnknown(f *model.Finding, d *engine.Diagnostic, pod *model.Pod, c *model.Container) {
	if pod.Resource.Kind != "" {
		f.Hint = "the resource does not show all that the operator will do; apply the policy in the cluster"
	}
	if pod.Part != nil {
		f.Notes = append(f.Notes, "this is only a part of the workload, because "+pod.Part.Reason)
		f.Hint = pod.Part.Hint
	}
	if c.UnknownBy == nil {
		return
	}
	for _, k := range append([]engine.Kind{d.Kind}, sourceOf(d.Cause.Step)...) {
		if by := c.UnknownBy(k); by != "" {
			f.Notes = append(f.Notes, "the unknown value in the "+k.String()+" probe comes from "+by)
			f.Hint = hintForUnknown(pod)
		}
	}
}

// hintForUnknown offers --var-file only where there are variables.
func hintForUnknown(pod *model.Pod) string {
	if pod.Evaluated {
		return "change the value there or, unless it is a secret, give it with --var-file"
	}
	return "change the value there, or set the field to a fixed value"
}

// sourceOf returns the probe that a step copies, if it does.
func sourceOf(step *engine.Step) []engine.Kind {
	if k, copies := engine.ParseKind(step.Rule.From); copies {
		return []engine.Kind{k}
	}
	return nil
}
