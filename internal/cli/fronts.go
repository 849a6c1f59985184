package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/document"
	"github.com/probesmith/probesmith/internal/input"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/source"
	"github.com/probesmith/probesmith/internal/term"
)

const postRender = "post-render"

// route returns the command that is meant when another program starts this one, and cannot name a command.
func route(args []string, streams Streams) []string {
	switch in, _ := streams.In.(*os.File); {
	case strings.HasPrefix(streams.Program, "kubectl_complete-"):
		return append([]string{cobra.ShellCompRequestCmd}, args...)
	case len(args) > 0 && (strings.HasPrefix(args[0], "--policy") || strings.HasPrefix(args[0], "--set") || strings.HasPrefix(args[0], "--log") || args[0] == "-p"):
		return append([]string{postRender}, args...)
	case len(args) == 0 && in != nil:
		if info, err := in.Stat(); err == nil && (info.Mode()&os.ModeNamedPipe != 0 || info.Size() > 0) {
			return []string{"krm"}
		}
	}
	return args
}

func newPostRenderCommand(streams Streams) *cobra.Command {
	command := newPatchCommand(streams)
	command.Use, command.Short, command.Args = postRender+" (--policy=FILE | --set=PROBE.FIELD=VALUE)", "Run patch as Helm's post-renderer", cobra.NoArgs
	command.Long = `Run patch as Helm's post-renderer. Helm hides what a plugin says, so the
messages also go to the terminal, and to a log of the last run.`
	command.Example = "  helm upgrade shop ./chart --post-renderer probesmith --post-renderer-args=--policy=policy.yaml"
	for _, name := range []string{"write", "diff", "emit"} {
		command.Flags().Lookup(name).Hidden = true
	}
	command.PreRunE = func(*cobra.Command, []string) error {
		if command.Flags().Changed("diff") || command.Flags().Changed("emit") {
			return errors.New("Helm would take the output of --diff or --emit for the release's manifests") //nolint:staticcheck // it starts with a name
		}
		return nil
	}
	command.Flags().String("log", "", "the log `FILE` (default: probesmith/post-render.log in your cache folder)")
	return command
}

// logged also sends messages where Helm cannot hide them. It runs before the flags are parsed, since that may fail too.
func logged(stderr io.Writer, args []string) (w io.Writer, done func()) {
	path := ""
	for i, arg := range args {
		if value, joined := strings.CutPrefix(arg, "--log="); joined {
			path = value
		} else if arg == "--log" && i+1 < len(args) {
			path = args[i+1]
		}
	}
	if cache, err := os.UserCacheDir(); path == "" && err == nil {
		path = filepath.Join(cache, "probesmith", postRender+".log")
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	var said bytes.Buffer
	return io.MultiWriter(stderr, &said), func() {
		if err := os.WriteFile(path, said.Bytes(), 0o600); err != nil {
			said.WriteString("Cannot write the log: " + err.Error() + "\n")
		}
		if terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0); err == nil {
			if !term.IsTerminal(stderr) {
				_, _ = terminal.Write(said.Bytes())
			}
			_ = terminal.Close()
		}
	}
}

func newKRMCommand(streams Streams) *cobra.Command {
	c := &patchCommand{Streams: streams, emit: &choice{}}
	command := &cobra.Command{
		Use:   "krm",
		Short: "Run patch as a kustomize function, whose functionConfig is the policy",
		Long: `Run patch as a KRM function: read a ResourceList, whose functionConfig is the
policy, and print it with its items patched. With no arguments and a
ResourceList on standard input, probesmith does the same.`,
		Example: "  kustomize build --enable-alpha-plugins --enable-exec .",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return c.runAsFunction(command.Context(), command.Root().Help)
		},
	}
	c.inputs.register(command)
	command.Flags().BoolVar(&c.policies.allowUnmatched, "allow-unmatched", false, "only warn of an override that finds nothing to change")
	return command
}

func (c *patchCommand) runAsFunction(ctx context.Context, help func() error) error {
	batch, err := c.inputs.load(ctx, c.Streams, nil, input.Options{Discover: true}, liveNeeds{})
	switch {
	case err != nil:
		return err
	case len(batch.Files) == 0:
		return c.unusable(batch.Errors...)
	case len(bytes.TrimSpace(batch.Files[0].Text)) == 0:
		return help()
	}
	doc, err := document.Split(batch.Files[0])[0].Parse()
	if err != nil {
		return c.unusable(err)
	}
	config := document.Get(doc.Root, "functionConfig")
	if document.Text(document.Get(doc.Root, "kind")) != "ResourceList" {
		return errors.New("standard input is no ResourceList; to work on manifests, name a command such as patch or lint")
	} else if config == nil {
		return c.unusable(source.Errorf(doc.Position(doc.Root), "the ResourceList needs a ProbePolicy as its functionConfig"))
	}
	p, faults := policy.Decode(doc, config)
	if err := c.unusable(faults...); err != nil {
		return err
	}
	return c.apply(ctx, batch, policy.NewSet([]*policy.Policy{p}, c.inputs.namespace))
}
