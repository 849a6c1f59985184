package cli

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/convert"
	"github.com/probesmith/probesmith/internal/input"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/patch"
	"github.com/probesmith/probesmith/internal/report"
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
	c.to = addChoice(command, "to", "", "the platform to convert to", names...)
	c.to.value, command.Flags().Lookup("to").DefValue = "", ""
	_ = command.MarkFlagRequired("to")
	return command
}

func (c *convertCommand) run(ctx context.Context, paths []string) error {
	policies, err := c.policies.load(c.Streams, &c.inputs, paths)
	if err != nil {
		return err
	}
	batch, err := c.inputs.load(ctx, c.Streams, paths, input.Options{}, liveNeeds{})
	if err != nil {
		return err
	}
	targets, applier := convert.Targets(), patch.NewApplier(policies)
	target := targets[slices.IndexFunc(targets, func(t convert.Target) bool { return t.Name == c.to.value })]
	type converted struct {
		apps     []convert.App
		findings []report.Finding
	}
	units, unreadable := visit(c.Streams, "Converting", batch.input(), func(unit *model.Unit) (result converted) {
		for _, pod := range unit.Pods {
			resolutions, refusals := applier.Resolve(pod)
			app, faults := target.Pod(pod, resolutions)
			if result.findings = slices.Concat(result.findings, refusals, faults); app.Containers != nil {
				result.apps = append(result.apps, app)
			}
		}
		return result
	})
	if err := c.unusable(append(batch.Errors, unreadable...)...); err != nil {
		return err
	}
	var all converted
	for _, unit := range units {
		all.apps, all.findings = append(all.apps, unit.apps...), append(all.findings, unit.findings...)
	}
	all.findings = append(all.findings, applier.Unmatched(c.policies.allowUnmatched)...)
	_ = report.Text(c.Err, all.findings)
	switch {
	case report.Tally(all.findings).Errors > 0:
		c.say("Refused: nothing was converted.")
		return exitFindings
	case all.apps == nil:
		return c.unusable(errors.New("the input has no container to convert"))
	}
	if _, err := io.WriteString(c.Out, target.Skeleton(all.apps)); err != nil {
		return err
	}
	c.say("Converted the probes of %s. The rest is a skeleton, for you to fill in.", report.Count(len(all.apps), "workload"))
	return nil
}
