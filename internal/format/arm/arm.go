// Package arm reads Azure Container Apps in ARM templates and in the az command's files.
package arm

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/tailscale/hujson"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/platform/containerapps"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

type node = evaluated.Node

// Format is those documents.
type Format struct{}

// Clean implements [format.Cleaner]. A template may have comments and trailing commas.
func (Format) Clean(file *source.File) (*source.File, error) {
	start := bytes.TrimSpace(file.Text[:min(len(file.Text), 4096)])
	startsAsJSON := len(start) > 0 && (start[0] == '{' || start[0] == '/')
	if !startsAsJSON || !bytes.Contains(start, []byte("schema.management.azure.com")) {
		return file, nil
	}
	return withoutComments(file)
}

func withoutComments(file *source.File) (*source.File, error) {
	text, err := hujson.Standardize(append(bytes.Clone(file.Text), '\n'))
	if err != nil {
		// The library gives the place only in its message, which may quote a secret.
		at := source.Position{File: file.Name}
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &at.Line, &at.Column)
		return nil, source.Errorf(at, "invalid JSON")
	}
	return &source.File{Name: file.Name, Text: text[:len(file.Text)], Walked: file.Walked}, nil
}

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
	r := &reader{Document: evaluated.NewDocument(doc)}
	r.unit = &format.Unit{Document: doc, Draft: r.Draft}
	r.unit.Edits = func() ([]source.Edit, error) { return r.edits(original) }
	switch items := document.Items(doc.Root); {
	case isTemplate(doc.Root):
		r.MayQuote = isTooShortForASecret
		r.Escape = containerapps.EscapeForARM
		passed, err := r.readParameters(options.VarFiles)
		if err != nil {
			return nil, err
		}
		outermost := &scope{reader: r, template: doc.Root, passed: passed}
		outermost.readResources(doc.Root, nil)
	case items == nil:
		r.readResource(nil, doc.Root, nil)
	default:
		for i, item := range items {
			r.readResource(nil, item, document.Path{}.Index(i))
		}
	}
	return r.unit, r.err
}

// isTooShortForASecret is false for a long line of a template, where a secure parameter's default may stand too.
func isTooShortForASecret(line source.Excerpt) bool { return len(line.Before)+len(line.After) <= 80 }

// edits moves the splices to the file with its comments, and checks that they mean the same there.
func (r *reader) edits(original *source.File) ([]source.Edit, error) {
	splices, err := r.Draft.Splices()
	edit := source.Edit{File: original, Splices: splices}
	if original == r.File() || splices == nil {
		return []source.Edit{edit}, err
	}
	meant := source.Edit{File: r.File(), Splices: splices}
	blanked, _ := hujson.Standardize(append(edit.Text(), '\n'))
	if !bytes.Equal(blanked, append(meant.Text(), '\n')) {
		err = source.Errorf(original.Position(splices[0].Start), "a comment or a trailing comma is in the way of the edit; remove it")
	}
	return []source.Edit{edit}, err
}
