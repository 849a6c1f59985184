package pipeline

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/suggest"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

func (o *Options) leavesOut(pod *model.Pod) bool {
	named := func(pattern string) bool { return names(pattern, pod.Workload) || names(pattern, pod.Owner) }
	return (o.Workloads != nil && !slices.ContainsFunc(o.Workloads, named)) || (o.Keep != nil && !o.Keep(pod))
}

func names(pattern string, w model.Workload) bool {
	name := w.Name
	if strings.Contains(pattern, "/") {
		name = w.Kind + "/" + name
	}
	matches, _ := path.Match(strings.ToLower(pattern), strings.ToLower(name))
	return matches && w.Kind != ""
}

// CheckWorkloads returns an error for each of [Options.Workloads] that names nothing in files that can all be read.
func CheckWorkloads(sources *Sources, options Options) (errs []error) {
	patterns := options.Workloads
	if options.Workloads = nil; patterns == nil {
		return nil
	}
	units, coverage := Map(New(sources, options), func(unit *model.Unit) (workloads []model.Workload) {
		for _, pod := range unit.Pods {
			workloads = append(workloads, pod.Workload, pod.Owner)
		}
		return workloads
	})
	present := slices.Concat(units...)
	for _, pattern := range patterns {
		if coverage.Unreadable != nil || slices.ContainsFunc(present, func(w model.Workload) bool { return names(pattern, w) }) {
			continue
		}
		var known []string
		for _, w := range present {
			known = append(known, w.Name)
		}
		hint := cmp.Or(suggest.Near(path.Base(pattern), known), "explain lists those that it has")
		errs = append(errs, &source.Error{Message: fmt.Sprintf("the input has no workload %q", pattern), Hint: hint})
	}
	return errs
}
