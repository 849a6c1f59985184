package apply

import (
	"cmp"
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// present is what the applier keeps of each pod, for what it says at the end. It holds no parsed tree.
type present struct {
	model.Subject
	position   source.Position
	containers []string
	// init holds the init containers that are not sidecars.
	init []string
	// part is nil for a whole pod.
	part *model.Partial
	lock engine.Lock

	// changed says that some probe changes, and handlerChanged that one is added, removed or gets another handler.
	changed, handlerChanged bool
	// left holds the steps that found nothing to act on in a part.
	left []missed
	// undecided holds the entries that would change it, if what is not known of it met their target.
	undecided []*policy.Entry
	// passedOver holds the patterns that would change an operator's resource, if patterns reached those.
	passedOver []missed
	// meant holds the containers that --set with no --container could be for.
	meant []string
	// isOperated says that the pod comes from a custom resource.
	isOperated bool
}

// missed is a step, and a container that it did not act on.
type missed struct {
	step      *engine.Step
	container string
}

func presentIn(pod *model.Pod) present {
	p := present{Subject: pod.Subject, position: pod.Position, part: pod.Part, lock: pod.Lock, isOperated: pod.Owner.Kind != ""}
	for _, c := range pod.Containers {
		if c.Role.TakesProbes() {
			p.containers = append(p.containers, c.Name)
		} else {
			p.init = append(p.init, c.Name)
		}
	}
	return p
}

// noteOutcome takes one resolution for each container.
func (p *present) noteOutcome(pod *model.Pod, resolutions []engine.Resolution) {
	for i := range resolutions {
		r := &resolutions[i]
		for _, k := range engine.Kinds() {
			if !r.Changed(k) {
				continue
			}
			before, after := r.Before[k], r.After[k]
			p.changed = true
			p.handlerChanged = p.handlerChanged || before == nil || after == nil || !engine.EqualActions(before.Actions, after.Actions)
		}
		if pod.Part == nil {
			continue
		}
		for _, step := range r.Missed {
			p.left = append(p.left, missed{step, pod.Containers[i].Name})
		}
	}
}

// passedOver returns, of some entries that are not applied, the steps that would have changed a container or been refused.
func passedOver(pod *model.Pod, entries []*policy.Entry) (all []missed) {
	for _, entry := range entries {
		for _, c := range pod.Containers {
			if !entry.Selects(&c.Container) {
				continue
			}
			r := engine.Resolve(pod.Platform.Table(), &c.Container, entry.Steps...)
			matters := func(step *engine.Step) bool {
				isCausedByIt := func(d engine.Diagnostic) bool { return d.Cause.Step == step }
				return r.Changed(step.Kind) || slices.ContainsFunc(r.Diagnostics, isCausedByIt)
			}
			if i := slices.IndexFunc(entry.Steps, matters); i >= 0 {
				all = append(all, missed{entry.Steps[i], c.Name})
			}
		}
	}
	return all
}

// subject names a pod and its place, as in "Deployment/web (app.yaml:3)".
func (p *present) subject() string {
	return cmp.Or(p.Resource, p.Workload).String() + " (" + source.Position{File: p.position.File, Line: p.position.Line}.String() + ")"
}
