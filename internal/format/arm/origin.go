package arm

import (
	"cmp"
	"strconv"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// cause is what sets a value: a parameter, a variable, a loop or an expression. It never holds the text of one.
type cause struct {
	what string
	// at is a node of the template, or an entry of a parameter file.
	at *node
}

// withCause returns a value that has a cause. One that has a cause already keeps it, since that is nearer to where it is written.
func (r *reader) withCause(value *node, by cause) *node {
	if _, hasCause := r.causes[value]; hasCause {
		return value
	}
	own := new(*value) // other values may share the node
	r.causes[own] = by
	return own
}

// causeOf names a written expression by the only thing that it refers to, or else by its place.
func (e environment) causeOf(written *node) cause {
	if references := e.parse(written).references; len(references) == 1 {
		if by, isDeclared := e.causeOfReference(references[0]); isDeclared {
			return by
		}
	}
	return cause{what: "the expression", at: written}
}

func (r *reader) describe(by cause) string {
	at, isGiven := r.parameters.places[by.at]
	if !isGiven {
		at = r.locate(by.at)
	}
	return by.what + " at " + at.File + ":" + strconv.Itoa(at.Line)
}

// noteKeys gives a spot to each key that an expression gives to createObject.
func (r *reader) noteKeys(written *node, keys []*node) {
	if !r.isCompiled {
		return
	}
	counts := map[string]int{}
	for _, key := range keys {
		counts[key.Value]++
	}
	seen := map[string]int{}
	for _, key := range keys {
		r.keys[key] = Spot{Node: written, Key: key.Value, Index: seen[key.Value], Count: counts[key.Value]}
		seen[key.Value]++
	}
}

func (r *reader) spotOf(written *node) Spot { return cmp.Or(r.keys[written], Spot{Node: written}) }

func (r *reader) locate(written *node) source.Position {
	at, _ := r.text.Locate(r.spotOf(written))
	return at
}

// trace is [environment.value] for what is reported and edited: each node of the result is its own, and has an origin.
// Outside a template, where no string is an expression, e has no template.
func (e environment) trace(place document.Place) *node {
	written, isInTemplate := place.Value, e.template != nil
	literal := evaluated.Origin{Document: place}
	e.at = written
	switch {
	case isInTemplate && isExpression(written):
		return e.adoptWhole(e.value(written), place, e.causeOf(written))
	case isInTemplate && hasComputedKey(written):
		return e.adoptWhole(e.value(written), place, cause{what: "the object with a computed key", at: written})
	case !e.spend(1):
		return e.doc.Origins().Adopt(evaluated.Unknown(), literal)
	case isInTemplate && document.TypeOf(written) == document.String:
		written = unescaped(written)
	}
	traced := mapEntries(written, func(key, child *node) *node { return e.trace(document.Place{Key: key, Value: child}) })
	if isInTemplate {
		e.traceLoops(traced, written)
	}
	e.doc.Origins()[traced] = &literal
	return traced
}

// tracePath is [environment.trace] for what stands at a path from a place, and evaluates as little else as it can. It may return nil.
func (e environment) tracePath(place document.Place, names ...string) *node {
	if place.Value == nil {
		return nil
	}
	isComputed := isExpression(place.Value) || hasComputedKey(place.Value) || e.loopsIn(place.Value) != nil
	if len(names) == 0 || isComputed {
		return evaluated.Get(e.trace(place), names...)
	}
	return e.tracePath(e.entry(place.Value, names[0]), names[1:]...)
}

func hasComputedKey(written *node) bool {
	for key := range document.Entries(written) {
		if isExpression(key) {
			return true
		}
	}
	return false
}

// traceLoops gives a traced map the keys that its copy loops make.
func (e environment) traceLoops(traced, written *node) {
	for _, loop := range document.Items(e.loopsIn(written)) {
		list := e.adoptWhole(e.valueOfLoop(loop), document.Place{Value: loop}, cause{what: "the copy loop", at: loop})
		e.spend(len(traced.Content) / evaluated.BytesPerStep)
		document.MapBuilder{Node: traced}.Set(document.Text(e.get(loop, "name")), list)
	}
}

// mapEntries returns a copy of n, with what f makes of each value or item. An item's key is nil.
func mapEntries(n *node, f func(key, child *node) *node) *node {
	switch document.TypeOf(n) {
	case document.Map:
		copied := document.NewMap(n).Node
		for i := 0; i < len(copied.Content); i += 2 {
			copied.Content[i+1] = f(copied.Content[i], copied.Content[i+1])
		}
		return copied
	case document.List:
		items := make([]*node, len(document.Items(n)))
		for i, item := range document.Items(n) {
			items[i] = f(nil, item)
		}
		return document.NewList(items...)
	}
	return new(*n)
}

// adoptWhole traces the value of what is written at a place. by is for the parts that have no cause of their own.
func (r *reader) adoptWhole(value *node, place document.Place, by cause) *node {
	if !r.chargeTree(value) {
		value = evaluated.Unknown()
	}
	adopted := r.adopt(value, place, r.describe(by), false)
	r.doc.Origins()[adopted].Whole = true
	return adopted
}

// adopt copies a computed value. isAtItsKey says that the place is where the text spells the value out.
func (r *reader) adopt(value *node, place document.Place, by string, isAtItsKey bool) *node {
	own, hasCause := r.causes[value]
	if hasCause {
		by = r.describe(own)
	}
	adopted := mapEntries(value, func(key, part *node) *node {
		if key == nil && document.TypeOf(part) == document.Map && len(part.Content) > 0 {
			key = part.Content[0] // an item is where its first key is
		}
		if r.isSpeltOut(key) {
			return r.adopt(part, document.Place{Key: key, Value: key}, by, true)
		}
		return r.adopt(part, place, by, false)
	})
	origin := &evaluated.Origin{By: by, Document: place}
	if isAtItsKey && !hasCause && !evaluated.IsUnknown(value) {
		origin.By = ""
	}
	r.doc.Origins()[adopted] = origin
	return adopted
}

// isSpeltOut reports whether the key of a computed map has a place of its own in the text that the template was compiled from.
// In a template that is edited, all of a computed value points at its expression.
func (r *reader) isSpeltOut(key *node) bool {
	if !r.isCompiled || key == nil {
		return false
	}
	_, isExact := r.text.Locate(r.spotOf(key))
	return isExact
}

// quoter is the [evaluated.Source] of the traced nodes. It takes places and lines from the reader's text.
type quoter struct {
	*evaluated.Document
	reader *reader
}

// QuoteKey implements [evaluated.Source].
func (q quoter) QuoteKey(n *node) (source.Position, source.Excerpt) {
	return q.quote(q.Origins()[n].Document.Head())
}

// QuoteValue implements [evaluated.Source].
func (q quoter) QuoteValue(n *node) (source.Position, source.Excerpt) {
	return q.quote(q.Origins()[n].Document.ValueOrHead())
}

func (q quoter) quote(written *node) (source.Position, source.Excerpt) {
	return q.reader.locate(written), q.reader.text.Quote(q.reader.spotOf(written))
}
