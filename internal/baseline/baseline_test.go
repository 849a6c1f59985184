package baseline_test

import (
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/baseline"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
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
	isKnown, gone := baseline.Match(one, two, source.NewRepositoryPaths(t.TempDir()))
	testkit.Equal(t, "known", []bool{true, false}, isKnown)
	testkit.Equal(t, "gone", 0, len(gone))
	_, gone = baseline.Match(two, one, source.NewRepositoryPaths(t.TempDir()))
	testkit.Equal(t, "gone after a repair", two[1:], gone)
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
