package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/input"
	"github.com/probesmith/probesmith/internal/lint"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/source"
)

type lintCommand struct {
	Streams
	inputs    inputFlags
	findings  findingFlags
	config    lint.Config
	fix, diff bool
}

func newLintCommand(streams Streams) *cobra.Command {
	c := &lintCommand{Streams: streams}
	command := &cobra.Command{
		Use:   "lint [PATH...]",
		Short: "Report what the platform will refuse in a probe, and what will hurt",
		Long: `Report what the platform will refuse in a probe, and what will hurt.

A PATH is a file, a folder or "-"; with none, standard input is read. To switch
rules off for one object, list them in its annotation probesmith.dev/ignore.`,
		Example: `  # Check a folder, or a chart
  probesmith lint manifests/
  helm template ./chart | probesmith lint --fail-on warning

  # See the repairs that have one right answer, then make them
  probesmith lint --diff manifests/
  probesmith lint --fix manifests/`,
		RunE: func(command *cobra.Command, paths []string) error { return c.run(command.Context(), paths) },
	}
	c.inputs.register(command)
	c.findings.register(command, "error", "warning")
	flags := command.Flags()
	flags.StringSliceVar(&c.config.Disable, "disable", nil, "switch these `RULES` off")
	flags.StringSliceVar(&c.config.Enable, "enable", nil, "switch on these `RULES`, which are off by default")
	flags.StringSliceVar(&c.config.Gates, "feature-gates", nil, "the `GATES` that the cluster has on: "+strings.Join(lint.Gates(), ", "))
	flags.BoolVar(&c.fix, "fix", false, "make the repairs that have one right answer, in place; standard input is printed")
	flags.BoolVar(&c.diff, "diff", false, "print those repairs as a unified diff, and change nothing")
	return command
}

func (c *lintCommand) run(ctx context.Context, paths []string) error {
	for i, gate := range c.config.Gates {
		name, state, _ := strings.Cut(gate, "=")
		if !slices.Contains(lint.Gates(), name) || (state != "" && state != "true" && state != "false") {
			return fmt.Errorf("--feature-gates takes %s, not %q", strings.Join(lint.Gates(), " and "), gate)
		}
		c.config.Gates[i] = strings.TrimSuffix(gate, "=true")
	}
	if c.fix && !c.diff && len(paths) > 1 && readsStdin(paths) {
		return errors.New("--fix takes files and folders, or standard input alone")
	}
	linter, err := lint.New(c.config)
	if err != nil {
		return err
	}

	batch, out := c.load(paths), c.Out
	if c.fix || c.diff {
		// Standard output then carries the diff or the manifest.
		if c.diff || readsStdin(paths) {
			out = c.Err
		}
		if batch.Files, err = c.repair(ctx, linter, batch.Files, readsStdin(paths)); err != nil {
			return c.unusable(err)
		}
	}

	in := input.New(batch.Files, input.Options{Namespace: c.inputs.namespace, Services: true})
	type checked struct {
		findings []report.Finding
		report.Checked
	}
	units, unreadable := visit(c.Streams, "Checking", in, func(unit *model.Unit) (result checked) {
		for _, pod := range unit.Pods {
			resolutions := pod.Resolve()
			count(&result.Checked, resolutions)
			result.findings = append(result.findings, linter.Check(pod, resolutions)...)
		}
		return result
	})
	findings := &report.Findings{Rules: lint.Descriptions(), Unreadable: append(batch.Errors, unreadable...)}
	findings.Checked.Files = len(batch.Files)
	lists := make([][]report.Finding, len(units))
	for i, unit := range units {
		lists[i] = unit.findings
		findings.Checked.Add(unit.Checked)
	}
	findings.List = slices.Concat(lists...)
	return c.findings.finish(c.Streams, out, findings)
}

// repair makes or previews the repairs, and returns the files as they are
// afterwards. A file that cannot be read whole is left alone.
func (c *lintCommand) repair(ctx context.Context, linter *lint.Linter, files []*source.File, toStdout bool) ([]*source.File, error) {
	type repaired struct {
		edits []source.Edit
		count int
		err   error
	}
	in := input.New(files, input.Options{Namespace: c.inputs.namespace})
	units, unreadable := visit(c.Streams, "Repairing", in, func(unit *model.Unit) (result repaired) {
		for _, pod := range unit.Pods {
			result.count += linter.Repair(pod)
		}
		result.edits, result.err = unit.Edits()
		return result
	})
	var parts []source.Edit
	total := 0
	for _, unit := range units {
		if unit.err != nil {
			return nil, unit.err
		}
		if unit.count > 0 && !slices.ContainsFunc(unreadable, func(err error) bool { return report.FromError(err).Position.File == unit.edits[0].File.Name }) {
			parts, total = append(parts, unit.edits...), total+unit.count
		}
	}
	edits := in.Gather(parts)

	var err error
	switch {
	case c.diff:
		c.say("--fix would make %s.", report.Count(total, "repair"))
		return files, writeDiffs(c.Out, edits)
	case !toStdout:
		err = replaceFiles(ctx, edits)
	case unreadable == nil:
		err = writeStream(c.Out, edits)
	}
	if err != nil {
		return nil, err
	}
	c.say("Made %s.", report.Count(total, "repair"))
	for i, edit := range edits {
		files[i] = &source.File{Name: edit.File.Name, Text: edit.Text()}
	}
	return files, nil
}
