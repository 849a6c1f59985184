package explain

import (
	"slices"

	"github.com/probesmith/probesmith/internal/cluster"
	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/command/lint"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/apply"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/probe/engine"
)

// Options say what to show beside the probes.
type Options struct {
	// Linter, if set, gives each pod its findings.
	Linter *lint.Linter
	// OnlyErrors drops the findings that are warnings or info.
	OnlyErrors bool
	// InForce is nil where a cluster's policies are not known.
	InForce *admission.Cluster
	// Previews shows what pods would get if the applier's policies were added to those in force.
	Previews bool
	// Events holds what the kubelet has lately said of each probe.
	Events map[cluster.ProbeID][]model.Event
}

// Result is the explanation of a whole input.
type Result struct {
	report.Explanation
	// Refusals has the overrides that were refused, as errors, and the warnings.
	Refusals []model.Finding
	Coverage *pipeline.Coverage
}

// Run explains an input, which must have been given [format.Options.AllCRDs], as the applier's policies would leave it.
func Run(in *pipeline.Input, applier *apply.Applier, options Options) (*Result, error) {
	if options.Previews {
		applier.Preview(options.InForce.Policies)
	}
	pods, err := apply.Visit(in, applier, "Explaining", func(pod *model.Pod, resolutions []engine.Resolution) *report.Pod {
		verdict := options.InForce.Judge(pod)
		shown := explainPod(pod, resolutions, applier.Policies, verdict)
		if !options.Previews {
			shown.Notes = slices.Concat(shown.Notes, pending(pod, verdict))
		}
		if options.Linter != nil {
			shown.Findings = options.findings(pod, resolutions)
		}
		addStatus(&shown, pod)
		if pod.IsPod() && len(options.Events) > 0 {
			addEvents(&shown, pod, options.Events)
		}
		return &shown
	})
	if err != nil {
		return nil, err
	}
	result := &Result{Refusals: pods.Findings, Coverage: pods.Coverage}
	result.Explanation = report.Explanation{
		Pods:    fold(pods.Results),
		CRDs:    discovered(documents.Among(in.Readings()).CRDs()),
		Checked: pods.Checked(),
		Unread:  pods.Unread,
	}
	result.Count()
	return result, nil
}

func (o *Options) findings(pod *model.Pod, resolutions []engine.Resolution) []model.Finding {
	all := o.Linter.Check(pod, resolutions)
	if !o.OnlyErrors {
		return all
	}
	var errors []model.Finding
	for _, f := range all {
		if f.Severity == engine.SeverityError {
			errors = append(errors, f)
		}
	}
	return errors
}

// addEvents gives each probe its events, with the container's secrets masked.
func addEvents(shown *report.Pod, pod *model.Pod, events map[cluster.ProbeID][]model.Event) {
	for _, c := range shown.Containers {
		hasItsName := func(other *model.Container) bool { return other.Name == c.Name }
		container := pod.Containers[slices.IndexFunc(pod.Containers, hasItsName)]
		for i := range c.Probes {
			p := &c.Probes[i]
			id := cluster.ProbeID{Namespace: pod.Namespace, Pod: pod.Object.Name, Container: c.Name, Kind: p.Kind}
			p.Events = mergeEvents(nil, events[id])
			actions := p.Effective.Actions()
			if written := container.Probes[p.Kind]; written != nil {
				actions = append(actions, written.Actions...)
			}
			for j := range p.Events {
				p.Events[j].Message = secret.InHandlers(&container.Container, actions).InPod(p.Events[j].Message)
			}
		}
	}
}

// discovered lists the probe-shaped fields of the CRDs that the user gave.
func discovered(crds []*operator.CRD) (listed []report.CRD) {
	for _, crd := range crds {
		if crd.Live {
			continue
		}
		paths := map[string][]string{}
		for _, place := range crd.Places {
			paths[place.Version] = append(paths[place.Version], place.Path)
		}
		listed = append(listed, report.CRD{Name: crd.Name, File: crd.Position.File, Paths: paths})
	}
	return listed
}
