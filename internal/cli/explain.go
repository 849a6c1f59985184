package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/command/explain"
	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline/live"
	"github.com/probesmith/probesmith/internal/report"
)

type explainCommand struct {
	*env
	inputs   inputFlags
	policies policyFlags
	output   *choice
}

func newExplainCommand(e *env) *cobra.Command {
	c := &explainCommand{env: e}
	command := &cobra.Command{
		Use:   "explain [-p POLICY] [PATH...] [--live [TYPE/NAME...]]",
		Short: "Show each probe's effective values, their sources, and what they mean in seconds",
		Long: `Show each probe's effective values, where each comes from, what they mean in
seconds, and where to change them.

A PATH is a file, a folder or "-"; with none, standard input is read. With -p or
--set, the probes are shown as patch would leave them.`,
		Example: `  probesmith explain deployment.yaml

  # One line for each probe, riskiest first
  probesmith explain -o table .

  # Preview a policy
  probesmith explain -p policy.yaml manifests/

  # What the pods of a custom resource really have, and where to change it
  probesmith explain --live cluster/db

  # Write an HTML page with the table, timelines and findings
  helm template ./chart | probesmith explain -o html > probes.html`,
		RunE: func(command *cobra.Command, paths []string) error { return c.run(command.Context(), paths) },
	}
	c.inputs.register(command)
	c.inputs.live.register(command)
	c.policies.register(command)
	c.output = addChoice(command, "output", "o", "the format of the explanation", "text", "table", "json", "html")
	return command
}

func (c *explainCommand) run(ctx context.Context, paths []string) error {
	applier, err := c.policies.load(c.env, &c.inputs, paths)
	if err != nil {
		return err
	}
	inForce, err := c.inputs.live.inForce(ctx, c.env, c.inputs.namespace)
	if err != nil {
		return err
	}
	hasPolicyFiles := c.policies.files != nil
	isOverview := c.output.value == "html" || c.output.value == "table"
	read := reading(format.Options{Services: isOverview, AllCRDs: true, OnlyReads: true})
	in, err := c.inputs.load(ctx, c.env, paths, read, live.Needs{Namespaces: hasPolicyFiles || inForce != nil})
	if err != nil {
		return err
	}
	options := explain.Options{InForce: inForce, Previews: inForce != nil && hasPolicyFiles, OnlyErrors: !isOverview}
	if c.output.value != "json" {
		options.Linter, err = c.inputs.config.newLinter(c.env, c.inputs.invocation(paths))
		if err != nil {
			return err
		}
	}
	if c.inputs.live.on {
		options.Events = c.inputs.live.source.Events(ctx, in)
	}
	result, err := explain.Run(in, applier, options)
	if err != nil {
		return c.unusable(err)
	}
	return c.finish(result)
}

// finish writes the explanation, and returns the exit code.
func (c *explainCommand) finish(result *explain.Result) error {
	var err error
	switch c.output.value {
	case "json":
		err = result.JSON(c.Out)
	case "table":
		err = result.Table(c.Out)
	case "html":
		err = result.HTML(c.Out)
	default:
		err = result.Text(c.Out)
	}
	c.sayFindings(result.Refusals)
	failure := cmp.Or(c.unusable(err), c.sayCoverage(result.Coverage, report.FailNamed))
	c.say("Explained %s.", result.Checked)
	if failure == nil && model.Tally(result.Refusals).Errors > 0 {
		return exitFindings
	}
	return failure
}
