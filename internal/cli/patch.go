package cli

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/command/patch"
	"github.com/probesmith/probesmith/internal/format/kustomize"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/support/words"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

type patchCommand struct {
	Streams
	policies    policyFlags
	inputs      inputFlags
	write, diff bool
	emit        *choice
}

func newPatchCommand(streams Streams) *cobra.Command {
	return (&patchCommand{Streams: streams}).command()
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
	c.emit = addChoice(command, "emit", "", "what to print: the manifests, or patches that make the same changes", "manifests", "kustomize")
	return command
}

func (c *patchCommand) run(ctx context.Context, paths []string) error {
	switch {
	case !c.policies.given():
		return errors.New("nothing to apply: give -p POLICY or --set PROBE.FIELD=VALUE")
	case c.emit.value == "kustomize" && (c.write || c.diff):
		return errors.New("--emit kustomize goes with neither -w nor --diff")
	case c.write && c.inputs.readsStdin(paths):
		return errors.New("-w needs files or folders, not standard input")
	}
	applier, err := c.policies.load(c.Streams, &c.inputs, paths)
	if err != nil {
		return err
	}
	c.inputs.scope.ForEditing = true
	batch, err := c.inputs.load(ctx, c.Streams, paths, pipeline.Options{Discover: true}, liveNeeds{})
	if err != nil {
		return err
	}
	if c.inputs.takesEmptyStdin && batch.EmptyStdin {
		return writeStream(c.Out, []source.Edit{{File: batch.Files[0]}})
	}
	return c.apply(ctx, batch, applier)
}

func (c *patchCommand) apply(ctx context.Context, batch *loaded, applier *patch.Applier) error {
	in := batch.input()
	var result *patch.Result
	c.withProgress("Patching", in, func() { result = applier.Apply(in) })
	if result.Unreadable != nil || report.FailNamed.Fails(result.Unread) {
		return c.sayCoverage(result.Coverage, report.FailNamed)
	}
	c.sayNotes(result.Notes)
	_ = report.Text(c.Err, result.Findings)
	_ = report.UnreadText(c.Err, result.Unread, report.FailNamed)
	if result.Refused() {
		c.say("Refused: nothing was changed.")
		return exitFindings
	}
	if err := c.unusable(c.deliver(ctx, result.Edits)); err != nil {
		return err
	}
	c.summarize(result)
	return nil
}

func (c *patchCommand) deliver(ctx context.Context, edits []source.Edit) error {
	if c.emit.value == "kustomize" {
		patches, err := kustomize.Patches(edits)
		if err == nil {
			_, err = io.WriteString(c.Out, patches)
		}
		return err
	}
	if c.diff {
		return writeDiffs(c.Out, edits)
	}
	if c.write {
		return replaceFiles(ctx, edits)
	}
	return writeStream(c.Out, edits)
}

const mostChangesListed = 10

func (c *patchCommand) summarize(result *patch.Result) {
	if len(result.Changes) == 0 {
		c.say("No probe needed changing.")
		return
	}
	for _, change := range result.Changes[:min(len(result.Changes), mostChangesListed)] {
		subject := report.Subject(change.Workload, change.Container, change.Kind.String())
		if len(result.Edits) > 1 {
			subject = change.File + ": " + subject
		}
		c.say("%s: %s", subject, change.What)
	}
	if more := len(result.Changes) - mostChangesListed; more > 0 {
		c.say("... and %d more; --diff shows them all", more)
	}
	verb, files := "Changed", 0
	if c.diff {
		verb = "Would change"
	}
	for _, edit := range result.Edits {
		if len(edit.Splices) > 0 {
			files++
		}
	}
	c.say("%s %s in %s.", verb, words.Count(len(result.Changes), "probe"), words.Count(files, "file"))
}
