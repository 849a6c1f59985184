package kustomize

import (
	"slices"

	"github.com/probesmith/probesmith/internal/format/assembled"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// traced is a value in an object, with the places that set it. It comes from applying the object's patches
// once more. That only says where to look and where to try an edit: each value comes from kustomize's build.
type traced struct {
	// writers holds each place that has the value, in the order of the layers.
	writers []spot
	// keys is nil for anything but a map.
	keys  map[string]*traced
	items []*traced
	// isDeleted says that a strategic merge patch takes the value out.
	isDeleted bool
	// isCopied says that its writer names the field, and has the value from elsewhere.
	isCopied bool
	// isPinned says that a JSON patch or a replacement leads to it or through it, and would fail without it.
	isPinned bool
}

func (t *traced) first() spot { return t.writers[0] }
func (t *traced) last() spot  { return t.writers[len(t.writers)-1] }

// name returns that of a list's item, or "".
func (t *traced) name() string {
	if name := t.keys["name"]; name != nil && !name.isCopied {
		return document.Text(name.last().value())
	}
	return ""
}

// contains reports whether a test holds for the value, or for one inside it.
func (t *traced) contains(test func(*traced) bool) bool {
	if test(t) {
		return true
	}
	for _, child := range t.keys {
		if child.contains(test) {
			return true
		}
	}
	return slices.ContainsFunc(t.items, func(item *traced) bool { return item.contains(test) })
}

// layer is a step that has left its stamp in an object.
type layer struct {
	step
	// root is that of the resource or the patch, and is zero for a replacement.
	root spot
}

// layers returns the object's resource, and then what has changed it. It returns nothing for an object that comes from no file.
func (o *object) layers() (all []layer) {
	seen := map[string]bool{}
	for _, step := range o.build.plan.steps {
		if step.copier != nil {
			if _, isStamped := o.stamps[step.copier.stamp]; isStamped && all != nil {
				all = append(all, layer{step: step})
			}
			continue
		}
		// A file may be included several times. The steps before the resource are for other objects.
		if isResource := step.patch == nil; isResource != (all == nil) {
			continue
		}
		for _, s := range step.text.sheets() {
			index, isStamped := o.stamps[s.stamp]
			if isStamped && !seen[s.stamp] && s.root() != nil && index >= 0 && index < len(s.objects()) {
				seen[s.stamp] = true
				all = append(all, layer{step: step, root: s.objects()[index]})
			}
		}
	}
	return all
}

// follow goes along a path in the built object root, as far as the trace has it, and reports whether that is to its end.
func (o *object) follow(root *node, path document.Path) (nearest *traced, isThere bool) {
	nearest = o.trace()
	for _, step := range path {
		root = assembled.Child(root, step)
		next := o.child(nearest, step, document.TextAt(root, "name"))
		if next == nil {
			return nearest, false
		}
		nearest = next
	}
	return nearest, true
}

// child finds a list's item by its name if it has one. A key or a name may have been written with a variable.
func (o *object) child(t *traced, step document.Step, name string) *traced {
	if !step.InList {
		if child := t.keys[step.Key]; child != nil {
			return child
		}
		for key, child := range t.keys {
			if o.build.substitute(key) == step.Key {
				return child
			}
		}
		return nil
	}
	isNamesake := func(item *traced) bool { return name != "" && o.build.substitute(item.name()) == name }
	isInRange := step.Index < len(t.items)
	if i := slices.IndexFunc(t.items, isNamesake); i >= 0 && (!isInRange || !isNamesake(t.items[step.Index])) {
		return t.items[i]
	}
	if isInRange {
		return t.items[step.Index]
	}
	return nil
}
