package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/probesmith/probesmith/internal/cluster"
	"github.com/probesmith/probesmith/internal/command/lint"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/support/words"
	"github.com/probesmith/probesmith/internal/syntax/source"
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
		Use:   "lint [PATH...] [--live [TYPE/NAME...]]",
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
	c.inputs.live.register(command)
	c.findings.register(command, "error", "warning")
	flags := command.Flags()
	flags.StringSliceVar(&c.config.Disable, "disable", nil, "switch these `RULES` off")
	flags.StringSliceVar(&c.config.Enable, "enable", nil, "switch on these `RULES`, which are off by default")
	flags.StringSliceVar(&c.config.Gates, "feature-gates", nil, "the `GATES` that the cluster has on: "+strings.Join(lint.Gates(), ", "))
	flags.BoolVar(&c.inputs.scope.AsWalked, "as-walked", false, "treat each named file as if it were found in a folder, for a hook that names every changed file")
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
	if c.fix && !c.diff && len(paths) > 1 && c.inputs.readsStdin(paths) {
		return errors.New("--fix takes files and folders, or standard input alone")
	}
	if (c.fix || c.diff) && c.inputs.live.on {
		return errors.New("--fix and --diff work on files, and --live only reads")
	}
	linter, err := lint.New(c.config)
	if err != nil {
		return err
	}

	batch, err := c.inputs.load(ctx, c.Streams, paths, pipeline.Options{Services: true}, liveNeeds{also: []schema.GroupKind{{Kind: "Service"}, {Kind: "Namespace"}}})
	if err != nil {
		return err
	}
	out := c.Out
	if c.fix || c.diff {
		// Standard output then carries the diff or the manifest.
		if c.diff || c.inputs.readsStdin(paths) {
			out = c.Err
		}
		if err := c.repair(ctx, linter, batch, c.inputs.readsStdin(paths)); err != nil {
			return c.unusable(err)
		}
		batch.split = nil
	}

	type checked struct {
		findings []model.Finding
		// copied says, for each finding, that it is in a replica, a ReplicaSet or the like.
		copied []bool
		notes  []string
		model.Checked
	}
	units, coverage := visit(c.Streams, "Checking", batch.input(), func(unit *model.Unit) (result checked) {
		result.findings, result.Policies = linter.CheckPolicies(unit), len(unit.Policies)
		result.copied = make([]bool, len(result.findings))
		for _, pod := range unit.Pods {
			if pod.Position.File == cluster.FileName && pod.Object != pod.Workload && !pod.IsPod() && pod.Object.Kind != "" {
				continue // a cluster keeps the ReplicaSets of old rollouts
			}
			resolutions := pod.Resolve()
			count(&result.Checked, resolutions)
			found := linter.Check(pod, resolutions)
			result.findings = append(result.findings, found...)
			result.copied = append(result.copied, slices.Repeat([]bool{pod.Object != pod.Workload}, len(found))...)
			if len(found) > 0 || pod.Owner.Kind != "" || (pod.Platform != nil && pod.Notes != nil) {
				result.notes = append(result.notes, pod.Said()...)
			}
		}
		return result
	})
	findings := &report.Findings{Rules: lint.Descriptions(), Checked: coverage.Checked()}
	var copied []bool
	var notes []string
	lists := make([][]model.Finding, len(units))
	for i, unit := range units {
		lists[i], copied, notes = unit.findings, append(copied, unit.copied...), append(notes, unit.notes...)
		findings.Checked.Add(unit.Checked)
	}
	findings.List = lint.WithoutRepeats(slices.Concat(lists...), copied)
	c.sayNotes(notes)
	return c.findings.finish(c.Streams, out, findings, coverage)
}

// repair makes or previews the repairs, and leaves in batch the files as they are
// afterwards. A file that cannot be read whole is left alone.
func (c *lintCommand) repair(ctx context.Context, linter *lint.Linter, batch *loaded, toStdout bool) error {
	type repaired struct {
		edits []source.Edit
		count int
		err   error
	}
	units, coverage := visit(c.Streams, "Repairing", batch.input(), func(unit *model.Unit) (result repaired) {
		for _, pod := range unit.Pods {
			result.count += linter.Repair(pod)
		}
		result.edits, result.err = unit.Edits()
		return result
	})
	broken := map[string]bool{}
	for _, err := range coverage.Unreadable {
		broken[model.FindingFromError(err).Position.File] = true
	}
	var parts []source.Edit
	total := 0
	for _, unit := range units {
		if unit.err != nil {
			return unit.err
		}
		if unit.count > 0 && !broken[unit.edits[0].File.Name] {
			parts, total = append(parts, unit.edits...), total+unit.count
		}
	}
	edits := coverage.Gather(parts)

	var err error
	switch {
	case c.diff:
		c.say("--fix would make %s.", words.Count(total, "repair"))
		return writeDiffs(c.Out, edits)
	case !toStdout:
		err = replaceFiles(ctx, edits)
	case coverage.Unreadable == nil:
		err = writeStream(c.Out, edits)
	}
	if err != nil {
		return err
	}
	c.say("Made %s.", words.Count(total, "repair"))
	for _, edit := range edits {
		edit.File.Text = edit.Text()
	}
	return nil
}
