package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/command/patch"
	"github.com/probesmith/probesmith/internal/command/tune"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/prober"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

type tuneCommand struct {
	Streams
	inputs     inputFlags
	targets    targetFlags
	runs       int
	experiment tune.Experiment
	advisor    tune.Advisor
}

func newTuneCommand(streams Streams) *cobra.Command {
	c := &tuneCommand{Streams: streams}
	command := &cobra.Command{
		Use:   "tune PATH... -- COMMAND...",
		Short: "Start a program, measure it, and print a ProbePolicy",
		Long: `Start a program several times, measure the time to its first success and its
latency afterwards, and print a ProbePolicy with a reason for each number.

The probes are those of one container, and run by the rules of try. No setting
is made tighter than it is, unless --tighten is given. Under a CPU limit in a
cluster, the program may be slower than it is here.`,
		Example: `  probesmith tune deployment.yaml -- ./server --port 8080 > policy.yaml
  probesmith patch -p policy.yaml -w deployment.yaml`,
		RunE: func(command *cobra.Command, args []string) error {
			dash := command.ArgsLenAtDash()
			if dash < 0 || dash == len(args) {
				return errors.New("give the program to start after --")
			}
			c.experiment.Command = args[dash:]
			return c.run(command.Context(), args[:dash])
		},
	}
	c.inputs.register(command)
	c.targets.register(command, "127.0.0.1")
	flags := command.Flags()
	flags.StringArrayVarP(&c.targets.containers, "container", "c", nil, "the `NAME` of the container that the program stands for")
	flags.IntVar(&c.runs, "runs", 3, "how many times to start the program")
	flags.IntVar(&c.experiment.Samples, "samples", 10, "how many answers to time in each run")
	flags.DurationVar(&c.experiment.MaxWait, "timeout", 2*time.Minute, "how long to wait for the program to turn healthy")
	flags.Float64Var(&c.advisor.StartMargin, "start-margin", 3, "multiplies the slowest start, and any outage after it")
	flags.Float64Var(&c.advisor.LatencyMargin, "latency-margin", 3, "multiplies the slowest answer")
	flags.BoolVar(&c.advisor.Tighten, "tighten", false, "also lower the settings that are more generous than needed")
	return command
}

func (c *tuneCommand) run(ctx context.Context, paths []string) error {
	target, err := c.targets.target()
	if err != nil {
		return err
	}
	if c.runs < 1 || c.experiment.Samples < 1 || c.experiment.MaxWait <= 0 || !(c.advisor.StartMargin >= 1 && c.advisor.LatencyMargin >= 1) {
		return errors.New("--runs, --samples and the margins must be at least 1, and --timeout above 0")
	}
	batch, err := c.inputs.load(ctx, c.Streams, paths, pipeline.Options{}, liveNeeds{})
	if err != nil {
		return err
	}
	if err := c.choose(batch, target); err != nil {
		return err
	}

	ctx, stop := interruptible(ctx)
	defer stop()
	var runs [][]tune.Measurement
	for run := range c.runs {
		c.say("Run %d of %d: starting %s", run+1, c.runs, c.experiment.Command[0])
		measurements, err := c.experiment.Run(ctx, run == 0)
		if ctx.Err() != nil {
			return c.unusable(errors.New("interrupted; the program has been stopped"))
		} else if failure := c.unusable(err); errors.Is(err, tune.ErrCannotStart) {
			return failure
		} else if failure != nil {
			return exitFindings
		}
		runs = append(runs, measurements)
		c.advisor.Add(c.experiment.Probes, measurements)
	}
	c.say("Time to the first success:")
	for _, line := range tune.Plot(c.experiment.Probes, runs) {
		c.say("  %s", line)
	}
	return c.deliver(batch, c.advisor.Policy())
}

// choose settles the one container, and those of its probes that can run.
func (c *tuneCommand) choose(batch *loaded, target *prober.Target) error {
	units, coverage := pipeline.Map(batch.input(), func(unit *model.Unit) (all []chosen) {
		for _, pod := range unit.Pods {
			all = append(all, c.targets.choose(pod, pod.Resolve(), target)...)
		}
		return all
	})
	if err := c.sayCoverage(coverage, report.FailNamed); err != nil {
		return err
	}
	all := slices.Concat(units...)
	if len(all) != 1 {
		var names []string
		for _, one := range all[:min(len(all), 10)] {
			names = append(names, report.Subject(one.pod.Workload, one.container.Name, ""))
		}
		return c.unusable(&source.Error{
			Message: fmt.Sprintf("tune takes one container with a probe, and there are %d", len(all)),
			Hint:    strings.Join(append([]string{"choose with --workload and --container, or add a probe with patch"}, names...), "; "),
		})
	}
	if pod := all[0].pod; pod.Part != nil {
		return c.unusable(&source.Error{
			Position: pod.Position,
			Message:  "tune needs the whole container, and this is only a part, because " + pod.Part.Reason,
			Hint:     "give the whole, as kustomize build, helm template or kubectl get prints it",
		})
	}
	c.advisor.Pod, c.advisor.Container = all[0].pod, all[0].container
	for _, p := range all[0].probes {
		if obstacle, blocked := p.Obstacle(); blocked {
			c.say("The %s probe is left out: %s; %s.", p.Kind, obstacle.Message, obstacle.Hint)
		} else {
			c.experiment.Probes = append(c.experiment.Probes, p)
		}
	}
	if c.experiment.Probes == nil {
		return c.unusable(errors.New("none of the container's probes can be run"))
	}
	return nil
}

// deliver prints the policy, and warns if patch would refuse it for these files, as where an expression sets a value.
func (c *tuneCommand) deliver(batch *loaded, text string) error {
	policies, errs := policy.Read(&source.File{Name: "the policy", Text: []byte(text)})
	if err := c.unusable(errs...); err != nil {
		return err
	}
	if _, err := io.WriteString(c.Out, text); err != nil {
		return err
	}
	c.say("Under a CPU limit in a cluster, the program may be slower than it was here.")
	if result := patch.NewApplier(policy.NewSet(policies, c.inputs.namespace), false).Apply(batch.input()); result.Refused() {
		_ = report.Text(c.Err, result.Findings)
		c.say("The measurements hold, but patch would refuse the policy for these files.")
		return exitFindings
	}
	return nil
}
