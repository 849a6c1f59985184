package document

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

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
	if !e.editRoot(d.root) {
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

// editRoot notes the splices for the whole document, and reports whether they are proven.
func (e *editor) editRoot(want *Node) bool {
	d := e.doc
	if e.reconcile(d.Root, want) {
		return e.verify(want)
	}
	// The document has no entry, or is left with none, so there is no layout to keep.
	text := strings.ReplaceAll(strings.TrimSuffix(YAML(want), "\n"), "\n", e.lineBreak())
	isJSONFile := filepath.Ext(d.File().Name) == ".json"
	if isJSONFile {
		text = JSON(want)
	}
	e.splices = []source.Splice{{Start: d.offset(d.Root), End: d.end(d.Root), Text: text}}
	edited := Document{span: d.span}
	edited.span.JSON = d.span.JSON && isJSONFile
	return edited.means(source.Apply(nil, d.text, 0, len(d.text), e.splices), want)
}

// editor walks the parsed tree and the wanted one together, in the order of
// the text, and notes a splice wherever they differ.
type editor struct {
	doc     *Document
	splices []source.Splice
	// open holds the collections that the walk is inside of.
	open []openCollection
	// windows holds the outermost collections whose own entries are changed.
	windows []window
	// meaning maps each anchored node that stays to what it means after the edit.
	// An alias stays only if that is what is wanted in its place.
	meaning map[*Node]*Node
	// firstBreak caches the result of lineBreak.
	firstBreak string
}

// openCollection is a map or a list whose entries the editor is going through.
type openCollection struct {
	node    *Node
	changed bool
}

// innermost returns the collection whose entries are being edited.
func (e *editor) innermost() *openCollection { return &e.open[len(e.open)-1] }

// splice notes a change to the entries of the innermost open collection.
func (e *editor) splice(start, end int, text string) {
	e.innermost().changed = true
	e.splices = append(e.splices, source.Splice{Start: start, End: end, Text: text})
}

// canEditEntries reports whether both are maps, or both are lists, and neither is empty.
func canEditEntries(have, want *Node) bool {
	return isCollection(have) && len(have.Content) > 0 && have.Kind == want.Kind && hasEntries(want)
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
	case !canEditEntries(have, want):
		alreadyRight := have == want || (len(have.Content) == 0 && Equal(have, want))
		if !alreadyRight {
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
	firstSplice := len(e.splices)
	firstWindow := len(e.windows)
	e.open = append(e.open, openCollection{node: have})
	var plan layout
	if have.Kind == yaml.MappingNode {
		plan = e.reconcileMap(have, want)
	} else {
		plan = e.reconcileList(have, want)
	}
	e.applyLayout(have, plan)
	if e.innermost().changed {
		// This window takes the place of the windows inside it.
		w := window{node: have, want: want, from: firstSplice, to: len(e.splices)}
		e.windows = append(e.windows[:firstWindow], w)
	}
	e.open = e.open[:len(e.open)-1]
}

// reconcileList pairs items by their order, except that it deletes an item which the draft has dropped.
func (e *editor) reconcileList(have, want *Node) layout {
	var plan layout
	rest := want.Content
	for i, item := range have.Content {
		if len(rest) == 0 || isDropped(have.Content, i, rest[0]) {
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

// isDropped reports whether the draft has dropped items[i], so that its next item was made from a later parsed item.
func isDropped(items []*Node, i int, next *Node) bool {
	if len(items) > mostItemsMatched || isCopyOf(next, items[i]) {
		return false
	}
	return slices.ContainsFunc(items[i+1:], func(later *Node) bool { return isCopyOf(next, later) })
}

// mostItemsMatched keeps the search of isDropped short. Only lists of probes lose an item.
const mostItemsMatched = 8

// isCopyOf reports whether the draft's map want was made from the parsed map have. A copy shares its first key.
func isCopyOf(want, have *Node) bool {
	bothMaps := have.Kind == yaml.MappingNode && want.Kind == yaml.MappingNode
	return bothMaps && len(want.Content) > 0 && slices.Contains(have.Content, want.Content[0])
}

// mapEdit is the state of the edit of a map whose keys change.
type mapEdit struct {
	plan layout
	// wanted holds the draft's keys and values in turn.
	wanted                       []*Node
	wantedValues, originalValues map[string]*Node
	// current holds what each key means after the entries so far, and entryOf the index of the entry that has the key.
	current map[string]*Node
	entryOf map[string]int
	// afterMerges is the index after the last merge key that stays.
	afterMerges int
}

func (e *editor) reconcileMap(have, want *Node) layout {
	wanted := flatten(want)
	original := flatten(have)
	if len(original) == len(have.Content) && sameKeys(have.Content, wanted) {
		for i := 0; i < len(wanted); i += 2 {
			e.reconcileEntry(have.Content[i], have.Content[i+1], wanted[i+1])
		}
		return layout{}
	}

	m := mapEdit{
		wanted:         wanted,
		wantedValues:   valuesByName(wanted),
		originalValues: valuesByName(original),
		current:        map[string]*Node{},
		entryOf:        map[string]int{},
	}
	for i := range len(have.Content) / 2 {
		key, value := have.Content[2*i], have.Content[2*i+1]
		if isMerge(key, value) {
			e.keepOrDeleteMerge(&m, i, value)
		} else {
			e.keepOrDeleteEntry(&m, i, key, value)
		}
	}
	m.insertMissingKeys()
	return m.plan
}

// keepOrDeleteMerge deals with entry i, which is a merge key.
func (e *editor) keepOrDeleteMerge(m *mapEdit, i int, merge *Node) {
	inherited, stays := e.inherited(merge, m.wantedValues)
	if !stays {
		m.plan.delete(i)
		return
	}
	e.reconcileMerge(merge)
	maps.Copy(m.current, inherited)
	m.afterMerges = i + 1
}

// keepOrDeleteEntry deals with entry i, which has an ordinary key. An entry that is kept may be renamed and edited.
func (e *editor) keepOrDeleteEntry(m *mapEdit, i int, key, value *Node) {
	name := keyName(key)
	target := m.wantedValues[name]
	// A later entry, or a later merge, with the same key hides this one.
	shadowed := m.originalValues[name] != value
	mayRename := target == nil && !shadowed && key.Kind == yaml.ScalarNode && key.Anchor == ""
	if mayRename {
		renamed := renamedEntry(value, m.wanted, m.originalValues)
		if renamed.Key != nil && m.current[keyName(renamed.Key)] == nil {
			e.replace(nil, key, renamed.Key)
			name = keyName(renamed.Key)
			target = renamed.Value
		}
	}
	if target == nil || (shadowed && !Equal(target, m.originalValues[name])) {
		m.plan.delete(i)
		return
	}
	if shadowed {
		target = value
	}
	e.reconcileEntry(key, value, target)
	m.current[name] = target
	m.entryOf[name] = i
}

// insertMissingKeys puts each new key after the key that comes before it in the draft.
// For kubectl a merge beats the keys above it, so a new key also follows every merge.
func (m *mapEdit) insertMissingKeys() {
	slot := 0
	for i := 0; i < len(m.wanted); i += 2 {
		key, value := m.wanted[i], m.wanted[i+1]
		name := keyName(key)
		if at, written := m.entryOf[name]; written {
			slot = at + 1
		}
		if m.current[name] == nil || !Equal(m.current[name], value) {
			m.plan.insert(max(slot, m.afterMerges), Place{Key: key, Value: value})
		}
	}
}

// renamedEntry returns the wanted entry that has a new key and a map made from value,
// or the zero Place. Editing that map in place keeps its comments and its layout.
func renamedEntry(value *Node, wanted []*Node, original map[string]*Node) Place {
	if value.Kind != yaml.MappingNode {
		return Place{}
	}
	for i := 0; i < len(wanted); i += 2 {
		if original[keyName(wanted[i])] == nil && sharesKey(wanted[i+1], value) {
			return Place{Key: wanted[i], Value: wanted[i+1]}
		}
	}
	return Place{}
}

// sharesKey reports whether the draft's map want holds a key node of the parsed map have.
func sharesKey(want, have *Node) bool {
	if want.Kind != yaml.MappingNode {
		return false
	}
	for i := 0; i < len(want.Content); i += 2 {
		if slices.Contains(have.Content, want.Content[i]) {
			return true
		}
	}
	return false
}

// sameKeys reports whether the contents of two maps have the same key nodes in the same order.
func sameKeys(have, wanted []*Node) bool {
	if len(have) != len(wanted) {
		return false
	}
	for i := 0; i < len(have); i += 2 {
		if have[i] != wanted[i] {
			return false
		}
	}
	return true
}

// inherited returns what a merge key brings in after the edit. The merge can stay only
// if its anchors stay, and if it brings in no key that the draft lacks.
func (e *editor) inherited(merge *Node, wanted map[string]*Node) (values map[string]*Node, stays bool) {
	values = map[string]*Node{}
	for _, merged := range slices.Backward(mergeSources(merge)) {
		if merged.Kind == yaml.AliasNode {
			merged = e.meaning[merged.Alias]
			if TypeOf(merged) != Map {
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

// reconcileEntry edits an entry's value. It also writes out a key that is an alias whose anchor changes.
func (e *editor) reconcileEntry(key, have, want *Node) {
	if e.doc.hasAliases && !e.reconcile(key, key) {
		e.splice(e.doc.offset(key), e.doc.end(key), oneLine.flow(key, ""))
	}
	e.reconcileValue(key, have, want)
}

// reconcileValue makes the value of an entry, or with a nil key a list's item, mean want.
func (e *editor) reconcileValue(key, have, want *Node) {
	if !e.reconcile(have, want) && !e.reconcileBlock(have, resolve(want)) {
		e.replace(key, have, resolve(want))
	}
}
