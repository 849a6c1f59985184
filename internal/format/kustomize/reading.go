package kustomize

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/assembled"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// reading has a unit for each build that has succeeded.
type reading struct {
	*unbuilt
	schedule  *schedule
	documents documents.Format
	builds    []*build
	// states has an entry for each of those.
	states []state
	// namespaces holds the labels of each that is built. They are nil if two builds disagree.
	namespaces map[string]map[string]string
	// owned holds the texts, outside every build, in which something has an owner.
	owned [][]byte
	// definitions holds the CRDs of the input and of the builds, by their API group.
	definitions map[string][]definition
}

// state is what has come of a build's unit.
type state struct {
	err    error
	unread []model.Unread
	// meant is nil unless the manifests are to change.
	meant []byte
}

func newReading(docs documents.Format, s *schedule) *reading {
	r := &reading{unbuilt: newUnbuilt(s), schedule: s, documents: docs, builds: succeeded(s.done)}
	r.states = make([]state, len(r.builds))
	r.namespaces = map[string]map[string]string{}
	r.owned = s.textsWithOwners()
	r.definitions = s.definitions()
	for _, b := range r.builds {
		for _, o := range b.objects {
			if o.Kind == "Namespace" && o.Group() == "" {
				r.addNamespace(o)
			}
		}
	}
	return r
}

func (r *reading) addNamespace(o *object) {
	root := o.root()
	labels := map[string]string{corev1.LabelMetadataName: o.Name}
	maps.Copy(labels, document.StringMap(document.Get(root, "metadata", "labels")))
	if known, seen := r.namespaces[o.Name]; seen && !maps.Equal(known, labels) {
		labels = nil
	}
	r.namespaces[o.Name] = labels
}

// NamespaceLabels implements [format.NamespaceLister].
func (r *reading) NamespaceLabels(name string) map[string]string { return r.namespaces[name] }

// Takes implements [format.Taker].
func (r *reading) Takes(file *format.File) bool {
	return r.schedule.taken[file.Real] || (file.Walked && r.schedule.isStray(file.Real, r.builds))
}

// Settles implements [format.Taker], for a Flux Kustomization that is in no build itself.
func (r *reading) Settles(unread *model.Unread) bool {
	at := unread.Position
	return slices.ContainsFunc(r.schedule.fluxAsWritten[at.File], func(f writtenFlux) bool {
		return at.Line >= f.position.Line && at.Line <= f.lastLine && r.hasRead(f.fluxKustomization, unread)
	})
}

// hasRead reports whether the build of a Flux Kustomization, or the report of its fault, takes the place of what is unread in it.
func (r *reading) hasRead(f *fluxKustomization, unread *model.Unread) bool {
	b := r.schedule.buildOf(f)
	return b != nil && (b.fault == nil || !unread.Cause.HasSettings)
}

// Sizes implements [format.Reading].
func (r *reading) Sizes() []int {
	sizes := make([]int, len(r.builds))
	for i, b := range r.builds {
		sizes[i] = len(b.manifests)
	}
	return sizes
}

// Unit implements [format.Reading].
func (r *reading) Unit(i int) *format.Unit {
	b, state := r.builds[i], &r.states[i]
	file := &source.File{Name: fmt.Sprintf("%s (build %d)", b.position().File, i+1), Text: b.manifests}
	in := *r.schedule.in
	in.Context = r.definitionsFor(b)
	m, err := assembled.Read(r.documents, &in, file, b)
	if err != nil {
		state.err = err
		return nil
	}
	for j, part := range m.Unit.Parts {
		part.HasOwnSchema = b.plan.hasSchema
		if o := b.find(m.Objects[j].Ref); o != nil {
			r.trim(part, o)
			if slices.ContainsFunc(part.Pods, isPart) {
				m.Unit.Unread = append(m.Unit.Unread, o.containersThatMiss()...)
			}
		}
	}
	m.Adopt()
	if b.flux == nil {
		m.NameInputs(filepath.Dir(b.position().File))
	}
	m.Unit.Assembly = b.position().File
	state.unread = m.Unit.Unread
	m.Unit.Edits = func() ([]source.Edit, error) {
		_, elsewhere, err := m.Edit()
		if meant := m.Meant(); err == nil && !bytes.Equal(meant, b.manifests) {
			state.meant = meant
		}
		return elsewhere, err
	}
	return m.Unit
}

func isPart(pod *model.Pod) bool { return pod.Part != nil }

// trim takes out of an object's unit what another build has read, and the pods of a file that the user has excluded.
// An excluded base is different: its pods are still the overlay's.
func (r *reading) trim(part *format.Unit, o *object) {
	f := o.asFlux()
	part.Unread = slices.DeleteFunc(part.Unread, func(u model.Unread) bool { return r.hasRead(f, &u) })
	if part.Pods == nil || r.schedule.in.OnlyReads {
		return
	}
	if layers := o.layers(); layers != nil && layers[0].by == o.build.plan.top && r.schedule.isExcluded(layers[0].text.path) {
		part.Pods = nil
	}
}

// Edits implements [format.Editor].
func (r *reading) Edits() ([]source.Edit, error) {
	meant := map[*build][]byte{}
	for i, state := range r.states {
		if state.meant != nil && r.schedule.in.Goal == format.EditSources {
			meant[r.builds[i]] = state.meant
		}
	}
	return r.schedule.edits(meant)
}

// Coverage implements [format.Reading]. What several builds leave unread in one place is listed once.
func (r *reading) Coverage() format.Coverage {
	coverage := r.coverage
	coverage.Assemblies = len(r.builds)
	coverage.Unreadable = slices.Clone(coverage.Unreadable)
	coverage.Unread = slices.Concat(coverage.Unread, patchesThatMiss(r.builds))
	type place struct {
		at    source.Position
		cause *model.UnreadCause
	}
	seen := map[place]bool{}
	for _, state := range r.states {
		if state.err != nil {
			coverage.Unreadable = append(coverage.Unreadable, state.err)
		}
		for _, unread := range state.unread {
			if key := (place{unread.Position, unread.Cause}); !seen[key] {
				seen[key] = true
				coverage.Unread = append(coverage.Unread, unread)
			}
		}
	}
	return coverage
}
