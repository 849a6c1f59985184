package kustomize

import (
	"cmp"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// unbuilt is the kustomizations that cannot be built. Their files are read by themselves, and it says what a build would do to those.
type unbuilt struct {
	coverage format.Coverage
	// causes holds one for each fault, so that reports put like with like.
	causes map[faultCause]*model.UnreadCause
	// layers returns, by a file's real path, what each build does to it.
	layers func() map[string][]layers
}

func newUnbuilt(s *schedule) *unbuilt {
	u := &unbuilt{causes: map[faultCause]*model.UnreadCause{}}
	for _, b := range s.done {
		if b.fault != nil {
			u.list(b.unread(), b.fault.faultCause)
		}
	}
	built := succeeded(s.done)
	var all []*kustomization
	for _, file := range s.in.Files {
		if s.taken[file.Real] || (file.Walked && s.isStray(file.Real, built)) {
			continue
		}
		k, err := parse(file.File)
		if err != nil {
			// A kustomization in a chart's folder is no part of the chart, so the chart's entry among the unread does not cover it.
			u.coverage.AddUnparsed(&format.File{File: file.File}, err)
			continue
		}
		all = append(all, k)
		if k.inlinePatch.Cause != nil {
			u.coverage.Unread = append(u.coverage.Unread, k.inlinePatch)
		} else if !s.tried[file.Real] && k.patches != nil {
			u.list(model.Unread{Position: source.Position{File: file.Name}, What: "a component"}, notIncluded)
		}
	}
	isRead := func(path string) bool { return s.in.WasOpened(path) && !s.taken[path] }
	u.layers = sync.OnceValue(func() map[string][]layers { return layersByFile(all, componentsOfFailed(s.done), isRead) })
	return u
}

// componentsOfFailed returns those that the failed builds use. Another build may have taken one, or it may lie outside the input.
func componentsOfFailed(builds []*build) (components []*kustomization) {
	used := map[*recipe]bool{}
	for _, b := range builds {
		for _, r := range b.plan.recipes {
			if b.fault != nil && r.isComponent() && b.plan.isInBounds(r.file.path) {
				used[r] = true
			}
		}
	}
	for r := range used {
		file, err := r.file.open()
		if err != nil {
			continue
		}
		if k, err := parse(file); err == nil {
			components = append(components, k)
		}
	}
	return components
}

// unread points at the entry that is at fault, and names the build if that is another file.
func (b *build) unread() model.Unread {
	unread := model.Unread{Position: b.position(), What: b.name(), Named: b.isNamed}
	if at, hasPlace := b.fault.position(); hasPlace {
		unread.Position = at
	}
	if unread.What == unread.Position.File {
		unread.What = "a kustomization"
	}
	return unread
}

// list adds a fault once, however many builds it stops.
func (u *unbuilt) list(unread model.Unread, cause faultCause) {
	if u.causes[cause] == nil {
		u.causes[cause] = &model.UnreadCause{Code: "kustomization", Summary: "a kustomization that " + cause.summary, Hint: cause.hint}
	}
	unread.Cause = u.causes[cause]
	isSame := func(other model.Unread) bool { return other.Position == unread.Position && other.Cause == unread.Cause }
	switch i := slices.IndexFunc(u.coverage.Unread, isSame); {
	case i < 0:
		u.coverage.Unread = append(u.coverage.Unread, unread)
	case unread.Named:
		u.coverage.Unread[i] = unread
	}
}

// BuildsOf implements [format.Builder].
func (u *unbuilt) BuildsOf(pod *model.Pod) (builds []model.Build) {
	for _, l := range u.layers()[source.RealPath(pod.Position.File)] {
		build := model.Build{
			File:    l.top,
			Subject: pod.Subject,
			Lock:    l.lock,
		}
		build.Patches, build.Retargeted = l.patchesOf(cmp.Or(pod.Resource, pod.Workload))
		build.PodLabels = labels.Merge(pod.PodLabels, l.podLabels)
		if l.namespace != "" && !probeyaml.HasPlaceholder(l.namespace) {
			build.Namespace = l.namespace
		}
		builds = append(builds, build)
	}
	return builds
}
