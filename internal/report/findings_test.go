package report_test

import (
	"errors"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

var web = model.Workload{Kind: "Deployment", Name: "web"}

func render(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func newFinding() model.Finding {
	return model.Finding{
		Rule:      "too-short",
		Severity:  engine.SeverityInfo,
		Message:   "it is too short",
		Hint:      "raise it",
		Position:  source.Position{File: "a b.yaml", Line: 12, Column: 9},
		Excerpt:   source.Excerpt{Before: "    世界: ", Marked: `"1"`, After: " # why", Columns: 3},
		Workload:  web,
		Container: "app",
		Probe:     "liveness",
	}
}

func TestTextUnderlinesThePlace(t *testing.T) {
	full := newFinding()
	full.Fixable = true
	full.Notes = []string{"a note"}
	bare := model.Finding{Severity: engine.SeverityError, Message: "a\x1b[2J\nb"}
	got := render(t, func(w io.Writer) error { return report.Text(w, []model.Finding{full, bare}) })
	want := `a b.yaml:12:9: info: it is too short [too-short]
  12 | 世界: "1" # why
     |       ^^^
  in Deployment/web, container app, liveness
  a note
  hint: raise it
  --fix repairs this

error: a\x1b[2J\nb
`
	testkit.Equal(t, "text", want, got)
}

var (
	hasSettings = &model.UnreadCause{Code: "values", Summary: "settings in values", Hint: "render them", HasSettings: true}
	mayYield    = &model.UnreadCause{Code: "chart", Summary: "a chart"}
)

func unreadIn(cause *model.UnreadCause, what string, files ...string) (unread []model.Unread) {
	for _, file := range files {
		unread = append(unread, model.Unread{Position: source.Position{File: file, Line: 1}, What: what, Cause: cause})
	}
	return unread
}

func TestStrictnessDecidesWhatFailsARun(t *testing.T) {
	for _, tt := range []struct {
		name   string
		unread model.Unread
		// want is for FailNone, FailNamed and FailBlocking.
		want [3]engine.Severity
	}{
		{"what may yield probes", model.Unread{Cause: mayYield}, [3]engine.Severity{"info", "info", "info"}},
		{"settings", model.Unread{Cause: hasSettings}, [3]engine.Severity{"warning", "warning", "error"}},
		{"a named file", model.Unread{Cause: mayYield, Named: true}, [3]engine.Severity{"warning", "error", "error"}},
	} {
		for i, strictness := range []report.Strictness{report.FailNone, report.FailNamed, report.FailBlocking} {
			testkit.Equal(t, tt.name, tt.want[i], strictness.Severity(&tt.unread))
			testkit.Equal(t, tt.name+" fails", tt.want[i] == engine.SeverityError, strictness.Fails([]model.Unread{tt.unread}))
		}
	}
}

func TestUnreadThingsTakeOneLineForEachCause(t *testing.T) {
	for want, unread := range map[string][]model.Unread{
		"info: not read: a chart: a:1\n":                      unreadIn(mayYield, "a chart", "a"),
		"info: not read: a chart: a:1 (Chart/db)\n":           unreadIn(mayYield, "Chart/db", "a"),
		"info: not read: a chart: a:1, b:1\n":                 unreadIn(mayYield, "Chart/db", "a", "b"),
		"info: not read: a chart: a:1, b:1, c:1 and 2 more\n": unreadIn(mayYield, "Chart/db", "a", "b", "c", "d", "e"),
	} {
		testkit.Equal(t, "text", want, render(t, func(w io.Writer) error { return report.UnreadText(w, unread, report.FailBlocking) }))
	}
	failing := report.FailBlocking.Summarize(unreadIn(hasSettings, "Release/db", "a"))
	testkit.Equal(t, "hint", "render them; --allow-unread or --exclude lets the run pass", failing[0].Hint)
}

func newFindings() *report.Findings {
	return &report.Findings{
		List:       []model.Finding{newFinding()},
		Rules:      []model.Rule{{Name: "too-short", Severity: engine.SeverityInfo}},
		Unreadable: []error{source.Errorf(source.Position{File: "c.yaml"}, "broken")},
		Unread:     append(unreadIn(hasSettings, "Release/db", "v"), unreadIn(mayYield, "a chart", "x", "y")...),
		Strictness: report.FailBlocking,
		Checked:    model.Checked{Files: 4},
	}
}

func TestJSONHasOneItemToALine(t *testing.T) {
	findings := newFindings()
	text := render(t, findings.JSON)
	got := testkit.Decode[struct {
		Findings []testkit.Finding
		Unread   []struct{ Blocking bool }
		Checked  model.Checked
	}](t, text)
	want := testkit.Finding{
		Rule:      "too-short",
		Severity:  "info",
		Message:   "it is too short",
		Hint:      "raise it",
		File:      "a b.yaml",
		Line:      12,
		Column:    9,
		Workload:  testkit.Workload(web),
		Container: "app",
		Probe:     "liveness",
	}
	testkit.Equal(t, "findings", []testkit.Finding{want}, got.Findings)
	testkit.Equal(t, "blocking", []struct{ Blocking bool }{{true}, {false}, {false}}, got.Unread)
	testkit.Equal(t, "checked", findings.Checked, got.Checked)
	testkit.Equal(t, "lines that start an item", 4, strings.Count(text, "\n  {"))
}

func TestGitHubAnnotations(t *testing.T) {
	want := `::error title=unreadable::c.yaml: broken
::error file=v,line=1,col=0,endColumn=0,title=unread::Release/db was not read: settings in values. Hint: render them
::notice title=unread::not read: a chart: x:1, y:1
::notice file=a b.yaml,line=12,col=9,endColumn=12,title=too-short::Deployment/web, container app, liveness: it is too short. Hint: raise it
`
	testkit.Equal(t, "commands", want, render(t, newFindings().GitHub))
}

func TestAnInputCannotIssueAWorkflowCommand(t *testing.T) {
	findings := report.Findings{List: []model.Finding{{
		Severity: engine.SeverityError,
		Message:  "100%\n::warning::##[group]",
		Position: source.Position{File: "a,b:c", Line: 1, Column: 1},
	}}}
	want := `::error file=a%2Cb%3Ac,line=1,col=1,endColumn=1,title=::100%25\n::warning::## [group]` + "\n"
	testkit.Equal(t, "command", want, render(t, findings.GitHub))
}

func TestSARIF(t *testing.T) {
	text := render(t, newFindings().SARIF)
	run := testkit.Decode[struct {
		Runs []struct {
			Invocations []struct {
				ExecutionSuccessful        bool
				ToolExecutionNotifications []any
			}
			Results []struct{ RuleID, Level string }
		}
	}](t, text).Runs[0]
	testkit.Equal(t, "successful", false, run.Invocations[0].ExecutionSuccessful)
	testkit.Equal(t, "notifications", 4, len(run.Invocations[0].ToolExecutionNotifications))
	testkit.Equal(t, "results", []struct{ RuleID, Level string }{{"too-short", "note"}}, run.Results)
	testkit.Contains(t, text, `{"uri":"a%20b.yaml"},"region":{"startLine":12,"startColumn":9,"endColumn":12}`)
	testkit.Equal(t, "quotes the source", false, strings.Contains(text, "# why"))
}

func TestSARIFNamesAFileFromTheRootOfItsRepository(t *testing.T) {
	root := source.RealPath(t.TempDir())
	want := map[string]string{
		"ours/in/a.yaml":        `"uri":"in/a.yaml"`,
		"ours/b.yaml":           `"uri":"b.yaml"`,
		"ours/submodule/c.yaml": `"uri":"submodule/c.yaml"`,
		"theirs/d.yaml":         `"uri":"d.yaml"`,
		"outside.yaml":          `"uri":"file:///`,
	}
	for _, file := range append(slices.Collect(maps.Keys(want)), "ours/.git", "ours/submodule/.git", "theirs/.git") {
		testkit.Write(t, filepath.Join(root, file), "")
	}
	t.Chdir(filepath.Join(root, "ours", "in"))
	for file, uri := range want {
		findings := report.Findings{
			List:  []model.Finding{{Position: source.Position{File: "../../" + file}}},
			Paths: source.NewRepositoryPaths(root),
		}
		testkit.Contains(t, render(t, findings.SARIF), uri)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestEveryFormatReturnsAWriteError(t *testing.T) {
	findings := newFindings()
	explanation := newExplanation(t)
	for name, write := range map[string]func(io.Writer) error{
		"findings as JSON":     findings.JSON,
		"findings as SARIF":    findings.SARIF,
		"findings for GitHub":  findings.GitHub,
		"explanation as text":  explanation.Text,
		"explanation as table": explanation.Table,
		"explanation as JSON":  explanation.JSON,
		"explanation as HTML":  explanation.HTML,
	} {
		testkit.Equal(t, name, true, errors.Is(write(fullDisk{}), io.ErrShortWrite))
	}
}

func TestTrials(t *testing.T) {
	latency := &report.Latency{Attempts: 3, Passed: 2, Min: 0.001, Median: 0.002, Max: 1.5, Timeout: 2}
	trials := report.Trials{
		{Workload: web, Pod: "web-0", Container: "app", Probe: "startup", Outcome: "skipped", Message: "exec", Hint: "give --exec"},
		{Workload: web, Pod: "web-0", Container: "app", Probe: "liveness", Outcome: "failure", Message: "status 500", Seconds: 1.5},
	}
	trials[1].Latency = latency
	trials[1].Next = "It is restarted."
	want := `Deployment/web, container app, in pod web-0
  startup: skipped: exec
    hint: give --exec
  liveness: failure in 1.50 s: status 500
    2 of 3 passed, in 1.0 ms to 1.50 s (median 2.0 ms). The slowest took 75%
      of the timeout of 2 s.
    It is restarted.
`
	testkit.Equal(t, "text", want, render(t, trials.Text))

	text := render(t, func(w io.Writer) error { return trials.JSON(w, nil) })
	testkit.Equal(t, "JSON", trials, testkit.Decode[struct{ Results report.Trials }](t, text).Results)
}

func TestDiffsOffATerminalAreExact(t *testing.T) {
	edit := source.Edit{File: &source.File{Name: "f", Text: []byte("\ta\r\n")}, Splices: []source.Splice{{Start: 1, End: 2, Text: "b"}}}
	got := render(t, func(w io.Writer) error { return report.Diffs(w, []source.Edit{edit}) })
	testkit.Equal(t, "diff", "--- f\n+++ f\n@@ -1,1 +1,1 @@\n-\ta\r\n+\tb\r\n", got)
}
