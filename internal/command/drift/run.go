package drift

import (
	"slices"

	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/report"
)

// Result is what a comparison of a whole input has found.
type Result struct {
	report.Findings
	// Notes says what had to be assumed.
	Notes    []string
	Coverage *pipeline.Coverage
}

// Run compares the CRDs, the resources and the pods of an input, which must have been given [format.Options.AllCRDs].
// inForce is nil where a cluster's policies are not known.
func Run(in *pipeline.Input, inForce *admission.Cluster) (*Result, error) {
	type observed struct {
		observations []Observation
		notes        []string
		counts       model.Checked
	}
	units, coverage, err := pipeline.Visit(in, "Comparing", func(unit *format.Unit) (o observed) {
		for _, pod := range unit.Pods {
			resolutions := pod.Resolve()
			o.counts.AddPod(resolutions)
			o.observations = append(o.observations, Observe(pod, resolutions, inForce.Judge(pod)))
			o.notes = append(o.notes, pod.QualifiedNotes()...)
		}
		return o
	})
	if err != nil {
		return nil, err
	}
	result := &Result{Findings: report.Findings{Rules: Rules(), Checked: coverage.Checked()}, Coverage: coverage}
	var observations []Observation
	for _, unit := range units {
		observations = append(observations, unit.observations...)
		result.Notes = append(result.Notes, unit.notes...)
		result.Checked.Add(unit.counts)
	}
	result.List = slices.Concat(CRDs(documents.Among(in.Readings()).CRDs()), Findings(observations))
	return result, nil
}
