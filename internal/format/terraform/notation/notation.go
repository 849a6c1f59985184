// Package notation reads and edits the probes of a Terraform provider that keeps Kubernetes' fields, in blocks or in an object.
package notation

import (
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
)

type node = evaluated.Node

// Notation is a provider's way to write a probe.
type Notation interface {
	// Name turns a key of Kubernetes' into the notation's own.
	Name(key string) string
	// Unwrap returns each object that stands under one key. An unknown one may be any number of them.
	Unwrap(value *evaluated.Node) []*evaluated.Node
	// Wrap is the reverse, for one object.
	Wrap(object *evaluated.Node) *evaluated.Node
	// Has reports whether the notation can say a field.
	Has(f *Field) bool
	// Settle returns a probe in a form that the platform stores unchanged. Both probes have Kubernetes' shape, and before may be nil.
	Settle(before, after *evaluated.Node) *evaluated.Node

	// StrayKey completes the finding for a key that the provider does not know.
	StrayKey(f *model.Finding)
	// HintForLacking says what to do about a field of Kubernetes' that the notation cannot say.
	HintForLacking() string
	// CheckValue returns what the provider or Terraform has against the value of a field, or nil.
	CheckValue(f *Field, value *evaluated.Node) *Remark
}

// ValueAt follows Kubernetes' keys from an object, and returns the value of the last. All below an unknown node is that node.
func ValueAt(in Notation, object *node, keys ...string) *node {
	last := len(keys) - 1
	parent := ObjectAt(in, object, keys[:last]...)
	if evaluated.IsUnknown(parent) {
		return parent
	}
	return document.Get(parent, in.Name(keys[last]))
}

// ObjectAt is [ValueAt] for keys that lead to an object.
func ObjectAt(in Notation, object *node, keys ...string) *node {
	if len(keys) == 0 {
		return object
	}
	return first(in.Unwrap(ValueAt(in, object, keys...)))
}

// first returns nil if there are none.
func first(nodes []*node) *node {
	if len(nodes) == 0 {
		return nil
	}
	return nodes[0]
}

// IsNull is true also of a value that is absent.
func IsNull(n *node) bool { return document.TypeOf(n) == document.Null }

// IsEmptyText reports whether a value is "".
func IsEmptyText(n *node) bool {
	return document.TypeOf(n) == document.String && document.Text(n) == ""
}

// IsZero reports whether Terraform would take a value for the number 0.
func IsZero(n *node) bool {
	number, isNumber := document.Int(evaluated.AsNumber(n))
	return isNumber && number == 0
}
