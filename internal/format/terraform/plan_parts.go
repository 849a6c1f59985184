package terraform

import (
	"bytes"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Cut implements [format.Cutter]. Each resource is a part, and its planned change is parsed when the resource is read.
func (p Plan) Cut(whole *document.Span) ([]document.Span, format.PartReader) {
	if !bytes.Contains(whole.Text(), []byte(`"root_module"`)) {
		return nil, nil
	}
	var resources []document.Span
	changes := map[string]document.Span{}
	context := &planContext{types: p.Types, changeOf: func(address string) *node { return treeOf(changes[address]) }}
	for key, member := range whole.Members() {
		switch key {
		case "planned_values", "values":
			var isCut bool
			if resources, isCut = resourcesIn(member.Member("root_module"), 0); !isCut {
				return nil, nil
			}
		case "resource_changes":
			for _, change := range member.Members() {
				changes[addressOfChange(headOf(&change))] = change
			}
		case "configuration":
			context.providers = providersIn(treeOf(member.Member("provider_config")))
		}
	}
	delete(changes, "")
	return resources, func(part *document.Document, original *source.File, _ *format.Options) (*format.Unit, error) {
		r := newPlanReader(part, original, context)
		r.readResource(part.Root)
		return r.unit, nil
	}
}

// resourcesIn returns those of a module, and then those of its children. Each level reads
// the text again, so it gives up on modules that are nested deeper than any real ones.
// It also gives up on more resources than a file may have documents.
func resourcesIn(module document.Span, depth int) (resources []document.Span, isCut bool) {
	const mostDepth = 32
	if depth > mostDepth {
		return nil, false
	}
	var children []document.Span
	for key, list := range module.Members() {
		for _, item := range list.Members() {
			switch key {
			case "resources":
				resources = append(resources, item)
			case "child_modules":
				children = append(children, item)
			}
			if len(resources)+len(children) > document.MaxDocuments {
				return nil, false
			}
		}
	}
	for _, child := range children {
		inChild, isCut := resourcesIn(child, depth+1)
		if !isCut || len(resources)+len(inChild) > document.MaxDocuments {
			return nil, false
		}
		resources = append(resources, inChild...)
	}
	return resources, true
}

// headOf returns the entries of a change that say which object it is for.
func headOf(change *document.Span) *node {
	head := document.NewMap(nil)
	for key, member := range change.Members() {
		if key == "address" || key == "deposed" {
			head.Set(key, treeOf(member))
		}
	}
	return head.Node
}

// treeOf returns nil for an empty span. A span that is beyond the parser's limits is unknown.
func treeOf(span document.Span) *node {
	if span.Start == span.End {
		return nil
	}
	doc, err := span.Parse()
	if err != nil {
		return evaluated.Unknown()
	}
	return doc.Root
}
