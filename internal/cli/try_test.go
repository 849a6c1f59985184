package cli_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/probesmith/probesmith/internal/cli"
	"github.com/probesmith/probesmith/internal/testkit"
)

func runMain(ctx context.Context, stdin string, args ...string) testkit.Outcome {
	var out, errs strings.Builder
	code := cli.Main(ctx, args, cli.Streams{In: strings.NewReader(stdin), Out: &out, Err: &errs})
	return testkit.Outcome{Stdout: out.String(), Stderr: errs.String(), Code: code}
}

func podWith(containers ...string) string {
	return "kind: Pod\nmetadata: {name: p}\nspec:\n  containers:\n  - {name: app, image: app, " + strings.Join(containers, "}\n  - {name: app, image: app, ") + "}\n"
}

// serve returns the flag that maps port 80 to a new server.
func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return fmt.Sprint("--port=80=", server.Listener.Addr().(*net.TCPAddr).Port)
}

func TestTryDoesNotTrustTheManifest(t *testing.T) {
	var strays atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strays.Add(1) }))
	defer other.Close()
	t.Setenv("HTTP_PROXY", other.URL)
	port := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/away":
			http.Redirect(w, r, strings.Replace(other.URL, "127.0.0.1", "localhost", 1), http.StatusFound)
		case "/in":
			http.Redirect(w, r, "/login", http.StatusFound)
		case "/echo":
			http.Error(w, "\x1b[2J"+r.Header.Get("Authorization")[len("Bearer "):]+strings.Repeat("x", 9000), http.StatusUnauthorized)
		}
	})
	marker := t.TempDir() + "/ran"
	for handler, want := range map[string][]string{
		"httpGet: {port: 80, host: probe.invalid}": {"success", "the kubelet would connect to"},
		"httpGet: {port: 80, path: /away}":         {"warning", "is not followed"},
		"httpGet: {port: 80, path: /in}":           {"success", "looks like a login page"},
		"httpGet: {port: 80, scheme: HTTPS}":       {"failure", "set scheme: HTTP"},
		"httpGet: {port: nope}":                    {"error", "never restarts anything"},
		"exec: {command: [touch, " + marker + "]}": {"skipped", "--exec"},
		"httpGet: {port: 80, path: /echo, httpHeaders: [{name: Authorization, value: Bearer hunter2}]}": {"failure", `\\x1b[2J***xxx`, "x…", "has no credentials"},
	} {
		out := runMain(t.Context(), podWith("livenessProbe: {"+handler+"}"), "try", "--at=127.0.0.1", port, "-o", "json")
		testkit.Equal(t, handler, want[0], testkit.Decode[testkit.Trials](t, out.Stdout).Results[0].Outcome)
		testkit.Equal(t, handler+" fails", want[0] == "failure" || want[0] == "error", out.Code == 1)
		testkit.Contains(t, out.Stdout, want[1:]...)
	}
	_, err := os.Stat(marker)
	testkit.Equal(t, "the command was left alone", true, os.IsNotExist(err))
	testkit.Equal(t, "requests to another server", 0, strays.Load())
}

func TestTryRunsCommandsWhenAsked(t *testing.T) {
	for command, want := range map[string]string{
		`[sh, -c, 'test "$(A)$(B)$$A" = aa']`: "success", "[sh, -c, 'exit 3']": "failure", "[sh, -c, 'sleep 99; true']": "failure", "[/nope]": "error",
	} {
		pod := podWith("env: [{name: A, value: a}, {name: B, valueFrom: {}}], livenessProbe: {exec: {command: " + command + "}}")
		testkit.Equal(t, command, want, testkit.Decode[testkit.Trials](t, runMain(t.Context(), pod, "try", "--at=127.0.0.1", "--exec", "-o", "json").Stdout).Results[0].Outcome)
	}
}

func TestTryRunsProbesSideBySide(t *testing.T) {
	const probes = 200
	var arrived sync.WaitGroup
	arrived.Add(probes)
	// No request is answered before all have come.
	port := serve(t, func(http.ResponseWriter, *http.Request) { arrived.Done(); arrived.Wait() })
	containers := strings.Split(strings.Repeat("|livenessProbe: {httpGet: {port: 80}, timeoutSeconds: 60}", probes), "|")[1:]
	testkit.Contains(t, runMain(t.Context(), podWith(containers...), "try", "--at=127.0.0.1", port).Stderr, "Tried 200 probes: success 200.")
}

