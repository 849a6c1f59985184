package baseline_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/baseline"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

func findingAt(line int) model.Finding {
	return model.Finding{
		Rule:      "invalid-value",
		Message:   "the port is wrong",
		Position:  source.Position{File: "apps/web.yaml", Line: line},
		Workload:  model.Workload{Kind: "Deployment", Namespace: "shop", Name: "web"},
		Container: "app",
		Probe:     "liveness",
		Field:     "httpGet.port",
	}
}

func identify(findings ...model.Finding) (entries []baseline.Entry) {
	identifier := baseline.NewIdentifier(nil)
	for _, f := range findings {
		entries = append(entries, identifier.Identify(&f, f.Position.File))
	}
	return entries
}

// firstRelease is a baseline as it has been stored. Every later release must read it, and give the same fingerprint.
const firstRelease = `{"apiVersion": "probesmith.dev/v1alpha1", "kind": "Baseline", "findings": [
  {"file":"apps/web.yaml","workload":{"kind":"Deployment","namespace":"shop","name":"web"},"container":"app","probe":"liveness",` +
	`"field":"httpGet.port","rule":"invalid-value","fingerprint":"f8447cbc45eded60c87141e6"}
]}
`

func TestTheStoredFormatStays(t *testing.T) {
	entries := identify(findingAt(7))
	text, count, err := baseline.Text(append(entries, entries...))
	testkit.Equal(t, "error", nil, err)
	testkit.Equal(t, "count", 1, count)
	testkit.Equal(t, "text", firstRelease, string(text))
	read, err := baseline.Read(&source.File{Text: []byte(firstRelease)})
	testkit.Equal(t, "error", nil, err)
	testkit.Equal(t, "entries", entries, read)
}

func TestAFingerprintDependsOnWhatIsWrongAndNotOnItsLineOrItsWords(t *testing.T) {
	want := identify(findingAt(7))[0].Fingerprint
	for name, tt := range map[string]struct {
		change func(*model.Finding)
		isSame bool
	}{
		"line":      {func(f *model.Finding) { f.Position.Line = 70 }, true},
		"message":   {func(f *model.Finding) { f.Message = "other" }, true},
		"severity":  {func(f *model.Finding) { f.Severity = "info" }, true},
		"rule":      {func(f *model.Finding) { f.Rule = "other" }, false},
		"file":      {func(f *model.Finding) { f.Position.File = "other" }, false},
		"namespace": {func(f *model.Finding) { f.Workload.Namespace = "other" }, false},
		"container": {func(f *model.Finding) { f.Container = "other" }, false},
		"probe":     {func(f *model.Finding) { f.Probe = "other" }, false},
		"field":     {func(f *model.Finding) { f.Field = "other" }, false},
		"policy":    {func(f *model.Finding) { f.Policy = "other" }, false},
	} {
		f := findingAt(7)
		tt.change(&f)
		testkit.Equal(t, name, tt.isSame, identify(f)[0].Fingerprint == want)
	}
}

func TestASecondFindingOfTheSameKindIsNew(t *testing.T) {
	one, two := identify(findingAt(7)), identify(findingAt(9), findingAt(30))
	matches, gone := baseline.Match(one, two, source.NewRepositoryPaths(t.TempDir()))
	testkit.Equal(t, "matches", []*baseline.Entry{&one[0], nil}, matches)
	testkit.Equal(t, "gone", 0, len(gone))
	_, gone = baseline.Match(two, one, source.NewRepositoryPaths(t.TempDir()))
	testkit.Equal(t, "gone after a repair", two[1:], gone)
}

func TestAnEntryDoesNotCoverAProbeThatMovesFurtherFromItsPolicy(t *testing.T) {
	unmet := func(field engine.Field, actual, wanted int64) *model.Finding {
		f := findingAt(7)
		f.Policy = "minimum"
		f.Shortfalls = []model.Shortfall{{Field: field, Actual: actual, Wanted: wanted}}
		return &f
	}
	recorded := identify(*unmet(engine.FieldTimeout, 3, 5))[0]
	for name, tt := range map[string]struct {
		now  *model.Finding
		want string
	}{
		"the same":          {unmet(engine.FieldTimeout, 3, 5), ""},
		"nearer":            {unmet(engine.FieldTimeout, 4, 5), ""},
		"a stricter policy": {unmet(engine.FieldTimeout, 3, 9), ""},
		"further":           {unmet(engine.FieldTimeout, 2, 5), "the baseline accepts timeoutSeconds 3, and 2 is further from the policy"},
		"far beyond":        {unmet(engine.FieldTimeout, 8, 5), "the baseline accepts timeoutSeconds 3, and 8 is further from the policy"},
		"another field":     {unmet(engine.FieldHandler, 0, 0), "the baseline has this finding, but not for handler"},
	} {
		testkit.Equal(t, name, tt.want, recorded.Worsened(tt.now))
		testkit.Equal(t, name+": fingerprint", recorded.Fingerprint, identify(*tt.now)[0].Fingerprint)
	}
}

// FuzzBaseline checks that a baseline is either refused at a line, or is written again with the same findings.
func FuzzBaseline(f *testing.F) {
	f.Add(firstRelease)
	f.Add(strings.Replace(firstRelease, `"rule"`, `"policy":"p","assembled":true,"unmet":{"periodSeconds":1,"handler":0},"rule"`, 1))
	paths := source.NewRepositoryPaths(f.TempDir())
	f.Fuzz(func(t *testing.T, text string) {
		entries, err := baseline.Read(&source.File{Text: []byte(text)})
		if err != nil {
			testkit.Equal(t, "the error has a line", true, model.FindingFromError(err).Position.Line > 0)
			return
		}
		written, count, err := baseline.Text(entries)
		testkit.Equal(t, "the error in writing", nil, err)
		again, err := baseline.Read(&source.File{Text: written})
		testkit.Equal(t, "the error in reading what was written", nil, err)
		testkit.Equal(t, "the count", count, len(again))
		matches, gone := baseline.Match(again, entries, paths)
		testkit.Equal(t, "a finding was lost", false, slices.Contains(matches, nil))
		testkit.Equal(t, "the findings that were added", 0, len(gone))
		rewritten, _, _ := baseline.Text(again)
		testkit.Equal(t, "the text of a second run", string(written), string(rewritten))
	})
}

func TestAFaultIsAnErrorAtItsLine(t *testing.T) {
	for _, tt := range []struct{ old, wrong, want string }{
		{"v1alpha1", "v2", `b.json:1:2: apiVersion is "probesmith.dev/v2", and this release reads`},
		{"Baseline", "Pod", "b.json:1:43: this file is not a baseline"},
		{"\n]}", ",\n]}", "a baseline must be valid JSON"},
		{`"probe"`, `"prob"`, `b.json:2:110: a baseline has no field "prob"`},
		{`"app",`, "7,", "b.json:2:104: this value has the wrong type"},
		{`"rule":"invalid-value",`, "", "b.json:2:"},
		{`"fingerprint":"`, `"fingerprint":"x`, "a finding needs its rule and its fingerprint"},
		{firstRelease, "", "b.json:1:1: a baseline must be valid JSON"},
	} {
		_, err := baseline.Read(&source.File{Name: "b.json", Text: []byte(strings.Replace(firstRelease, tt.old, tt.wrong, 1))})
		if err == nil {
			t.Fatalf("%q passes", tt.wrong)
		}
		testkit.Contains(t, err.Error(), tt.want)
	}
}
