package cli

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/probesmith/probesmith/internal/baseline"
	"github.com/probesmith/probesmith/internal/command/lint"
	"github.com/probesmith/probesmith/internal/config"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/support/words"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// teamFlags are the flags with which lint holds a repository to a team's policies and baseline.
type teamFlags struct {
	policies                []string
	baseline, writeBaseline string

	// flags are all those of the command.
	flags *pflag.FlagSet
	// draft is nil without --write-baseline.
	draft *baseline.Draft
}

func (f *teamFlags) register(command *cobra.Command) {
	f.flags = command.Flags()
	f.flags.StringArrayVarP(&f.policies, "policy", "p", nil, "report probes that break this policy `FILE` or folder; repeatable")
	f.flags.StringVar(&f.baseline, "baseline", "", "hide the findings recorded in this `FILE`; an empty value hides none")
	f.flags.StringVar(&f.writeBaseline, "write-baseline", "", "record the findings in this `FILE`, and do not report them")
}

// loadTeam puts together what the flags and the config say.
func (c *lintCommand) loadTeam(paths []string) (lint.Team, error) {
	settings, err := c.inputs.config.load(c.env)
	if err != nil {
		return lint.Team{}, c.unusable(err)
	}
	c.findings.complete(settings)
	team := lint.Team{
		Levels:      settings.Rules,
		Ignore:      settings.Ignore,
		SparesParts: c.inputs.scope.AsWalked,
		AcceptsAll:  c.team.flags.Changed("write-baseline"),
	}
	if err := c.loadPolicies(&team, settings, paths); err != nil {
		return team, err
	}
	if team.AcceptsAll {
		err = c.openDraft()
	} else {
		team.Baseline, err = c.loadBaseline(settings)
	}
	if team.AcceptsAll || team.Baseline != nil || c.findings.isForAProgram() {
		team.Paths = source.NewRepositoryPaths(settings.Domain())
	}
	return team, err
}

// loadPolicies takes those of -p, or else those of the config.
func (c *lintCommand) loadPolicies(team *lint.Team, settings *config.Config, paths []string) error {
	names := c.team.policies
	if names != nil {
		applier, err := (&policyFlags{files: names}).load(c.env, &c.inputs, paths)
		if err != nil {
			return err
		}
		team.Policies = applier.Policies
	} else if len(settings.Policies) > 0 {
		files, err := settings.Load(settings.Policies, documents.Extensions...)
		policies, faults := readPolicies(files)
		if err := c.unusable(append(faults, err)...); err != nil {
			return err
		}
		team.Policies = policy.NewSet(policies, c.inputs.namespace)
		for _, path := range settings.Policies {
			names = append(names, path.Name)
		}
	}
	if !slices.Contains(names, "-") {
		team.PolicyPaths = names
	}
	return nil
}

// loadBaseline returns nil where there is none.
func (c *lintCommand) loadBaseline(settings *config.Config) ([]baseline.Entry, error) {
	var file *source.File
	var err error
	switch {
	case c.team.baseline != "":
		file, err = source.Open(c.team.baseline)
	case settings.Baseline.Name != "" && !c.team.flags.Changed("baseline"):
		write := words.Command("probesmith", "lint", "--write-baseline", settings.Baseline.Name)
		file, err = settings.Baseline.Open("write it with " + write + " and your paths")
	default:
		return nil, nil
	}
	if err != nil {
		return nil, c.unusable(err)
	}
	c.inputs.leaveOut(file.Name)
	entries, err := baseline.Read(file)
	return entries, c.unusable(err)
}

func (c *lintCommand) openDraft() (err error) {
	switch {
	case c.team.writeBaseline == "":
		return errors.New("--write-baseline needs the name of a file")
	case c.team.baseline != "":
		return errors.New("give --baseline or --write-baseline, not both")
	case c.diff:
		return errors.New("--diff changes nothing, and so does not go with --write-baseline")
	}
	c.inputs.leaveOut(c.team.writeBaseline)
	c.team.draft, err = baseline.OpenDraft(c.team.writeBaseline)
	return c.unusable(err)
}

// writeBaseline records a run's findings. Of the old entries, it keeps those that the run could not have met.
func (c *lintCommand) writeBaseline(ctx context.Context, result *lint.Result, paths []string) error {
	if strictness := c.findings.strictness(); result.Coverage.Unreadable != nil || strictness.Fails(result.Coverage.Unread) {
		failure := c.sayCoverage(result.Coverage, strictness)
		c.say("%s was not written, since some of the input was not read.", c.team.writeBaseline)
		return failure
	}
	covers := c.inputs.scope.Covers(paths)
	isWhole := len(c.team.draft.Old) > 0 && c.isWhole(paths)
	isSettled := func(old baseline.Entry) bool {
		switch {
		case c.inputs.workloads != nil:
			return false
		case old.File == source.StdinName:
			return c.inputs.readsStdin(paths)
		}
		return isWhole || covers(c.config.Paths.Real(old.File))
	}
	kept := slices.DeleteFunc(baseline.WithoutMoved(c.team.draft.Old, result.Entries, c.config.Paths), isSettled)
	ctx, stop := interruptible(ctx)
	defer stop()
	count, err := c.team.draft.Write(ctx, slices.Concat(result.Entries, kept))
	if err != nil {
		return c.unusable(err)
	}
	c.say("Wrote %s to %s.", countEntries(count), c.team.writeBaseline)
	return nil
}

func countEntries(count int) string {
	if count == 1 {
		return "1 entry"
	}
	return strconv.Itoa(count) + " entries"
}

// reportLeftovers tells of the ignores and the baseline's entries that match nothing, if the run has covered all that they could be for.
func (c *lintCommand) reportLeftovers(linter *lint.Linter, result *lint.Result, paths []string) {
	if (result.IdleIgnores == nil && len(result.Gone) == 0) || !c.isWhole(paths) {
		return
	}
	result.List = append(result.List, linter.UnusedIgnores(result)...)
	if len(result.Gone) > 0 && result.Coverage.Unreadable == nil {
		c.say("The baseline has %s that this run did not find; --write-baseline brings it up to date.", countEntries(len(result.Gone)))
	}
}

// isWhole reports whether the run has read all that the config is for, and as the config says.
func (c *lintCommand) isWhole(paths []string) bool {
	inputs := &c.inputs
	settings := inputs.config.loaded
	replacesPolicies := c.team.policies != nil && len(settings.Policies) > 0
	replacesProfiles := inputs.noProfiles || (inputs.profiles != nil && len(settings.Profiles) > 0)
	replacesCharts := inputs.charts.valuesFiles != nil || (inputs.charts.options.Release != "" && len(settings.Charts) > 0)
	if inputs.live.on || inputs.workloads != nil || replacesCharts || replacesPolicies || replacesProfiles {
		return false
	}
	if inputs.scope.AsWalked || inputs.readsStdin(paths) {
		return false
	}
	return pipeline.ReachesAll(c.Formats(nil), paths, inputs.scope, settings.Domain(), settings.Names)
}
