package terraform_test

import (
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/apply"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

// FuzzAnEditThatIsMadeIsComplete checks that the same patch has nothing left to change in what it has written.
func FuzzAnEditThatIsMadeIsComplete(f *testing.F) {
	for _, expression := range []string{"var.t", "try(local.a.t, 1)", "one([for n in [2] : n])", `lookup(merge(local.a, {}), "t", 2)`} {
		f.Add(shopTaking(expression)+timeoutVariable+"locals {\n  a = { b = 1 }\n}\n", false)
	}
	f.Add(testkit.Read(f, "testdata/patch-action/main.tf"), false)
	f.Add(testkit.Read(f, "testdata/dynamic-switch/main.tf"), false)
	f.Add(`{"locals": {"t": 2}, "resource": {"azurerm_container_app": {"a": {"template": {"container":
  {"liveness_probe": {"transport": "TCP", "port": 1, "timeout": "${local.t}"}}}}}}}`, true)
	f.Fuzz(func(t *testing.T, text string, isJSON bool) {
		name := "absent/main.tf"
		if isJSON {
			name += ".json"
		}
		edited, isEdited := patched(t, pipelinetest.File(name, text))
		if !isEdited {
			return
		}
		if again, isEdited := patched(t, pipelinetest.File(name, edited)); isEdited {
			t.Errorf("once:\n%s\ntwice:\n%s", edited, again)
		}
	})
}

// patched is false if a file is unreadable, is refused or needs no change.
func patched(t *testing.T, file *source.File) (string, bool) {
	in := pipeline.New([]format.Format{formats[1]}, file)
	units, coverage, _ := pipeline.Visit(in, "", pipelinetest.Set(t, "liveness.timeoutSeconds=5").Edit)
	var all apply.Edited
	for i := range units {
		all.Add(&units[i])
	}
	shared, err := in.SharedEdits()
	if err != nil || all.Refused() || coverage.Unreadable != nil {
		return "", false
	}
	edits, err := coverage.Gather(append(all.Edits, shared...))
	if err != nil {
		return "", false
	}
	return string(edits[0].Text()), len(edits[0].Splices) > 0
}
