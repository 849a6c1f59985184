package kustomize

import (
	"slices"

	"github.com/probesmith/probesmith/internal/syntax/document"
)

// inPlace returns the writes that make a change in the files which set its fields. It is false if some field has no such place.
func (c *objectChange) inPlace() (writes []write, isPossible bool) {
	for _, s := range c.settings {
		var more []write
		switch t := c.traceOf(s.path); {
		case t == nil && s.value != nil:
			more = c.addition(s)
		case t == nil || t.isCopied || !t.isAsBuilt(valueAt(c.before.Doc.Root, s.path)):
		case s.value != nil:
			more = []write{{at: t.last(), value: s.value}}
		case !t.isPinned:
			for _, writer := range t.writers {
				more = append(more, write{at: writer})
			}
		}
		if more == nil {
			return nil, false
		}
		writes = append(writes, more...)
	}
	return writes, true
}

// isAsBuilt reports whether the last writer accounts for a value. That of a map has only a part of it.
func (t *traced) isAsBuilt(built *node) bool {
	if t.isDeleted {
		return built == nil
	}
	return t.keys != nil || document.Equal(t.last().value(), built)
}

// addition puts a new key where a key that it replaces was, as for a handler, and otherwise where its map comes from.
func (c *objectChange) addition(s setting) []write {
	above := s.path[:len(s.path)-1]
	parent := c.traceOf(above)
	if parent == nil || parent.keys == nil || parent.isCopied {
		return nil
	}
	w := write{at: parent.first().key(lastKey(s.path)), value: s.value}
	for _, other := range c.settings {
		isRemovedSibling := other.value == nil && slices.Equal(other.path[:len(other.path)-1], above)
		if t := c.traceOf(other.path); isRemovedSibling && t != nil && !t.isPinned {
			w.at = t.first().parent().key(lastKey(s.path))
			w.before = lastKey(other.path)
			break
		}
	}
	return []write{w}
}

// isTouchedBy reports whether a write would show in an object that has its sheet among its layers.
func (o *object) isTouchedBy(w write) bool {
	if o.trace() == nil {
		return true
	}
	return o.trace().contains(func(t *traced) bool {
		if slices.ContainsFunc(t.writers, w.at.is) {
			return t.last().is(w.at) || t.keys != nil
		}
		if !slices.ContainsFunc(t.writers, w.at.parent().is) {
			return false
		}
		later := t.keys[lastKey(w.at.path)]
		return later == nil || later.keys != nil
	})
}
