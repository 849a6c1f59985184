// Package cli is the probesmith command.
package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/builtin"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/support/version"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// exitCode is an error that has been reported already.
type exitCode int

const (
	// exitFindings is for findings, a failed probe, or a change that was refused.
	exitFindings exitCode = 1
	// exitUnusable is for bad usage, a bad policy, or input that cannot be read.
	exitUnusable exitCode = 2
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// Main runs the command line and returns its exit code.
func Main(ctx context.Context, args []string, streams Streams) int {
	return MainWith(ctx, builtin.All(), args, streams)
}

// MainWith is [Main] for other formats and platforms than the built-in ones.
func MainWith(ctx context.Context, set builtin.Set, args []string, streams Streams) int {
	args = route(args, &streams)
	if len(args) > 0 && args[0] == postRender {
		var done func()
		streams.Err, done = logged(streams.Err, args)
		defer done()
	}
	root := newRootCommand(&env{Streams: streams, Set: set})
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	if code, reported := errors.AsType[exitCode](err); reported || err == nil {
		return int(code)
	}
	f := model.FindingFromError(err)
	f.Hint = cmp.Or(f.Hint, "see "+command.CommandPath()+" --help")
	f.Message, f.Notes = firstLine(f.Message)
	_ = report.Text(streams.Err, []model.Finding{f})
	return int(exitUnusable)
}

func newRootCommand(e *env) *cobra.Command {
	root := &cobra.Command{
		Use:   "probesmith",
		Short: "Override, explain, check and test container health probes",
		Long: `probesmith overrides, explains, checks and tests the liveness, readiness and
startup probes of containers that you did not write.

Exit codes:
  0  The command succeeded.
  1  It found a problem, a probe failed, or a change was refused.
  2  The command line or a policy is wrong, or the input cannot be read.`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("probesmith {{.Version}}\n")
	root.AddCommand(
		newPatchCommand(e),
		newExplainCommand(e),
		newDiagnoseCommand(e),
		newLintCommand(e),
		newDriftCommand(e),
		newConvertCommand(e),
		newTryCommand(e),
		newTuneCommand(e),
		newRolloutCommand(e),
		newProfileCommand(e),
		newPostRenderCommand(e),
		newKRMCommand(e),
	)
	for _, command := range root.Commands() {
		addCompletions(command, e.Platforms)
	}
	if strings.HasPrefix(e.Program, "kubectl") {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl probesmith"}
	}
	root.SetFlagErrorFunc(suggestFlag)
	root.SetIn(e.In)
	root.SetOut(e.Out)
	root.SetErr(e.Err)
	refuseUnknownTopics(root)
	return root
}

// route returns the command that is meant where none is named, as when another program starts this one.
func route(args []string, streams *Streams) []string {
	stdin, _ := streams.In.(*os.File)
	switch {
	case strings.HasPrefix(streams.Program, "kubectl_complete-"):
		return append([]string{cobra.ShellCompRequestCmd}, args...)
	case len(args) > 0 && strings.HasPrefix(args[0], "-") && isPostRenderFlag(args[0]):
		return append([]string{postRender}, args...)
	case len(args) == 1 && args[0] == "version":
		return []string{"--version"}
	case len(args) == 0 && stdin != nil && isRedirected(stdin):
		// kustomize starts a function with no arguments, and pipes a ResourceList in.
		buffered := bufio.NewReader(stdin)
		streams.In = buffered
		firstByte, _ := buffered.Peek(1)
		if len(firstByte) > 0 {
			return []string{"krm"}
		}
	}
	return args
}

// isPostRenderFlag reports whether a flag is one that Helm 3 may start a post-renderer with.
func isPostRenderFlag(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	flags := newPostRenderCommand(&env{}).Flags()
	if long, isLong := strings.CutPrefix(name, "--"); isLong {
		return flags.Lookup(long) != nil
	}
	return len(name) == 2 && flags.ShorthandLookup(name[1:]) != nil
}

func isRedirected(in *os.File) bool {
	info, err := in.Stat()
	return err == nil && (info.Mode()&os.ModeNamedPipe != 0 || info.Size() > 0)
}

// interruptible returns a context that a signal ends, so that there is time to tidy up.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

// replaceFiles holds off signals, so that an interrupt leaves all files changed or none.
func replaceFiles(ctx context.Context, edits []source.Edit) error {
	ctx, stop := interruptible(ctx)
	defer stop()
	return source.Replace(ctx, edits)
}
