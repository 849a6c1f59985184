package kubernetes

import (
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// objects is the [notation] of kubernetes_manifest: Kubernetes' own shape.
type objects struct {
	// mayBeRewritten says that computed_fields may let the API server store another value than was planned.
	mayBeRewritten bool
}

func (objects) name(key string) string { return key }

func (objects) prefix() string { return "manifest." }

// unwrap keeps a null, since the provider sends that as an empty object.
func (objects) unwrap(value *node) []*node {
	if value == nil {
		return nil
	}
	return []*node{value}
}

func (objects) wrap(object *node) *node { return object }

func (objects) has(*field) bool { return true }

// settle leaves out a new delay of 0, which the API server does not store.
func (objects) settle(before, after *node) *node {
	const delay = string(engine.FieldInitialDelay)
	if !isZero(document.Get(after, delay)) || isZero(document.Get(before, delay)) {
		return after
	}
	settled := document.NewMap(after)
	settled.Delete(delay)
	return settled.Node
}

func (objects) strayKey(f *model.Finding) {
	f.Message += ", so the provider drops it"
	f.Unsent = true
}

// checkValue finds the values that the API server does not store as they are. Terraform then fails, after the object is made.
func (o objects) checkValue(f *field, value *node) *remark {
	var written string
	switch {
	case o.mayBeRewritten:
		return nil
	case isZero(value) && engine.Field(f.key).IsNumber() && f.key != string(engine.FieldGracePeriod):
		written = "0"
	case isEmptyList(value) && f.kind == kindObjectList:
		written = "empty"
	case isEmptyText(value) && isNeverStoredEmpty(engine.Field(f.key)):
		written = "empty"
	default:
		return nil
	}
	message := f.key + " is " + written + ", which the API server does not store, so apply fails with an inconsistent result"
	return rejection(value, message, "leave it out, or write null")
}

func isNeverStoredEmpty(f engine.Field) bool {
	return f == engine.FieldPath || f == engine.FieldHost || f == engine.FieldScheme
}

func (o objects) adaptFinding(f *model.Finding, at *node) bool {
	if f.Rejected && isNull(at) {
		f.Notes = append(f.Notes, "the provider sends a null probe or handler as an empty one; leave the key out")
	}
	return f.Rule != ruleZeroIsDefault || o.mayBeRewritten // otherwise checkValue reports it
}

func (objects) extraNotes(*engine.Resolved) []string { return nil }
