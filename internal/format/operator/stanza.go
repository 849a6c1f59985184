package operator

import (
	"strings"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/probe/engine"
)

// stanza is what one place, or one operation of a patch, says about a probe.
type stanza struct {
	*place
	// node has the shape of a probe. For keys and for an operation it is put together, and stands in no file.
	node *document.Node
	// written is nil if the stanza is a null that removes the probe.
	written *engine.Written
	// operation is set for an operation of a patch.
	operation *operation
	// isApplied is false if the container has no such probe, and the stanza cannot add one.
	isApplied bool
}

// stanzas returns what the resource says about a probe, in the order in which the operator merges it.
func (b *Binding) stanzas(k engine.Kind) (found []stanza) {
	places := b.places(k)
	for i := range places {
		p := &places[i]
		if p.Patch != "" {
			found = append(found, b.operationsOn(k, p)...)
		} else if s, has := b.stanzaAt(k, p); has {
			found = append(found, s)
		}
	}
	return found
}

// stanzaAt reads the stanza at a place. The place must not be a JSON patch.
func (b *Binding) stanzaAt(k engine.Kind, p *place) (s stanza, has bool) {
	s.place = p
	if p.keys == nil {
		s.node = profile.LookUp(b.root(), p.path)
	} else {
		s.node = b.gather(k, p)
	}
	if s.node == nil {
		return s, false
	}
	s.written = b.readerFor(&s).Read(s.node)
	return s, s.written != nil || p.Mode() == profile.HandlerStrategic
}

func (b *Binding) readerFor(s *stanza) probeyaml.Reader {
	reader := probeyaml.Reader{OtherKeys: s.OtherKeys, IsExpression: probeyaml.IsFilledInLater}
	if s.Mode() == profile.HandlerStrategic {
		reader.OtherKeys = append([]string{patchDirective}, s.OtherKeys...)
	}
	return reader
}

// patchDirective is the key by which a strategic merge is told to replace or to delete.
const patchDirective = "$patch"

// gather puts the keys of a place into the shape of a probe. It returns nil if the resource has none of them.
func (b *Binding) gather(k engine.Kind, p *place) *document.Node {
	gathered := document.NewMap(nil)
	isSwitchedOff := !b.spec.ProbesWhen[k].Holds(b.root(), b.workload.expand)
	for _, f := range keyOrder {
		value := profile.LookUp(b.root(), p.keys[f])
		number, isNumber := document.Int(value)
		// The API server fills such keys in from the CRD's defaults, and then they ask for nothing.
		isOnlyADefault := isNumber && isSwitchedOff && (number == 0 || number == b.spec.Defaults.Setting(k, f).Default)
		switch {
		case document.TypeOf(value) == document.Null, isOnlyADefault:
		case f == engine.FieldCommand:
			gathered.Set(string(engine.HandlerExec), document.NewMap(nil).Set(string(f), value).Node)
		default:
			gathered.Set(string(f), value)
		}
	}
	if gathered.Len() == 0 {
		return nil
	}
	return gathered.Node
}

// find returns where a part of the stanza stands in the resource. path leads from the probe, and may be empty.
func (s *stanza) find(root *document.Node, path string) (document.Place, bool) {
	inside := document.ParsePath(path)
	if _, has := (document.Place{Value: s.node}).Follow(inside); !has {
		return document.Place{}, false
	}
	switch {
	case s.operation != nil:
		return s.operation.Place, true
	case s.keys == nil:
		return document.Place{Value: root}.Follow(append(profile.Locate(root, s.path), inside...))
	case strings.HasPrefix(path, string(engine.HandlerExec)):
		return document.Place{Value: root}.Follow(profile.Locate(root, s.keys[engine.FieldCommand]))
	}
	for _, f := range keyOrder {
		if s.keys[f] == "" || (path != "" && inside[0].Key != string(f)) {
			continue
		}
		if at, has := (document.Place{Value: root}).Follow(profile.Locate(root, s.keys[f])); has {
			return at, true
		}
	}
	return document.Place{}, false
}

// handlers returns the stanza's handlers that the operator takes.
func (s *stanza) handlers() (taken []engine.Action) {
	for _, a := range s.written.Actions {
		if s.TakesHandler(a.Type) {
			taken = append(taken, a)
		}
	}
	return taken
}

// nulls reports whether the stanza has an explicit null at some keys.
func (s *stanza) nulls(keys ...string) bool {
	n := document.Get(s.node, keys...)
	return n != nil && document.TypeOf(n) == document.Null
}

func (s *stanza) directive() string { return document.TextAt(s.node, patchDirective) }
