package azure

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// WithoutComments returns an ARM template with blanks in the place of its comments, and any other file itself.
func WithoutComments(file *source.File) (*source.File, error) {
	start := bytes.TrimSpace(file.Text[:min(len(file.Text), 4096)])
	if len(start) == 0 || (start[0] != '{' && start[0] != '/') || !bytes.Contains(start, []byte("schema.management.azure.com")) {
		return file, nil
	}
	return standardized(file)
}

func standardized(file *source.File) (*source.File, error) {
	text, err := hujson.Standardize(append(bytes.Clone(file.Text), '\n'))
	if err != nil {
		at := source.Position{File: file.Name}
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &at.Line, &at.Column)
		return nil, source.Errorf(at, "invalid JSON") // the library's message may quote a secret
	}
	return &source.File{Name: file.Name, Text: text[:len(file.Text)], Walked: file.Walked}, nil
}

// Recognises reports whether a document is a template, a plan or a file of the az command.
func Recognises(root *document.Node) bool {
	if items := document.Items(root); len(items) > 0 {
		root = items[0]
	}
	if document.Get(root, "metadata", "name") != nil && document.Get(root, "apiVersion") != nil {
		return false
	}
	return isTemplate(root) || planValues(root) != nil || isAzFile(root)
}

// isAzFile asks for a type or a list of containers, since a JSON schema may have "properties.template" too.
func isAzFile(root *node) bool {
	template := document.Get(root, "properties", "template")
	return template != nil && (kindOf(document.TextAt(root, "type")) != "" || document.TypeOf(get(template, "containers")) == document.List)
}

func isTemplate(root *node) bool {
	return document.Get(root, "resources") != nil && cmp.Or(document.Get(root, "$schema"), document.Get(root, "contentVersion")) != nil
}

// ReadDocument returns the apps of a document that [Recognises] takes. original is the file with its comments, or nil.
func ReadDocument(doc *document.Document, original *source.File, varFiles []*source.File) (*model.Unit, error) {
	d := &documentText{origins: origins{}, doc: doc, draft: doc.Draft(), paths: map[*node]document.Path{}, template: isTemplate(doc.Root)}
	unit := &model.Unit{Edits: func() ([]source.Edit, error) {
		splices, err := d.draft.Splices()
		edit := source.Edit{File: doc.File(), Splices: splices}
		if original == nil || splices == nil {
			return []source.Edit{edit}, err
		}
		kept := source.Edit{File: original, Splices: splices}
		if blanked, _ := hujson.Standardize(append(kept.Text(), '\n')); !bytes.Equal(blanked, append(edit.Text(), '\n')) {
			err = source.Errorf(original.Position(splices[0].Start), "a comment or a trailing comma is in the way of the edit; remove it")
		}
		return []source.Edit{kept}, err
	}}
	switch items := document.Items(doc.Root); {
	case d.template:
		passed, err := d.readParameters(varFiles)
		if err != nil {
			return nil, err
		}
		unit.Pods = (&scope{text: d, template: doc.Root, passed: passed}).resources(doc.Root, nil)
	case planValues(doc.Root) != nil:
		unit.Pods = d.plan()
	case items == nil:
		unit.Pods = d.app(nil, doc.Root, nil)
	default:
		for i, item := range items {
			unit.Pods = append(unit.Pods, d.app(nil, item, document.Path{}.Index(i))...)
		}
	}
	unit.Unread = d.unread
	return unit, d.err
}

// documentText is the [text] of YAML or JSON.
type documentText struct {
	origins
	doc   *document.Document
	draft *document.Draft
	// paths leads to each container that is written where it is used.
	paths map[*node]document.Path
	// given holds the place of each parameter that another file gives.
	given map[*node]source.Position
	// template says that strings may be expressions, and secret that no line may be quoted.
	template, secret bool
	unread           []model.Unread
	steps            int
	err              error
}

