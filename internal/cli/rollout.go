package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/cluster"
	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/command/rollout"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/live"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/support/words"
)

type rolloutCommand struct {
	*env
	inputs                     inputFlags
	output                     *choice
	all, yes, dryRun, skipLook bool
	soak                       time.Duration
	options                    rollout.Options
}

func newRolloutCommand(e *env) *cobra.Command {
	c := &rolloutCommand{env: e, inputs: inputFlags{live: liveFlags{on: true}}}
	command := &cobra.Command{
		Use:   "rollout (POLICY... | TYPE/NAME... | --all)",
		Short: "Replace the running pods that still have old probes",
		Long: `Replace the running pods whose probes differ from those that a new pod would get.
That happens when a policy is added, changed or deleted.

rollout tries each new handler on a running pod, shows its plan, and asks you to
confirm. It first replaces the pods that a probe has broken. Then it watches one
new pod for as long as its probes would need to kill it. If that pod stays
healthy, the others are replaced as fast as their workload's strategy allows.

If a restart has a side effect, such as downtime, you must name the workload as
TYPE/NAME.

The exit code is 1 if a workload was blocked or has failed. A blocked workload
does not hold up the others, but a failed one stops the run.`,
		Example: `  probesmith rollout --all --dry-run

  # Replace only the pods that one policy affects, or used to affect
  probesmith rollout temporal-grpc -n temporal

  probesmith rollout statefulset/db --yes`,
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("soak") {
				c.options.Soak = &c.soak
			}
			return c.run(command.Context(), args)
		},
	}
	c.inputs.register(command)
	c.inputs.live.registerScope(command)
	flags := command.Flags()
	hideFlags(command, "var-file", "exclude", "namespace-labels")
	hideFlags(command, chartFlagNames...)
	flags.Lookup("namespace").Usage = "the `NAMESPACE` (default: that of the context)"
	flags.BoolVar(&c.all, "all", false, "replace all pods with old probes in the namespace, or with -A in the cluster")
	flags.BoolVarP(&c.yes, "yes", "y", false, "do not ask for confirmation")
	flags.BoolVar(&c.dryRun, "dry-run", false, "only show the plan")
	flags.BoolVar(&c.skipLook, "skip-first-look", false, "do not try new handlers on a running pod first")
	flags.DurationVar(&c.soak, "soak", 0,
		"how long the first new pod must stay healthy (default: the time that its probes need to kill it)")
	flags.DurationVar(&c.options.Timeout, "timeout", 5*time.Minute, "how long to wait without progress")
	c.output = addChoice(command, "output", "o", "the format of the report", "text", "json")
	return command
}

func (c *rolloutCommand) run(ctx context.Context, args []string) error {
	switch {
	case c.all == (len(args) > 0):
		return errors.New("name a policy or a TYPE/NAME, or else give --all")
	case c.soak < 0 || c.options.Timeout <= 0:
		return errors.New("--timeout must be more than 0, and --soak at least 0")
	}
	running, groups, err := c.find(ctx, args)
	if err != nil {
		return err
	}
	plan, err := running.PlanAll(ctx, groups, c.options, !c.skipLook)
	if err != nil {
		return c.unusable(err)
	}
	isJSON := c.output.value == "json"
	planOut := c.Out
	if isJSON {
		planOut = c.Err
	}
	if err := plan.Text(planOut); err != nil {
		return err
	}
	err = c.carryOut(ctx, running, plan)
	if isJSON {
		err = cmp.Or(plan.JSON(c.Out), err)
	}
	return err
}

