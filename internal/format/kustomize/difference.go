package kustomize

import "github.com/probesmith/probesmith/internal/syntax/document"

// changesType reports whether a quoted scalar becomes a number. A merge would keep the quotes.
func changesType(before, after *node) bool {
	for key, value := range document.Entries(before) {
		if changesType(value, document.Get(after, document.Text(key))) {
			return true
		}
	}
	for i, item := range document.Items(before) {
		if i < len(document.Items(after)) && changesType(item, document.Items(after)[i]) {
			return true
		}
	}
	return document.TypeOf(after) == document.Number && document.IsQuoted(before)
}

// merge adds to patch what turns one map into another.
func merge(patch document.MapBuilder, before, after *node) *node {
	for key, value := range document.Entries(after) {
		name := document.Text(key)
		switch old := document.Get(before, name); {
		case old != nil && document.Equal(old, value):
		case name == "containers" || name == "initContainers":
			// kustomize moves the containers that a patch names to the front, so it names them all.
			var containers []*node
			for i, container := range document.Items(value) {
				named := document.NewMap(nil).Set("name", document.Plain(document.Get(container, "name")))
				containers = append(containers, merge(named, document.Items(old)[i], container))
			}
			patch.Set(name, document.NewList(containers...))
		case document.TypeOf(old) == document.Map && document.TypeOf(value) == document.Map:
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

// operations returns a JSON patch. It tests the name of each item that it reaches by index, so that a reordered list fails.
func operations(path document.Path, before, after *node) (all []*node) {
	switch old, now := document.Items(before), document.Items(after); {
	case before != nil && document.Equal(before, after):
	case document.TypeOf(before) == document.Map && document.TypeOf(after) == document.Map:
		for key := range document.Entries(before) {
			if document.Get(after, document.Text(key)) == nil {
				all = append(all, document.NewOperation("remove", path.Key(document.Text(key)), nil))
			}
		}
		for key, value := range document.Entries(after) {
			all = append(all, operations(path.Key(document.Text(key)), document.Get(before, document.Text(key)), value)...)
		}
	case len(old) > 0 && len(now) >= len(old) && document.TypeOf(old[0]) == document.Map && path[len(path)-1].Key != "httpHeaders":
		for i, item := range now {
			at := path.Index(i)
			if i >= len(old) {
				all = append(all, document.NewOperation("add", path.Key("-"), item))
				continue
			}
			changes := operations(at, old[i], item)
			if name := document.Get(old[i], "name"); changes != nil && name != nil {
				all = append(all, document.NewOperation("test", at.Key("name"), name))
			}
			all = append(all, changes...)
		}
	default:
		all = append(all, document.NewOperation("add", path, after))
	}
	return all
}
