// Package apply runs policies on the pods of an input, and says what came of each override.
package apply

import (
	"cmp"
	"slices"
	"sync"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/probe/engine"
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
	unmatched engine.Severity

	mutex   sync.Mutex
	present []*present
	doubts  []doubt
}

// New returns an Applier that has seen no pod. allowUnmatched turns an
// override that finds nothing from an error into a warning.
func New(policies *policy.Set, allowUnmatched bool) *Applier {
	a := &Applier{Policies: policies, usage: policy.NewUsage(policies), unmatched: engine.SeverityError}
	if allowUnmatched {
		a.unmatched = engine.SeverityWarning
	}
	return a
}

// Resolve returns a resolution for each of the pod's containers, and the refusals and warnings among them.
// What can be judged only with the whole input in view is kept for [Applier.Finish].
func (a *Applier) Resolve(pod *model.Pod) ([]engine.Resolution, []model.Finding) {
	if a.previews && pod.IsPod() {
		restore(pod)
	}
	if a.Policies.IsEmpty() {
		return pod.Resolve(), nil
	}
	selection := a.Policies.Select(&pod.Subject)
	resolutions := a.resolveAll(pod, selection.Entries)
	doubts, withheld := a.doubtsAbout(pod, &selection, resolutions)
	seen := presentIn(pod)
	if withheld != nil {
		seen.undecided = a.reaching(resolutions, withheld)
		a.noteWithheld(resolutions, withheld, doubts != nil)
		isWithheld := func(e *policy.Entry) bool { return slices.Contains(withheld, e) }
		resolutions = a.resolveAll(pod, slices.DeleteFunc(selection.Entries, isWithheld))
	}
	var findings []model.Finding
	for i, c := range pod.Containers {
		a.usage.Note(resolutions[i].Steps, resolutions[i].Missed)
		findings = append(findings, a.findingsOf(pod, c, resolutions[i].Diagnostics)...)
	}
	seen.noteOutcome(pod, resolutions)
	seen.passedOver = passedOver(pod, selection.PassedOver)
	seen.meant = meantBy(a.Policies.Unaimed(), pod, resolutions)
	if !a.Policies.SelectsByPodLabels() {
		seen.PodLabels = nil // they would be most of what is kept
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.present = append(a.present, &seen)
	a.doubts = append(a.doubts, doubts...)
	return resolutions, findings
}

func (a *Applier) resolveAll(pod *model.Pod, entries []*policy.Entry) []engine.Resolution {
	resolutions := make([]engine.Resolution, len(pod.Containers))
	for i, c := range pod.Containers {
		steps := policy.Steps(entries, &c.Container)
		if pod.Part == nil || !pod.Part.InUnread {
			resolutions[i] = a.resolve(pod, c, steps)
			continue
		}
		// The run warns that this is unread. So a step that needs the whole misses it, and holds up nothing else.
		needsWhole := func(step *engine.Step) bool { return !step.Rule.IsPlain() }
		resolutions[i] = a.resolve(pod, c, slices.DeleteFunc(slices.Clone(steps), needsWhole))
		for _, step := range steps {
			if needsWhole(step) {
				resolutions[i].Missed = append(resolutions[i].Missed, step)
			}
		}
		resolutions[i].Steps = steps
	}
	return resolutions
}

// Finish reports, once every pod has been resolved, what the policies could not decide and what they did not reach.
func (a *Applier) Finish() []model.Finding {
	slices.SortStableFunc(a.present, func(x, y *present) int {
		return cmp.Or(x.position.Compare(y.position), cmp.Compare(x.Name, y.Name))
	})
	workloads := a.patchedWorkloads()
	left := a.partsLeft(workloads)
	return slices.Concat(
		a.reportDoubts(),
		a.reportDisagreements(workloads),
		a.reportUnmatched(left),
		a.reportPassedOver(),
		a.reportPartsLeft(left),
	)
}
