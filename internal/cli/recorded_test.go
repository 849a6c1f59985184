package cli_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/testkit"
)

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

// recordedKill is when a real kubelet, of Kubernetes 1.34.3, killed a container whose probe never passed.
type recordedKill struct {
	Probe, Failure                                                       string
	InitialDelaySeconds, PeriodSeconds, TimeoutSeconds, FailureThreshold int
	SigtermAt                                                            float64
}

func (k *recordedKill) pod() string {
	const layout = "%sProbe: {grpc: {port: 1}, initialDelaySeconds: %d, periodSeconds: %d, timeoutSeconds: %d, failureThreshold: %d}"
	return podWith(fmt.Sprintf(layout, k.Probe, k.InitialDelaySeconds, k.PeriodSeconds, k.TimeoutSeconds, k.FailureThreshold))
}

func TestEveryRecordedKillFallsInThePredictedWindow(t *testing.T) {
	const lagSeconds = 2
	for _, kill := range records[recordedKill](t, "kubelet-timings.jsonl", 115) {
		timing := testkit.Decode[testkit.Explanation](t, run(t, kill.pod(), "explain", "-o", "json").Stdout).Probes[0].Timing
		window := timing.KillSeconds["failing"]
		if kill.Failure == "hang" {
			window = timing.KillSeconds["hanging"]
		}
		if kill.SigtermAt < max(window[0], timing.SafeStartSeconds) || kill.SigtermAt > window[1]+lagSeconds {
			t.Errorf("%+v is outside %v", kill, window)
		}
	}
}
