package kustomize

import (
	"slices"

	"github.com/probesmith/probesmith/internal/syntax/document"
)

// way is one way of writing a change.
type way struct {
	writes []write
	// isShared says that other objects may have the same sheets among their layers.
	isShared bool
}

func (w *way) touches(test func(*sheet) bool) bool {
	return slices.ContainsFunc(w.writes, func(each write) bool { return test(each.at.sheet) })
}

// waysFor returns those that edit only what may be edited, best first: in place, in the overlay's own patch, and in a new patch.
func (e *editor) waysFor(c *objectChange) (ways []way) {
	if writes, isPossible := c.inPlace(); isPossible {
		ways = append(ways, way{writes: writes, isShared: true})
	}
	if patch, found := c.ownPatch(); found && len(e.usersOf(patch.root.sheet)) == 1 {
		ways = append(ways, way{writes: c.intoPatch(patch)})
	}
	for _, list := range e.patchLists(c.build) {
		for _, name := range c.namesForPatch() {
			if c.isMergeable() {
				ways = append(ways, way{writes: c.newPatch(list, name, c.mergePatch(name))})
			}
			ways = append(ways, way{writes: c.newPatch(list, name, c.jsonPatch())})
		}
	}
	isOffLimits := func(s *sheet) bool { return !e.mayEdit(s.text, c.build) }
	return slices.DeleteFunc(ways, func(w way) bool { return w.writes == nil || w.touches(isOffLimits) })
}

// patchLists returns the lists, written or not, whose patches apply to one build and to no other.
// That of a named overlay may reach those that build on it, which the proof then checks.
func (e *editor) patchLists(b *build) (lists []spot) {
	top := b.plan.top
	if top.file != nil && (e.includers[top.folder] == 1 || (b.isNamed && b.flux == nil)) {
		lists = append(lists, top.top().anyCase(patchesList))
	}
	if b.flux == nil {
		return lists
	}
	if list, isOwn := b.flux.patchList(); isOwn && len(e.usersOf(list.sheet)) <= 1 {
		lists = append(lists, list)
	}
	return lists
}

// patchList returns spec.patches in the file that defines the object. It is false if a parent's patch replaces that list.
func (f *fluxKustomization) patchList() (list spot, isOwn bool) {
	if f.object == nil {
		return spot{sheet: f.sheet}.key("spec").key(patchesList), true
	}
	list = f.object.trace().first().key("spec").key(patchesList)
	return list, len(f.spec.Patches) == 0 || f.spotOf(document.Path{}.Key(patchesList)).is(list)
}

// usersOf returns the objects, of all the builds, that have a sheet among their layers.
func (e *editor) usersOf(s *sheet) []*object {
	if e.users == nil {
		e.users = map[string][]*object{}
		for _, b := range e.done {
			for _, o := range b.objects {
				for stamp := range o.stamps {
					e.users[stamp] = append(e.users[stamp], o)
				}
			}
		}
	}
	return e.users[s.stamp]
}

// mayEdit reports whether a text may be changed for the sake of a build.
func (e *editor) mayEdit(t *text, b *build) bool {
	if t.host != nil {
		isAsWritten := document.Text(t.host.value()) == string(t.content())
		return isAsWritten && e.mayEdit(t.host.sheet.text, b)
	}
	if !e.in.MayEdit(t.path) || !e.in.WasOpened(t.path) || t.isEncrypted() {
		return false
	}
	// Nothing could prove an edit for a build that fails.
	return !e.inFailedBuild[t.path] && !e.isUsedByOutsider(t.path, b)
}

// isWantedByAll reports whether each object that a change's writes would show in is to get the same writes.
func (e *editor) isWantedByAll(c *objectChange) bool {
	for _, w := range c.ways[0].writes {
		for _, user := range e.usersOf(w.at.sheet) {
			other := e.changeOf[user]
			wantsIt := other != nil && len(other.ways) > 0 && slices.ContainsFunc(other.ways[0].writes, w.equals)
			if !wantsIt && user.isTouchedBy(w) {
				return false
			}
		}
	}
	return true
}

// agree gives up each shared way that not all want. Giving up one may leave another without its support.
func (e *editor) agree() {
	for isSettled := false; !isSettled; {
		isSettled = true
		for _, c := range e.changes {
			if len(c.ways) > 0 && c.ways[0].isShared && !e.isWantedByAll(c) {
				c.ways = c.ways[1:]
				isSettled = false
			}
		}
	}
}
