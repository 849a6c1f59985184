package apply

import (
	"cmp"
	"slices"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// Edited is what the policies make of one unit, or of several.
type Edited struct {
	Edits []source.Edit
	// Findings has the refusals, as errors, and the warnings.
	Findings []model.Finding
	Changes  []Change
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

// Refused reports whether an override was refused. The edits are then not to be used.
func (e *Edited) Refused() bool { return model.Tally(e.Findings).Errors > 0 }

// Add takes on what came of another unit.
func (e *Edited) Add(other *Edited) {
	e.Edits = append(e.Edits, other.Edits...)
	e.Findings = append(e.Findings, other.Findings...)
	e.Changes = append(e.Changes, other.Changes...)
	e.Notes = append(e.Notes, other.Notes...)
}

// Edit resolves a unit's pods, and has its format write and prove the changes. No file changes yet.
func (a *Applier) Edit(unit *format.Unit) (edited Edited) {
	for _, bare := range unit.Patches {
		a.Resolve(bare) // its labels and its lock bear on the workload that it patches
	}
	for _, pod := range unit.Pods {
		a.editPod(pod, &edited)
	}
	for i := range edited.Changes {
		edited.Changes[i].File = cmp.Or(unit.Assembly, edited.Changes[i].File)
	}
	edits, err := unit.Edits()
	edited.Findings = append(edited.Findings, model.FindingsFromErrors(err)...)
	edited.Edits = edits
	return edited
}

func (a *Applier) editPod(pod *model.Pod, edited *Edited) {
	resolutions, findings := a.Resolve(pod)
	if model.Tally(findings).Errors == 0 {
		findings = append(findings, a.refuseForBuilds(pod)...)
	}
	if slices.ContainsFunc(resolutions, func(r engine.Resolution) bool { return len(r.Steps) > 0 }) {
		edited.Notes = append(edited.Notes, notesOnEditing(pod)...)
	}
	for i, c := range pod.Containers {
		r := &resolutions[i]
		fromSite := write(pod, c, r)
		for j := range fromSite {
			findings = slices.DeleteFunc(findings, func(f model.Finding) bool { return f.Container == c.Name && isMoot(&f, &fromSite[j]) })
		}
		findings = append(findings, a.findingsOf(pod, c, fromSite)...)
		for _, k := range engine.Kinds() {
			if !r.Changed(k) {
				continue
			}
			edited.Changes = append(edited.Changes, Change{
				File:      pod.Position.File,
				Workload:  pod.Workload,
				Container: c.Name,
				Kind:      k,
				What:      model.Difference(r.Before[k], r.After[k]),
			})
		}
	}
	edited.Findings = append(edited.Findings, findings...)
}

// notesOnEditing returns nothing for a plain manifest, which says all that an edit depends on.
func notesOnEditing(pod *model.Pod) []string {
	hasOwner := pod.Owner.Kind != ""
	if !hasOwner && !pod.Evaluated {
		return nil
	}
	notes := pod.QualifiedNotes()
	if hasOwner && pod.Object.Kind != "" {
		notes = append(notes, pod.Object.String()+": it comes from "+pod.Owner.String()+
			", whose operator may undo an edit; patch that resource, or apply the policy in the cluster")
	}
	return notes
}

// isMoot reports whether a warning of the engine's gives way to what the site says
// of the same probe: that the change cannot be made, or more on the same matter.
func isMoot(f *model.Finding, fromSite *engine.Diagnostic) bool {
	if f.Severity != engine.SeverityWarning || f.Probe != fromSite.Kind.String() {
		return false
	}
	return fromSite.Severity == engine.SeverityError || f.Rule == string(fromSite.Code)
}

// write notes a container's changes at its site, and returns what cannot be written.
func write(pod *model.Pod, c *model.Container, r *engine.Resolution) (refusals []engine.Diagnostic) {
	if pod.ReadOnly == nil {
		return c.Write(r)
	}
	for _, k := range engine.Kinds() {
		if r.Changed(k) {
			refusals = append(refusals, pod.ReadOnly.Refusal(c.Name, k, r.Cause(k, engine.FieldHandler)))
		}
	}
	return refusals
}
