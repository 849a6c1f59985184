// Package arm reads Azure Container Apps in ARM templates and in the az command's files.
package arm

import (
	"bytes"
	"cmp"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/platform/containerapps"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

type node = evaluated.Node

// Format is those documents.
type Format struct{}

// Recognises implements [format.Document]. az prints a list of apps too.
func (Format) Recognises(root *document.Node) bool {
	if items := document.Items(root); len(items) > 0 {
		root = items[0]
	}
	return isTemplate(root) || isAzFile(root)
}

func isTemplate(root *node) bool {
	return document.Get(root, "resources") != nil && cmp.Or(document.Get(root, "$schema"), document.Get(root, "contentVersion")) != nil
}

// isAzFile asks for a type or a list of containers, since a JSON schema may have "properties.template" too.
func isAzFile(root *node) bool {
	template := document.Get(root, "properties", "template")
	if template == nil {
		return false
	}
	hasContainers := document.TypeOf(evaluated.Get(template, "containers")) == document.List
	return hasContainers || containerapps.KindOf(document.TextAt(root, "type")) != ""
}

// Read implements [format.Document].
func (Format) Read(doc *document.Document, original *source.File, options *format.Options) (*format.Unit, error) {
	r := newReader(doc, newJSONText(doc, original))
	r.unit.Document = doc
	r.unit.Draft = r.doc.Draft
	r.unit.Edits = func() ([]source.Edit, error) { return r.edits(original, options.VarFiles) }
	switch items := document.Items(doc.Root); {
	case isTemplate(doc.Root):
		r.readTemplate(original.Name, options.VarFiles)
	case items == nil:
		r.readAzResource(doc.Root, nil)
	default:
		for i, item := range items {
			r.readAzResource(item, document.Path{}.Index(i))
		}
	}
	return r.unit, r.err
}

// edits moves the splices to the file as the user keeps it, and checks that they mean the same there.
func (r *reader) edits(original *source.File, parameterFiles []*source.File) ([]source.Edit, error) {
	splices, err := r.doc.Draft.Splices()
	edits := []source.Edit{{File: original, Splices: splices}}
	if err != nil || splices == nil {
		return edits, err
	}
	meant := source.Edit{File: r.doc.File(), Splices: splices}
	if original != r.doc.File() {
		cleaned, err := asPlainJSON(&source.File{Text: edits[0].Text()})
		if err != nil || !bytes.Equal(cleaned.Text, meant.Text()) {
			at := original.Position(splices[0].Start)
			return edits, source.Errorf(at, "a comment or a trailing comma is in the way of the edit; remove it")
		}
	}
	if !r.hasLoop {
		return edits, nil
	}
	return edits, r.checkInstances(&source.File{Name: original.Name, Text: meant.Text()}, parameterFiles)
}

// checkInstances reads an edited template again, and refuses it unless each instance of a copy loop is as it was meant to be.
func (r *reader) checkInstances(edited *source.File, parameterFiles []*source.File) error {
	spans := document.Split(edited)
	if len(spans) > 1 {
		return source.Errorf(r.locate(r.doc.Root), "a template with a copy loop is edited only in a file of its own")
	}
	doc, err := spans[0].Parse()
	if err != nil {
		return err
	}
	reread := newReader(doc, newJSONText(doc, edited))
	reread.readTemplate(edited.Name, parameterFiles)
	if reread.err != nil {
		return reread.err
	}
	for i, pod := range r.pods {
		if i >= len(reread.pods) || !pod.IsAsMeant(reread.pods[i]) {
			return unlikeInstances(pod)
		}
	}
	return nil
}

func unlikeInstances(pod *shape.Pod) error {
	return &source.Error{
		Position: pod.Position,
		Message:  "the instances of a copy loop share one definition, but " + pod.Name + " would need a different edit",
		Hint:     "make the same change to every instance, or edit the array that the loop reads",
	}
}
