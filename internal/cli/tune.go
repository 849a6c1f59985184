package cli

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/command/patch"
	"github.com/probesmith/probesmith/internal/command/tune"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/apply"
	"github.com/probesmith/probesmith/internal/pipeline/live"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/prober"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

type tuneCommand struct {
	*env
	inputs     inputFlags
	targets    targetFlags
	runs       int
	experiment tune.Experiment
	advisor    tune.Advisor
	prometheus string
	history    time.Duration
}

func newTuneCommand(e *env) *cobra.Command {
	c := &tuneCommand{env: e}
	command := &cobra.Command{
		Use:   "tune (PATH... -- COMMAND... | --live TYPE/NAME)",
		Short: "Measure a program or a running workload, and print a ProbePolicy",
		Long: `Start a program several times, measure the time to its first success and its
latency afterwards, and print a ProbePolicy with a reason for each number.

tune runs the probes of one container, in the same way as try. It never makes a
setting stricter, unless you give --tighten. Under a CPU limit in a cluster, the
program may be slower than it is on this machine.

With --live, tune starts no program. It reads how long the workload's pods took
to start, times their answers, and reads the kubelet's probe metrics.`,
		Example: `  probesmith tune deployment.yaml -- ./server --port 8080 > policy.yaml
  probesmith patch -p policy.yaml -w deployment.yaml

  # Measure a running workload, with a week of probe metrics from Prometheus
  probesmith tune --live deploy/web --prometheus http://localhost:9090`,
		RunE: func(command *cobra.Command, args []string) error {
			dash := command.ArgsLenAtDash()
			switch isLive := c.inputs.live.on; {
			case isLive && dash < 0:
				return c.runLive(command.Context(), args)
			case isLive:
				return errors.New("--live starts no program, so give none after --")
			case c.prometheus != "":
				return errors.New("--prometheus goes with --live")
			case dash < 0 || dash == len(args):
				return errors.New("give the program to start after --")
			}
			c.experiment.Command = args[dash:]
			return c.run(command.Context(), args[:dash])
		},
	}
	c.inputs.register(command)
	c.inputs.live.register(command)
	c.targets.register(command, "127.0.0.1")
	flags := command.Flags()
	flags.StringVar(&c.prometheus, "prometheus", "", "with --live, the `URL` of a Prometheus that has the kubelet's probe metrics")
	flags.DurationVar(&c.history, "history", 7*24*time.Hour, "how far back to look in Prometheus")
	flags.StringArrayVarP(&c.targets.filter.Containers, "container", "c", nil,
		"the `NAME` of the container whose probes to tune")
	flags.IntVar(&c.runs, "runs", 3, "how many times to start the program")
	flags.IntVar(&c.experiment.Samples, "samples", 10, "how many answers to time in each run, or in each pod")
	flags.DurationVar(&c.experiment.MaxWait, "timeout", 2*time.Minute, "how long to wait for the program to turn healthy")
	flags.Float64Var(&c.advisor.StartMargin, "start-margin", 3, "safety factor for the slowest start and any later outage")
	flags.Float64Var(&c.advisor.LatencyMargin, "latency-margin", 3, "safety factor for the slowest answer")
	flags.BoolVar(&c.advisor.Tighten, "tighten", false, "also lower the settings that are more generous than needed")
	return command
}

func (c *tuneCommand) run(ctx context.Context, paths []string) error {
	target, err := c.targets.target()
	if err != nil {
		return err
	}
	if err := c.checkNumbers(); err != nil {
		return err
	}
	in, err := c.inputs.load(ctx, c.env, paths, onlyReading(), live.Needs{})
	if err != nil {
		return err
	}
	if err := c.choose(in, target); err != nil {
		return err
	}
	if err := c.measure(ctx); err != nil {
		return err
	}
	return c.deliver(in, c.advisor.Policy())
}

func (c *tuneCommand) checkNumbers() error {
	hasMargins := c.advisor.StartMargin >= 1 && c.advisor.LatencyMargin >= 1 // false for NaN too
	if c.runs < 1 || c.experiment.Samples < 1 || c.experiment.MaxWait <= 0 || !hasMargins {
		return errors.New("--runs, --samples and the margins must be at least 1, and --timeout above 0")
	}
	return nil
}

// choose settles the one container, and those of its probes that can run.
func (c *tuneCommand) choose(in *pipeline.Input, target *prober.Target) error {
	all, err := c.targets.filter.Choose(in, apply.New(policy.NewSet(nil, ""), false), target)
	if err != nil {
		return c.unusable(err)
	}
	if err := c.sayCoverage(all.Coverage, report.FailNamed); err != nil {
		return err
	}
	chosen, err := tune.OnlyContainer(all.Results)
	if err != nil {
		return c.unusable(err)
	}
	probes, leftOut := tune.Runnable(chosen)
	for _, sentence := range leftOut {
		c.say("%s", sentence)
	}
	if probes == nil {
		return c.unusable(errors.New("none of the container's probes can be run"))
	}
	c.experiment.Probes = probes
	c.advisor.Pod = chosen.Pod
	c.advisor.Container = chosen.Container
	return nil
}

// measure gives the advisor each run, and returns the exit code for one that fails.
func (c *tuneCommand) measure(ctx context.Context) error {
	ctx, stop := interruptible(ctx)
	defer stop()
	var runs [][]tune.Measurement
	for run := range c.runs {
		c.say("Run %d of %d: starting %s", run+1, c.runs, c.experiment.Command[0])
		measurements, err := c.experiment.Run(ctx, run == 0)
		switch {
		case ctx.Err() != nil:
			return c.unusable(errors.New("interrupted; the program has been stopped"))
		case errors.Is(err, tune.ErrCannotStart):
			return c.unusable(err)
		case err != nil:
			c.sayFindings(model.FindingsFromErrors(err))
			return exitFindings
		}
		runs = append(runs, measurements)
		c.advisor.Add(c.experiment.Probes, measurements)
	}
	c.say("Time to the first success:")
	for _, line := range tune.Plot(c.experiment.Probes, runs) {
		c.say("  %s", line)
	}
	return nil
}

// deliver prints the policy, and warns if patch would refuse it for these files, as where an expression sets a value.
func (c *tuneCommand) deliver(in *pipeline.Input, text string) error {
	policies, errs := policy.Read(&source.File{Name: "the policy", Text: []byte(text)})
	if err := c.unusable(errs...); err != nil {
		return err
	}
	if _, err := io.WriteString(c.Out, text); err != nil {
		return err
	}
	c.say("Under a CPU limit in a cluster, the program may be slower than it was here.")
	result, err := patch.Run(in, apply.New(policy.NewSet(policies, c.inputs.namespace), false), patch.Options{})
	if err != nil {
		return c.unusable(err)
	}
	if result.Refused() {
		c.sayFindings(result.Findings)
		c.say("The measurements are valid, but patch would refuse the policy for these files.")
		return exitFindings
	}
	return nil
}
