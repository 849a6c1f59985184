package kustomize

import (
	"path/filepath"
	"slices"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// mostFluxBuilds bounds the builds that come out of others, which could each yield new ones without end.
const mostFluxBuilds = 10_000

// schedule chooses what to build, and builds it.
type schedule struct {
	in    *format.Input
	store *store
	// done has each build after the one that it comes out of.
	done []*build
	// tried holds the real paths of the files that some build uses, and taken those of the builds that have succeeded.
	tried, taken map[string]bool
	// fluxBuilds holds the build of each Flux Kustomization by its key.
	fluxBuilds map[string]*build
	// fluxAsWritten holds the Flux Kustomizations in the files of the input, by the name of the file.
	fluxAsWritten map[string][]writtenFlux
	// outsiders holds, by a repository's root, the builds that it has beside the input. They are planned on demand.
	outsiders map[string][]*build
	// variableSourcesByFolder is nil until one of those has a substituteFrom.
	variableSourcesByFolder map[string]variableSources
}

// writtenFlux is a Flux Kustomization as it stands in a file.
type writtenFlux struct {
	*fluxKustomization
	lastLine int
}

func newSchedule(in *format.Input) *schedule {
	return &schedule{
		in:            in,
		store:         newStore(in.All),
		tried:         map[string]bool{},
		taken:         map[string]bool{},
		fluxBuilds:    map[string]*build{},
		fluxAsWritten: map[string][]writtenFlux{},
		outsiders:     map[string][]*build{},
	}
}

// buildAll builds what nothing includes, and then what that has left out. So a Flux Kustomization
// is built as its parent's build has it, or else as it is written.
func (s *schedule) buildAll() {
	candidates := s.candidates()
	isLeftOut := func(b *build) bool { return !b.isNamed && s.isStray(b.definedIn(), candidates) }
	waiting := slices.DeleteFunc(slices.Clone(candidates), isLeftOut)
	for len(waiting) > 0 {
		next := outermost(waiting)
		waiting = slices.DeleteFunc(waiting, func(b *build) bool { return slices.Contains(next, b) })
		for len(next) > 0 {
			next = s.run(next)
		}
		waiting = slices.DeleteFunc(waiting, s.isReached)
	}
}

// candidates plans a build for each kustomization and each Flux Kustomization in the input.
func (s *schedule) candidates() (all []*build) {
	for _, file := range s.in.All {
		if !mayDefineBuild(file) {
			continue
		}
		for _, b := range s.buildsIn(file.Real, file.Name) {
			b.isNamed = !file.Walked
			all = append(all, b)
			if f := b.flux; f != nil {
				span := f.sheet.span
				written := writtenFlux{fluxKustomization: f, lastLine: span.File.Position(span.End - 1).Line}
				s.fluxAsWritten[f.position.File] = append(s.fluxAsWritten[f.position.File], written)
			}
		}
	}
	return all
}

// buildsIn takes a file by its real path, and by one that may be a link.
func (s *schedule) buildsIn(path, link string) (all []*build) {
	if isKustomization(link) {
		r := s.store.recipeIn(source.RealPath(filepath.Dir(link)))
		if r == nil || r.isComponent() {
			return nil
		}
		return []*build{newBuild(s.store, r)}
	}
	for _, f := range fluxIn(s.store.file(path)) {
		f.spec.PostBuild.load(f.Namespace, s.variableSourcesBeside(path))
		if repository := f.repositoryIn(s.in); repository != "" {
			all = append(all, newFluxBuild(s.store, f, repository))
		}
	}
	return all
}

// definedIn returns the real path of the file that defines the build.
func (b *build) definedIn() string {
	if b.flux != nil {
		return b.flux.file
	}
	return b.plan.top.file.path
}

func (b *build) includes(other *build) bool {
	return b != other && b.plan.files[other.definedIn()] != nil
}

func (s *schedule) isReached(b *build) bool {
	if b.flux != nil {
		return s.taken[b.definedIn()]
	}
	// An overlay that the user names is applied by itself too, though another builds on it. Flux's build of it knows more.
	isInFluxBuild := func(other *build) bool { return other.flux != nil && other.includes(b) }
	if b.isNamed && b.isOverlay() && !slices.ContainsFunc(s.done, isInFluxBuild) {
		return false
	}
	return s.tried[b.definedIn()]
}

// isOverlay reports whether the build has a base outside its own folder.
func (b *build) isOverlay() bool {
	for folder, r := range b.plan.recipes {
		if !r.isComponent() && !source.IsWithin(folder, b.plan.top.folder) {
			return true
		}
	}
	return false
}

// outermost returns the builds that no other includes. Of two that include each other,
// a Flux Kustomization wins, as the one that Flux's bootstrap writes must.
func outermost(builds []*build) (free []*build) {
	users := map[string][]*build{}
	for _, b := range builds {
		for path := range b.plan.files {
			users[path] = append(users[path], b)
		}
	}
	for _, b := range builds {
		isAbove := func(other *build) bool {
			return other.includes(b) && (!b.includes(other) || (b.flux == nil && other.flux != nil))
		}
		if !slices.ContainsFunc(users[b.definedIn()], isAbove) {
			free = append(free, b)
		}
	}
	if free == nil {
		return []*build{builds[0]}
	}
	return free
}

// run returns the builds of the Flux Kustomizations that come out of these.
func (s *schedule) run(builds []*build) (next []*build) {
	builds = slices.DeleteFunc(builds, func(b *build) bool { return !s.admit(b) })
	ways := []serving{{stamped: true}, {}}
	if s.in.OnlyReads {
		ways = slices.Insert(ways, 0, serving{stamped: true, slim: true})
	}
	runAll(builds, func(b *build) { b.run(ways...) })
	s.done = append(s.done, builds...)
	for _, b := range builds {
		for path := range b.plan.files {
			s.tried[path] = true
			s.taken[path] = s.taken[path] || b.fault == nil
		}
		next = append(next, s.childrenOf(b)...)
	}
	return next
}

// admit notes the build of a Flux Kustomization, and is false if there is one like it.
func (s *schedule) admit(b *build) bool {
	if b.flux == nil {
		return true
	}
	key := b.flux.key()
	if s.fluxBuilds[key] != nil || len(s.fluxBuilds) >= mostFluxBuilds {
		return false
	}
	s.fluxBuilds[key] = b
	for above := b.parent(); above != nil; above = above.parent() {
		if above.flux != nil && above.flux.Name == b.flux.Name && above.plan.top.folder == b.plan.top.folder {
			s.fluxBuilds[key] = above // it includes itself
			return false
		}
	}
	return true
}

func (s *schedule) childrenOf(b *build) (children []*build) {
	for _, o := range b.objects {
		f := o.asFlux()
		if f == nil || s.isExcluded(f.file) {
			continue
		}
		if repository := f.repositoryIn(s.in); repository != "" {
			children = append(children, newFluxBuild(s.store, f, repository))
		}
	}
	return children
}

// buildOf returns the build that a Flux Kustomization has led to, or nil.
func (s *schedule) buildOf(f *fluxKustomization) *build {
	if f == nil {
		return nil
	}
	return s.fluxBuilds[f.key()]
}

// isStray reports whether a run that prints leaves out a file, because it lies in the folder of a named build, which says what is applied.
func (s *schedule) isStray(path string, builds []*build) bool {
	return s.in.Prints && slices.ContainsFunc(builds, func(b *build) bool {
		return b.isNamed && b.flux == nil && source.IsWithin(path, b.plan.top.folder)
	})
}

// isExcluded reports whether the user has kept a file under the paths given from a run that edits.
func (s *schedule) isExcluded(path string) bool {
	return !s.in.OnlyReads && s.in.MayEdit(path) && !s.in.WasOpened(path)
}
