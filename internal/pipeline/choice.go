package pipeline

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/suggest"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Chooses reports whether the options choose a pod.
func (o *Options) Chooses(pod *model.Pod) bool { return o.isNamed(pod) && o.keeps(pod) }

func (o *Options) keeps(pod *model.Pod) bool { return o.Keep == nil || o.Keep(pod) }

func (o *Options) isNamed(pod *model.Pod) bool {
	namesIt := func(pattern string) bool {
		isMatched := func(w model.Workload) bool { return w.Matches(pattern) }
		return isMatched(pod.Workload) || isMatched(pod.Owner) || slices.ContainsFunc(pod.OwnedBy, isMatched)
	}
	return o.Workloads == nil || slices.ContainsFunc(o.Workloads, namesIt)
}

// choose takes the pods that are not to be visited out of a unit. It counts in present what the patterns could have named.
func (o *Options) choose(unit *format.Unit, present *census) {
	if !o.VisitAll {
		unit.Pods = slices.DeleteFunc(unit.Pods, func(pod *model.Pod) bool { return !o.keeps(pod) })
	}
	if o.Workloads == nil {
		return
	}
	present.add(unit.Pods)
	if !o.VisitAll {
		unit.Pods = slices.DeleteFunc(unit.Pods, func(pod *model.Pod) bool { return !o.isNamed(pod) })
	}
}

// census holds the workloads and the resources of an input. It is safe for several goroutines.
type census struct {
	mutex     sync.Mutex
	workloads map[model.Workload]bool
}

func (c *census) add(pods []*model.Pod) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.workloads == nil {
		c.workloads = map[model.Workload]bool{}
	}
	for _, pod := range pods {
		c.workloads[pod.Workload] = true
		c.workloads[pod.Owner] = true
		for _, owner := range pod.OwnedBy {
			c.workloads[owner] = true
		}
	}
}

// check returns an error for each pattern that names nothing, or nil.
func (c *census) check(patterns []string) error {
	present := slices.SortedFunc(maps.Keys(c.workloads), model.Workload.Compare)
	var errs model.Errors
	for _, pattern := range patterns {
		if slices.ContainsFunc(present, func(w model.Workload) bool { return w.Matches(pattern) }) {
			continue
		}
		var names []string
		for _, w := range present {
			names = append(names, w.Name)
		}
		errs = append(errs, &source.Error{
			Message: fmt.Sprintf("the input has no workload %q", pattern),
			Hint:    cmp.Or(suggest.Near(path.Base(pattern), names), "probesmith explain -o table lists the workloads"),
		})
	}
	return errs.OrNil()
}
