package report_test

import (
	"crypto/sha256"
	"encoding/base64"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/support/term"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

// newProbe returns a probe that waits 10 s, and then gives up after four failures that are 10 s apart.
func newProbe(t *testing.T, k engine.Kind) report.Probe {
	t.Helper()
	node, err := document.ParseValue("{grpc: {port: 1}, initialDelaySeconds: 10, failureThreshold: 4}")
	if err != nil {
		t.Fatal(err)
	}
	var container engine.Container
	container.Probes[k] = probeyaml.Reader{}.Read(node)
	schedule, _ := engine.Resolve(nil, &container).After[k].Schedule()
	written := model.Origin{Layer: engine.LayerWritten, File: "f.yaml", Line: 7}
	return report.Probe{
		Kind:     k,
		Handler:  []report.Value{report.NewValue(engine.FieldHandler, "grpc", written)},
		Numbers:  []report.Value{report.NewValue(engine.FieldInitialDelay, "10", written)},
		Schedule: &schedule,
		SetAt:    model.SetAt{Kind: "Deployment", Name: "web", Path: "spec.x"},
	}
}

// newExplanation returns a pod whose container has a probe of each kind given, or else a liveness probe.
func newExplanation(t *testing.T, kinds ...engine.Kind) *report.Explanation {
	t.Helper()
	if kinds == nil {
		kinds = []engine.Kind{engine.Liveness}
	}
	container := report.Container{Name: "app"}
	for _, k := range kinds {
		container.Probes = append(container.Probes, newProbe(t, k))
	}
	pod := report.Pod{Workload: web, Position: source.Position{File: "f.yaml", Line: 1}, Containers: []report.Container{container}}
	return &report.Explanation{Pods: []*report.Pod{&pod}}
}

func firstProbe(e *report.Explanation) *report.Probe { return &e.Pods[0].Containers[0].Probes[0] }

func TestATimelineIsDrawnToScale(t *testing.T) {
	// The first failure comes at 9 to 20 s, and so the fourth at 39 to 50 s. Forty columns stand for 50 s.
	kills := strings.Repeat(".", 7) + strings.Repeat("-", 24) + strings.Repeat("X", 9) + " kills at 39-50 s"
	neverReady := strings.Repeat(".", 7) + strings.Repeat("-", 33) + " never ready"
	heldBack := strings.Repeat("~", 40) + " held back"
	testkit.Contains(t, render(t, newExplanation(t, engine.Liveness, engine.Readiness).Text), "liveness  "+kills, "readiness "+neverReady)
	testkit.Contains(t, render(t, newExplanation(t, engine.Startup, engine.Liveness).Text), "startup   "+kills, "liveness  "+heldBack)
	testkit.Contains(t, render(t, newExplanation(t).HTML),
		`<i class="waits" style="flex:180"></i><i class="fails" style="flex:600"></i><i class="kills" style="flex:220"></i>`)
}

func TestNoTimelineIsDrawnFromWhatIsUnknown(t *testing.T) {
	part := newExplanation(t)
	part.Pods[0].PartBecause = "it is a patch"
	unknownTiming := newExplanation(t)
	firstProbe(unknownTiming).Schedule = nil
	for name, e := range map[string]*report.Explanation{"a part": part, "an unknown timing": unknownTiming} {
		testkit.Equal(t, name, false, strings.Contains(render(t, e.Text), "never turns healthy"))
	}
}

func TestEachOriginHasItsWords(t *testing.T) {
	for want, origin := range map[string]model.Origin{
		"line 7":                    {Layer: engine.LayerWritten, File: "f.yaml", Line: 7},
		"other.yaml:7":              {Layer: engine.LayerWritten, Name: "Shop/s", File: "other.yaml", Line: 7},
		"Shop/s":                    {Layer: engine.LayerWritten, Name: "Shop/s", File: "cluster"},
		"var.delay":                 {Layer: engine.LayerWritten, Expression: "var.delay"},
		"default":                   {Layer: engine.LayerPlatformDefault},
		"default of strimzi":        {Layer: engine.LayerOwnerDefault, Name: "strimzi"},
		"derived from spec.delay":   {Layer: engine.LayerDerived, Name: "spec.delay"},
		"not written here":          {Layer: engine.LayerUnknown},
		"policy p, p.yaml:3":        {Layer: engine.LayerPolicy, Name: "p", File: "p.yaml", Line: 3},
		"policy p, in the cluster":  {Layer: engine.LayerPolicy, Name: "p"},
		"ProbePolicy/p, was absent": {Layer: engine.LayerPolicy, Kind: "ProbePolicy", Name: "p"},
		"--set liveness":            {Layer: engine.LayerPolicy, File: "--set liveness", IsFlag: true},
	} {
		e := newExplanation(t)
		firstProbe(e).Numbers[0] = report.NewValue(engine.FieldInitialDelay, "10", origin)
		testkit.Contains(t, render(t, e.Text), "initialDelaySeconds  10               "+want+"\n")
	}
}

func TestWhereToChangeAProbe(t *testing.T) {
	for want, at := range map[string]model.SetAt{
		"Change it in Shop/s at spec.x\n":               {Path: "spec.x"},
		"Change it in Shop/s at spec.x. Note.":          {Path: "spec.x", Note: "Note."},
		"Change it in Shop/s at one of: spec.x, spec.y": {Candidates: []string{"spec.x", "spec.y"}},
		"It comes from Shop/s. Note.":                   {Note: "Note."},
	} {
		at.Kind = "Shop"
		at.Name = "s"
		e := newExplanation(t)
		firstProbe(e).SetAt = at
		testkit.Contains(t, render(t, e.Text), want)
	}
}

// withEverything has a text in each place that an input can fill.
func withEverything(t *testing.T, text string) *report.Explanation {
	t.Helper()
	e := newExplanation(t)
	p := firstProbe(e)
	p.Handler[0] = report.NewValue(engine.FieldHandler, text, p.Handler[0].Source())
	p.Meaning = []string{text}
	p.Events = []model.Event{{Outcome: "error", Count: 2, Last: "noon", Message: text}}
	p.SetAt.Command = "kubectl patch " + text
	pod := e.Pods[0]
	pod.Notes = []string{text}
	pod.Pods = []string{"web-0", "web-1"}
	pod.Containers[0].Restarts = 3
	pod.Containers = append(pod.Containers, report.Container{Name: text, Sidecar: true})
	pod.Findings = []model.Finding{{Severity: engine.SeverityError, Rule: "r", Container: "app", Probe: "liveness", Message: text}}
	e.CRDs = []report.CRD{{Name: text, Paths: map[string][]string{"v1": {text}}}, {Name: "empty"}}
	e.Unread = unreadIn(hasSettings, text, "v")
	e.Count()
	return e
}

func TestTextAndHTMLSayTheSameThings(t *testing.T) {
	e := withEverything(t, "x")
	for _, text := range []string{render(t, e.Text), render(t, e.HTML)} {
		testkit.Contains(t, text, "Note: x", "3 restarts in 2 pods", "Lately: 2 errors, last at noon", "kubectl patch x",
			"sidecar", "no probes", "v1: x", "It has no probe fields.")
	}
	testkit.Contains(t, render(t, e.Text), "Error: x [r]")
	testkit.Contains(t, render(t, e.HTML), "app, liveness: x <code>r</code>", "<h2>Not read</h2>")
}

func TestNoRestartIsWorthSayingOnlyOfALivePod(t *testing.T) {
	for _, live := range []bool{false, true} {
		e := newExplanation(t)
		e.Pods[0].Pods = []string{"web-0"}
		e.Pods[0].Live = live
		testkit.Equal(t, "says so", live, strings.Contains(render(t, e.Text), "0 restarts in 1 pod"))
	}
}

func TestTextFitsEightyColumnsExceptForACommand(t *testing.T) {
	for line := range strings.Lines(render(t, withEverything(t, strings.Repeat("long世界\x1b ", 30)).Text)) {
		line = strings.TrimSuffix(line, "\n")
		if strings.Contains(line, "\x1b") || (term.Width(line) > 80 && !strings.Contains(line, "kubectl patch")) {
			t.Errorf("this line is too wide, or has an escape code: %q", line)
		}
	}
}

func TestThePageRunsOnlyItsOwnScript(t *testing.T) {
	page := render(t, withEverything(t, "<script>alert(1)</script>").HTML)
	testkit.Equal(t, "scripts", 1, strings.Count(page, "<script>"))
	_, script, _ := strings.Cut(page, "<script>")
	script, _, _ = strings.Cut(script, "</script>")
	hash := sha256.Sum256([]byte(script))
	testkit.Contains(t, page, "script-src 'sha256-"+base64.StdEncoding.EncodeToString(hash[:])+"'")
}

func TestJSONTellsAPartFromAContainerWithoutProbes(t *testing.T) {
	e := newExplanation(t, engine.Liveness, engine.Readiness)
	e.Pods = append(e.Pods,
		&report.Pod{Containers: []report.Container{{Name: "bare"}}},
		&report.Pod{Containers: []report.Container{{Name: "patched"}}, PartBecause: "it is a patch"},
	)
	e.Count()
	text := render(t, e.JSON)
	got := testkit.Decode[struct {
		Probes                         []testkit.Explained
		ContainersWithoutProbes, Parts []struct{ Container string }
		Checked                        model.Checked
	}](t, text)
	testkit.Equal(t, "without probes", []struct{ Container string }{{"bare"}}, got.ContainersWithoutProbes)
	testkit.Equal(t, "parts", []struct{ Container string }{{"patched"}}, got.Parts)
	testkit.Equal(t, "checked", model.Checked{Workloads: 3, Probes: 2}, got.Checked)
	testkit.Equal(t, "source", 7, got.Probes[0].Sources["initialDelaySeconds"].Line)
	testkit.Equal(t, "liveness kills", [2]float64{39, 50}, got.Probes[0].Timing.KillSeconds["failing"])
	testkit.Equal(t, "readiness kills", nil, got.Probes[1].Timing.KillSeconds)
	testkit.Contains(t, text, "leaveServiceSeconds")
}
