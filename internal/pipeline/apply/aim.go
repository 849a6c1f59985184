package apply

import (
	"slices"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/probe/engine"
)

// VisitUnits is [pipeline.Visit] for a function that uses the applier.
//
// --set with no --container passes over operators' resources, so that a sweep of a repository leaves the databases alone.
// If it turns out that the input holds only one container that the flags can mean, they are aimed at that, and the visit is made again.
func VisitUnits[Result any](
	in *pipeline.Input,
	a *Applier,
	label string,
	each func(*format.Unit) Result,
) ([]Result, *pipeline.Coverage, error) {
	results, coverage, err := pipeline.Visit(in, label, each)
	container, isPlain := a.plainChoice()
	if err != nil || !isPlain {
		return results, coverage, err
	}
	a.Policies = a.Policies.AimedAt(container)
	a.usage = policy.NewUsage(a.Policies)
	a.present = nil
	a.doubts = nil
	in.Reread()
	return pipeline.Visit(in, label, each)
}

// plainChoice returns the name of the container, if --set has found one name only, and only in what operators make.
func (a *Applier) plainChoice() (container string, isPlain bool) {
	for _, p := range a.present {
		for _, name := range p.meant {
			if !p.isOperated || (container != "" && name != container) {
				return "", false
			}
			container = name
			isPlain = isPlain || p.Resource.Kind != ""
		}
	}
	return container, isPlain
}

// meantBy returns the containers in which an entry, which may be nil, finds a probe to act on.
// resolutions are the pod's, and come from that entry too unless it has been passed over.
func meantBy(entry *policy.Entry, pod *model.Pod, resolutions []engine.Resolution) (names []string) {
	if entry == nil {
		return nil
	}
	for i, c := range pod.Containers {
		if !entry.Selects(&c.Container) {
			continue
		}
		missed := resolutions[i].Missed
		if pod.Resource.Kind != "" {
			missed = engine.Resolve(pod.Platform.Table(), &c.Container, entry.Steps...).Missed
		}
		if slices.ContainsFunc(entry.Steps, func(step *engine.Step) bool { return !slices.Contains(missed, step) }) {
			names = append(names, c.Name)
		}
	}
	return names
}
