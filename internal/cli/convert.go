package cli

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/command/convert"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/support/words"
)

type convertCommand struct {
	Streams
	inputs   inputFlags
	policies policyFlags
	to       *choice
}

func newConvertCommand(streams Streams) *cobra.Command {
	c := &convertCommand{Streams: streams}
	command := &cobra.Command{
		Use:   "convert --to kubernetes|arm|azurerm [PATH...]",
		Short: "Print the same probes for another platform",
		Long: `Print the same probes for another platform, in a skeleton resource with their
containers. A value whose default differs is written out.

What cannot carry over is an error that offers the nearest equivalent, and then
nothing is printed. -p and --set change the probes first.`,
		Example: `  probesmith convert --to azurerm deployment.yaml

  # A gRPC probe has no equivalent, so make it a TCP one
  probesmith convert --to arm --set 'liveness.tcpSocket={}' deployment.yaml`,
		RunE: func(command *cobra.Command, paths []string) error { return c.run(command.Context(), paths) },
	}
	c.inputs.register(command)
	c.policies.register(command)
	var names []string
	for _, target := range convert.Targets() {
		names = append(names, target.Name)
	}
	c.to = addChoice(command, "to", "", "the platform to convert to; azurerm is Terraform's provider", names...)
	c.to.value, command.Flags().Lookup("to").DefValue = "", ""
	_ = command.MarkFlagRequired("to")
	return command
}

func (c *convertCommand) run(ctx context.Context, paths []string) error {
	applier, err := c.policies.load(c.Streams, &c.inputs, paths)
	if err != nil {
		return err
	}
	batch, err := c.inputs.load(ctx, c.Streams, paths, pipeline.Options{}, liveNeeds{})
	if err != nil {
		return err
	}
	targets := convert.Targets()
	target := targets[slices.IndexFunc(targets, func(t convert.Target) bool { return t.Name == c.to.value })]
	pods := resolve(c.Streams, "Converting", batch, applier, target.Pod)
	if err := c.sayCoverage(pods.Coverage, report.FailNamed); err != nil {
		return err
	}
	var notes []string
	for _, app := range pods.results {
		pods.refusals, notes = append(pods.refusals, app.Findings...), append(notes, app.Notes...)
	}
	c.sayNotes(notes)
	_ = report.Text(c.Err, pods.refusals)
	apps := slices.DeleteFunc(pods.results, func(app convert.App) bool { return app.Containers == nil })
	switch {
	case pods.refused():
		c.say("Refused: nothing was converted.")
		return exitFindings
	case len(apps) == 0:
		return c.unusable(errors.New("the input has no container to convert"))
	}
	if _, err := io.WriteString(c.Out, target.Skeleton(apps)); err != nil {
		return err
	}
	c.say("Converted the probes of %s. The rest is a skeleton, for you to fill in.", words.Count(len(apps), "workload"))
	return nil
}
