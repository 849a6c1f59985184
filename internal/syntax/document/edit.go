package document

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Splices returns the sorted splices, at offsets of the file, that make the
// document's text mean what the draft does. It has checked that they do.
func (d *Draft) Splices() ([]source.Splice, error) {
	doc := d.doc
	if Equal(d.root, doc.Root) {
		return nil, nil
	}
	e := editor{doc: doc}
	if doc.hasAliases {
		e.meaning = map[*Node]*Node{}
	}
	if !e.reconcile(doc.Root, d.root) || !e.verify(d.root) {
		at := doc.Root
		if len(e.windows) > 0 {
			at = e.windows[0].node
		}
		return nil, &source.Error{
			Position: doc.Position(at),
			Message:  "cannot make this edit without changing the meaning of the text around it",
			Hint:     "write this part in plainer YAML, or make the edit by hand",
		}
	}
	for i := range e.splices {
		e.splices[i].Start += doc.span.Start
		e.splices[i].End += doc.span.Start
	}
	return e.splices, nil
}

// editor walks the parsed tree and the wanted one together, in the order of
// the text, and notes a splice wherever they part.
type editor struct {
	doc     *Document
	splices []source.Splice
	// open holds the collections that the walk is inside of.
	open []openCollection
	// windows holds the outermost collections whose own entries are changed.
	windows []window
	// meaning maps each anchored node that stays to what it means after the edit.
	// An alias stays only if that is what is wanted in its place.
	meaning    map[*Node]*Node
	firstBreak string
}

type openCollection struct {
	node    *Node
	changed bool
}

// splice notes a change to the entries of the innermost open collection.
func (e *editor) splice(start, end int, text string) {
	e.open[len(e.open)-1].changed = true
	e.splices = append(e.splices, source.Splice{Start: start, End: end, Text: text})
}

// reconcile edits the inside of have until it means want. It returns false,
// with nothing done, if have must be replaced whole.
func (e *editor) reconcile(have, want *Node) bool {
	want = resolve(want)
	switch {
	case have.Kind == yaml.AliasNode:
		meaning, stays := e.meaning[have.Alias]
		return stays && Equal(meaning, want)
	case have == want && !e.doc.hasAliases:
		return true
	case !isCollection(have) || len(have.Content) == 0 || have.Kind != want.Kind || !hasEntries(want):
		if have != want && (len(have.Content) > 0 || !Equal(have, want)) {
			return false
		}
	case have != want && isFlow(have) && !e.doc.isBracketed(have):
		return Equal(have, want) && e.reconcile(have, have) // "[key: value]" has no room for more
	default:
		e.reconcileEntries(have, want)
	}
	if have.Anchor != "" && e.meaning != nil {
		e.meaning[have] = want
	}
	return true
}

func (e *editor) reconcileEntries(have, want *Node) {
	firstSplice, firstWindow := len(e.splices), len(e.windows)
	e.open = append(e.open, openCollection{node: have})
	var plan layout
	if have.Kind == yaml.MappingNode {
		plan = e.reconcileMap(have, want)
	} else {
		plan = e.reconcileList(have, want)
	}
	e.lay(have, plan)
	if e.open[len(e.open)-1].changed {
		e.windows = append(e.windows[:firstWindow], window{have, want, firstSplice, len(e.splices)})
	}
	e.open = e.open[:len(e.open)-1]
}

// reconcileList pairs items by their order, but for one that the draft has dropped from before those that it keeps.
func (e *editor) reconcileList(have, want *Node) layout {
	var plan layout
	rest := want.Content
	for i, item := range have.Content {
		if len(rest) == 0 || (len(have.Content) <= mostItemsMatched && !isCopyOf(rest[0], item) &&
			slices.ContainsFunc(have.Content[i+1:], func(later *Node) bool { return isCopyOf(rest[0], later) })) {
			plan.delete(i)
			continue
		}
		e.reconcileValue(nil, item, rest[0])
		rest = rest[1:]
	}
	for _, item := range rest {
		plan.insert(len(have.Content), Place{Value: item})
	}
	return plan
}

// mostItemsMatched keeps that search short. Only lists of probes lose an item.
const mostItemsMatched = 8

// isCopyOf reports whether a map of the draft was made from a parsed one.
func isCopyOf(want, have *Node) bool {
	return have.Kind == yaml.MappingNode && want.Kind == yaml.MappingNode && len(want.Content) > 0 && slices.Contains(have.Content, want.Content[0])
}

