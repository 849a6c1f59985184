package operator

import (
	"slices"
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// operation is one operation of a JSON patch that an operator applies to what it has made.
type operation struct {
	// Place is where to point in the resource. For a patch in a string, that is the string.
	document.Place
	op, pointer, from string
	value             *document.Node
	// isInside says that it changes a field of a probe, and not the probe as a whole.
	isInside bool
}

// operations reads the patch at a place. ok is false if the value there is not a JSON patch.
func (b *Binding) operations(p *place) (all []operation, ok bool) {
	patch := profile.LookUp(b.root(), p.path)
	if document.TypeOf(patch) == document.Null || (document.TypeOf(patch) == document.String && document.Text(patch) == "") {
		return nil, true
	}
	whole, _ := document.Place{Value: b.root()}.Follow(profile.Locate(b.root(), p.path))
	isInString := document.TypeOf(patch) == document.String
	if isInString {
		patch, _ = document.ParseValue(document.Text(patch))
	}
	for _, item := range document.Items(patch) {
		o := operation{
			Place:   whole,
			op:      document.TextAt(item, "op"),
			pointer: document.TextAt(item, "path"),
			from:    document.TextAt(item, "from"),
			value:   document.Get(item, "value"),
		}
		if !isInString {
			o.Place, _ = document.Place{Value: item}.Follow(document.Path{{Key: "value"}})
		}
		all = append(all, o)
	}
	return all, document.TypeOf(patch) == document.List
}

// below returns the keys that lead from a JSON pointer's start to its end.
func below(pointer, start string) (keys []string, isBelow bool) {
	rest, isBelow := strings.CutPrefix(pointer+"/", start+"/")
	return strings.FieldsFunc(rest, func(r rune) bool { return r == '/' }), isBelow
}

// unreadablePatch says why a patch hides the container's probes, or returns "".
func (b *Binding) unreadablePatch() string {
	for _, k := range engine.Kinds() {
		places := b.places(k)
		for i := range places {
			p := &places[i]
			if p.Patch == "" {
				continue
			}
			operations, ok := b.operations(p)
			if !ok {
				return p.path + " is not a valid JSON patch"
			}
			if slices.ContainsFunc(operations, func(o operation) bool { return o.hides(p.Container, k) }) {
				return p.path + " moves or replaces more than the fields of a probe"
			}
		}
	}
	return ""
}

// hides reports whether the operation changes a probe in a way that no stanza can stand for.
func (o *operation) hides(container string, k engine.Kind) bool {
	probe := container + "/" + k.Key()
	_, holdsContainer := below(container, o.pointer)
	keys, isInProbe := below(o.pointer, probe)
	_, leavesProbe := below(o.from, probe)
	switch o.op {
	case "test":
		return false
	case "move":
		return holdsContainer || isInProbe || leavesProbe
	case "copy":
		return holdsContainer || isInProbe
	}
	return holdsContainer || (isInProbe && slices.ContainsFunc(keys, isListIndex))
}

func isListIndex(key string) bool {
	_, err := strconv.Atoi(key)
	return err == nil || key == "-"
}

// operationsOn returns, for each operation that changes a probe, the strategic merge that does the same.
func (b *Binding) operationsOn(k engine.Kind, p *place) (found []stanza) {
	operations, _ := b.operations(p)
	for i := range operations {
		o := &operations[i]
		keys, isInProbe := below(o.pointer, p.Container+"/"+k.Key())
		if !isInProbe || o.op == "test" || o.hides(p.Container, k) {
			continue
		}
		o.isInside = len(keys) > 0
		s := stanza{place: p, operation: o, node: o.asMerge(keys, p.KeepsRemoved)}
		s.written = b.readerFor(&s).Read(s.node)
		found = append(found, s)
	}
	return found
}

// asMerge takes the keys that lead from the probe to what the operation changes.
func (o *operation) asMerge(keys []string, keepsRemoved bool) *document.Node {
	value := o.value
	isNumber := len(keys) == 1 && engine.Field(keys[0]).IsNumber()
	switch {
	case keepsRemoved && (o.op == "remove" || (isNumber && document.TypeOf(value) == document.Null)):
		return document.NewMap(nil).Node
	case o.op == "remove", value == nil:
		value = document.NewNull()
	case !keepsRemoved && len(keys) == 0 && document.TypeOf(value) == document.Map:
		value = document.NewMap(value).Set(patchDirective, document.NewString("replace")).Node
	}
	for _, key := range slices.Backward(keys) {
		value = document.NewMap(nil).Set(key, value).Node
	}
	return value
}

// isLost reports whether the operation removes something that the operator then puts back.
func (s *stanza) isLost() bool {
	return s.operation != nil && s.KeepsRemoved && s.operation.op == "remove"
}

// needsProbe reports whether the stanza is an operation that fails where the container lacks the probe.
func (s *stanza) needsProbe() bool { return s.operation != nil && s.operation.isInside }
