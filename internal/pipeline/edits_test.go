package pipeline_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

// replacing returns an edit that puts some text in the place of the first occurrence of another.
func replacing(file *source.File, old, text string) source.Edit {
	start := bytes.Index(file.Text, []byte(old))
	return source.Edit{File: file, Splices: []source.Splice{{Start: start, End: start + len(old), Text: text}}}
}

// gather returns "name: text" for each file that was read or is edited, or else the error.
func gather(read []*source.File, parts ...source.Edit) []string {
	coverage := pipeline.Coverage{Coverage: format.Coverage{Files: read}}
	edits, err := coverage.Gather(parts)
	if err != nil {
		return []string{err.Error()}
	}
	var texts []string
	for _, edit := range edits {
		texts = append(texts, edit.File.Name+": "+string(edit.Text()))
	}
	return texts
}

func TestGatherMakesOneEditForEachFile(t *testing.T) {
	pipelinetest.Files{"a": "one two", "b": "three", "values": "four five"}.Enter(t)
	a, b := pipelinetest.File("a", "one two"), pipelinetest.File("b", "three")
	read := []*source.File{a, b}
	// A format that opens a file by itself gets another File each time.
	values, valuesAgain := pipelinetest.File("values", "four five"), pipelinetest.File("./values", "four five")
	conflict := []string{"a: several workloads share the same lines of this file, and need different changes to them"}

	for name, tt := range map[string]struct {
		parts []source.Edit
		want  []string
	}{
		"no change":       {[]source.Edit{{File: values}}, []string{"a: one two", "b: three"}},
		"in order":        {[]source.Edit{replacing(a, "one", "1"), replacing(a, "two", "2")}, []string{"a: 1 2", "b: three"}},
		"out of order":    {[]source.Edit{replacing(a, "two", "2"), replacing(a, "one", "1")}, []string{"a: 1 2", "b: three"}},
		"the same, twice": {[]source.Edit{replacing(a, "one", "1"), replacing(a, "one", "1")}, []string{"a: 1 two", "b: three"}},
		"two for a place": {[]source.Edit{replacing(a, "one", "1"), replacing(a, "one", "I")}, conflict},
		"an overlap":      {[]source.Edit{replacing(a, "one t", "1"), replacing(a, "two", "2")}, conflict},
		"in a file that is no input": {
			[]source.Edit{replacing(values, "four", "4"), replacing(valuesAgain, "five", "5")},
			[]string{"a: one two", "b: three", "values: 4 5"},
		},
	} {
		testkit.Equal(t, name, tt.want, gather(read, tt.parts...))
	}
}

func TestPrintWritesTheFormatInWhichSomethingChanges(t *testing.T) {
	yaml1, yaml2 := pipelinetest.File("a.yaml", "a: old # no line end"), pipelinetest.File("b.yaml", "b: old\n")
	hcl1, hcl2 := pipelinetest.File("a.tf", "a = old"), pipelinetest.File("b.tf", "b = old")
	change := func(file *source.File) source.Edit { return replacing(file, "old", "new") }
	in := pipeline.New(formats, hcl1, hcl2, yaml1, yaml2)

	for name, tt := range map[string]struct {
		edits []source.Edit
		want  string
	}{
		"no file":                 {nil, ""},
		"one file, byte for byte": {[]source.Edit{change(yaml1)}, "a: new # no line end"},
		"manifests as a stream":   {[]source.Edit{{File: yaml1}, change(yaml2)}, "a: old # no line end\n---\nb: new\n"},
		"Terraform as one text":   {[]source.Edit{{File: yaml1}, change(hcl1), {File: hcl2}}, "a = new\nb = old\n"},
		"with no change":          {[]source.Edit{{File: hcl1}, {File: yaml2}}, "b: old\n"},
		"a file that is no input": {[]source.Edit{{File: yaml2}, change(pipelinetest.File("c.tf", "c = old"))}, "c = new"},
		"changes in two formats": {
			[]source.Edit{change(hcl1), change(yaml1)},
			"Terraform files and manifests cannot be printed together; use -w or --diff",
		},
	} {
		var out strings.Builder
		err := in.Print(&out, tt.edits)
		if err != nil {
			out.WriteString(err.Error())
		}
		testkit.Equal(t, name, tt.want, out.String())
	}
}
