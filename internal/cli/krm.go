package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/command/patch"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

func newKRMCommand(streams Streams) *cobra.Command {
	c := &patchCommand{Streams: streams, emit: &choice{}, inputs: inputFlags{takesEmptyStdin: true}}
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
	command.Flags().Lookup("exclude").Hidden = true
	return command
}

func (c *patchCommand) runAsFunction(ctx context.Context) error {
	batch, err := c.inputs.load(ctx, c.Streams, nil, pipeline.Options{Discover: true}, liveNeeds{})
	switch {
	case err != nil:
		return err
	case len(batch.Files) == 0:
		return c.unusable(batch.Errors...)
	case batch.EmptyStdin:
		return writeStream(c.Out, []source.Edit{{File: batch.Files[0]}})
	}
	doc, err := document.Split(batch.Files[0])[0].Parse()
	if err != nil {
		return c.unusable(err)
	}
	config := document.Get(doc.Root, "functionConfig")
	if document.TextAt(doc.Root, "kind") != "ResourceList" {
		return errors.New("standard input is no ResourceList; to work on manifests, name a command such as patch or lint")
	} else if config == nil {
		return c.unusable(source.Errorf(doc.Position(doc.Root), "the ResourceList needs a ProbePolicy as its functionConfig"))
	}
	p, faults := policy.DecodeCopy(config)
	if err := c.unusable(faults...); err != nil {
		return err
	}
	if len(document.Items(document.Get(doc.Root, "items"))) == 0 {
		return writeStream(c.Out, []source.Edit{{File: batch.Files[0]}})
	}
	return c.apply(ctx, batch, patch.NewApplier(policy.NewSet([]*policy.Policy{p}, c.inputs.namespace), c.policies.allowUnmatched))
}
