package evaluated

import (
	"cmp"
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// Change is one difference between two trees. Before is nil for an addition, and After for a removal.
type Change struct {
	Parent *Node
	// Key is set if the parent is a map.
	Key           string
	Before, After *Node
}

// Diff lists the smallest changes that turn before into after. It does not look inside what is computed.
func (all Origins) Diff(before, after *Node) []Change {
	return all.refine(Change{Before: before, After: after})
}

// Changes is [Origins.Diff] for a tree of a source. It looks inside what is computed if the source is a [Follower].
func Changes(from Source, before, after *Node) []Change {
	if _, follows := from.(Follower); follows {
		return Origins(nil).Diff(before, after) // without origins, nothing counts as computed
	}
	return from.Origins().Diff(before, after)
}

// ObstacleTo says why a source cannot take one of its [Changes], or returns nil.
func ObstacleTo(from Source, c Change) *model.Obstacle {
	if follower, follows := from.(Follower); follows {
		return follower.Obstacle(c)
	}
	if from.Origins().Overwrites(c) == "" {
		return nil
	}
	return from.Origins().Obstacle(c)
}

// Obstacle words the refusal of a change to what is computed.
func (all Origins) Obstacle(c Change) *model.Obstacle {
	what := cmp.Or(c.Key, "the probe")
	if c.Before == nil {
		return &model.Obstacle{
			Reason: what + " would be added to what comes from " + all.Overwrites(c) + ", which is not edited",
			Hint:   "add it where that value is defined, or leave this container out with --container",
		}
	}
	return &model.Obstacle{
		Reason: what + " is set by " + all.Overwrites(c) + ", and is not overwritten",
		Hint:   "edit it where it is defined",
	}
}

// refine splits a change into those of the parts that differ.
func (all Origins) refine(c Change) []Change {
	if c.Before == c.After || (c.Before != nil && c.After != nil && document.Equal(c.Before, c.After)) {
		return nil
	}
	kind := document.TypeOf(c.Before)
	isReplacedWhole := kind != document.TypeOf(c.After) || !kind.IsCollection() || (all != nil && all[c.Before].Whole)
	if isReplacedWhole {
		return []Change{c}
	}
	if kind == document.Map {
		return all.diffMap(c.Before, c.After)
	}
	return all.diffList(c.Before, c.After)
}

func (all Origins) diffMap(before, after *Node) (changes []Change) {
	for key, value := range document.Entries(before) {
		name := document.Text(key)
		changes = append(changes, all.refine(Change{Parent: before, Key: name, Before: value, After: document.Get(after, name)})...)
	}
	for key, value := range document.Entries(after) {
		if name := document.Text(key); document.Get(before, name) == nil {
			changes = append(changes, Change{Parent: before, Key: name, After: value})
		}
	}
	return changes
}

// diffList pairs items by their key "type", as probes in a list have it, and otherwise by their order.
func (all Origins) diffList(before, after *Node) (changes []Change) {
	unpaired := slices.Clone(document.Items(after))
	for _, item := range document.Items(before) {
		c := Change{Parent: before, Before: item}
		hasSameType := func(other *Node) bool { return document.Equal(Get(item, "type"), Get(other, "type")) }
		if i := slices.IndexFunc(unpaired, hasSameType); i >= 0 {
			c.After = unpaired[i]
			unpaired = slices.Delete(unpaired, i, i+1)
		}
		changes = append(changes, all.refine(c)...)
	}
	for _, item := range unpaired {
		changes = append(changes, Change{Parent: before, After: item})
	}
	return changes
}

// Overwrites returns what computes the part that a change would replace or add to, or "".
func (all Origins) Overwrites(c Change) string {
	if c.Before == nil {
		return all[c.Parent].By
	}
	return all.ComputedIn(c.Before)
}
