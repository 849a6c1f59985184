package cli

import (
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/command/drift"
	"github.com/probesmith/probesmith/internal/command/operators"
	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/operator/profiles"
	"github.com/probesmith/probesmith/internal/pipeline/live"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

func newProfileCommand(e *env) *cobra.Command {
	command := &cobra.Command{
		Use:   "profile",
		Short: "List, check and draft the profiles that describe operators",
		Long: `List, check and draft operator profiles. A profile says which probes an operator
gives its pods, and where its custom resource sets them.`,
		Example: `  probesmith profile list

  # Describe an operator that has no profile, then check the description
  probesmith profile new --live widget/demo > widget.yaml
  probesmith profile check widget.yaml --live -A`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(newProfileListCommand(e), newProfileCheckCommand(e), newProfileNewCommand(e))
	return command
}

func newProfileListCommand(e *env) *cobra.Command {
	var inputs inputFlags
	command := &cobra.Command{
		Use:     "list",
		Short:   "List the known operators, the settings they accept, and how each was verified",
		Example: "  probesmith profile list -o json",
		Args:    cobra.NoArgs,
	}
	inputs.registerProfiles(command)
	output := addChoice(command, "output", "o", "the format of the list", "text", "json")
	command.RunE = func(*cobra.Command, []string) error {
		catalog, errs := inputs.catalog(e)
		if err := e.unusable(errs...); err != nil {
			return err
		}
		if output.value == "json" {
			return e.unusable(operators.List(catalog).JSON(e.Out))
		}
		return e.unusable(operators.List(catalog).Text(e.Out))
	}
	return command
}

type profileCheckCommand struct {
	*env
	inputs   inputFlags
	findings findingFlags
}

func newProfileCheckCommand(e *env) *cobra.Command {
	c := &profileCheckCommand{env: e}
	command := &cobra.Command{
		Use:   "check FILE [PATH...] [--live [TYPE/NAME...]]",
		Short: "Compare what a profile predicts with the workloads that the operator has made",
		Long: `Compare what a profile predicts with the workloads that the operator has made.

FILE is a profile, or the name of a built-in one. Give custom resources and their
workloads as files, or read them from the cluster. A difference makes the exit
code 1, and an input with nothing to compare makes it 2.`,
		Example: `  probesmith profile check widget.yaml resource.yaml workloads.yaml

  # Does the built-in profile fit the release that this cluster runs?
  probesmith profile check rabbitmq --live -A`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error { return c.run(command.Context(), args[0], args[1:]) },
	}
	c.inputs.registerInputs(command)
	c.inputs.live.register(command)
	c.findings.register(command, "warning", "error")
	return command
}

func (c *profileCheckCommand) run(ctx context.Context, name string, paths []string) error {
	c.inputs.noProfiles = true
	if builtIn := name + ".yaml"; slices.Contains(profiles.Files(), builtIn) && !source.IsRegular(name) {
		c.inputs.givenProfiles = []*source.File{{Name: builtIn, Text: profiles.Text(builtIn)}}
	} else {
		c.inputs.profiles = []string{name}
	}
	in, err := c.inputs.load(ctx, c.env, paths, onlyReading(), live.Needs{})
	if err != nil {
		return err
	}
	result, err := drift.AgainstProfiles(in)
	if err != nil {
		return c.unusable(err)
	}
	c.sayNotes(result.Notes)
	result.Coverage.Unread = nil // what a resource hides shows in its workloads
	if result.Checked.Workloads == 0 && result.List == nil && result.Coverage.Unreadable == nil {
		return &source.Error{
			Message: "the input has no workload that " + name + " describes",
			Hint:    "give a custom resource together with the workloads or the pods that it owns",
		}
	}
	return c.findings.finish(c.env, c.Out, &result.Findings, result.Coverage)
}

func newProfileNewCommand(e *env) *cobra.Command {
	inputs := inputFlags{noProfiles: true}
	command := &cobra.Command{
		Use:   "new [PATH...] [--live [TYPE/NAME...]]",
		Short: "Draft a profile from a CRD, a custom resource and its pods",
		Long: `Draft a profile from a CRD, a custom resource and its workloads or pods.

Choose a resource that sets no probe, so that its pods show the operator's
defaults. Comments at the top of the draft say what you still need to check.`,
		Example: `  probesmith profile new crd.yaml widget.yaml workloads.yaml > profile.yaml

  probesmith profile new --live widget/demo > profile.yaml`,
	}
	inputs.registerInputs(command)
	inputs.live.register(command)
	command.RunE = func(command *cobra.Command, paths []string) error {
		options := reading(format.Options{Discover: true, OnlyReads: true})
		in, err := inputs.load(command.Context(), e, paths, options, live.Needs{CRDs: true})
		if err != nil {
			return err
		}
		text, coverage, err := operators.Draft(in)
		switch {
		case err != nil:
			return e.unusable(err)
		case coverage.Unreadable != nil:
			return e.sayCoverage(coverage, report.FailNone)
		}
		_, err = io.WriteString(e.Out, text)
		return e.unusable(err)
	}
	return command
}
