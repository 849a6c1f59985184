package report_test

import (
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/support/term"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

func TestTheOverviewIsRiskiestFirst(t *testing.T) {
	var e report.Explanation
	add := func(name string, k engine.Kind, severities ...engine.Severity) *report.Container {
		pod := newExplanation(t, k).Pods[0]
		pod.Workload = model.Workload{Kind: "Pod", Name: name}
		for _, severity := range severities {
			finding := model.Finding{Severity: severity, Rule: "an-" + string(severity), Container: "app", Probe: k.String()}
			pod.Findings = append(pod.Findings, finding)
		}
		e.Pods = append(e.Pods, pod)
		return &pod.Containers[0]
	}
	add("bare", engine.Liveness).Probes = nil
	add("ready", engine.Readiness, engine.SeverityInfo)
	add("unknown", engine.Liveness).Probes[0].Schedule = nil
	add("starts", engine.Startup)
	add("patient", engine.Liveness).Probes[0].Schedule.Timeout = 5
	add("lives", engine.Liveness)
	add("warned", engine.Readiness, engine.SeverityWarning)
	add("restarted", engine.Liveness).Restarts = 3
	add("broken", engine.Readiness, engine.SeverityWarning, engine.SeverityError)
	want := `WORKLOAD       CONTAINER  PROBE      CHECK  TIMEOUT  START  ACTS IN  RISK
Pod/broken     app        readiness  grpc   1 s      -      30-40 s  E an-error +1
Pod/restarted  app        liveness   grpc   1 s      39 s   30-40 s  3 restarts
Pod/warned     app        readiness  grpc   1 s      -      30-40 s  W an-warning
Pod/lives      app        liveness   grpc   1 s      39 s   30-40 s  -
Pod/patient    app        liveness   grpc   5 s      39 s   30-40 s  -
Pod/starts     app        startup    grpc   1 s      39 s   39-50 s  -
Pod/unknown    app        liveness   grpc   ?        ?      ?        -
Pod/ready      app        readiness  grpc   1 s      -      30-40 s  -
`
	testkit.Equal(t, "table", want, render(t, e.Table))
	page := render(t, e.HTML)
	testkit.Equal(t, "the page's order", true, strings.Index(page, "Pod/broken") < strings.Index(page, "Pod/bare"))
	testkit.Contains(t, page, `<a href="#w8">Pod/broken</a>`, `<section id="w8"><h2>Pod/broken`, "<td>no probes")
}

func TestOnlyTheStartupProbeLimitsTheStart(t *testing.T) {
	testkit.Contains(t, render(t, newExplanation(t, engine.Startup, engine.Liveness).Table), "liveness  grpc   1 s      -  ")
}

func TestTheTableFits120Columns(t *testing.T) {
	for _, long := range []string{strings.Repeat("long世界\x1b ", 30), strings.Repeat("界", 20), strings.Repeat("e\u0301", 200)} {
		e := withEverything(t, long)
		e.Pods[0].Workload.Name = long + "-end"
		e.Pods[0].Containers[0].Name = long
		e.Pods[0].Findings[0].Rule = strings.Repeat("rule", 10)
		*firstProbe(e).Schedule = engine.Schedule{Period: 1<<31 - 1, Failures: 1<<31 - 1, Timeout: 1<<31 - 1}
		table := render(t, e.Table)
		testkit.Contains(t, table, "-end ", " E ")
		for line := range strings.Lines(table) {
			if strings.Contains(line, "\x1b") || term.Width(strings.TrimSuffix(line, "\n")) > 120 {
				t.Errorf("this line is too wide, or has an escape code: %q", line)
			}
		}
	}
}
