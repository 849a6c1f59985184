package cli

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/command/convert"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline/live"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/support/words"
)

type convertCommand struct {
	*env
	inputs   inputFlags
	policies policyFlags
	to       *choice
}

func newConvertCommand(e *env) *cobra.Command {
	c := &convertCommand{env: e}
	var names []string
	for _, target := range convert.Targets(e.Platforms) {
		names = append(names, target.Table.Name)
	}
	command := &cobra.Command{
		Use:   "convert --to " + strings.Join(names, "|") + " [PATH...]",
		Short: "Print the same probes for another platform",
		Long: `Print the same probes for another platform. The output is a skeleton resource
with the containers and their probes, and you fill in the rest. Where the two
platforms have different defaults, the value is written out.

If the other platform cannot express a probe, nothing is converted, and the
error suggests the nearest equivalent. Use -p or --set to change the probes
before they are converted.`,
		Example: `  probesmith convert --to azurerm deployment.yaml

  # A gRPC probe has no equivalent, so make it a TCP one
  probesmith convert --to arm --set 'liveness.tcpSocket={}' deployment.yaml`,
		RunE: func(command *cobra.Command, paths []string) error { return c.run(command.Context(), paths) },
	}
	c.inputs.register(command)
	c.policies.register(command)
	c.to = addChoice(command, "to", "", "the platform to convert to; azurerm is Terraform's provider", names...)
	c.to.value = "" // there is no default
	command.Flags().Lookup("to").DefValue = ""
	_ = command.MarkFlagRequired("to")
	return command
}

func (c *convertCommand) run(ctx context.Context, paths []string) error {
	applier, err := c.policies.load(c.env, &c.inputs, paths)
	if err != nil {
		return err
	}
	in, err := c.inputs.load(ctx, c.env, paths, onlyReading(), live.Needs{})
	if err != nil {
		return err
	}
	target := convert.Targets(c.Platforms)[slices.Index(c.to.allowed, c.to.value)]
	result, err := convert.Run(in, applier, target)
	if err != nil {
		return c.unusable(err)
	}
	if err := c.sayCoverage(result.Coverage, report.FailNamed); err != nil {
		return err
	}
	c.sayNotes(result.Notes)
	c.sayFindings(result.Findings)
	switch {
	case model.Tally(result.Findings).Errors > 0:
		c.say("Refused: nothing was converted.")
		return exitFindings
	case len(result.Apps) == 0:
		return c.unusable(errors.New("the input has no container to convert"))
	}
	if _, err := io.WriteString(c.Out, target.Skeleton(result.Apps)); err != nil {
		return err
	}
	c.say("Converted the probes of %s. The rest is a skeleton, for you to fill in.", words.Count(len(result.Apps), "workload"))
	return nil
}
