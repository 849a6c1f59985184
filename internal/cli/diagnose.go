package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/command/diagnose"
	"github.com/probesmith/probesmith/internal/command/explain"
	"github.com/probesmith/probesmith/internal/command/lint"
	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/apply"
	"github.com/probesmith/probesmith/internal/pipeline/live"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

type diagnoseCommand struct {
	*env
	inputs inputFlags
	output *choice
	since  time.Duration
}

func newDiagnoseCommand(e *env) *cobra.Command {
	c := &diagnoseCommand{env: e}
	command := &cobra.Command{
		Use:   "diagnose (--live [TYPE/NAME...] | PATH...)",
		Short: "Say why containers restart or stay unready, and how to fix them",
		Long: `Say why containers restart or stay unready, and how to fix them. This command
changes nothing.

Read a cluster with --live, or give a file with the output of
"kubectl get pods,replicasets,events -o yaml". The exit code is 1 if a container
is in trouble, except with -o policy.`,
		Example: `  # List the troubled containers of all namespaces, worst first
  probesmith diagnose --live -A

  # Fix the problems that probes cause, and replace the pods
  probesmith diagnose --live -o policy | kubectl apply -f - && probesmith rollout --all

  # Read a saved dump, with no access to the cluster
  probesmith diagnose dump.yaml`,
		RunE: func(command *cobra.Command, paths []string) error { return c.run(command.Context(), paths) },
	}
	c.inputs.register(command)
	c.inputs.live.register(command)
	command.Flags().DurationVar(&c.since, "since", time.Hour, "how far back to look for restarts and failed readiness probes")
	c.output = addChoice(command, "output", "o", "the output format; policy prints the fixes as policies", "text", "json", "html", "policy")
	return command
}

func (c *diagnoseCommand) run(ctx context.Context, paths []string) error {
	if c.since <= 0 {
		return errors.New("--since must be above 0")
	}
	events, err := c.inputs.live.startEvents(ctx, c.env, c.inputs.namespace)
	if err != nil {
		return err
	}
	isPage := c.output.value == "html"
	read := reading(format.Options{Services: isPage, AllCRDs: isPage, OnlyReads: true})
	in, err := c.inputs.load(ctx, c.env, paths, read, live.Needs{OnlyPods: true})
	if err != nil {
		return err
	}
	observed, err := diagnose.Observe(in, events)
	if err != nil {
		return c.unusable(err)
	}
	now := observed.Newest
	if c.inputs.live.on {
		now = c.inputs.live.source.Client.Now()
	}
	result := diagnose.Diagnose(observed, now, c.since)
	failure := cmp.Or(c.unusable(c.write(in, result)), c.unusable(observed.Coverage.Unreadable...))
	_ = report.UnreadText(c.Err, result.Unread, report.FailNone)
	c.say("%s", result.Summary())
	switch {
	case failure != nil:
		return failure
	case !c.inputs.live.on && !observed.HasStatus:
		return c.unusable(&source.Error{
			Message: "the input has no pod with a status",
			Hint:    "give --live, or the output of kubectl get pods,replicasets,events -o yaml",
		})
	case len(result.List) > 0 && c.output.value != "policy":
		return exitFindings
	}
	return nil
}

func (c *diagnoseCommand) write(in *pipeline.Input, result *diagnose.Result) error {
	switch {
	case c.output.value == "json":
		return result.JSON(c.Out)
	case c.output.value == "html":
		return c.writePage(in, result)
	case c.output.value == "policy":
		text, policies := result.Policies()
		if policies == 0 {
			c.say("There is no policy to apply.")
		}
		_, err := io.WriteString(c.Out, text)
		return err
	case c.inputs.live.allNamespaces:
		return result.Fleet(c.Out)
	}
	return result.Text(c.Out)
}

// writePage writes that of explain, with the diagnoses first.
func (c *diagnoseCommand) writePage(in *pipeline.Input, result *diagnose.Result) error {
	linter, err := c.inputs.config.newLinter(c.env, lint.Invocation{})
	if err != nil {
		return err
	}
	page, err := explain.Run(in, apply.New(policy.NewSet(nil, ""), false), explain.Options{Linter: linter})
	if err != nil {
		return err
	}
	page.Diagnoses = &result.Diagnoses
	page.Unread = result.Unread
	return page.HTML(c.Out)
}
