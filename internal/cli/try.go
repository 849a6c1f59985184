package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/command/try"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/live"
	"github.com/probesmith/probesmith/internal/prober"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/support/term"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

type tryCommand struct {
	*env
	inputs   inputFlags
	policies policyFlags
	targets  targetFlags
	output   *choice
	repeat   int
}

func newTryCommand(e *env) *cobra.Command {
	c := &tryCommand{env: e}
	command := &cobra.Command{
		Use:   "try ([PATH...] --at HOST | --live TYPE/NAME...)",
		Short: "Run each probe once, as the kubelet would",
		Long: `Run each probe once, as the kubelet would, and say what the kubelet would do next.

A manifest may come from anyone, so try does not trust it. With files, it
connects only to the --at host. It skips exec probes unless you give --exec.
The exit code is 1 if a probe fails or cannot be run.`,
		Example: `  probesmith try deployment.yaml --at 127.0.0.1 --port 8080=18080

  # Would the override work? How close is it to its timeout?
  probesmith try -p policy.yaml deployment.yaml --at 127.0.0.1 --repeat 50

  # In a running pod
  probesmith try --live deploy/web --exec`,
		RunE: func(command *cobra.Command, paths []string) error { return c.run(command.Context(), paths) },
	}
	c.inputs.register(command)
	c.inputs.live.register(command)
	c.policies.register(command)
	c.targets.register(command, "")
	command.Flags().Lookup("container").Usage = "only the container with this `NAME` or pattern, for --set too; repeatable"
	command.Flags().IntVar(&c.repeat, "repeat", 1, "make `N` attempts, and compare their times with the timeout")
	c.output = addChoice(command, "output", "o", "the format of the results", "text", "json")
	return command
}

func (c *tryCommand) run(ctx context.Context, paths []string) error {
	target, err := c.targets.target()
	if err != nil {
		return err
	}
	if err := c.checkFlags(paths); err != nil {
		return err
	}
	chosen, coverage, err := c.choose(ctx, paths, target)
	if err != nil {
		return err
	}
	if len(chosen) == 0 {
		_ = c.sayCoverage(coverage, report.FailNamed)
		return c.unusable(errors.New("there is no probe to try: the input has none, the filters match none, or no pod is running"))
	}

	if c.targets.exec { // only a command would outlive a signal
		var stop context.CancelFunc
		ctx, stop = interruptible(ctx)
		defer stop()
	}
	progress := term.StartProgress(c.Err, "Trying", try.Count(chosen)*c.repeat)
	result, err := try.Run(ctx, chosen, c.repeat, func() { progress.Add(1) })
	progress.Stop()
	if err != nil {
		return c.unusable(errors.New("interrupted"))
	}
	return c.finish(result, coverage)
}

func (c *tryCommand) checkFlags(paths []string) error {
	switch isLive := c.inputs.live.on; {
	case isLive == (c.targets.at != ""):
		return errors.New("say where to run the probes: either --at HOST or --live TYPE/NAME")
	case isLive && c.targets.ports != nil:
		return errors.New("--port goes with --at")
	case isLive && len(paths) == 0 && c.inputs.live.selector == "":
		return errors.New("--live needs a TYPE/NAME, or -l")
	case c.repeat < 1:
		return errors.New("--repeat must be at least 1")
	}
	return nil
}

// choose returns the containers to try. In a cluster they are those of one running pod of each workload.
func (c *tryCommand) choose(ctx context.Context, paths []string, target *prober.Target) ([]try.Chosen, *pipeline.Coverage, error) {
	c.targets.filter.Containers = c.policies.containers
	if c.policies.settings == nil {
		c.policies.containers = nil // --container is then only a filter
	}
	applier, err := c.policies.load(c.env, &c.inputs, paths)
	if err != nil {
		return nil, nil, err
	}
	in, err := c.inputs.load(ctx, c.env, paths, onlyReading(), live.Needs{Namespaces: c.policies.files != nil})
	if err != nil {
		return nil, nil, err
	}
	isLive := c.inputs.live.on
	if isLive && slices.ContainsFunc(in.Files(), func(file *source.File) bool { return !file.Live }) {
		return nil, nil, errors.New("--live takes TYPE/NAME and no file; to try other probes in a pod, use -p or --set")
	}
	if isLive {
		try.OnlyRunning(in)
	}
	chosen, err := c.targets.filter.Choose(in, applier, target)
	if err != nil {
		return nil, nil, c.unusable(err)
	}
	c.sayFindings(chosen.Findings)
	if chosen.Refused() {
		c.say("Refused: nothing was tried.")
		return nil, nil, exitFindings
	}
	if isLive {
		return try.InOnePodEach(chosen.Results, c.inputs.live.source.Client, c.targets.exec), chosen.Coverage, nil
	}
	return chosen.Results, chosen.Coverage, nil
}

// finish writes the results, and returns the exit code.
func (c *tryCommand) finish(result *try.Result, coverage *pipeline.Coverage) error {
	var err error
	if c.output.value == "json" {
		err = result.Trials.JSON(c.Out, coverage.Unread)
	} else {
		err = result.Trials.Text(c.Out)
	}
	failure := cmp.Or(c.unusable(append(result.Errors, err)...), c.sayCoverage(coverage, report.FailNamed))
	if c.inputs.live.on {
		c.say("Note: a port-forward connects to loopback inside the pod, and the kubelet to the pod's address. " +
			"So a server that is bound to loopback passes here and fails there. Times include the round trip through the API server.")
	}
	c.say("Tried %s.", result.Summary())
	if failure == nil && result.Failed() {
		return exitFindings
	}
	return failure
}
