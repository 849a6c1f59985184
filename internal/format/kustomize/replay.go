package kustomize

import (
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/utils"

	"github.com/probesmith/probesmith/internal/syntax/document"
)

// directiveKey holds "delete" or "replace" in a strategic merge patch.
const directiveKey = "$patch"

// replay applies the object's layers to its resource, and keeps the places and not the values.
func (o *object) replay() *traced {
	layers := o.layers()
	if layers == nil {
		return nil
	}
	t := grow(layers[0].root, layers[0].root.value())
	merging := merging{mergesLists: mergesContainers(o.Ref) || o.build.plan.hasSchema}
	for _, l := range layers[1:] {
		switch {
		case l.copier != nil:
			for i, fieldPath := range l.copier.target.FieldPaths {
				t.copyInto(utils.SmarterPathSplitter(fieldPath, "."), l.copier.fieldPaths.item(i))
			}
		case l.isJSONPatch():
			for i := range document.Items(l.root.value()) {
				t.operate(l.root.item(i))
			}
		default:
			t = merging.merge(t, l.root, l.root.value())
		}
	}
	return t
}

func (l *layer) isJSONPatch() bool { return document.TypeOf(l.root.value()) == document.List }

// grow traces the value n, which is written whole in one place.
func grow(at spot, n *node) *traced {
	t := &traced{writers: []spot{at}}
	if document.TypeOf(n) == document.Map {
		t.keys = map[string]*traced{}
	}
	for key, value := range document.Entries(n) {
		t.keys[document.Text(key)] = grow(at.key(document.Text(key)), value)
	}
	for i, item := range document.Items(n) {
		t.items = append(t.items, grow(at.item(i), item))
	}
	return t
}

// merging applies strategic merge patches.
type merging struct{ mergesLists bool }

// merge returns what the patch's value n makes of t, which may be nil.
func (m merging) merge(t *traced, at spot, n *node) *traced {
	directive := document.TextAt(n, directiveKey)
	switch {
	case document.TypeOf(n) == document.Null || directive == "delete":
		return &traced{writers: []spot{at}, isDeleted: true}
	case document.TypeOf(n) == document.Map:
		if t == nil || t.keys == nil || directive == "replace" {
			t = &traced{keys: map[string]*traced{}}
		}
		t.writers = append(t.writers, at)
		for key, value := range document.Entries(n) {
			name := document.Text(key)
			t.keys[name] = m.merge(t.keys[name], at.key(name), value)
		}
		return t
	case t == nil || t.isDeleted || t.isCopied:
		return grow(at, n)
	case m.mergesLists && isContainerList(at.path) && !slices.ContainsFunc(document.Items(n), replacesList):
		return m.mergeContainers(t, at, n)
	}
	replaced := grow(at, n)
	replaced.writers = slices.Concat(t.writers, replaced.writers)
	replaced.isPinned = t.isPinned
	return replaced
}

func isContainerList(path document.Path) bool {
	key := path[len(path)-1].Key
	return key == "containers" || key == "initContainers"
}

func replacesList(item *node) bool {
	return document.TextAt(item, directiveKey) == "replace" && document.Get(item, "name") == nil
}

// mergeContainers puts those that the patch names first, as kustomize does.
func (m merging) mergeContainers(t *traced, at spot, list *node) *traced {
	var named []*traced
	for i, item := range document.Items(list) {
		var old *traced
		if j := slices.IndexFunc(t.items, func(c *traced) bool { return c.name() == document.TextAt(item, "name") }); j >= 0 {
			old = t.items[j]
			t.items = slices.Delete(t.items, j, j+1)
		}
		if old != nil && document.TextAt(item, directiveKey) == "replace" {
			named = append(named, old) // kustomize passes over such an item
		} else if merged := m.merge(old, at.item(i), item); !merged.isDeleted {
			named = append(named, merged)
		}
	}
	t.items = append(named, t.items...)
	t.writers = append(t.writers, at)
	return t
}

// operate applies one operation of a JSON patch.
func (t *traced) operate(at spot) {
	operation := at.value()
	path := document.TextAt(operation, "path")
	switch op := document.TextAt(operation, "op"); op {
	case "add", "replace":
		t.put(path, grow(at.key("value"), document.Get(operation, "value")), op == "add")
	case "remove":
		t.put(path, nil, false)
	case "move":
		t.put(document.TextAt(operation, "from"), nil, false)
		fallthrough
	case "copy":
		t.put(path, &traced{writers: []spot{at.key("path")}, isCopied: true}, true)
	}
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// put sets the value at a JSON pointer, or removes it if value is nil. inserts says that a list's item makes room for it.
func (t *traced) put(pointer string, value *traced, inserts bool) {
	t.isPinned = true
	token, rest, goesOn := strings.Cut(strings.TrimPrefix(pointer, "/"), "/")
	key := pointerEscapes.Replace(token)
	index, err := strconv.Atoi(token)
	if err != nil || index < 0 || index > len(t.items) {
		index = len(t.items)
	}
	hasItem := index < len(t.items)
	if value != nil {
		value.isPinned = true
	}
	switch {
	case goesOn && t.keys[key] != nil:
		t.keys[key].put(rest, value, inserts)
	case goesOn && hasItem:
		t.items[index].put(rest, value, inserts)
	case goesOn:
	case t.keys != nil && value == nil:
		delete(t.keys, key)
	case t.keys != nil:
		t.keys[key] = value
	case inserts:
		t.items = slices.Insert(t.items, index, value)
	case hasItem && value == nil:
		t.items = slices.Delete(t.items, index, index+1)
	case hasItem:
		t.items[index] = value
	}
}

// copyInto applies a replacement, whose field path has the parts given and is written at a spot.
func (t *traced) copyInto(parts []string, at spot) {
	t.isPinned = true
	if len(parts) == 0 {
		*t = traced{writers: []spot{at}, isCopied: true, isPinned: true}
		return
	}
	part := strings.Trim(parts[0], "[]")
	if t.keys != nil || t.isCopied {
		if t.keys == nil {
			t.keys = map[string]*traced{}
		}
		if t.keys[part] == nil {
			t.keys[part] = &traced{writers: []spot{at}, isCopied: true}
		}
		t.keys[part].copyInto(parts[1:], at)
	}
	for i, item := range t.items {
		if part == "*" || part == strconv.Itoa(i) || part == "name="+item.name() {
			item.copyInto(parts[1:], at)
		}
	}
}
