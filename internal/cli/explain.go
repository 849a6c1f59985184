package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/cluster"
	"github.com/probesmith/probesmith/internal/command/explain"
	"github.com/probesmith/probesmith/internal/command/lint"
	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

type explainCommand struct {
	Streams
	inputs   inputFlags
	policies policyFlags
	format   *choice
}

func newExplainCommand(streams Streams) *cobra.Command {
	c := &explainCommand{Streams: streams}
	command := &cobra.Command{
		Use:   "explain [-p POLICY] [PATH...] [--live [TYPE/NAME...]]",
		Short: "Show each probe's effective values, their sources, and what they mean in seconds",
		Long: `Show each probe's effective values, where each comes from, what they mean in
seconds, and where to change them.

A PATH is a file, a folder or "-"; with none, standard input is read. With -p or
--set, the probes are shown as patch would leave them.`,
		Example: `  probesmith explain deployment.yaml

  # Preview a policy
  probesmith explain -p policy.yaml manifests/

  # What the pods of a custom resource really have, and where to change it
  probesmith explain --live cluster/db

  # One page with timelines, findings and a filter
  helm template ./chart | probesmith explain -o html > probes.html`,
		RunE: func(command *cobra.Command, paths []string) error { return c.run(command.Context(), paths) },
	}
	c.inputs.register(command)
	c.inputs.live.register(command)
	c.policies.register(command)
	c.format = addChoice(command, "output", "o", "the format of the explanation", "text", "json", "html")
	return command
}

func (c *explainCommand) run(ctx context.Context, paths []string) error {
	applier, err := c.policies.load(c.Streams, &c.inputs, paths)
	if err != nil {
		return err
	}
	linter, err := lint.New(lint.Config{})
	if err != nil {
		return err
	}
	inForce, err := c.inputs.live.inForce(ctx, c.Streams, c.inputs.namespace)
	if err != nil {
		return err
	}
	needs := forPolicies(&c.policies)
	if inForce != nil {
		needs.also = namespaces
	}
	batch, err := c.inputs.load(ctx, c.Streams, paths, pipeline.Options{Services: c.format.value == "html", AllCRDs: true}, needs)
	if err != nil {
		return err
	}
	previews := inForce != nil && c.policies.files != nil
	if previews {
		applier.Preview(inForce.Policies)
	}
	var events map[cluster.ProbeID][]model.Event
	if live := &c.inputs.live; live.on {
		if events, err = live.client.ProbeEvents(ctx, live.namespace); err != nil {
			batch.Errors = append(batch.Errors, source.Errorf(source.Position{File: cluster.FileName}, "could not see events: %v", err))
		}
	}
	pods := resolve(c.Streams, "Explaining", batch, applier, func(pod *model.Pod, resolutions []engine.Resolution) report.Pod {
		verdict := inForce.Judge(pod)
		shown := explain.Pod(pod, resolutions, applier.Policies, verdict)
		if !previews {
			shown.Notes = slices.Concat(shown.Notes, explain.Pending(pod, verdict))
		}
		if c.format.value != "json" {
			shown.Findings = linter.Check(pod, resolutions)
		}
		if pod.IsPod() && len(events) > 0 {
			addEvents(&shown, pod, events)
		}
		return shown
	})
	explanation := &report.Explanation{
		Pods: explain.Fold(pods.results), CRDs: discovered(batch.input().CRDs()),
		Checked: pods.Checked(), Unread: pods.Unread,
	}
	explanation.Count()

	switch c.format.value {
	case "json":
		err = explanation.JSON(c.Out)
	case "html":
		err = explanation.HTML(c.Out)
	default:
		err = explanation.Text(c.Out)
	}
	_ = report.Text(c.Err, pods.refusals)
	failure := cmp.Or(c.unusable(err), c.sayCoverage(pods.Coverage, report.FailNamed))
	c.say("Explained %s.", explanation.Checked)
	if failure == nil && pods.refused() {
		return exitFindings
	}
	return failure
}

func addEvents(shown *report.Pod, pod *model.Pod, events map[cluster.ProbeID][]model.Event) {
	for _, c := range shown.Containers {
		container := pod.Containers[slices.IndexFunc(pod.Containers, func(other *model.Container) bool { return other.Name == c.Name })]
		for i := range c.Probes {
			p := &c.Probes[i]
			p.Events = explain.AddEvents(nil, events[cluster.ProbeID{Namespace: pod.Namespace, Pod: pod.Object.Name, Container: c.Name, Kind: p.Kind}])
			actions := p.Effective.Actions()
			if written := container.Probes[p.Kind]; written != nil {
				actions = append(actions, written.Actions...)
			}
			for j := range p.Events {
				p.Events[j].Message = secret.Of(&container.Container, actions).InPod(p.Events[j].Message)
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
