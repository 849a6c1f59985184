package explain

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/probe/engine"
)

// pending tells what a cluster's policies will change in the next pod. verdict may be nil.
func pending(pod *model.Pod, verdict *admission.Verdict) (notes []string) {
	if verdict == nil || pod.Object.Kind == "" {
		return nil
	}
	for i := range verdict.Stale {
		s := &verdict.Stale[i]
		notes = append(notes, "a new pod will differ because of "+s.Cause()+": "+s.String())
	}
	if notes != nil && pod.IsPod() {
		notes = append(notes, "so the running pods are stale; probesmith rollout replaces them")
	}
	return notes
}

// hiddenBy tells which fields of the container at an index a policy sets, so that a resource's own setting has no effect.
// It goes by the verdict, or else by the trace. Either may be nil.
func hiddenBy(verdict *admission.Verdict, index int, trace *admission.Trace, container string) operator.Hidden {
	return func(k engine.Kind, f engine.Field) bool {
		if verdict != nil {
			return verdict.Sets(index, k, f)
		}
		traced := trace.Probe(container, k)
		return traced != nil && traced.SetBy[f] != ""
	}
}

// addCommand gives the command that changes a container's probes in its resource.
// It writes what the user has asked for, and never what a policy in the cluster sets.
func (e *explainer) addCommand(shown *report.Container, hidden operator.Hidden) {
	binding := operator.BindingOf(e.container.Site)
	if binding == nil || binding.Object == nil || e.pod.Assembled {
		return // the next apply of a chart or an overlay would undo the command
	}
	isStored := func(step *engine.Step) bool { return e.policies.EntryOf(step).Policy.IsStored() }
	asked := slices.DeleteFunc(slices.Clone(e.steps), isStored)
	command := binding.Command(asked, hidden)
	for i := range shown.Probes {
		p := &shown.Probes[i]
		if p.SetAt.Path == "" {
			continue
		}
		p.SetAt.Command = command
		if fields := hiddenFields(p.Kind, hidden); fields != nil {
			caveat := "That has no effect on " + strings.Join(fields, " or ") + ", which a policy sets."
			p.SetAt.Note = strings.TrimSpace(p.SetAt.Note + " " + caveat)
		}
	}
}

func hiddenFields(k engine.Kind, hidden operator.Hidden) (names []string) {
	numbers := engine.NumberFields()
	for _, f := range append([]engine.Field{engine.FieldHandler}, numbers[:]...) {
		if hidden(k, f) {
			names = append(names, string(f))
		}
	}
	return names
}
