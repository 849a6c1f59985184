package patch

import (
	"sync"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/probe"
)

// Applier runs policies on pods, and remembers enough to tell which overrides
// found nothing. It is safe for several goroutines.
type Applier struct {
	Policies *policy.Set
	// Narrowed says that the user has chosen only some of the input's workloads.
	Narrowed bool
	previews bool
	usage    *policy.Usage
	// unmatched is the severity of an override that finds nothing.
	unmatched probe.Severity

	mutex   sync.Mutex
	present []present
}

// NewApplier returns an Applier that has seen no pod. allowUnmatched turns an
// override that finds nothing from an error into a warning.
func NewApplier(policies *policy.Set, allowUnmatched bool) *Applier {
	a := &Applier{Policies: policies, usage: policy.NewUsage(policies), unmatched: probe.SeverityError}
	if allowUnmatched {
		a.unmatched = probe.SeverityWarning
	}
	return a
}

// Resolve returns a resolution for each of the pod's containers, and the refusals and warnings among them.
func (a *Applier) Resolve(pod *model.Pod) ([]probe.Resolution, []report.Finding) {
	if a.previews && pod.IsPod() {
		restore(pod)
	}
	entries := a.Policies.For(&pod.Subject)
	resolutions := make([]probe.Resolution, len(pod.Containers))
	var findings []report.Finding
	for i, c := range pod.Containers {
		steps := policy.Steps(entries, &c.Container)
		resolutions[i] = a.resolve(pod, c, steps)
		a.usage.Note(steps, resolutions[i].Missed)
		findings = a.appendFindings(findings, pod, c, resolutions[i].Diagnostics)
	}
	if a.Policies.IsEmpty() {
		return resolutions, findings
	}
	seen := presentIn(pod)
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.present = append(a.present, seen)
	return resolutions, findings
}

// appendFindings presents diagnostics, each with the override that caused it.
func (a *Applier) appendFindings(findings []report.Finding, pod *model.Pod, c *model.Container, diagnostics []probe.Diagnostic) []report.Finding {
	for i := range diagnostics {
		d := &diagnostics[i]
		if d.Severity != probe.SeverityError && c.Excuses(d) {
			continue
		}
		f := report.FromDiagnostic(d, pod.Workload, c.Position(d.Kind, d.Path))
		if entry := a.Policies.EntryOf(d.Cause.Step); entry != nil {
			note := "caused by "
			if d.Severity == probe.SeverityError {
				note = "refused: "
			}
			if entry.Policy.Scope != policy.ScopeCommandLine {
				note += "policy " + entry.Policy.Name + " at "
			}
			f.Notes = []string{note + a.Policies.Position(d.Cause).String()}
		} else if d.Cause.Step == nil && d.Severity == probe.SeverityWarning {
			f.Notes = []string{"the input already had this fault"}
		}
		if pod.Resource.Kind != "" && d.Code == probe.CodeUnresolvable {
			f.Hint = "the resource does not show all that the operator will do; apply the policy in the cluster"
		}
		if c.UnknownBy != nil && d.Code == probe.CodeUnresolvable {
			for _, k := range append([]probe.Kind{d.Kind}, sourceOf(d.Cause.Step)...) {
				if by := c.UnknownBy(k); by != "" {
					f.Notes = append(f.Notes, "what is unknown in the "+k.String()+" probe is set by "+by)
					f.Hint = "change it there, or, unless it is a secret, give it a value with --var-file"
				}
			}
		}
		findings = append(findings, f)
	}
	return findings
}

// sourceOf returns the probe that a step copies, if it does.
func sourceOf(step *probe.Step) []probe.Kind {
	if k, copies := probe.ParseKind(step.Rule.From); copies {
		return []probe.Kind{k}
	}
	return nil
}
