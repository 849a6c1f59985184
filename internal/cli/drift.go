package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/command/drift"
	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/pipeline/live"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

type driftCommand struct {
	*env
	inputs   inputFlags
	findings findingFlags
}

func newDriftCommand(e *env) *cobra.Command {
	c := &driftCommand{env: e}
	command := &cobra.Command{
		Use:   "drift [PATH...] [--live [TYPE/NAME...]]",
		Short: "Find probe settings in custom resources and CRDs that never reached the pods",
		Long: `Find probe settings that never reached the pods. drift compares the defaults in
a CRD, the settings in a custom resource, and the probes that its pods have.

Give those objects as files, read them from the cluster with --live, or do both.
By default, the exit code is 1 if there is a warning or an error.`,
		Example: `  # Did the settings of this custom resource reach its pods?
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
	inForce, err := c.inputs.live.inForce(ctx, c.env, c.inputs.namespace)
	if err != nil {
		return err
	}
	needs := live.Needs{CRDs: true, Namespaces: inForce != nil}
	in, err := c.inputs.load(ctx, c.env, paths, reading(format.Options{AllCRDs: true, OnlyReads: true}), needs)
	if err != nil {
		return err
	}
	result, err := drift.Run(in, inForce)
	if err != nil {
		return c.unusable(err)
	}
	c.sayNotes(result.Notes)
	c.findings.complete(c.inputs.config.loaded)
	result.Paths = source.NewRepositoryPaths(c.inputs.config.loaded.Domain())
	return c.findings.finish(c.env, c.Out, &result.Findings, result.Coverage)
}
