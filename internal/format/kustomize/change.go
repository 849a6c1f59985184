package kustomize

import (
	"bytes"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format/assembled"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// objectChange is what is to become of one object in one build. It is written in one way as a whole.
type objectChange struct {
	*object
	before   *assembled.Object
	after    *node
	settings []setting
	// ways holds those of writing it that have not failed yet, best first.
	ways []way
}

// setting is one field that changes. value is nil if it is removed. A null is a value, as it is in a chart's values.
type setting struct {
	path  document.Path
	value *node
}

// changesTo returns how the build's manifests differ from those that are meant.
func (b *build) changesTo(meant []byte) (changes []*objectChange, err error) {
	before := document.Split(&source.File{Text: b.manifests})
	after := document.Split(&source.File{Text: meant})
	for i, o := range b.objects {
		if bytes.Equal(before[i].Text(), after[i].Text()) {
			continue
		}
		was, err := before[i].Parse()
		if err != nil {
			return nil, err
		}
		now, err := after[i].Parse()
		if err != nil {
			return nil, err
		}
		c := &objectChange{object: o, before: &assembled.Object{Ref: o.Ref, Doc: was}, after: now.Root}
		c.settings = settingsBetween(nil, was.Root, now.Root)
		if c.settings != nil {
			changes = append(changes, c)
		}
	}
	return changes, nil
}

func settingsBetween(path document.Path, before, after *node) (settings []setting) {
	was, now := document.Items(before), document.Items(after)
	switch {
	case before != nil && after != nil && document.Equal(before, after):
	case areMaps(before, after):
		for _, key := range assembled.Keys(after, before) {
			settings = append(settings, settingsBetween(path.Key(key), document.Get(before, key), document.Get(after, key))...)
		}
	case len(was) > 0 && len(was) == len(now) && allMaps(was) && allMaps(now) && lastKey(path) != "httpHeaders":
		for i := range was {
			settings = append(settings, settingsBetween(path.Index(i), was[i], now[i])...)
		}
	default:
		settings = []setting{{path: path, value: after}}
	}
	return settings
}

func isMap(n *node) bool { return document.TypeOf(n) == document.Map }

func allMaps(items []*node) bool {
	return !slices.ContainsFunc(items, func(n *node) bool { return !isMap(n) })
}

func lastKey(path document.Path) string { return path[len(path)-1].Key }

// traceOf returns nil for a field that no layer has.
func (c *objectChange) traceOf(path document.Path) *traced {
	if c.trace() == nil {
		return nil
	}
	if t, isThere := c.follow(c.before.Doc.Root, path); isThere {
		return t
	}
	return nil
}

// refuse returns the error for a change that cannot be written, at the place of one of its settings.
func (c *objectChange) refuse(s setting, message, hint string) error {
	change := assembled.Change{Field: assembled.Field{Object: c.before, Path: s.path}}
	return change.Refuse(c.build.Locate(change.Field).Position, message, hint)
}

// checkVariables refuses a change that would put a value in the place of one of Flux's variables.
func (c *objectChange) checkVariables() error {
	for _, s := range c.settings {
		if t := c.traceOf(s.path); t != nil && t.contains(c.getsValueOfVariable) {
			message := lastKey(s.path) + " contains a variable that " + c.build.name() + " substitutes, so patch does not overwrite it"
			return c.refuse(s, message, "change the variable's value in postBuild.substitute or in its ConfigMap, or change its default")
		}
	}
	return nil
}

// getsValueOfVariable is false for a scalar in which Flux only undoes the escape $$.
func (c *objectChange) getsValueOfVariable(t *traced) bool {
	unescaped := strings.ReplaceAll(document.Text(t.last().value()), "$$", "")
	return c.build.substitute(unescaped) != unescaped
}

// fresh returns a value as it is written in a new place. A string of several lines becomes a block.
func fresh(n *node) *node {
	if document.TypeOf(n).IsCollection() {
		return document.MapChildren(document.Plain(n), func(_ string, child *node) *node { return fresh(child) })
	}
	if text := document.Text(n); strings.Contains(text, "\n") {
		return document.NewBlock(text)
	}
	return document.Plain(n)
}
