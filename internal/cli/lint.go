package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/command/lint"
	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/live"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/support/words"
)

type lintCommand struct {
	*env
	inputs    inputFlags
	findings  findingFlags
	team      teamFlags
	config    lint.Config
	fix, diff bool
}

func newLintCommand(e *env) *cobra.Command {
	c := &lintCommand{env: e}
	command := &cobra.Command{
		Use:   "lint [PATH...] [--live [TYPE/NAME...]]",
		Short: "Find probes that are invalid or risky",
		Long: `Find probes that the platform will reject, or that are likely to cause an outage.

A PATH is a file, a folder or "-"; with none, standard input is read. To switch
rules off for one object, list them in its annotation probesmith.dev/ignore.
A repository keeps its rules, policies and baseline in .probesmith.yaml.`,
		Example: `  # Check a folder, or a chart
  probesmith lint manifests/
  helm template ./chart | probesmith lint --fail-on warning

  # Accept today's findings, then fail on new ones and where a policy is not met
  probesmith lint -p minimum.yaml --write-baseline baseline.json .
  probesmith lint -p minimum.yaml --baseline baseline.json .

  # Preview the automatic repairs, then make them
  probesmith lint --diff manifests/
  probesmith lint --fix manifests/`,
		RunE: func(command *cobra.Command, paths []string) error { return c.run(command.Context(), paths) },
	}
	c.inputs.register(command)
	c.inputs.live.register(command)
	c.findings.register(command, "error", "warning")
	c.findings.registerBrief(command)
	c.team.register(command)
	flags := command.Flags()
	flags.StringSliceVar(&c.config.Disable, "disable", nil, "switch these `RULES` off")
	flags.StringSliceVar(&c.config.Enable, "enable", nil, "switch on these `RULES`, which are off by default")
	flags.StringSliceVar(&c.config.Gates, "feature-gates", nil,
		"the `GATES` that the cluster has on: "+strings.Join(lint.Gates(), ", "))
	flags.BoolVar(&c.inputs.scope.AsWalked, "as-walked", false,
		"treat each named file as if it were found in a folder, for a hook that names every changed file")
	flags.BoolVar(&c.fix, "fix", false, "repair plain mistakes in place; for standard input, print the repaired text")
	flags.BoolVar(&c.diff, "diff", false, "print the repairs of --fix as a unified diff, and change nothing")
	return command
}

func (c *lintCommand) run(ctx context.Context, paths []string) error {
	if err := c.checkFlags(paths); err != nil {
		return err
	}
	team, err := c.loadTeam(paths)
	if err != nil {
		return err
	}
	c.config.Team = team
	c.config.Invocation = c.inputs.invocation(paths)
	linter, err := lint.New(c.Platforms, c.config)
	if err != nil {
		return err
	}
	read := reading(format.Options{Services: true, OnlyReads: !c.fix && !c.diff})
	in, err := c.inputs.load(ctx, c.env, paths, read, live.Needs{Services: true, Namespaces: true})
	if err != nil {
		return err
	}
	findingsOut := c.Out
	if c.fix || c.diff {
		fromStdin := c.inputs.readsStdin(paths)
		if c.diff || fromStdin {
			findingsOut = c.Err // standard output carries the diff or the manifest
		}
		if err := c.repair(ctx, linter, in, fromStdin); err != nil {
			return c.unusable(err)
		}
	}
	result, err := linter.Run(in)
	if err != nil {
		return c.unusable(err)
	}
	c.sayNotes(result.Notes)
	if team.AcceptsAll {
		if err := c.writeBaseline(ctx, result, paths); err != nil {
			return err
		}
	}
	c.reportLeftovers(linter, result, paths)
	result.Paths = team.Paths
	return c.findings.finish(c.env, findingsOut, &result.Findings, result.Coverage)
}

// checkFlags also takes "=true" off each feature gate.
func (c *lintCommand) checkFlags(paths []string) error {
	for i, gate := range c.config.Gates {
		name, state, _ := strings.Cut(gate, "=")
		if !slices.Contains(lint.Gates(), name) || (state != "" && state != "true" && state != "false") {
			return fmt.Errorf("--feature-gates takes %s, not %q", strings.Join(lint.Gates(), " and "), gate)
		}
		c.config.Gates[i] = strings.TrimSuffix(gate, "=true")
	}
	if c.fix && !c.diff && len(paths) > 1 && c.inputs.readsStdin(paths) {
		return errors.New("--fix takes files and folders, or standard input alone")
	}
	if (c.fix || c.diff) && c.inputs.live.on {
		return errors.New("--fix and --diff work on files, and --live only reads")
	}
	return nil
}

// repair sends the repairs where the flags say.
func (c *lintCommand) repair(ctx context.Context, linter *lint.Linter, in *pipeline.Input, toStdout bool) error {
	repaired, err := linter.Repair(in)
	if err != nil {
		return err
	}
	count := words.Count(repaired.Count, "repair")
	switch {
	case c.diff:
		c.say("--fix would make %s.", count)
		return report.Diffs(c.Out, repaired.Edits)
	case !toStdout:
		err = replaceFiles(ctx, repaired.Edits)
	case repaired.IsWhole:
		err = in.Print(c.Out, repaired.Edits)
	}
	if err != nil {
		return err
	}
	c.say("Made %s.", count)
	repaired.ShowIn(in)
	return nil
}