func (c *rolloutCommand) carryOut(ctx context.Context, running *rollout.Live, plan rollout.Plan) error {
	counts := plan.Count()
	switch namespace := c.inputs.live.source.Namespace; {
	case counts == rollout.Counts{} && namespace != "" && !c.options.Named:
		c.say("No stale pod in namespace %s. -A looks in all.", namespace)
		return nil
	case counts == rollout.Counts{}:
		c.say("No stale pod.")
		return nil
	case c.dryRun:
		c.say("%s to replace, %d blocked, and %d left alone. Nothing was changed.",
			words.Count(counts.Moving, "pod"), counts.Blocked, counts.LeftAlone)
		return nil
	case counts.Moving+counts.Aside > 0:
		if err := c.confirm(counts); err != nil {
			return err
		}
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	signal.Ignore(syscall.SIGPIPE) // a reader that goes away must not end the run halfway
	runner := rollout.Runner{Cluster: running, Say: c.say}
	runner.Run(ctx, plan)
	counts = plan.Count()
	if plan.IsComplete() {
		c.say("Replaced %s, and left %d alone.", words.Count(counts.Replaced, "pod"), counts.LeftAlone)
		return nil
	}
	c.say("Not done: replaced %d of %s, and left %d alone.",
		counts.Replaced, words.Count(counts.Moving+counts.Blocked, "pod"), counts.LeftAlone)
	return exitFindings
}

// find returns the workloads with stale pods, among those that the arguments choose.
func (c *rolloutCommand) find(ctx context.Context, args []string) (*rollout.Live, [][]*rollout.Target, error) {
	if err := c.inputs.live.connect(ctx, c.inputs.namespace); err != nil {
		return nil, nil, err
	}
	from := c.inputs.live.source
	finder := &rollout.Finder{Cluster: admission.Cluster{Reach: from.Client.Reach(ctx)}}
	var targets []string
	finder.Only, targets = splitPolicies(args, from.Client)
	c.options.Named = targets != nil
	named, err := c.readPolicies(ctx, finder)
	if err != nil {
		return nil, nil, err
	}
	in, err := c.inputs.load(ctx, c.env, targets, pipeline.Options{VisitAll: true}, live.Needs{Namespaces: true, OnlyPods: true})
	if err != nil {
		return nil, nil, err
	}
	groups, err := finder.Survey(in)
	if err != nil {
		return nil, nil, c.unusable(err)
	}
	if finder.Only != nil && len(named)+len(groups) == 0 {
		c.say("Note: there is no such policy, and no pod still has its probes. To name a workload, write TYPE/NAME, as in deployment/web.")
	}
	return &rollout.Live{Client: from.Client, Policies: finder.Policies}, groups, nil
}

// splitPolicies returns the IDs of the policies that the arguments may mean, and the other arguments, which are workloads.
func splitPolicies(args []string, client *cluster.Client) (policies, targets []string) {
	for _, arg := range args {
		typeName, name, hasType := strings.Cut(arg, "/")
		switch t, _ := client.TypeNamed(typeName); {
		case !hasType:
			policies = append(policies, v1alpha1.KindProbePolicy+"/"+arg, v1alpha1.KindClusterProbePolicy+"/"+arg)
		case t.Group == v1alpha1.Group:
			policies = append(policies, t.Kind+"/"+name)
		default:
			targets = append(targets, arg)
		}
	}
	return policies, targets
}

// readPolicies gives the finder the cluster's policies, and returns those that the arguments name.
// A ClusterProbePolicy that is named with no -n and no workload widens the run to all namespaces.
func (c *rolloutCommand) readPolicies(ctx context.Context, finder *rollout.Finder) (named []*policy.Policy, err error) {
	from := c.inputs.live.source
	finder.Policies, err = from.Client.Policies(ctx, from.Namespace)
	if err != nil {
		return nil, err
	}
	for _, p := range finder.Policies.All {
		if slices.Contains(finder.Only, p.ID()) {
			named = append(named, p)
		}
	}
	namesClusterPolicy := slices.ContainsFunc(named, func(p *policy.Policy) bool { return p.Scope == policy.ScopeCluster })
	if namesClusterPolicy && c.inputs.namespace == "" && !c.options.Named {
		from.Namespace = ""
		finder.Policies, err = from.Client.Policies(ctx, "")
	}
	return named, err
}

func (c *rolloutCommand) confirm(counts rollout.Counts) error {
	if c.yes {
		return nil
	}
	if counts.Moving > 0 {
		fmt.Fprintf(c.Err, "Replace %s? [y/N] ", words.Count(counts.Moving, "pod"))
	} else {
		fmt.Fprintf(c.Err, "Put back %s? [y/N] ", words.Count(counts.Aside, "pod"))
	}
	answer, err := bufio.NewReader(c.In).ReadString('\n')
	switch strings.ToLower(strings.TrimSpace(answer)) {
	case "y", "yes":
		return nil
	case "":
		if err != nil {
			fmt.Fprintln(c.Err)
			return errors.New("nobody answered, so nothing was changed; --yes goes ahead without asking")
		}
	}
	c.say("Nothing was changed.")
	return exitFindings
}
