package cli_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/cli"
	"github.com/probesmith/probesmith/internal/testkit"
)

// run runs a command in this process.
func run(t *testing.T, stdin string, args ...string) testkit.Outcome {
	var stdout, stderr strings.Builder
	code := cli.Main(t.Context(), args, cli.Streams{In: strings.NewReader(stdin), Out: &stdout, Err: &stderr})
	return testkit.Outcome{Stdout: stdout.String(), Stderr: stderr.String(), Code: code}
}

func records[T any](t *testing.T, name string, want int) []T {
	var all []T
	for line := range strings.Lines(testkit.Read(t, "testdata/recorded/"+name)) {
		all = append(all, testkit.Decode[T](t, line))
	}
	if len(all) != want {
		t.Fatalf("%s has %d records, want %d", name, len(all), want)
	}
	return all
}

// The records are a real API server's answers, of Kubernetes 1.34.3.
func TestLintAndExplainAgreeWithTheRecordedAPIServer(t *testing.T) {
	for _, record := range records[struct {
		Name, Message string
		Input         json.RawMessage
		Accepted      bool
		Probes        map[string]map[string]corev1.Probe
	}](t, "apiserver-cases.jsonl", 205) {
		findings := testkit.Decode[testkit.Findings](t, run(t, string(record.Input), "lint", "-o", "json").Stdout)
		if rejected := len(findings.Rejected()) > 0; rejected == record.Accepted {
			t.Errorf("%s: rejected = %v, and the server said %q\n%+v", record.Name, rejected, record.Message, findings)
		}
		if !record.Accepted {
			continue
		}
		explained := testkit.Decode[testkit.Explanation](t, run(t, string(record.Input), "explain", "-o", "json").Stdout)
		for _, row := range explained.Probes {
			testkit.Equal(t, record.Name, record.Probes[row.Container][row.Probe+"Probe"], row.Effective)
			delete(record.Probes[row.Container], row.Probe+"Probe")
		}
		for _, left := range record.Probes {
			if len(left) > 0 {
				t.Errorf("%s: not explained: %v", record.Name, left)
			}
		}
	}
}

// The records are kills by a real kubelet, of Kubernetes 1.34.3.
func TestEveryRecordedKillFallsInThePredictedWindow(t *testing.T) {
	const lag = 2
	for _, kill := range records[struct {
		Probe, Failure                                                       string
		InitialDelaySeconds, PeriodSeconds, TimeoutSeconds, FailureThreshold int
		SigtermAt                                                            float64
	}](t, "kubelet-timings.jsonl", 115) {
		pod := fmt.Sprintf("{kind: Pod, spec: {containers: [{name: a, image: a, %sProbe: {grpc: {port: 1}, initialDelaySeconds: %d, periodSeconds: %d, timeoutSeconds: %d, failureThreshold: %d}}]}}",
			kill.Probe, kill.InitialDelaySeconds, kill.PeriodSeconds, kill.TimeoutSeconds, kill.FailureThreshold)
		timing := testkit.Decode[testkit.Explanation](t, run(t, pod, "explain", "-o", "json").Stdout).Probes[0].Timing
		window := timing.KillSeconds["failing"]
		if kill.Failure == "hang" {
			window = timing.KillSeconds["hanging"]
		}
		if kill.SigtermAt < max(window[0], timing.SafeStartSeconds) || kill.SigtermAt > window[1]+lag {
			t.Errorf("%+v is outside %v", kill, window)
		}
	}
}
