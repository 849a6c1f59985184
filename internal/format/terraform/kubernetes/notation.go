package kubernetes

import (
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/probe/engine"
)

// notation is one of the provider's two ways to write a Kubernetes object: [blocks] or [objects].
type notation interface {
	// name turns a key of Kubernetes' into the notation's own.
	name(key string) string
	// prefix leads from the resource to the object. It is empty, or ends in a dot.
	prefix() string
	// unwrap returns each object that stands under one key. An unknown one may be any number of them.
	unwrap(value *node) []*node
	// wrap is the reverse, for one object.
	wrap(object *node) *node
	// has reports whether the notation can say a field.
	has(f *field) bool
	// settle returns a probe in a form that the API server stores unchanged. Both probes have Kubernetes' shape, and before may be nil.
	settle(before, after *node) *node

	// strayKey completes the finding for a key that the provider does not know.
	strayKey(f *model.Finding)
	// checkValue returns what the provider or Terraform has against the value of a field, or nil.
	checkValue(f *field, value *node) *remark
	// adaptFinding rewords a finding about the value at a node, and says whether to keep it.
	adaptFinding(f *model.Finding, at *node) bool
	// extraNotes returns what else explain should tell of a probe.
	extraNotes(p *engine.Resolved) []string
}

// valueAt follows Kubernetes' keys from an object, and returns the value of the last. All below an unknown node is that node.
func valueAt(in notation, object *node, keys ...string) *node {
	last := len(keys) - 1
	parent := objectAt(in, object, keys[:last]...)
	if evaluated.IsUnknown(parent) {
		return parent
	}
	return document.Get(parent, in.name(keys[last]))
}

// objectAt is [valueAt] for keys that lead to an object.
func objectAt(in notation, object *node, keys ...string) *node {
	if len(keys) == 0 {
		return object
	}
	return first(in.unwrap(valueAt(in, object, keys...)))
}

// first returns nil if there are none.
func first(nodes []*node) *node {
	if len(nodes) == 0 {
		return nil
	}
	return nodes[0]
}

func isNull(n *node) bool { return document.TypeOf(n) == document.Null }

func isEmptyText(n *node) bool {
	return document.TypeOf(n) == document.String && document.Text(n) == ""
}

func isZero(n *node) bool {
	number, isNumber := document.Int(evaluated.AsNumber(n))
	return isNumber && number == 0
}
