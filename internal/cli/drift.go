package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/command/drift"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/report"
)

type driftCommand struct {
	Streams
	inputs   inputFlags
	findings findingFlags
}

func newDriftCommand(streams Streams) *cobra.Command {
	c := &driftCommand{Streams: streams}
	command := &cobra.Command{
		Use:   "drift [PATH...] [--live [TYPE/NAME...]]",
		Short: "Compare what CRDs claim, what resources ask, and what pods have",
		Long: `Compare what CRDs claim, what custom resources ask, and what pods have.

Give it any of those as files, or read them from the cluster with --live, or
both. A warning makes the exit code 1.`,
		Example: `  # Did the settings of this resource arrive?
  probesmith drift --live cluster/db

  # Is the chart's CRD the one that is installed?
  probesmith drift --live chart/crds/

  probesmith drift crd.yaml resource.yaml pods.yaml`,
		RunE: func(command *cobra.Command, paths []string) error { return c.run(command.Context(), paths) },
	}
	c.inputs.register(command)
	c.inputs.live.register(command)
	c.findings.register(command, "warning", "error")
	return command
}

func (c *driftCommand) run(ctx context.Context, paths []string) error {
	inForce, err := c.inputs.live.inForce(ctx, c.Streams, c.inputs.namespace)
	if err != nil {
		return err
	}
	needs := liveNeeds{crds: true}
	if inForce != nil {
		needs.also = namespaces
	}
	files, err := c.inputs.load(ctx, c.Streams, paths, pipeline.Options{AllCRDs: true}, needs)
	if err != nil {
		return err
	}
	in := files.input()
	type observed struct {
		observations []drift.Observation
		notes        []string
		model.Checked
	}
	units, coverage := visit(c.Streams, "Comparing", in, func(unit *model.Unit) (result observed) {
		for _, pod := range unit.Pods {
			resolutions := pod.Resolve()
			count(&result.Checked, resolutions)
			result.observations = append(result.observations, drift.Observe(pod, resolutions, inForce.Judge(pod)))
			result.notes = append(result.notes, pod.Said()...)
		}
		return result
	})
	findings := &report.Findings{Rules: drift.Rules(), Checked: coverage.Checked()}
	var observations []drift.Observation
	var notes []string
	for _, unit := range units {
		observations, notes = append(observations, unit.observations...), append(notes, unit.notes...)
		findings.Checked.Add(unit.Checked)
	}
	findings.List = slices.Concat(drift.CRDs(in.CRDs()), drift.Findings(observations))
	c.sayNotes(notes)
	return c.findings.finish(c.Streams, c.Out, findings, coverage)
}