// app reads the resource at a path, if it is an app or a job. s is nil outside a template.
func (d *documentText) app(s *scope, resource *node, path document.Path) []*model.Pod {
	kind := kindOf(document.Text(get(resource, "type")))
	if get(resource, "type") == nil && s == nil {
		if kind = KindApp; get(resource, "properties", "configuration", "triggerType") != nil {
			kind = KindJob
		}
	}
	if kind == "" {
		d.noteIfItHasProbes(resource, document.Text(get(resource, "type")))
	}
	if kind == "" || document.IsTrue(get(resource, "existing")) {
		return nil
	}
	body := d.evaluate(s, document.Place{Value: resource})
	for i, container := range document.Items(get(body, "properties", "template", "containers")) {
		d.paths[container] = spelt(resource, path, "properties", "template", "containers").Index(i)
	}
	name := known(get(body, "name"))
	if name == "" && len(path) > 0 {
		name = path[len(path)-1].Key // the symbolic name
	} else if file := d.doc.File().Name; name == "" && file != source.StdinName {
		name = strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)) // az takes the name as a flag
	}
	workload := model.Workload{Kind: kind, Name: cmp.Or(name, unknownName)}
	return []*model.Pod{armPod(&app{origins: d.origins, text: d, resource: workload}, workload, d.doc.Position(resource), "", body)}
}

// spelt goes on from a path with keys as n spells them.
func spelt(n *node, path document.Path, names ...string) document.Path {
	for _, name := range names {
		name = keyAsWritten(n, name)
		n, path = document.Get(n, name), path.Key(name)
	}
	return path
}

// evaluate returns a copy of what is written at a place, with values for its expressions.
func (d *documentText) evaluate(s *scope, place document.Place) *node {
	raw := place.Value
	if !d.spend(raw) {
		return d.adopt(newUnknown(), origin{written: place})
	}
	if text := document.Text(raw); s != nil && isBracketed(text) && !strings.HasPrefix(text, "[[") {
		value := s.expression(text[1:len(text)-1], raw)
		return d.adopt(value, origin{by: d.describe(s, text, raw), own: true, written: place})
	} else if s != nil && isBracketed(text) {
		return d.adopt(document.NewString(text[1:]), origin{written: place})
	}
	copied := document.MapChildren(raw, func(key string, child *node) *node {
		keyNode, _ := document.Entry(raw, key)
		return d.evaluate(s, document.Place{Key: keyNode, Value: child})
	})
	for _, loop := range document.Items(get(raw, "copy")) {
		if name := document.Text(get(loop, "name")); s != nil {
			document.MapBuilder{Node: copied}.Set(name, d.adopt(newUnknown(), origin{by: "the copy loop at " + d.line(loop), own: true, written: document.Place{Value: loop}}))
		}
	}
	d.origins[copied] = &origin{written: place}
	return copied
}

// spend counts one step of evaluation, and reports whether it may go on.
func (d *documentText) spend(at *node) bool {
	if d.steps++; d.steps > maxNodes && d.err == nil {
		d.err = source.Errorf(d.doc.Position(at), tooManySteps)
	}
	return d.err == nil
}

func (d *documentText) line(n *node) string {
	at, given := d.given[n]
	if !given {
		at = d.doc.Position(n)
	}
	return fmt.Sprintf("%s:%d", at.File, at.Line)
}

func isBracketed(text string) bool {
	return strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]")
}

func (d *documentText) quote(o *origin, part model.Part) (source.Position, source.Excerpt) {
	n := o.written.Head()
	if part == model.Value {
		n = o.written.Culprit()
	}
	// A secure parameter's default may stand on the same line.
	if excerpt := d.doc.Quote(n); !d.secret && (!d.template || len(excerpt.Before)+len(excerpt.After) <= 80) {
		return d.doc.Position(n), excerpt
	}
	return d.doc.Position(n), source.Excerpt{}
}

func (d *documentText) rewrite(before, after *node, _ []change) {
	container := d.draft.Open(d.paths[before])
	for key, value := range document.Entries(after) {
		if name := document.Text(key); value != document.Get(before, name) {
			container.Set(name, d.raw(value, d.template))
		}
	}
}

// raw returns a tree as it is to be written: what was read as it was, and new text escaped if that is asked.
func (all origins) raw(n *node, escape bool) *node {
	if o := all[n]; o != nil {
		return o.written.Value
	}
	if text := document.Text(n); escape && isBracketed(text) {
		return document.NewString("[" + text)
	}
	return document.MapChildren(n, func(_ string, child *node) *node { return all.raw(child, escape) })
}

// Escape returns a tree whose strings an ARM template takes as text.
func Escape(n *document.Node) *document.Node { return origins(nil).raw(n, true) }
