package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/command/patch"
	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/pipeline/apply"
	"github.com/probesmith/probesmith/internal/pipeline/live"
	"github.com/probesmith/probesmith/internal/policy"
)

func newKRMCommand(e *env) *cobra.Command {
	c := &patchCommand{env: e, emit: &choice{}, inputs: inputFlags{takesEmptyStdin: true}}
	command := &cobra.Command{
		Use:   "krm",
		Short: "Run patch as a kustomize function, whose functionConfig is the policy",
		Long: `Run patch as a KRM function: read a ResourceList, whose functionConfig is the
policy, and print it with its items patched. With no arguments and a
ResourceList on standard input, probesmith does the same.`,
		Example: "  kustomize build --enable-alpha-plugins --enable-exec .",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return c.runAsFunction(command.Context())
		},
	}
	c.inputs.register(command)
	c.policies.registerUnmatched(command)
	hideFlags(command, "exclude")
	hideFlags(command, chartFlagNames...)
	return command
}

func (c *patchCommand) runAsFunction(ctx context.Context) error {
	in, err := c.inputs.load(ctx, c.env, nil, reading(format.Options{Discover: true}), live.Needs{})
	switch {
	case err != nil:
		return err
	case in.Errors != nil:
		return c.unusable(in.Errors...)
	case in.EmptyStdin:
		return c.passThrough(in)
	}
	config, hasItems, err := patch.FunctionConfig(in)
	switch {
	case errors.Is(err, patch.ErrNoResourceList):
		return err
	case err != nil:
		return c.unusable(err)
	case !hasItems:
		return c.passThrough(in)
	}
	policies := policy.NewSet([]*policy.Policy{config}, c.inputs.namespace)
	return c.apply(ctx, in, apply.New(policies, c.policies.allowUnmatched))
}
