package profile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// ItemName returns the x of a step written "[name=x]".
func ItemName(step document.Step) (string, bool) { return strings.CutPrefix(step.Key, "name=") }

// Locate turns each "[name=x]" of a path into that item's index in root, or
// into the index past the list's end if there is none.
func Locate(root *document.Node, pattern string) document.Path {
	path := document.ParsePath(pattern)
	n := root
	for i, step := range path {
		path[i] = resolve(n, step)
		n = ValueAt(n, path[i:i+1])
	}
	return path
}

// resolve turns a step that picks an item of n by its name into an index.
func resolve(n *document.Node, step document.Step) document.Step {
	name, picks := ItemName(step)
	if !picks {
		return step
	}
	items := document.Items(n)
	index := slices.IndexFunc(items, func(item *document.Node) bool { return document.TextAt(item, "name") == name })
	if index < 0 {
		index = len(items)
	}
	return document.Step{Index: index, InList: true}
}

// ValueAt returns nil if the path does not exist.
func ValueAt(root *document.Node, path document.Path) *document.Node {
	if place, found := (document.Place{Value: root}).Follow(path); found {
		return place.Value
	}
	return nil
}

// LookUp returns the value at a path that may pick items by name, or nil. The empty path leads to nothing.
func LookUp(root *document.Node, pattern string) *document.Node {
	if pattern == "" {
		return nil
	}
	n := root
	for step := range document.Steps(pattern) {
		n = ValueAt(n, document.Path{resolve(n, step)})
		if n == nil {
			break
		}
	}
	return n
}

var (
	placeholder = lazy.Regexp(`\{[^{}]*\}`)
	known       = lazy.Regexp(`^\{(name|probe|item(\.[\w.-]+)?)\}$`)
	wellFormed  = lazy.Regexp(`^(\.[^.\[\]]+|\.?\[("(\\.|[^"\\])*"|[^\[\]]*)\])+$`)
)

// checkPlaceholders returns the first fault in the placeholders of a text. hasItem says that the workload has "each".
func checkPlaceholders(text string, hasItem bool) error {
	for _, used := range placeholder().FindAllString(text, -1) {
		if !known().MatchString(used) {
			return fmt.Errorf("%s is not a placeholder; use {name}, {probe}, {item} and {item.KEY}", used)
		}
		if strings.HasPrefix(used, "{item") && !hasItem {
			return fmt.Errorf("%s can be used only in a workload that has the field each", used)
		}
	}
	return nil
}

// checkPath returns the first thing in a path that the format does not understand.
func checkPath(path string, hasItem bool) error {
	if err := checkPlaceholders(path, hasItem); err != nil {
		return err
	}
	plain := placeholder().ReplaceAllString(path, "x")
	if !wellFormed().MatchString("." + plain) {
		return errors.New("a path has keys between dots, and [name=x] or [0] for an item of a list")
	}
	for step := range document.Steps(plain) {
		name, picks := ItemName(step)
		switch {
		case step.InList && step.Index < 0:
			return errors.New("an index counts from 0")
		case step.Key == "" || step.Key == "*":
			return errors.New("a path must lead to one field; to cover a list, set the workload's each and start the path with {item}")
		case picks && name == "", !picks && strings.ContainsAny(step.Key, "=?"):
			return errors.New("an item is picked as [name=x], or by its index")
		}
	}
	return nil
}
