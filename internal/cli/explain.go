package cli

import (
	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/explain"
	"github.com/probesmith/probesmith/internal/input"
	"github.com/probesmith/probesmith/internal/lint"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/patch"
	"github.com/probesmith/probesmith/internal/report"
)

type explainCommand struct {
	Streams
	inputs   inputFlags
	policies policyFlags
	format   *choice
}

func newExplainCommand(streams Streams) *cobra.Command {
	c := &explainCommand{Streams: streams}
	command := &cobra.Command{
		Use:   "explain [-p POLICY] [PATH...]",
		Short: "Show each probe's effective values, their sources, and what they mean in seconds",
		Long: `Show each probe's effective values, where each comes from, what they mean in
seconds, and where to change them.

A PATH is a file, a folder or "-"; with none, standard input is read. With -p or
--set, the probes are shown as patch would leave them.`,
		Example: `  probesmith explain deployment.yaml

  # Preview a policy
  probesmith explain -p policy.yaml manifests/

  # One page with timelines, findings and a filter
  helm template ./chart | probesmith explain -o html > probes.html`,
		RunE: func(_ *cobra.Command, paths []string) error { return c.run(paths) },
	}
	c.inputs.register(command)
	c.policies.register(command)
	c.format = addChoice(command, "output", "o", "the format of the explanation", "text", "json", "html")
	return command
}

func (c *explainCommand) run(paths []string) error {
	policies, err := c.policies.load(c.Streams, paths, c.inputs.namespace)
	if err != nil {
		return err
	}
	linter, err := lint.New(lint.Config{})
	if err != nil {
		return err
	}
	batch := c.load(paths)
	in := input.New(batch.Files, input.Options{Namespace: c.inputs.namespace, Services: c.format.value == "html"})
	applier := patch.NewApplier(policies)

	type explained struct {
		pods     []report.Pod
		refusals []report.Finding
		report.Checked
	}
	units, unreadable := visit(c.Streams, "Explaining", in, func(unit *model.Unit) (result explained) {
		for _, pod := range unit.Pods {
			resolutions, refusals := applier.Resolve(pod)
			count(&result.Checked, resolutions)
			shown := explain.Pod(pod, resolutions, policies)
			if c.format.value != "json" {
				shown.Findings = linter.Check(pod, resolutions)
			}
			result.pods, result.refusals = append(result.pods, shown), append(result.refusals, refusals...)
		}
		return result
	})
	unreadable = append(batch.Errors, unreadable...)
	explanation := &report.Explanation{Checked: report.Checked{Files: len(batch.Files), Unreadable: len(unreadable)}}
	var refusals []report.Finding
	for _, unit := range units {
		explanation.Pods, refusals = append(explanation.Pods, unit.pods...), append(refusals, unit.refusals...)
		explanation.Checked.Add(unit.Checked)
	}
	refusals = append(refusals, applier.Unmatched(c.policies.allowUnmatched)...)

	switch c.format.value {
	case "json":
		err = explanation.JSON(c.Out)
	case "html":
		err = explanation.HTML(c.Out)
	default:
		err = explanation.Text(c.Out)
	}
	_ = report.Text(c.Err, refusals)
	failure := c.unusable(append(unreadable, err)...)
	c.say("Explained %s.", explanation.Checked)
	if failure == nil && report.Tally(refusals).Errors > 0 {
		return exitFindings
	}
	return failure
}
