package diagnose_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/probesmith/probesmith/internal/command/diagnose"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/report"
)

// FuzzDump checks that any dump gives a known cause with evidence and advice, output that is safe to print, and valid policies.
func FuzzDump(f *testing.F) {
	for _, name := range slices.Sorted(maps.Keys(scenes)) {
		f.Add(scenes[name].dump)
	}
	f.Fuzz(func(t *testing.T, dump string) {
		observed, err := diagnose.Observe(load(t, dump), func() []model.PodEvent { return nil })
		if err == nil {
			checkResult(t, diagnose.Diagnose(observed, observed.Newest, time.Hour))
		}
	})
}

// FuzzEvents keeps the dump well formed, and varies the kubelet's messages, the probes and the times.
func FuzzEvents(f *testing.F) {
	const kill = "Container app failed liveness probe, will be restarted"
	for i, output := range []string{refused, timedOut, notFound, "sh: curl: not found", `strconv.Atoi: parsing "http"`, "malformed HTTP"} {
		f.Add("Liveness probe failed: "+output, kill, uint8(i), uint8(25), uint8(125), uint8(0))
		f.Add("Readiness probe errored: "+output, "", uint8(i+8), uint8(0), uint8(90), uint8(137))
	}
	const startup = "startupProbe: {grpc: {port: 9000}}, "
	probes := []string{liveness, execProbe, liveness + readiness, startup + liveness, startup + readiness, startup, readiness}
	f.Fuzz(func(t *testing.T, failure, killing string, whichProbes, length, second, exitCode uint8) {
		p := pod{probes: probes[int(whichProbes)%len(probes)], status: running(100, exitCode == 0), readySince: int(second) % 2 * 150}
		if length > 0 {
			p.status = looping(100, 100+int(length), int(exitCode))
		}
		events := []model.PodEvent{
			{Reason: "Unhealthy", Message: failure, Count: 3, IsWarning: true, First: moment(105), Last: moment(int(second))},
			{Reason: "Killing", Message: killing, Count: 1, First: moment(int(second)), Last: moment(int(second))},
		}
		for i := range events {
			events[i].Namespace = "shop"
			events[i].Pod = "web-1"
			events[i].Container = "app"
		}
		observed, err := diagnose.Observe(load(t, p.String()), func() []model.PodEvent { return events })
		if err != nil {
			t.Fatal(err)
		}
		result := diagnose.Diagnose(observed, moment(400), time.Hour)
		checkResult(t, result)
		if policies, count := result.Policies(); count > 0 {
			checkRemedies(t, p.String(), policies)
		}
	})
}

func checkResult(t *testing.T, result *diagnose.Result) {
	t.Helper()
	for _, d := range result.List {
		if !slices.Contains(report.Causes, d.Cause) || len(d.Evidence) == 0 || d.Advice == "" {
			t.Errorf("the diagnosis is incomplete: %+v", d)
		}
	}
	var text, asJSON strings.Builder
	for _, err := range []error{result.Text(&text), result.Fleet(&text), result.JSON(&asJSON)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	policies, count := result.Policies()
	if strings.ContainsAny(text.String()+policies, "\x00\x1b\r") || !json.Valid([]byte(asJSON.String())) {
		t.Errorf("the output is not safe: %q\n%q\n%q", text.String(), policies, asJSON.String())
	}
	if count > 0 {
		pipelinetest.Policies(t, policies)
	}
}
