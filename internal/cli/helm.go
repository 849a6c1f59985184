package cli

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/support/term"
)

const postRender = "post-render"

func newPostRenderCommand(e *env) *cobra.Command {
	command := (&patchCommand{env: e, inputs: inputFlags{takesEmptyStdin: true}}).command()
	command.Use = postRender + " (--policy=FILE | --set=PROBE.FIELD=VALUE)"
	command.Short = "Run patch as Helm's post-renderer"
	command.Args = cobra.NoArgs
	command.Long = `Run patch as Helm's post-renderer. Helm hides a plugin's messages, so they are
also written to the terminal, and to a log file that holds the last run.`
	command.Example = "  helm upgrade shop ./chart --post-renderer probesmith --post-renderer-args=--policy=policy.yaml"
	hideFlags(command, "write", "diff", "emit", "exclude")
	hideFlags(command, chartFlagNames...)
	command.PreRunE = func(*cobra.Command, []string) error {
		if command.Flags().Changed("diff") || command.Flags().Changed("emit") {
			//nolint:staticcheck // it starts with a name
			return errors.New("Helm would take the output of --diff or --emit for the release's manifests")
		}
		return nil
	}
	command.Flags().String("log", "", "the log `FILE` (default: probesmith/post-render.log in your cache folder)")
	return command
}

// logged also sends messages where Helm cannot hide them. It runs before the flags are parsed, since that may fail too.
func logged(stderr io.Writer, args []string) (w io.Writer, done func()) {
	path := logPath(args)
	var said bytes.Buffer
	return io.MultiWriter(stderr, &said), func() {
		err := os.WriteFile(path, said.Bytes(), 0o600)
		if err != nil {
			said.WriteString("Cannot write the log: " + err.Error() + "\n")
		}
		if !term.IsTerminal(stderr) {
			writeToTerminal(said.Bytes())
		}
	}
}

// logPath returns the value of the last --log, or else a file in the user's cache, whose folder it makes.
func logPath(args []string) (path string) {
	for i, arg := range args {
		if value, isJoined := strings.CutPrefix(arg, "--log="); isJoined {
			path = value
		} else if arg == "--log" && i+1 < len(args) {
			path = args[i+1]
		}
	}
	if path != "" {
		return path
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	folder := filepath.Join(cache, "probesmith")
	_ = os.MkdirAll(folder, 0o700) // writing the log reports a failure
	return filepath.Join(folder, postRender+".log")
}

// writeToTerminal does nothing where there is none, as in CI.
func writeToTerminal(text []byte) {
	terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0)
	if err != nil {
		return
	}
	_, _ = terminal.Write(text)
	_ = terminal.Close()
}
