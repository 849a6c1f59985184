package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/command/patch"
	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/apply"
	"github.com/probesmith/probesmith/internal/pipeline/live"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

type patchCommand struct {
	*env
	policies    policyFlags
	inputs      inputFlags
	write, diff bool
	emit        *choice
}

// goals holds, for --emit, what is to come of the changes to a chart or an overlay.
var goals = map[string]format.Goal{"manifests": format.EditSources, "kustomize": format.EditOutput, "values": format.NewValues}

func newPatchCommand(e *env) *cobra.Command {
	return (&patchCommand{env: e}).command()
}

func (c *patchCommand) command() *cobra.Command {
	command := &cobra.Command{
		Use:   "patch (-p POLICY | --set PROBE.FIELD=VALUE) [PATH...]",
		Short: "Print manifests with their probes overridden",
		Long: `Print manifests with their probes overridden. Every other byte stays as it is.

A PATH is a file, a folder or "-"; with none, standard input is read. If an
override matches nothing, breaks a lock or would make a probe invalid, nothing
is printed and no file is changed.`,
		Example: `  # Apply a policy
  probesmith patch -p policy.yaml deployment.yaml

  # Raise every liveness timeout in a chart to at least 5 s
  helm template ./chart | probesmith patch --set liveness.atLeast.timeoutSeconds=5

  # Swap a handler, keeping its port and timings, and see the change
  probesmith patch --set 'liveness.grpc={}' --container api --diff app.yaml

  # Give five minutes to start to every container with no startup probe, in place
  probesmith patch --set startup.strategy=AddIfMissing --set startup.from=liveness --set startup.budgetSeconds=300 -w manifests/`,
		RunE: func(command *cobra.Command, paths []string) error { return c.run(command.Context(), paths) },
	}
	c.inputs.register(command)
	c.policies.register(command)
	flags := command.Flags()
	flags.BoolVarP(&c.write, "write", "w", false, "edit the files in place")
	flags.BoolVar(&c.diff, "diff", false, "print the changes as a unified diff, and change nothing")
	c.emit = addChoice(command, "emit", "", "what to print: the manifests, or patches or values that make the same changes",
		"manifests", "kustomize", "values")
	return command
}

func (c *patchCommand) run(ctx context.Context, paths []string) error {
	switch {
	case !c.policies.given():
		return errors.New("nothing to apply: give -p POLICY or --set PROBE.FIELD=VALUE")
	case c.emit.value != "manifests" && (c.write || c.diff):
		return fmt.Errorf("--emit %s goes with neither -w nor --diff", c.emit.value)
	case c.write && c.inputs.readsStdin(paths):
		return errors.New("-w needs files or folders, not standard input")
	}
	applier, err := c.policies.load(c.env, &c.inputs, paths)
	if err != nil {
		return err
	}
	c.inputs.scope.ForEditing = true
	options := format.Options{
		Discover: true,
		Goal:     goals[c.emit.value],
		Prints:   !c.write && !c.diff,
	}
	in, err := c.inputs.load(ctx, c.env, paths, reading(options), live.Needs{})
	if err != nil {
		return err
	}
	if c.inputs.takesEmptyStdin && in.EmptyStdin {
		return c.passThrough(in)
	}
	return c.apply(ctx, in, applier)
}

// passThrough prints standard input, which has no workload, as it came. So --workload names nothing, and is an error.
func (c *patchCommand) passThrough(in *pipeline.Input) error {
	if in.Workloads != nil {
		_, _, err := pipeline.Visit(in, "Reading", func(*format.Unit) any { return nil })
		if err != nil {
			return c.unusable(err)
		}
	}
	return source.Edit{File: in.Files()[0]}.Write(c.Out)
}

func (c *patchCommand) apply(ctx context.Context, in *pipeline.Input, applier *apply.Applier) error {
	result, err := patch.Run(in, applier, patch.Options{Kustomize: c.emit.value == "kustomize"})
	if err != nil {
		return c.unusable(err)
	}
	if result.Unreadable != nil || report.FailNamed.Fails(result.Unread) {
		return c.sayCoverage(result.Coverage, report.FailNamed)
	}
	c.sayNotes(result.Notes)
	c.sayFindings(result.Findings)
	_ = report.UnreadText(c.Err, result.Unread, report.FailNamed)
	if result.Refused() {
		c.say("Refused: nothing was changed.")
		return exitFindings
	}
	if err := c.deliver(ctx, in, result); err != nil {
		return c.unusable(err)
	}
	verb := "Changed"
	if c.diff {
		verb = "Would change"
	}
	for _, line := range result.Summary(verb) {
		c.say("%s", line)
	}
	return nil
}

// deliver sends the edits where the flags say.
func (c *patchCommand) deliver(ctx context.Context, in *pipeline.Input, result *patch.Result) error {
	switch {
	case c.emit.value == "kustomize":
		patches, err := result.KustomizePatches()
		if err != nil {
			return err
		}
		_, err = io.WriteString(c.Out, patches)
		return err
	case c.emit.value == "values":
		values, err := result.Values()
		if err != nil {
			return err
		}
		_, err = c.Out.Write(values)
		return err
	case c.diff:
		return report.Diffs(c.Out, result.Edits)
	case c.write:
		return replaceFiles(ctx, result.Edits)
	}
	return in.Print(c.Out, result.Printed)
}
