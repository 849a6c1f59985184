package kustomize

import "github.com/probesmith/probesmith/internal/syntax/document"

// changesType reports whether a quoted scalar becomes a number. A merge would keep the quotes.
func changesType(before, after *node) bool {
	for key, value := range document.Entries(before) {
		if changesType(value, document.Get(after, document.Text(key))) {
			return true
		}
	}
	newItems := document.Items(after)
	for i, item := range document.Items(before) {
		if i < len(newItems) && changesType(item, newItems[i]) {
			return true
		}
	}
	return document.TypeOf(after) == document.Number && document.IsQuoted(before)
}

func areMaps(a, b *node) bool { return isMap(a) && isMap(b) }

// merge adds to a strategic merge patch what turns one map into another, and returns the patch.
func merge(patch document.MapBuilder, before, after *node) *node {
	for key, value := range document.Entries(after) {
		name := document.Text(key)
		old := document.Get(before, name)
		if old != nil && document.Equal(old, value) {
			continue
		}
		switch {
		case name == "containers" || name == "initContainers":
			patch.Set(name, mergeContainers(old, value))
		case areMaps(old, value):
			patch.Set(name, merge(document.NewMap(nil), old, value))
		default:
			patch.Set(name, document.Plain(value))
		}
	}
	for key := range document.Entries(before) {
		if document.Get(after, document.Text(key)) == nil {
			patch.Set(document.Text(key), document.NewNull())
		}
	}
	return patch.Node
}

// mergeContainers names the containers that do not change too, since kustomize moves those that a patch names to the front.
func mergeContainers(before, after *node) *node {
	oldContainers := document.Items(before)
	var patches []*node
	for i, container := range document.Items(after) {
		patch := document.NewMap(nil).Set("name", document.Plain(document.Get(container, "name")))
		patches = append(patches, merge(patch, oldContainers[i], container))
	}
	return document.NewList(patches...)
}

// operations returns the JSON patch that turns the value at a path into another. before is nil for a value that is added.
func operations(path document.Path, before, after *node) []*node {
	switch {
	case before != nil && document.Equal(before, after):
		return nil
	case areMaps(before, after):
		return operationsOnKeys(path, before, after)
	case isPatchedByItem(path, before, after):
		return operationsOnItems(path, before, after)
	}
	return []*node{document.NewOperation("add", path, after)}
}

func operationsOnKeys(path document.Path, before, after *node) (all []*node) {
	for key := range document.Entries(before) {
		if name := document.Text(key); document.Get(after, name) == nil {
			all = append(all, document.NewOperation("remove", path.Key(name), nil))
		}
	}
	for key, value := range document.Entries(after) {
		name := document.Text(key)
		all = append(all, operations(path.Key(name), document.Get(before, name), value)...)
	}
	return all
}

// isPatchedByItem is true for a list of maps that loses no item. An override replaces headers as a whole, and so does the patch.
func isPatchedByItem(path document.Path, before, after *node) bool {
	oldItems := document.Items(before)
	if len(oldItems) == 0 || len(document.Items(after)) < len(oldItems) {
		return false
	}
	return document.TypeOf(oldItems[0]) == document.Map && path[len(path)-1].Key != "httpHeaders"
}

// operationsOnItems tests the name of each item that it changes by index, so that the patch fails on a reordered list.
func operationsOnItems(path document.Path, before, after *node) (all []*node) {
	oldItems := document.Items(before)
	for i, item := range document.Items(after) {
		if i >= len(oldItems) {
			all = append(all, document.NewOperation("add", path.Key("-"), item))
			continue
		}
		itemPath := path.Index(i)
		changes := operations(itemPath, oldItems[i], item)
		if name := document.Get(oldItems[i], "name"); changes != nil && name != nil {
			all = append(all, document.NewOperation("test", itemPath.Key("name"), name))
		}
		all = append(all, changes...)
	}
	return all
}
