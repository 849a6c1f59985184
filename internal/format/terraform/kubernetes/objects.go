package kubernetes

import (
	"github.com/probesmith/probesmith/internal/format/terraform/notation"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// objects is the [dialect] of kubernetes_manifest: Kubernetes' own shape.
type objects struct {
	// mayBeRewritten says that computed_fields may let the API server store another value than was planned.
	mayBeRewritten bool
}

func (objects) Name(key string) string { return key }

func (objects) prefix() string { return "manifest." }

// Unwrap keeps a null, since the provider sends that as an empty object.
func (objects) Unwrap(value *node) []*node {
	if value == nil {
		return nil
	}
	return []*node{value}
}

func (objects) Wrap(object *node) *node { return object }

func (objects) Has(*notation.Field) bool { return true }

func (objects) HintForLacking() string { return "" }

// Settle leaves out a new delay of 0, which the API server does not store.
func (objects) Settle(before, after *node) *node {
	const delay = string(engine.FieldInitialDelay)
	if !notation.IsZero(document.Get(after, delay)) || notation.IsZero(document.Get(before, delay)) {
		return after
	}
	settled := document.NewMap(after)
	settled.Delete(delay)
	return settled.Node
}

func (objects) StrayKey(f *model.Finding) {
	f.Message += ", so the provider drops it"
	f.Unsent = true
}

// CheckValue finds the values that the API server does not store as they are. Terraform then fails, after the object is made.
func (o objects) CheckValue(f *notation.Field, value *node) *notation.Remark {
	var written string
	switch {
	case o.mayBeRewritten:
		return nil
	case notation.IsZero(value) && engine.Field(f.Key).IsNumber() && f.Key != string(engine.FieldGracePeriod):
		written = "0"
	case notation.IsEmptyList(value) && f.Kind == notation.KindObjectList:
		written = "empty"
	case notation.IsEmptyText(value) && isNeverStoredEmpty(engine.Field(f.Key)):
		written = "empty"
	default:
		return nil
	}
	message := f.Key + " is " + written + ", which the API server does not store, so apply fails with an inconsistent result"
	return notation.Rejection(value, message, "leave it out, or write null")
}

func isNeverStoredEmpty(f engine.Field) bool {
	return f == engine.FieldPath || f == engine.FieldHost || f == engine.FieldScheme
}

func (o objects) adaptFinding(f *model.Finding, at *node) bool {
	if f.Rejected && notation.IsNull(at) {
		f.Notes = append(f.Notes, "the provider sends a null probe or handler as an empty one; leave the key out")
	}
	return f.Rule != ruleZeroIsDefault || o.mayBeRewritten // otherwise checkValue reports it
}

func (objects) extraNotes(*engine.Resolved) []string { return nil }
