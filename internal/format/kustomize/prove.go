package kustomize

import (
	"crypto/sha256"
	"maps"
	"slices"

	"github.com/probesmith/probesmith/internal/format/assembled"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// proof is a build from edited files. It is kept for the next attempt, in which those may be the same.
type proof struct {
	inputs string
	*build
}

// prove builds again, from the files as they would be written, all that the edits bear on.
func (e *editor) prove(edits map[string]source.Edit) (failures []failure) {
	edited := e.store.with(edits)
	// again leads from each build to the new one, or to itself if nothing bears on it.
	again := map[*build]*build{}
	for waiting := succeeded(e.done); len(waiting) > 0 && failures == nil; {
		// A Flux Kustomization is taken from the new build of its parent, which may patch it.
		var ready, later, toRun []*build
		for _, b := range waiting {
			if b.parent() == nil || again[b.parent()] != nil {
				ready = append(ready, b)
			} else {
				later = append(later, b)
			}
		}
		for _, b := range ready {
			rebuilt, isNew := e.planAgain(b, again[b.parent()], edited, edits)
			again[b] = rebuilt
			if isNew {
				toRun = append(toRun, rebuilt)
			}
		}
		runAll(toRun, func(b *build) { b.run(serving{}) })
		for _, b := range ready {
			failures = append(failures, e.compare(b, again[b])...)
		}
		waiting = later
	}
	if failures != nil {
		return failures
	}
	return e.proveOutsiders(again, edited, edits)
}

// planAgain returns b itself if the edits do not bear on it, and says whether the result has yet to be run.
func (e *editor) planAgain(b, newParent *build, edited *store, edits map[string]source.Edit) (_ *build, isNew bool) {
	inputs := editsIn(b, edits)
	var flux *fluxKustomization
	if b.flux != nil {
		flux = b.flux.again(newParent, edited)
		if flux == nil {
			return &build{fault: &fault{faultCause: missing("no Flux Kustomization")}}, false
		}
		if spec := flux.spec.String(); spec != b.flux.spec.String() {
			inputs += spec
		}
	}
	if inputs == "" {
		return b, false
	}
	if earlier := e.proofs[b]; earlier.inputs == inputs {
		return earlier.build, false
	}
	var rebuilt *build
	if flux != nil {
		rebuilt = newFluxBuild(edited, flux, b.plan.bounds)
	} else {
		rebuilt = newBuild(edited, edited.recipeIn(b.plan.top.folder))
	}
	e.proofs[b] = proof{inputs: inputs, build: rebuilt}
	return rebuilt, true
}

// editsIn returns a digest of the edited files that a build uses, or "" if it uses none.
func editsIn(b *build, edits map[string]source.Edit) (digest string) {
	for _, path := range slices.Sorted(maps.Keys(b.plan.files)) {
		if edit, isEdited := edits[path]; isEdited {
			sum := sha256.Sum256(edit.Text())
			digest += path + string(sum[:])
		}
	}
	return digest
}

// again returns the Flux Kustomization as it is after the edits, or nil if it is gone.
func (f *fluxKustomization) again(newParent *build, edited *store) *fluxKustomization {
	var content []byte
	if f.object == nil {
		content = edited.file(f.file).sheets()[slices.Index(f.sheet.text.sheets(), f.sheet)].span.Text()
	} else if o := newParent.find(f.object.Ref); o != nil {
		content = o.content
	}
	alone := edited.newText(func() (*source.File, error) { return &source.File{Text: content}, nil })
	if found := fluxIn(alone); len(found) == 1 {
		found[0].spec.PostBuild.Loaded = f.spec.PostBuild.Loaded
		return found[0]
	}
	return nil
}

// compare returns how the new build differs from what was meant for b.
func (e *editor) compare(b, rebuilt *build) (failures []failure) {
	meant := e.meant[b]
	if meant == nil && rebuilt == b {
		return nil
	}
	if meant == nil {
		meant = b.manifests
	}
	if rebuilt.fault != nil {
		return []failure{e.broken(b, rebuilt)}
	}
	if o := b.gainedVariable(rebuilt); o != nil {
		return []failure{{suspects: e.suspects(b, o), reason: b.name() + " would take a ${...} in the new text for a variable"}}
	}
	for _, mismatch := range assembled.Compare(meant, rebuilt.manifests) {
		var o *object
		if mismatch.Object != nil {
			o = b.find(mismatch.Ref)
		}
		if o == nil || !e.isProvenByItsOwnBuild(o, mismatch.Path) {
			reason := "the build of " + b.name() + " would differ in " + mismatch.Describe()
			failures = append(failures, failure{suspects: e.suspects(b, o), reason: reason})
		}
	}
	for _, o := range b.objects {
		if c := e.changeOf[o]; c != nil && failures == nil && !c.isMadeIn(rebuilt) {
			reason := "the build of " + b.name() + " would drop or alter a value, such as a null"
			failures = append(failures, failure{suspects: e.suspects(b, c.object), reason: reason})
		}
	}
	return failures
}

func (e *editor) broken(b, rebuilt *build) failure {
	return failure{suspects: e.suspects(b, nil), reason: b.name() + " would become a kustomization that " + rebuilt.fault.summary}
}

// isProvenByItsOwnBuild is true for the patches of a Flux Kustomization that is built too.
func (e *editor) isProvenByItsOwnBuild(o *object, path document.Path) bool {
	child := e.buildOf(o.asFlux())
	isInPatches := len(path) >= 2 && path[0].Key == "spec" && path[1].Key == patchesList
	return isInPatches && child != nil && child.fault == nil && (child.flux.object == o || child == o.build)
}

// isMadeIn is stricter than [assembled.Compare], for which a null is the same as nothing. A strategic merge drops
// some nulls anywhere in its object. That does no harm in one of Kubernetes' workloads, but does in a chart's values.
func (c *objectChange) isMadeIn(rebuilt *build) bool {
	o := rebuilt.find(c.Ref)
	if o == nil {
		return false
	}
	root := o.root()
	if !mergesContainers(c.Ref) {
		return document.Equal(c.after, root)
	}
	return !slices.ContainsFunc(c.settings, func(s setting) bool {
		got := valueAt(root, s.path)
		return (s.value != nil && got == nil) || !document.Equal(s.value, got)
	})
}

// suspects returns the changes that may have spoilt an object of a build. o is nil if it is not known which.
func (e *editor) suspects(b *build, o *object) (changes []*objectChange) {
	if o != nil {
		changes = e.changesThatTouch(func(s *sheet) bool { return slices.Contains(e.usersOf(s), o) })
		if own := e.changeOf[o]; own != nil && !slices.Contains(changes, own) {
			changes = append(changes, own)
		}
	}
	if changes != nil {
		return changes
	}
	for _, c := range e.changes {
		if c.build == b || c.ways[0].touches(func(s *sheet) bool { return b.plan.files[s.text.path] != nil }) {
			changes = append(changes, c)
		}
	}
	return changes
}
