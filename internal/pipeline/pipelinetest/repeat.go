package pipelinetest

import (
	"maps"
	"slices"
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/apply"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// VarFile is the name under which [CheckPatchIsComplete] takes a file as one for --var-file.
const VarFile = "given.tfvars"

// FuzzedSettings are the changes that [CheckPatchIsComplete] chooses from: a value, a new handler, a new probe and a removal.
var FuzzedSettings = [][]string{
	{"liveness.timeoutSeconds=5"},
	{"liveness.httpGet.path=/live", "liveness.httpGet.port=81"},
	{"startup.strategy=AddIfMissing", "startup.from=liveness", "startup.budgetSeconds=100"},
	{"liveness.strategy=Remove", "readiness.atLeast.periodSeconds=20"},
}

// CheckPatchIsComplete patches files that are not on disk. If that edits them, the result
// must be readable, and the same patch must have nothing left to change in it.
func CheckPatchIsComplete(t *testing.T, formats []format.Format, files Files, change uint8) {
	t.Helper()
	settings := FuzzedSettings[int(change)%len(FuzzedSettings)]
	once, result := patched(t, formats, files, settings)
	if result != edited {
		return
	}
	if twice, result := patched(t, formats, once, settings); result == edited || result == unreadable {
		t.Errorf("%v once:\n%v\ntwice (%s):\n%v", settings, once, result, twice)
	}
}

type patchResult string

const (
	unreadable patchResult = "unreadable"
	refused    patchResult = "refused"
	unchanged  patchResult = "unchanged"
	edited     patchResult = "edited"
)

// patched returns the files as a patch leaves them.
func patched(t *testing.T, formats []format.Format, before Files, settings []string) (Files, patchResult) {
	var inputs []*source.File
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if name != VarFile {
			inputs = append(inputs, File(name, before[name]))
		}
	}
	in := pipeline.New(formats, inputs...)
	in.VarFiles = []*source.File{File(VarFile, before[VarFile])}
	units, coverage, _ := pipeline.Visit(in, "", Set(t, settings...).Edit)
	if coverage.Unreadable != nil {
		return nil, unreadable
	}
	var all apply.Edited
	for i := range units {
		all.Add(&units[i])
	}
	shared, err := in.SharedEdits()
	if err != nil || all.Refused() {
		return nil, refused
	}
	edits, err := coverage.Gather(append(all.Edits, shared...))
	if err != nil {
		return nil, refused
	}
	after := maps.Clone(before)
	for _, edit := range edits {
		after[edit.File.Name] = string(edit.Text())
	}
	if maps.Equal(before, after) {
		return after, unchanged
	}
	return after, edited
}