func TestTryFiltersOverridesAndRepeats(t *testing.T) {
	var requests atomic.Int32
	port := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == 2 || r.URL.Path != "/new" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	pod := podWith("livenessProbe: {httpGet: {port: 80}}, readinessProbe: {httpGet: {port: 80}}")
	out := runMain(t.Context(), pod, "try", "--at=127.0.0.1", port, "--workload=pod/p", "-c", "a*", "--probe=readiness", "--set=readiness.httpGet.path=/new", "--repeat=5")
	testkit.Contains(t, out.Stdout, "readiness: failure", "4 of 5 passed", "Nothing is restarted.")
	testkit.Equal(t, "requests", 5, requests.Load())
	for _, args := range [][]string{{}, {"--at=127.0.0.1:80"}, {"--at=127.0.0.1", "--port=80"}, {"--at=127.0.0.1", "--workload=other"}, {"--at=127.0.0.1", "--probe=live"}} {
		testkit.Equal(t, fmt.Sprint(args), 2, runMain(t.Context(), pod, append([]string{"try"}, args...)...).Code)
	}
}

func TestTune(t *testing.T) {
	t.Parallel()
	// The program is healthy while the file is there. It writes the ID of a child of its own beside that.
	const program = `trap 'rm -f "$0"; exit' TERM; sleep 999 & echo $! > "$0.pid"; sleep 0.4; touch "$0"; wait`
	file := t.TempDir() + "/healthy"
	pod := podWith("livenessProbe: {exec: {command: [test, -f, " + file + "]}, initialDelaySeconds: 100, timeoutSeconds: 50, failureThreshold: 1}")
	tune := func(ctx context.Context, script string, flags ...string) testkit.Outcome {
		return runMain(ctx, pod, append(append([]string{"tune", "--exec", "--runs=2", "--samples=2"}, flags...), "--", "sh", "-c", script, file)...)
	}
	tuned := func(flags ...string) (startup, liveness testkit.Explained) {
		out := tune(t.Context(), program, flags...)
		testkit.Contains(t, out.Stdout+out.Stderr, "the slowest of 2 starts took", "margin 3x", "CPU limit", "liveness  run 2  #")
		policy := testkit.Write(t, t.TempDir()+"/policy.yaml", out.Stdout)
		rows := testkit.Decode[testkit.Explanation](t, runMain(t.Context(), pod, "explain", "-p", policy, "-o", "json").Stdout).Probes
		return rows[0], rows[1]
	}
	childEnds := func() {
		pid := strings.TrimSpace(testkit.Read(t, file+".pid"))
		testkit.Eventually(t, "the end of the child", func() (string, bool) {
			state := testkit.Try(t, "", "sh", "-c", `kill -0 "$0" && ! grep -qs zombie "/proc/$0/status"`, pid)
			return pid, state.Code != 0
		})
	}

	startup, liveness := tuned()
	testkit.Equal(t, "what was generous stays", [3]float64{100, 50, 3}, [3]float64{startup.Timing.SafeStartSeconds, float64(liveness.Effective.TimeoutSeconds), float64(liveness.Effective.FailureThreshold)})
	childEnds()
	if startup, liveness = tuned("--tighten"); startup.Timing.SafeStartSeconds >= 100 || liveness.Effective.TimeoutSeconds >= 50 {
		t.Errorf("--tighten gives %+v and %+v", startup, liveness)
	}

	fails := func(out testkit.Outcome, code int, reason string) {
		t.Helper()
		testkit.Equal(t, reason, testkit.Outcome{Stderr: out.Stderr, Code: code}, out)
		testkit.Contains(t, out.Stderr, reason)
	}
	fails(tune(t.Context(), "echo no config; exit 7"), 1, "with code 7\n  hint: it must stay in the foreground; its last output was: no config")
	fails(tune(t.Context(), "sleep 999", "--timeout=200ms"), 1, "never turned healthy")
	fails(runMain(t.Context(), pod, "tune", "--", "true"), 2, "none of the container's probes can be run")
	fails(runMain(t.Context(), podWith("livenessProbe: {tcpSocket: {port: 80}}"), "tune", serve(t, http.NotFound), "--", "true"), 1, "port 80 already answers")

	_ = os.Remove(file + ".pid")
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		for text := []byte(nil); len(text) == 0 && ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			text, _ = os.ReadFile(file + ".pid")
		}
		interrupt()
	}()
	fails(tune(ctx, `trap '' TERM; sleep 999 & echo $! > "$0.pid"; wait`), 2, "interrupted")
	childEnds()
}