func (e *editor) reconcileMap(have, want *Node) layout {
	var plan layout
	wanted, original := flatten(want), flatten(have)
	if len(original) == len(have.Content) && sameKeys(have.Content, wanted) {
		for i := 0; i < len(wanted); i += 2 {
			e.reconcileEntry(have.Content[i], have.Content[i+1], wanted[i+1])
		}
		return plan
	}

	wantedValues, originalValues := valuesByName(wanted), valuesByName(original)
	current := map[string]*Node{} // what each key means after the entries so far
	index := map[string]int{}     // the entry that holds it
	afterMerges := 0
	for i := range len(have.Content) / 2 {
		key, value := have.Content[2*i], have.Content[2*i+1]
		if isMerge(key, value) {
			if inherited, stays := e.inherited(value, wantedValues); stays {
				e.reconcileMerge(value)
				maps.Copy(current, inherited)
				afterMerges = i + 1
			} else {
				plan.delete(i)
			}
			continue
		}
		name := keyName(key)
		target, shadowed := wantedValues[name], originalValues[name] != value
		if target == nil && !shadowed && key.Kind == yaml.ScalarNode && key.Anchor == "" {
			if renamed := renamedEntry(value, wanted, originalValues); renamed.Key != nil && current[keyName(renamed.Key)] == nil {
				e.replace(nil, key, renamed.Key)
				name, target = keyName(renamed.Key), renamed.Value
			}
		}
		if target == nil || (shadowed && !Equal(target, originalValues[name])) {
			plan.delete(i)
			continue
		}
		if shadowed {
			target = value
		}
		e.reconcileEntry(key, value, target)
		current[name], index[name] = target, i
	}

	// A new key follows the one before it in want. For kubectl a merge beats the keys above it, so it follows those too.
	slot := 0
	for i := 0; i < len(wanted); i += 2 {
		name := keyName(wanted[i])
		if at, written := index[name]; written {
			slot = at + 1
		}
		if current[name] == nil || !Equal(current[name], wanted[i+1]) {
			plan.insert(max(slot, afterMerges), Place{wanted[i], wanted[i+1]})
		}
	}
	return plan
}

// renamedEntry returns the wanted entry with a new key whose map was made from
// this one, or zero. Editing that map in place keeps its comments and its layout.
func renamedEntry(value *Node, wanted []*Node, original map[string]*Node) Place {
	for i := 0; i < len(wanted) && value.Kind == yaml.MappingNode; i += 2 {
		if original[keyName(wanted[i])] == nil && sharesKey(wanted[i+1], value) {
			return Place{Key: wanted[i], Value: wanted[i+1]}
		}
	}
	return Place{}
}

// sharesKey reports whether a map of the draft has one of the very keys of a parsed one.
func sharesKey(want, have *Node) bool {
	for i := 0; want.Kind == yaml.MappingNode && i < len(want.Content); i += 2 {
		if slices.Contains(have.Content, want.Content[i]) {
			return true
		}
	}
	return false
}

// sameKeys reports whether two maps have the same ordinary keys, in one order.
func sameKeys(have, wanted []*Node) bool {
	for i := 0; i < len(have) && len(have) == len(wanted); i += 2 {
		if have[i] != wanted[i] {
			return false
		}
	}
	return len(have) == len(wanted)
}

// inherited returns what a merge key brings in after the edit. It can stay only
// if its anchors do, and it brings no key that is not wanted.
func (e *editor) inherited(merge *Node, wanted map[string]*Node) (values map[string]*Node, stays bool) {
	values = map[string]*Node{}
	for _, merged := range slices.Backward(mergeSources(merge)) {
		if merged.Kind == yaml.AliasNode {
			if merged = e.meaning[merged.Alias]; TypeOf(merged) != Map {
				return nil, false
			}
		}
		for key, value := range Entries(merged) {
			if wanted[keyName(key)] == nil {
				return nil, false
			}
			values[keyName(key)] = value
		}
	}
	return values, true
}

// reconcileMerge keeps the meaning of the maps that are written out in a merge key's value.
func (e *editor) reconcileMerge(merge *Node) {
	for _, merged := range mergeSources(merge) {
		if merged.Kind != yaml.AliasNode {
			e.reconcile(merged, merged)
		}
	}
}

func (e *editor) reconcileEntry(key, have, want *Node) {
	if e.doc.hasAliases && !e.reconcile(key, key) {
		e.splice(e.doc.offset(key), e.doc.end(key), oneLine.flow(key, ""))
	}
	e.reconcileValue(key, have, want)
}

// reconcileValue makes the value of an entry, or with a nil key a list's item, mean want.
func (e *editor) reconcileValue(key, have, want *Node) {
	if !e.reconcile(have, want) {
		e.replace(key, have, resolve(want))
	}
}
