package azure

import (
	"slices"

	"github.com/probesmith/probesmith/internal/syntax/document"
)

// change is one difference between two trees. before is nil for an addition, and after for a removal.
type change struct {
	parent *node
	// key is that in a map.
	key           string
	before, after *node
}

// diff lists the smallest changes that turn before into after. It does not look inside what is computed.
func (all origins) diff(c change) (changes []change) {
	before, after := c.before, c.after
	switch kind := document.TypeOf(before); {
	case before == after, before != nil && after != nil && document.Equal(before, after):
	case kind != document.TypeOf(after) || kind < document.List || all[before].own:
		changes = append(changes, c)
	case kind == document.Map:
		for key, value := range document.Entries(before) {
			changes = append(changes, all.diff(change{before, document.Text(key), value, document.Get(after, document.Text(key))})...)
		}
		for key, value := range document.Entries(after) {
			if name := document.Text(key); document.Get(before, name) == nil {
				changes = append(changes, change{before, name, nil, value})
			}
		}
	default:
		changes = all.diffList(before, after)
	}
	return changes
}

// diffList pairs probes by their type, and other items by their order.
func (all origins) diffList(before, after *node) (changes []change) {
	rest := slices.Clone(document.Items(after))
	for _, item := range document.Items(before) {
		c := change{parent: before, before: item}
		if i := slices.IndexFunc(rest, func(other *node) bool { return document.Equal(get(item, "type"), get(other, "type")) }); i >= 0 {
			c.after = rest[i]
			rest = slices.Delete(rest, i, i+1)
		}
		changes = append(changes, all.diff(c)...)
	}
	for _, item := range rest {
		changes = append(changes, change{parent: before, after: item})
	}
	return changes
}

// overwrites returns what computes the part that a change would replace or add to, or "".
func (all origins) overwrites(c change) string {
	if c.before == nil {
		return all[c.parent].by
	}
	return all.computedIn(c.before)
}
