package apply

import (
	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/probe/engine"
)

// Visited is what a command has made of each pod once the policies were applied, and what went wrong.
type Visited[Result any] struct {
	Results []Result
	// Findings has the refusals, as errors, and the warnings.
	Findings []model.Finding
	*pipeline.Coverage
}

// Refused reports whether an override was refused.
func (v *Visited[Result]) Refused() bool { return model.Tally(v.Findings).Errors > 0 }

// Visit is [pipeline.Visit] for each pod, with a resolution for each of its containers. It edits nothing.
func Visit[Result any](
	in *pipeline.Input,
	a *Applier,
	label string,
	each func(*model.Pod, []engine.Resolution) Result,
) (*Visited[Result], error) {
	units, coverage, err := VisitUnits(in, a, label, func(unit *format.Unit) (part Visited[Result]) {
		for _, pod := range unit.Pods {
			resolutions, findings := a.Resolve(pod)
			part.Results = append(part.Results, each(pod, resolutions))
			part.Findings = append(part.Findings, findings...)
		}
		return part
	})
	if err != nil {
		return nil, err
	}
	all := &Visited[Result]{Results: make([]Result, 0, len(units)), Coverage: coverage}
	for _, unit := range units {
		all.Results = append(all.Results, unit.Results...)
		all.Findings = append(all.Findings, unit.Findings...)
	}
	all.Findings = append(all.Findings, a.Finish()...)
	return all, nil
}
