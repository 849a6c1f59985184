package lint

import (
	"slices"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// Repaired is the fixes that have one right answer. No file has changed yet.
type Repaired struct {
	// Edits has one entry for each file, in order.
	Edits []source.Edit
	Count int
	// IsWhole is false if some input cannot be read. A file that cannot be read whole gets no edit.
	IsWhole bool
}

// Repair works out the fixes for an input.
func (l *Linter) Repair(in *pipeline.Input) (*Repaired, error) {
	type outcome struct {
		Repaired
		err error
	}
	units, coverage, err := pipeline.Visit(in, "Repairing", func(unit *format.Unit) (o outcome) {
		for _, pod := range unit.Pods {
			o.Count += l.repairPod(pod)
		}
		o.Edits, o.err = unit.Edits()
		return o
	})
	if err != nil {
		return nil, err
	}
	isBroken := map[string]bool{}
	for _, err := range coverage.Unreadable {
		isBroken[model.FindingFromError(err).Position.File] = true
	}
	inBrokenFile := func(edit source.Edit) bool { return isBroken[edit.File.Name] }
	all := &Repaired{IsWhole: coverage.Unreadable == nil}
	for _, unit := range units {
		if model.IsRefusal(unit.err) {
			continue // the faults are still reported
		}
		if unit.err != nil {
			return nil, unit.err
		}
		if !slices.ContainsFunc(unit.Edits, inBrokenFile) {
			all.Edits = append(all.Edits, unit.Edits...)
			all.Count += unit.Count
		}
	}
	shared, err := in.SharedEdits()
	if err != nil {
		return nil, err
	}
	all.Edits, err = coverage.Gather(append(all.Edits, shared...))
	return all, err
}

// ShowIn gives the input's files their repaired text, so that a check finds only what is left.
func (r *Repaired) ShowIn(in *pipeline.Input) {
	for _, edit := range r.Edits {
		edit.File.Text = edit.Text()
	}
	in.Reread()
}

// repairPod notes the fixes at each container's site, and returns the number of faults that they mend.
func (l *Linter) repairPod(pod *model.Pod) (count int) {
	for _, container := range pod.Containers {
		for _, k := range engine.Kinds() {
			for _, repair := range l.repairs(pod, container, k) {
				repair.Apply()
				count += len(repair.Paths)
			}
		}
	}
	return count
}

func (l *Linter) repairs(pod *model.Pod, container *model.Container, k engine.Kind) []model.Repair {
	if pod.ReadOnly != nil {
		return nil
	}
	return container.Repairs(k, func(code engine.Code) bool {
		return l.rule(string(code), pod) != nil && !l.ignoresInProbe(string(code), pod, container, k)
	})
}

// ignoresInProbe reports whether the team ignores a rule's findings in one probe.
func (l *Linter) ignoresInProbe(rule string, pod *model.Pod, container *model.Container, k engine.Kind) bool {
	if len(l.team.Ignore) == 0 {
		return false
	}
	at := container.Position(k, "")
	return l.isIgnored(&model.Finding{Rule: rule, Position: at, Workload: pod.Workload, Container: container.Name, Probe: k.String()})
}
