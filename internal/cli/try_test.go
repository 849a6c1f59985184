package cli_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

// firstOutcome returns that of the first probe in the JSON of try.
func firstOutcome(t *testing.T, out testkit.Outcome) string {
	return testkit.Decode[testkit.Trials](t, out.Stdout).Results[0].Outcome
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
			token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
			http.Error(w, "\x1b[2J"+token+strings.Repeat("x", 9000), http.StatusUnauthorized)
		}
	})
	marker := t.TempDir() + "/ran"
	const withToken = "httpGet: {port: 80, path: /echo, httpHeaders: [{name: Authorization, value: Bearer hunter2}]}"

	for _, tt := range []struct {
		handler, outcome string
		says             []string
	}{
		// No host has this name, so the probe passes only if it goes to --at.
		{"httpGet: {port: 80, host: no..host}", "success", []string{"the kubelet would connect to"}},
		{"httpGet: {port: 80, path: /away}", "warning", []string{"is not followed"}},
		{"httpGet: {port: 80, path: /in}", "success", []string{"looks like a login page"}},
		{"httpGet: {port: 80, scheme: HTTPS}", "failure", []string{"set scheme: HTTP"}},
		{"httpGet: {port: nope}", "error", []string{"never restarts anything"}},
		{"exec: {command: [touch, " + marker + "]}", "skipped", []string{"--exec"}},
		{withToken, "failure", []string{`\\x1b[2J***xxx`, "x…", "has no credentials"}},
	} {
		out := run(t, podWith("livenessProbe: {"+tt.handler+"}"), "try", "--at=127.0.0.1", port, "-o", "json")
		testkit.Equal(t, tt.handler, tt.outcome, firstOutcome(t, out))
		testkit.Equal(t, tt.handler+" fails", tt.outcome == "failure" || tt.outcome == "error", out.Code == 1)
		testkit.Contains(t, out.Stdout, tt.says...)
	}
	_, err := os.Stat(marker)
	testkit.Equal(t, "the command was left alone", true, os.IsNotExist(err))
	testkit.Equal(t, "requests to another server", 0, strays.Load())
}

func TestTryRunsCommandsWhenAsked(t *testing.T) {
	for command, want := range map[string]string{
		`[sh, -c, 'test "$(A)$(B)$$A" = aa']`: "success",
		"[sh, -c, 'exit 3']":                  "failure",
		"[sh, -c, 'sleep 99; true']":          "failure",
		"[/nope]":                             "error",
	} {
		pod := podWith("env: [{name: A, value: a}, {name: B, valueFrom: {}}], livenessProbe: {exec: {command: " + command + "}}")
		testkit.Equal(t, command, want, firstOutcome(t, run(t, pod, "try", "--at=127.0.0.1", "--exec", "-o", "json")))
	}
}

func TestTryRunsProbesSideBySide(t *testing.T) {
	const probes = 200
	var arrived sync.WaitGroup
	arrived.Add(probes)
	// No request is answered before all have come.
	port := serve(t, func(http.ResponseWriter, *http.Request) {
		arrived.Done()
		arrived.Wait()
	})
	pod := podWith(slices.Repeat([]string{"livenessProbe: {httpGet: {port: 80}, timeoutSeconds: 60}"}, probes)...)
	testkit.Contains(t, run(t, pod, "try", "--at=127.0.0.1", port).Stderr, "Tried 200 probes: success 200.")
}

func TestTryFiltersOverridesAndRepeats(t *testing.T) {
	var requests atomic.Int32
	port := serve(t, func(w http.ResponseWriter, r *http.Request) {
		request := requests.Add(1)
		if request == 2 || r.URL.Path != "/new" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	pod := podWith("livenessProbe: {httpGet: {port: 80}}, readinessProbe: {httpGet: {port: 80}}")
	out := run(t, pod, "try", "--at=127.0.0.1", port, "--repeat=5",
		"--workload=pod/p", "-c", "a*", "--probe=readiness", "--set=readiness.httpGet.path=/new")
	testkit.Contains(t, out.Stdout, "readiness: failure", "4 of 5 passed", "Nothing is restarted.")
	testkit.Equal(t, "requests", 5, requests.Load())
}

func TestTryMakesNoAttemptAfterBadUsageOrARefusal(t *testing.T) {
	port := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("an attempt was made") })
	pod := podWith("livenessProbe: {httpGet: {port: 80}}")
	for flags, want := range map[string]struct {
		code int
		says string
	}{
		"":                                {2, "say where to run the probes"},
		"--at=127.0.0.1:80":               {2, "--at takes a host with no port"},
		"--at=127.0.0.1 --port=80":        {2, "--port takes two port numbers"},
		"--at=127.0.0.1 --workload=other": {2, `no workload "other"`},
		"--at=127.0.0.1 --probe=live":     {2, "--probe takes liveness"},
		"--at=127.0.0.1 --probe=startup":  {2, "there is no probe to try"},
		"--at=127.0.0.1 --repeat=0":       {2, "--repeat must be at least 1"},
		"--at=127.0.0.1 --set=startup.timeoutSeconds=5": {1, "Refused: nothing was tried."},
	} {
		out := run(t, pod, append([]string{"try", port}, strings.Fields(flags)...)...)
		testkit.Equal(t, flags, want.code, out.Code)
		testkit.Contains(t, out.Stderr, want.says)
	}
}
