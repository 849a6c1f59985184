package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/input"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/rollout"
)

type rolloutCommand struct {
	Streams
	inputs           inputFlags
	all, yes, dryRun bool
	timeout          time.Duration
}

func newRolloutCommand(streams Streams) *cobra.Command {
	c := &rolloutCommand{Streams: streams, inputs: inputFlags{live: liveFlags{on: true}}}
	command := &cobra.Command{
		Use:   "rollout (POLICY... | TYPE/NAME... | --all)",
		Short: "Replace the running pods that still have old probes",
		Long: `Replace the running pods whose probes are not those that they would get now,
also after a policy is deleted.

It shows the plan and asks first. Each workload is restarted as its operator's
profile says, or else by evicting one pod at a time. It stops, with exit code 1,
if the webhook is not serving or a new pod does not turn ready.`,
		Example: `  probesmith rollout --all --dry-run

  # The pods that one policy bears on, or did
  probesmith rollout temporal-grpc -n temporal

  probesmith rollout statefulset/db --yes`,
		RunE: func(command *cobra.Command, args []string) error { return c.run(command.Context(), args) },
	}
	c.inputs.register(command)
	c.inputs.live.registerScope(command)
	flags := command.Flags()
	for _, name := range []string{"var-file", "exclude", "namespace-labels"} {
		flags.Lookup(name).Hidden = true
	}
	flags.Lookup("namespace").Usage = "the `NAMESPACE` (default: that of the context)"
	flags.BoolVar(&c.all, "all", false, "take every stale pod of the namespace, or with -A of the cluster")
	flags.BoolVarP(&c.yes, "yes", "y", false, "do not ask")
	flags.BoolVar(&c.dryRun, "dry-run", false, "only show the plan")
	flags.DurationVar(&c.timeout, "timeout", 5*time.Minute, "how long to wait without progress")
	return command
}

func (c *rolloutCommand) run(ctx context.Context, args []string) error {
	if c.all == (len(args) > 0) {
		return errors.New("name a policy or a TYPE/NAME, or else give --all")
	}
	planner, plan, err := c.plan(ctx, args)
	if err != nil {
		return err
	}
	if err := plan.Text(c.Out); err != nil {
		return err
	}
	replaced, left := plan.Count()
	switch namespace := c.inputs.live.namespace; {
	case len(plan) == 0 && namespace != "" && !planner.Named:
		c.say("No stale pod in namespace %s. -A looks in all.", namespace)
	case len(plan) == 0:
		c.say("No stale pod.")
	case c.dryRun || replaced == 0:
		c.say("%s to replace, and %d left alone. Nothing was changed.", report.Count(replaced, "pod"), left)
	default:
		if err := c.confirm(replaced); err != nil {
			return err
		}
		runner := rollout.Runner{Client: c.inputs.live.client, Policies: planner.Policies, Timeout: c.timeout, Say: c.say}
		if c.unusable(runner.Run(ctx, plan)) != nil {
			return exitFindings
		}
		c.say("Replaced %s, and left %d alone.", report.Count(replaced, "pod"), left)
	}
	return nil
}

func (c *rolloutCommand) plan(ctx context.Context, args []string) (*rollout.Planner, rollout.Plan, error) {
	live := &c.inputs.live
	if err := live.connect(ctx, c.inputs.namespace); err != nil {
		return nil, nil, err
	}
	planner := &rollout.Planner{Reach: rollout.Reach(ctx, live.client)}
	var targets []string
	for _, arg := range args {
		typeName, name, typed := strings.Cut(arg, "/")
		if t, _ := live.client.TypeNamed(typeName); !typed {
			planner.Only = append(planner.Only, v1alpha1.KindProbePolicy+"/"+arg, v1alpha1.KindClusterProbePolicy+"/"+arg)
		} else if t.Group == v1alpha1.Group {
			planner.Only = append(planner.Only, t.Kind+"/"+name)
		} else {
			targets, planner.Named = append(targets, arg), true
		}
	}
	var err error
	if planner.Policies, err = live.client.Policies(ctx, live.namespace); err != nil {
		return nil, nil, err
	}
	named := slices.DeleteFunc(slices.Clone(planner.Policies.All), func(p *policy.Policy) bool { return !slices.Contains(planner.Only, p.ID()) })
	if slices.ContainsFunc(named, func(p *policy.Policy) bool { return p.Scope == policy.ScopeCluster }) && c.inputs.namespace == "" && targets == nil {
		live.namespace = ""
		if planner.Policies, err = live.client.Policies(ctx, ""); err != nil {
			return nil, nil, err
		}
	}

	files, err := c.inputs.load(ctx, c.Streams, targets, input.Options{}, liveNeeds{also: []schema.GroupKind{{Kind: "Namespace"}}})
	if err != nil {
		return nil, nil, err
	}
	in := files.input()
	groups, coverage := input.Map(in, func(unit *model.Unit) (groups []rollout.Group) {
		for _, pod := range unit.Pods {
			if g, stale := planner.Consider(pod, in.Operator(pod)); stale {
				groups = append(groups, g)
			}
		}
		return groups
	})
	plan := rollout.NewPlan(slices.Concat(groups...))
	if planner.Only != nil && len(named)+len(plan) == 0 {
		c.say("Note: there is no such policy, and no pod still has its probes.")
	}
	return planner, plan, c.unusable(coverage.Unreadable...)
}

func (c *rolloutCommand) confirm(pods int) error {
	if c.yes {
		return nil
	}
	fmt.Fprintf(c.Err, "Replace %s? [y/N] ", report.Count(pods, "pod"))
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
