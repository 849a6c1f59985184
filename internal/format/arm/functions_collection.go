package arm

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
)

func createArray(_ *reader, arguments []*node) *node { return document.NewList(arguments...) }

func createObject(_ *reader, arguments []*node) *node {
	var result object
	for pair := range slices.Chunk(arguments, 2) {
		if len(pair) < 2 || !areAll(pair[:1], document.String) {
			return firstUnknown(pair[:1])
		}
		result.set(pair[0], pair[1])
	}
	return result.node()
}

func toArray(_ *reader, arguments []*node) *node {
	if document.TypeOf(arguments[0]) == document.List {
		return arguments[0]
	}
	return document.NewList(arguments[0])
}

func flatten(r *reader, arguments []*node) *node {
	if document.TypeOf(arguments[0]) != document.List {
		return nil
	}
	return r.joinLists(document.Items(arguments[0]))
}

func union(r *reader, arguments []*node) *node {
	if areAll(arguments, document.List) {
		return r.distinct(r.joinLists(arguments))
	}
	if !areAll(arguments, document.Map) {
		return nil
	}
	merged := arguments[0]
	for _, later := range arguments[1:] {
		merged = r.merge(merged, later)
	}
	return merged
}

// distinct returns a list without the items that repeat an earlier one. list may be nil, and is then the result.
func (r *reader) distinct(list *node) *node {
	if list == nil {
		return nil
	}
	var kept []*node
	for _, item := range document.Items(list) {
		i, isKnown := r.indexIn(kept, item)
		if !isKnown {
			return firstUnknown(list.Content)
		}
		if i < 0 {
			kept = append(kept, item)
		}
	}
	return document.NewList(kept...)
}

// merge is "union" for two maps. Nested maps merge too, a later list replaces an earlier one, and a later null replaces nothing.
func (r *reader) merge(earlier, later *node) *node {
	var result object
	if !r.spend(len(earlier.Content) + len(later.Content)) {
		return evaluated.Unknown()
	}
	for key, value := range document.Entries(earlier) {
		result.set(key, value)
	}
	for key, value := range document.Entries(later) {
		before := result.get(key)
		isMap := document.TypeOf(value) == document.Map
		switch {
		case before != nil && isNull(value):
		case isMap && evaluated.IsUnknown(before):
		case isMap && document.TypeOf(before) == document.Map:
			result.set(key, r.merge(before, value))
		default:
			result.set(key, value)
		}
	}
	return result.node()
}

func shallowMerge(r *reader, arguments []*node) *node {
	maps := document.Items(arguments[0])
	if !r.spend(len(maps)) || document.TypeOf(arguments[0]) != document.List || !areAll(maps, document.Map) {
		return firstUnknown(maps)
	}
	var result object
	for _, each := range maps {
		if !r.spend(len(each.Content)) {
			return nil
		}
		for key, value := range document.Entries(each) {
			result.set(key, value)
		}
	}
	return result.node()
}

func intersection(r *reader, arguments []*node) *node {
	if !areAll(arguments, document.List) && !areAll(arguments, document.Map) {
		return nil
	}
	common := arguments[0]
	for _, other := range arguments[1:] {
		if common == nil || !r.spend(len(common.Content)) {
			return nil
		}
		if document.TypeOf(common) == document.List {
			common = r.commonItems(common, other)
		} else {
			common = r.commonEntries(common, other)
		}
	}
	return common
}

func (r *reader) commonItems(a, b *node) *node {
	var kept []*node
	for _, item := range document.Items(a) {
		i, isKnown := r.indexIn(document.Items(b), item)
		if !isKnown {
			return nil
		}
		if i >= 0 {
			kept = append(kept, item)
		}
	}
	list := r.distinct(document.NewList(kept...))
	if evaluated.IsUnknown(list) {
		return nil
	}
	return list
}

func (r *reader) commonEntries(a, b *node) *node {
	var kept object
	for key, value := range document.Entries(a) {
		other := r.get(b, document.Text(key))
		if other == nil {
			continue
		}
		switch r.compare(value, other) {
		case undecided:
			return nil
		case same:
			kept.set(key, value)
		case different:
		}
	}
	return kept.node()
}

// sortedEntries returns those of a map in the order of the alphabet. It is false for any other value.
func (r *reader) sortedEntries(n *node) (entries []document.Place, isMap bool) {
	if document.TypeOf(n) != document.Map || !r.spend(len(n.Content)) {
		return nil, false
	}
	for key, value := range document.Entries(n) {
		entries = append(entries, document.Place{Key: key, Value: value})
	}
	slices.SortFunc(entries, func(a, b document.Place) int {
		return strings.Compare(strings.ToLower(document.Text(a.Key)), strings.ToLower(document.Text(b.Key)))
	})
	return entries, true
}

func itemsOf(r *reader, arguments []*node) *node {
	entries, isMap := r.sortedEntries(arguments[0])
	if !isMap {
		return nil
	}
	items := make([]*node, len(entries))
	for i, entry := range entries {
		items[i] = document.NewMap(nil).Set("key", entry.Key).Set("value", entry.Value).Node
	}
	return document.NewList(items...)
}

func objectKeys(r *reader, arguments []*node) *node {
	entries, isMap := r.sortedEntries(arguments[0])
	if !isMap {
		return nil
	}
	keys := make([]*node, len(entries))
	for i, entry := range entries {
		keys[i] = entry.Key
	}
	return document.NewList(keys...)
}

func tryGet(r *reader, arguments []*node) *node {
	return r.goOnFrom(r.member(arguments[0], arguments[1]), arguments[2:])
}

func indexFromEnd(r *reader, arguments []*node) *node {
	place, isWhole := document.Int(arguments[1])
	if !isWhole {
		return nil
	}
	return r.member(arguments[0], document.NewInt(int64(len(document.Items(arguments[0])))-place))
}

func tryIndexFromEnd(r *reader, arguments []*node) *node {
	return r.goOnFrom(indexFromEnd(r, arguments), arguments[2:])
}

// goOnFrom ends a safe access. If the first member is missing the result is null, and otherwise the later ones must be there.
func (r *reader) goOnFrom(firstMember *node, keys []*node) *node {
	if isNull(firstMember) {
		return document.NewNull()
	}
	value := firstMember
	for _, key := range keys {
		value = orUnknown(r.member(value, key))
	}
	return value
}
