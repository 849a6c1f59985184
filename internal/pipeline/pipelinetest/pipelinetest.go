// Package pipelinetest takes small inputs through the pipeline, for the tests of formats and commands.
// It presents what comes out as short lines of text, which a test can list in a table.
package pipelinetest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/apply"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// Files holds the text of each file of a repository, by its path.
type Files map[string]string

// Enter writes the files into a new repository, and makes that the test's working folder.
func (files Files) Enter(t testing.TB) {
	t.Helper()
	t.Chdir(t.TempDir())
	must(t, os.Mkdir(".git", 0o755))
	for path, text := range files {
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(text), 0o644))
	}
}

// Load enters the files and loads some paths, or with none the whole repository.
func (files Files) Load(t testing.TB, formats []format.Format, paths ...string) *pipeline.Input {
	t.Helper()
	files.Enter(t)
	if paths == nil {
		paths = []string{"."}
	}
	return pipeline.Load(formats, paths, strings.NewReader(""), pipeline.Scope{})
}

// File returns a file that is not on disk.
func File(name, text string) *source.File { return &source.File{Name: name, Text: []byte(text)} }

// Read returns the pods of an input, and what was not read.
func Read(t testing.TB, in *pipeline.Input) ([]*model.Pod, *pipeline.Coverage) {
	t.Helper()
	pods, coverage, err := pipeline.Visit(in, "", func(unit *format.Unit) []*model.Pod { return unit.Pods })
	must(t, err)
	return slices.Concat(pods...), coverage
}

// OnlyPod returns the pod of an input that must have just one, and no error.
func OnlyPod(t testing.TB, in *pipeline.Input) *model.Pod {
	t.Helper()
	pods, coverage := Read(t, in)
	if len(pods) != 1 || coverage.Unreadable != nil {
		t.Fatalf("want one pod, and got %v with the errors %v", Workloads(pods), coverage.Unreadable)
	}
	return pods[0]
}

// Set returns an applier for settings as --set takes them. With none it changes nothing.
func Set(t testing.TB, settings ...string) *apply.Applier {
	t.Helper()
	if len(settings) == 0 {
		return apply.New(policy.NewSet(nil, ""), false)
	}
	p, errs := policy.FromFlags(settings, nil)
	must(t, model.Errors(errs).OrNil())
	return apply.New(policy.NewSet([]*policy.Policy{p}, ""), false)
}

// Policies returns an applier for the policies in the text of a file named policy.yaml.
func Policies(t testing.TB, text string) *apply.Applier {
	t.Helper()
	policies, errs := policy.Read(File("policy.yaml", text))
	must(t, model.Errors(errs).OrNil())
	return apply.New(policy.NewSet(policies, ""), false)
}

// Edit returns the new text of each file that an applier changes, and the findings. A refused run changes no file.
func Edit(t testing.TB, in *pipeline.Input, applier *apply.Applier) (Files, []model.Finding) {
	t.Helper()
	units, coverage, err := pipeline.Visit(in, "", applier.Edit)
	must(t, err)
	must(t, model.Errors(coverage.Unreadable).OrNil())
	var all apply.Edited
	for i := range units {
		all.Add(&units[i])
	}
	if !all.Refused() {
		shared, err := in.SharedEdits()
		all.Edits = append(all.Edits, shared...)
		all.Findings = append(all.Findings, model.FindingsFromErrors(err)...)
	}
	all.Findings = append(all.Findings, applier.Finish()...)
	if all.Refused() {
		return nil, all.Findings
	}
	edits, err := coverage.Gather(all.Edits)
	must(t, err)
	changed := Files{}
	for _, edit := range edits {
		if len(edit.Splices) > 0 {
			changed[filepath.ToSlash(edit.File.Name)] = string(edit.Text())
		}
	}
	return changed, all.Findings
}

// Workloads names the workload of each pod, as in "Deployment/shop/web".
func Workloads(pods []*model.Pod) (names []string) {
	for _, pod := range pods {
		names = append(names, pod.String())
	}
	return names
}

// Unread lists what was not read, as in "main.tf:3 module: module.web". One that the user has named ends in " (named)".
func Unread(unread []model.Unread) (lines []string) {
	for _, u := range unread {
		at := source.Position{File: filepath.ToSlash(u.Position.File), Line: u.Position.Line}
		line := fmt.Sprintf("%s %s: %s", at, u.Cause.Code, u.What)
		if u.Named {
			line += " (named)"
		}
		lines = append(lines, line)
	}
	return lines
}

// Findings returns a line for each finding, as in "error locked: MESSAGE / HINT / NOTE".
func Findings(findings []model.Finding) string {
	var text strings.Builder
	for _, f := range findings {
		parts := append([]string{f.Message, f.Hint}, f.Notes...)
		fmt.Fprintf(&text, "%s %s: %s\n", f.Severity, f.Rule, strings.Join(parts, " / "))
	}
	return text.String()
}

// Written spells a probe out, as in "httpGet port=80 timeoutSeconds=5 ?periodSeconds". A "?" marks
// what could not be read, and stands alone if that is the whole probe. An absent probe is "none".
func Written(p *engine.Written) string {
	if p == nil {
		return "none"
	}
	var words []string
	for i := range p.Actions {
		words = append(words, spellAction(&p.Actions[i])...)
	}
	for _, f := range engine.NumberFields() {
		if value, isSet := p.Get(f); isSet {
			words = append(words, fmt.Sprintf("%s=%d", f, value))
		}
	}
	for _, gap := range p.Gaps {
		words = append(words, "?"+gap.Path)
	}
	return strings.Join(words, " ")
}

func spellAction(a *engine.Action) []string {
	words := []string{string(a.Type)}
	if a.Port != nil {
		words = append(words, "port="+a.Port.String())
	}
	for _, f := range []engine.Field{engine.FieldScheme, engine.FieldHost, engine.FieldPath} {
		if text := *a.Text(f); text != nil {
			words = append(words, string(f)+"="+*text)
		}
	}
	for _, header := range a.Headers {
		words = append(words, header.Name+":"+header.Value)
	}
	return append(words, a.Command...)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
