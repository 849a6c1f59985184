package cli_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/cli"
	"github.com/probesmith/probesmith/internal/testkit"
)

// run runs a command in this process.
func run(t *testing.T, stdin string, args ...string) testkit.Outcome {
	return runMain(t.Context(), stdin, args...)
}

// runMain is run for a command that the test may interrupt.
func runMain(ctx context.Context, stdin string, args ...string) testkit.Outcome {
	var stdout, stderr strings.Builder
	code := cli.Main(ctx, args, cli.Streams{In: strings.NewReader(stdin), Out: &stdout, Err: &stderr})
	return testkit.Outcome{Stdout: stdout.String(), Stderr: stderr.String(), Code: code}
}

// podWith returns a Pod with a container for each text, which holds more of its fields in flow style.
func podWith(containers ...string) string {
	text := "kind: Pod\nmetadata: {name: p}\nspec:\n  containers:\n"
	for _, fields := range containers {
		text += "  - {name: app, image: app, " + fields + "}\n"
	}
	return text
}

// serve returns the flag that maps port 80 to a new server.
func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return fmt.Sprint("--port=80=", server.Listener.Addr().(*net.TCPAddr).Port)
}
