package kustomize

import (
	"maps"
	"slices"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// write is one edit to a sheet.
type write struct {
	// at is a key of a map, or the root.
	at spot
	// value is nil to remove the key.
	value *node
	// appends says that value is a list, whose items go to the end of the list there.
	appends bool
	// before names the key that a new one comes in front of, or is empty.
	before string
}

func (w write) equals(other write) bool {
	return w.at.is(other.at) && (w.value == nil) == (other.value == nil) && document.Equal(w.value, other.value)
}

// drafts holds the sheets that are being edited.
type drafts map[*sheet]*document.Draft

func (d drafts) of(s *sheet) *document.Draft {
	if d[s] == nil {
		doc, _ := s.parse()
		d[s] = doc.Draft()
	}
	return d[s]
}

func (d drafts) apply(w write) {
	draft := d.of(w.at.sheet)
	if w.appends {
		appendAt(draft, w.at.path, document.Items(fresh(w.value)))
		return
	}
	parent, key := draft.Open(w.at.parent().path), lastKey(w.at.path)
	if w.value == nil {
		parent.Delete(key)
		return
	}
	parent.SetAt(indexFor(parent, key, w.before), key, fresh(w.value))
}

// appendAt takes items that are maps.
func appendAt(draft *document.Draft, list document.Path, items []*node) {
	for _, item := range items {
		end := len(document.Items(valueAt(draft.Root(), list)))
		added := draft.Open(list.Index(end))
		for key, value := range document.Entries(item) {
			added.Set(document.Text(key), value)
		}
	}
}

// indexFor returns where a new key goes. A probe follows the container's other probes.
func indexFor(parent document.MapBuilder, key, before string) int {
	if i := parent.Index(before); before != "" && i >= 0 {
		return i
	}
	lastProbe := -1
	for _, k := range engine.Kinds() {
		lastProbe = max(lastProbe, parent.Index(k.Key()))
	}
	if _, isProbe := engine.ParseKind(key); isProbe && lastProbe >= 0 {
		return lastProbe + 1
	}
	return parent.Len()
}

// edits returns one for each file, by its real path. If a text cannot take its writes, it returns the path of that file too.
func (d drafts) edits() (edits map[string]source.Edit, failed string, err error) {
	edits = map[string]source.Edit{}
	for len(d) > 0 {
		for _, t := range d.innermostTexts() {
			edit, err := d.take(t)
			if err != nil {
				return nil, t.path, err
			}
			if t.host == nil {
				edits[t.path] = edit
			} else {
				d.setString(*t.host, document.NewBlock(string(edit.Text())))
			}
		}
	}
	return edits, "", nil
}

// innermostTexts returns the edited texts that lie deepest in others.
// An inline patch must be edited first, since its new text is a write to the text around it.
func (d drafts) innermostTexts() []*text {
	deepest := 0
	for s := range d {
		deepest = max(deepest, s.text.depth())
	}
	texts := map[*text]bool{}
	for s := range d {
		if s.text.depth() == deepest {
			texts[s.text] = true
		}
	}
	return slices.Collect(maps.Keys(texts))
}

// take returns the edit of a text, and forgets the drafts of its sheets.
func (d drafts) take(t *text) (edit source.Edit, _ error) {
	edit.File, _ = t.open()
	for _, s := range t.sheets() {
		if d[s] == nil {
			continue
		}
		splices, err := d[s].Splices()
		if err != nil {
			return edit, err
		}
		edit.Splices = append(edit.Splices, splices...)
		delete(d, s)
	}
	return edit, nil
}

// setString takes a key's value or a list's item.
func (d drafts) setString(at spot, value *node) {
	draft := d.of(at.sheet)
	if at.isItem() {
		items := slices.Clone(document.Items(valueAt(draft.Root(), at.parent().path)))
		items[at.path[len(at.path)-1].Index] = value
		at = at.parent()
		value = document.NewList(items...)
	}
	draft.Open(at.parent().path).Set(lastKey(at.path), value)
}
