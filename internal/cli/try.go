package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/prober"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/support/term"
	"github.com/probesmith/probesmith/internal/support/words"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

type tryCommand struct {
	Streams
	inputs   inputFlags
	policies policyFlags
	targets  targetFlags
	format   *choice
	repeat   int
}

func newTryCommand(streams Streams) *cobra.Command {
	c := &tryCommand{Streams: streams}
	command := &cobra.Command{
		Use:   "try ([PATH...] --at HOST | --live TYPE/NAME...)",
		Short: "Run each probe once, as the kubelet would",
		Long: `Run each probe once, as the kubelet would, and say what it would do next.

A manifest is not trusted: connections go to the --at host alone, and an exec
probe is skipped unless --exec is given. A failure or an error makes the exit
code 1.`,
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
	command.Flags().Lookup("container").Usage = "only the container with this `NAME` or pattern, for --set too; repeats"
	command.Flags().IntVar(&c.repeat, "repeat", 1, "make `N` attempts, and compare their times with the timeout")
	c.format = addChoice(command, "output", "o", "the format of the results", "text", "json")
	return command
}

func (c *tryCommand) run(ctx context.Context, paths []string) error {
	target, err := c.targets.target()
	switch live := &c.inputs.live; {
	case err != nil:
		return err
	case live.on == (c.targets.at != ""):
		return errors.New("say where to run the probes: either --at HOST or --live TYPE/NAME")
	case live.on && c.targets.ports != nil:
		return errors.New("--port goes with --at")
	case live.on && len(paths) == 0 && live.selector == "":
		return errors.New("--live needs a TYPE/NAME, or -l")
	case c.repeat < 1:
		return errors.New("--repeat must be at least 1")
	}
	all, coverage, err := c.choose(ctx, paths, target)
	if err != nil {
		return err
	} else if len(all) == 0 {
		_ = c.sayCoverage(coverage, report.FailNamed)
		return c.unusable(errors.New("there is no probe to try: none is there, the filters leave none, or no pod is running"))
	}

	var probes []*prober.Probe
	for _, one := range all {
		probes = append(probes, one.probes...)
	}
	if c.targets.exec { // only a command would outlive a signal
		var stop context.CancelFunc
		ctx, stop = interruptible(ctx)
		defer stop()
	}
	progress := term.StartProgress(c.Err, "Trying", len(probes)*c.repeat)
	series := prober.RunAll(ctx, probes, c.repeat, func() { progress.Add(1) })
	if progress.Stop(); ctx.Err() != nil {
		return c.unusable(errors.New("interrupted"))
	}
	return c.report(all, series, coverage)
}

// choose returns the containers to try. In a cluster they are those of one running pod of each workload.
func (c *tryCommand) choose(ctx context.Context, paths []string, target *prober.Target) (all []chosen, coverage *pipeline.Coverage, err error) {
	if c.targets.containers = c.policies.containers; c.policies.settings == nil {
		c.policies.containers = nil
	}
	applier, err := c.policies.load(c.Streams, &c.inputs, paths)
	if err != nil {
		return nil, nil, err
	}
	batch, err := c.inputs.load(ctx, c.Streams, paths, pipeline.Options{}, forPolicies(&c.policies))
	if err != nil {
		return nil, nil, err
	}
	live := &c.inputs.live
	if live.on && slices.ContainsFunc(batch.Files, func(file *source.File) bool { return !file.Live }) {
		return nil, nil, errors.New("--live takes TYPE/NAME and no file; to try other probes in a pod, use -p or --set")
	}
	if live.on {
		named := batch.options.Keep
		batch.options.Keep = func(pod *model.Pod) bool { return pod.State.Address != "" && named(pod) }
	}
	pods := resolve(c.Streams, "Reading", batch, applier, func(pod *model.Pod, resolutions []engine.Resolution) []chosen {
		return c.targets.choose(pod, resolutions, target)
	})
	if _ = report.Text(c.Err, pods.refusals); pods.refused() {
		c.say("Refused: nothing was tried.")
		return nil, nil, exitFindings
	}
	if !live.on {
		return slices.Concat(pods.results...), pods.Coverage, nil
	}
	tried := map[model.Workload]bool{}
	for _, containers := range pods.results {
		if containers == nil || tried[containers[0].pod.Workload] {
			continue
		}
		pod := containers[0].pod
		tried[pod.Workload], all = true, append(all, containers...)
		for _, one := range containers {
			for _, p := range one.probes {
				p.Target = live.client.Target(pod.Namespace, pod.Object.Name, pod.State.Address, one.container.Name, c.targets.exec)
			}
		}
	}
	return all, pods.Coverage, nil
}

func (c *tryCommand) report(all []chosen, series []prober.Series, coverage *pipeline.Coverage) error {
	var trials report.Trials
	var errs []error
	counts := map[prober.Outcome]int{}
	for _, one := range all {
		for _, p := range one.probes {
			attempts := series[len(trials)]
			worst := attempts.Worst()
			trial := report.Trial{
				Workload: one.pod.Workload, Container: one.container.Name, Probe: p.Kind.String(),
				Outcome: string(worst.Outcome), Message: worst.Message, Seconds: worst.Took.Seconds(), Hint: worst.Hint, Next: p.Next(worst.Outcome),
			}
			if c.inputs.live.on {
				trial.Pod = one.pod.Object.Name
			}
			if times := attempts.Times(); len(times) > 1 && worst.Took > 0 {
				trial.Latency = &report.Latency{
					Attempts: len(times), Passed: attempts.Passed(), Timeout: p.Timeout().Seconds(),
					Min: times[0].Seconds(), Median: times[len(times)/2].Seconds(), Max: times[len(times)-1].Seconds(),
				}
			}
			if worst.Err != nil && !slices.ContainsFunc(errs, func(err error) bool { return err.Error() == worst.Err.Error() }) {
				errs = append(errs, worst.Err)
			}
			trials = append(trials, trial)
			counts[worst.Outcome]++
		}
	}
	if c.format.value == "json" {
		errs = append(errs, trials.JSON(c.Out, coverage.Unread))
	} else {
		errs = append(errs, trials.Text(c.Out))
	}
	failure := cmp.Or(c.unusable(errs...), c.sayCoverage(coverage, report.FailNamed))
	if c.inputs.live.on {
		c.say("Note: a port-forward connects to loopback inside the pod, and the kubelet to the pod's address. So a server that is bound to loopback passes here and fails there. Times include the way through the API server.")
	}
	var parts []string
	for _, outcome := range []prober.Outcome{prober.Success, prober.Warning, prober.Failure, prober.Errored, prober.Skipped} {
		if counts[outcome] > 0 {
			parts = append(parts, fmt.Sprint(outcome, " ", counts[outcome]))
		}
	}
	c.say("Tried %s: %s.", words.Count(len(trials), "probe"), strings.Join(parts, ", "))
	if failure == nil && counts[prober.Failure]+counts[prober.Errored] > 0 {
		return exitFindings
	}
	return failure
}
