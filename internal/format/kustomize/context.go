package kustomize

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Lends implements [format.Taker]. What is outside the builds needs the CRDs in them, and a pod
// from a cluster needs the custom resource that owns it. It gets them as they are written.
func (r *reading) Lends(file *format.File) bool {
	if !r.schedule.taken[file.Real] || file.Patch != nil {
		return false
	}
	return slices.ContainsFunc(r.schedule.store.file(file.Real).sheets(), func(s *sheet) bool {
		return s.span.Kind() == crdKind || r.mayOwn(s)
	})
}

// mayOwn reports whether a sheet is a custom resource of a kind that something with an owner mentions.
func (r *reading) mayOwn(s *sheet) bool {
	mentionsIt := func(text []byte) bool { return s.kind() != "" && bytes.Contains(text, []byte(s.kind())) }
	if !slices.ContainsFunc(r.owned, mentionsIt) {
		return false
	}
	group, _, _ := strings.Cut(document.TextAt(s.root(), "apiVersion"), "/")
	return strings.Contains(group, ".")
}

func (s *schedule) textsWithOwners() (texts [][]byte) {
	for _, file := range s.in.All {
		// A CRD's schema has the word too.
		hasOwner := !s.taken[file.Real] && bytes.Contains(file.Text, []byte("ownerReferences"))
		if hasOwner && !bytes.Contains(file.Text, []byte("openAPIV3Schema")) {
			texts = append(texts, file.Text)
		}
	}
	return texts
}

// definition is a CRD as it is written. It tells an operator's defaults and its version.
type definition struct {
	text *text
	// alone returns a file that has only the CRD, on the same lines.
	alone func() *format.File
}

// definitions finds the CRDs in the input, and in what the builds use beyond it.
func (s *schedule) definitions() map[string][]definition {
	files := map[string]*text{}
	for _, file := range s.in.All {
		if isOnDisk(file) {
			files[file.Real] = s.store.file(file.Real)
		}
	}
	for _, b := range succeeded(s.done) {
		for _, step := range b.plan.steps {
			if step.text != nil && step.patch == nil {
				files[step.text.path] = step.text
			}
		}
	}
	byGroup := map[string][]definition{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if !bytes.Contains(files[path].content(), []byte(crdKind)) {
			continue
		}
		for _, sh := range files[path].sheets() {
			if sh.span.Kind() == crdKind {
				group := groupOf(sh.span.Text())
				byGroup[group] = append(byGroup[group], definition{text: files[path], alone: sync.OnceValue(sh.alone)})
			}
		}
	}
	return byGroup
}

var crdGroup = lazy.Regexp(`\A\n +group: ["']?([\w.-]+)`)

// groupOf returns "" for a CRD whose group cannot be told without parsing it.
func groupOf(crd []byte) string {
	start := bytes.Index(crd, []byte("\n  group: "))
	if start < 0 {
		start = max(bytes.Index(crd, []byte("\n    group: ")), 0)
	}
	if match := crdGroup().FindSubmatch(crd[start:]); match != nil {
		return string(match[1])
	}
	return ""
}

func (s *sheet) alone() *format.File {
	file := s.span.File
	blankLines := bytes.Repeat([]byte("\n"), bytes.Count(file.Text[:s.span.Start], []byte("\n")))
	return &format.File{File: &source.File{Name: file.Name, Text: append(blankLines, s.span.Text()...), Walked: true}}
}

// definitionsFor returns the CRDs that may describe the objects of a build, its own first.
func (r *reading) definitionsFor(b *build) []*format.File {
	groups := map[string]bool{}
	for _, o := range b.objects {
		groups[o.Group()] = true
	}
	delete(groups, "")
	var own, others []*format.File
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		for _, d := range r.definitions[group] {
			if b.plan.files[d.text.path] != nil {
				own = append(own, d.alone())
			} else {
				others = append(others, d.alone())
			}
		}
	}
	return append(own, others...)
}
