package patch

import (
	"errors"

	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// ErrNoResourceList says that a function was given something else.
var ErrNoResourceList = errors.New("standard input is not a ResourceList; to work on manifests, name a command such as patch or lint")

// FunctionConfig returns the policy of the ResourceList that a KRM function is given, and whether the list has any item.
func FunctionConfig(in *pipeline.Input) (p *policy.Policy, hasItems bool, err error) {
	doc, err := documents.Among(in.Readings()).First()
	if err != nil {
		return nil, false, err
	}
	if doc == nil || document.TextAt(doc.Root, "kind") != "ResourceList" {
		return nil, false, ErrNoResourceList
	}
	config := document.Get(doc.Root, "functionConfig")
	if document.TypeOf(config) == document.Null {
		return nil, false, source.Errorf(doc.Position(doc.Root), "the ResourceList needs a ProbePolicy as its functionConfig")
	}
	p, faults := policy.DecodeCopy(config)
	return p, len(document.Items(document.Get(doc.Root, "items"))) > 0, model.Errors(faults).OrNil()
}
