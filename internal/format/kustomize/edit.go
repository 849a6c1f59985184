package kustomize

import (
	"cmp"
	"maps"
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// editor chooses the edits that make all the builds come out as they are meant to.
type editor struct {
	*schedule
	// meant holds the manifests of each build that changes.
	meant    map[*build][]byte
	changes  []*objectChange
	changeOf map[*object]*objectChange
	// lastFailure holds, for a change, why its last way was given up in a proof.
	lastFailure map[*objectChange]string

	// users holds the objects that have each stamp.
	users  map[string][]*object
	proofs map[*build]proof
	// includers counts, by a kustomization's real folder, the builds that use it.
	includers map[string]int
	// inFailedBuild holds the real paths of the files that a build which fails uses.
	inFailedBuild map[string]bool
}

// edits returns nothing unless all of them are proven.
func (s *schedule) edits(meant map[*build][]byte) ([]source.Edit, error) {
	e := &editor{
		schedule:    s,
		meant:       meant,
		changeOf:    map[*object]*objectChange{},
		lastFailure: map[*objectChange]string{},
		proofs:      map[*build]proof{},
	}
	e.indexBuilds()
	if err := e.findChanges(); err != nil || e.changes == nil {
		return nil, err
	}
	// Each round gives up at least one way, or ends.
	for {
		e.agree()
		if err := e.refusals(); err != nil {
			return nil, err
		}
		edits, failures := e.attempt()
		if failures == nil {
			return inOrder(edits), nil
		}
		e.giveUp(failures)
	}
}

func (e *editor) indexBuilds() {
	e.includers = map[string]int{}
	e.inFailedBuild = map[string]bool{}
	for _, b := range e.done {
		for folder := range b.plan.recipes {
			e.includers[folder]++
		}
		for path := range b.plan.files {
			e.inFailedBuild[path] = e.inFailedBuild[path] || b.fault != nil
		}
	}
}

func (e *editor) findChanges() error {
	var refusals model.Errors
	for _, b := range e.done {
		if e.meant[b] == nil {
			continue
		}
		changes, err := b.changesTo(e.meant[b])
		if err != nil {
			return err
		}
		for _, c := range changes {
			written, err := c.asWritten()
			if err := cmp.Or(c.checkVariables(), err); err != nil {
				refusals = append(refusals, err)
				continue
			}
			c.ways = e.waysFor(written)
			e.changeOf[c.object] = c
		}
		e.changes = append(e.changes, changes...)
	}
	return refusals.OrNil()
}

// attempt writes each change in its best way, in memory, and builds again.
func (e *editor) attempt() (map[string]source.Edit, []failure) {
	edited := drafts{}
	for _, c := range e.changes {
		for _, w := range c.ways[0].writes {
			edited.apply(w)
		}
	}
	edits, path, err := edited.edits()
	if err != nil {
		isThatFile := func(s *sheet) bool { return s.text.path == path }
		reason := e.store.nameOf(path) + " cannot be edited without changing other parts of its YAML"
		return nil, []failure{{suspects: e.changesThatTouch(isThatFile), reason: reason}}
	}
	return edits, e.prove(edits)
}

func (e *editor) changesThatTouch(test func(*sheet) bool) (changes []*objectChange) {
	for _, c := range e.changes {
		if c.ways[0].touches(test) {
			changes = append(changes, c)
		}
	}
	return changes
}

// failure is a way in which some edits do not do what was meant.
type failure struct {
	// suspects holds the changes that may be to blame. If it is empty, any may be.
	suspects []*objectChange
	reason   string
}

// giveUp moves the suspects on to their next way. Those in shared files go first, since they may be all that is wrong.
func (e *editor) giveUp(failures []failure) {
	blamed := map[*objectChange]string{}
	for _, f := range failures {
		suspects := f.suspects
		if suspects == nil {
			suspects = e.changes
		}
		anyIsShared := slices.ContainsFunc(suspects, func(c *objectChange) bool { return c.ways[0].isShared })
		for _, c := range suspects {
			if c.ways[0].isShared || !anyIsShared {
				blamed[c] = f.reason
			}
		}
	}
	for c, reason := range blamed {
		c.ways = c.ways[1:]
		e.lastFailure[c] = reason
	}
}

// refusals returns an error for each change that has no way left, or nil.
func (e *editor) refusals() error {
	var refusals model.Errors
	for _, c := range e.changes {
		if len(c.ways) == 0 {
			refusals = append(refusals, e.refusalOf(c))
		}
	}
	return refusals.OrNil()
}

func (e *editor) refusalOf(c *objectChange) error {
	for _, s := range c.settings {
		if t := c.traceOf(s.path); t != nil && t.isCopied && e.lastFailure[c] != "" {
			message := lastKey(s.path) + " is copied from another field, after the patches have run"
			return c.refuse(s, message, "change the source field of that replacement or copy operation")
		}
	}
	const afterTheBuild = "pipe the output of kustomize build through probesmith patch"
	if reason := e.lastFailure[c]; reason != "" {
		message := "no edit makes this change and no other: " + reason
		return c.refuse(c.settings[0], message, "also name the folders of the other overlays and bases involved, or "+afterTheBuild)
	}
	message := "no file under the paths given can make this change for " + c.build.name() + " alone"
	return c.refuse(c.settings[0], message, "also name the folder that sets the field, and the overlays that share it, or "+afterTheBuild)
}

func inOrder(edits map[string]source.Edit) (sorted []source.Edit) {
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		sorted = append(sorted, edits[path])
	}
	return sorted
}
