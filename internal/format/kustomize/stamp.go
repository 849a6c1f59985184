package kustomize

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// stampPrefix starts a key that is added to the root of each resource and each patch as kustomize reads it.
// kustomize carries such keys along, so an object comes out with those of all that made it. No value changes.
const stampPrefix = "probesmith-stamp-"

// stamps holds those of one object. The value is the index in a List, or zero.
type stamps map[string]int

// addStamp returns nothing for a document that cannot take one.
func (s *sheet) addStamp() []source.Splice {
	if kind := s.span.Kind(); kind != "" && !strings.HasSuffix(kind, "List") {
		start := s.span.Start + bytes.Index(s.span.Text(), []byte("\nkind: ")) + 1
		return []source.Splice{{Start: start, End: start, Text: s.stamp + ": 0\n"}}
	}
	root := s.root()
	if document.TypeOf(root) == document.List {
		return s.addStampingOperation()
	}
	if document.Get(root, "kind") == nil {
		return nil
	}
	doc, _ := s.parse()
	draft := doc.Draft()
	for i, object := range s.objects() {
		if document.TypeOf(object.value()) == document.Map {
			draft.Open(object.path).Set(s.stamp, document.NewInt(int64(i)))
		}
	}
	splices, _ := draft.Splices()
	return splices
}

// addStampingOperation is for a JSON patch.
func (s *sheet) addStampingOperation() []source.Splice {
	content := bytes.TrimSpace(s.span.Text())
	if content[0] == '[' && !json.Valid(content) {
		return nil // kustomize refuses that, and must do so here too
	}
	stamping := document.NewOperation("add", document.Path{}.Key(s.stamp), document.NewInt(0))
	operations := append(slices.Clone(document.Items(s.root())), stamping)
	return []source.Splice{{Start: s.span.Start, End: s.span.End, Text: document.JSON(document.NewList(operations...))}}
}

// objects returns the items of a List, or else the root.
func (s *sheet) objects() (all []spot) {
	root := spot{sheet: s}
	items := document.Items(document.Get(s.root(), "items"))
	if items == nil || !strings.HasSuffix(s.kind(), "List") {
		return []spot{root}
	}
	for i := range items {
		all = append(all, root.key("items").item(i))
	}
	return all
}

// takeStamps removes them from an object that has been built.
func takeStamps(r *resource.Resource) stamps {
	taken := stamps{}
	root := r.YNode()
	kept := root.Content[:0]
	for entry := range slices.Chunk(root.Content, 2) {
		if strings.HasPrefix(entry[0].Value, stampPrefix) {
			taken[entry[0].Value], _ = strconv.Atoi(entry[1].Value)
		} else {
			kept = append(kept, entry...)
		}
	}
	root.Content = kept
	return taken
}
