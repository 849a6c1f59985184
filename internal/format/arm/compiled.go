package arm

import (
	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// ReadCompiled reads a template that a compiler has made of a text. Every place that the unit gives is in that text.
// The unit has no Edits. Its pods' sites are not to be written to.
func ReadCompiled(template *document.Document, text Text, parameterFiles []*source.File) (*format.Unit, error) {
	r := newReader(template, text)
	r.isCompiled = true
	r.readTemplate(template.File().Name, parameterFiles)
	return r.unit, r.err
}

// Variables returns the values of some variables of a template that a compiler has made of a text.
func Variables(template *document.Document, text Text, names []string) ([]*document.Node, error) {
	r := newReader(template, text)
	r.at = template.Root
	s := &scope{reader: r, template: template.Root}
	values := make([]*document.Node, len(names))
	for i, name := range names {
		values[i] = s.lookUp(sectionVariables, name)
		r.chargeTree(values[i])
	}
	return values, r.err
}
