package rollout

import (
	"context"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Survey returns the workloads with stale pods, in the groups that restart together. The input
// must have [pipeline.Options.VisitAll], since an operator's restart may reach pods that are not chosen.
func (f *Finder) Survey(in *pipeline.Input) ([][]*Target, error) {
	objects := documents.Among(in.Readings())
	var inDoubt atomic.Pointer[model.Pod]
	found, coverage, err := pipeline.Visit(in, "Reading", func(unit *format.Unit) (found []*Target) {
		for _, pod := range unit.Pods {
			isChosen := in.Chooses(pod)
			if isChosen && pod.IsPod() && f.IsInDoubt(pod) {
				inDoubt.Store(pod)
			}
			if target := f.Consider(pod, objects.Operator(pod), isChosen); target != nil {
				found = append(found, target)
			}
		}
		return found
	})
	if err != nil {
		return nil, err
	}
	errs := model.Errors(coverage.Unreadable)
	if pod := inDoubt.Load(); pod != nil {
		errs = append(errs, &source.Error{
			Message: "a policy selects namespaces by their labels, and you may not read the labels of namespace " + pod.Namespace,
			Hint:    "ask for the right to get that namespace, which the role probesmith-rollout has",
		})
	}
	return Group(slices.Concat(found...)), errs.OrNil()
}

// mostPlannedAtOnce bounds the workloads that are looked at together.
const mostPlannedAtOnce = 8

// PlanAll plans each group. With firstLook, it also tries the new handlers on running pods.
func (l *Live) PlanAll(ctx context.Context, groups [][]*Target, options Options, firstLook bool) (Plan, error) {
	tasks := make([]*Task, len(groups))
	var work errgroup.Group
	work.SetLimit(mostPlannedAtOnce)
	for i, group := range groups {
		work.Go(func() (err error) {
			tasks[i], err = l.Plan(ctx, group, options)
			if err == nil && firstLook {
				l.Look(ctx, tasks[i])
			}
			return err
		})
	}
	if err := work.Wait(); err != nil {
		return nil, err
	}
	return NewPlan(tasks), nil
}
