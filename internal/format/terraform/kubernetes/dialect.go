package kubernetes

import (
	"github.com/probesmith/probesmith/internal/format/terraform/notation"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

const ruleZeroIsDefault = "zero-is-default"

// dialect is one of the provider's two ways to write a Kubernetes object: [blocks] or [objects].
type dialect interface {
	notation.Notation
	// prefix leads from the resource to the object. It is empty, or ends in a dot.
	prefix() string
	// adaptFinding rewords a finding about the value at a node, and says whether to keep it.
	adaptFinding(f *model.Finding, at *node) bool
	// extraNotes returns what else explain should tell of a probe.
	extraNotes(p *engine.Resolved) []string
}
