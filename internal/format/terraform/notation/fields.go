package notation

import (
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/probe/engine"
)

// Field is a part of a probe.
type Field struct {
	// Key is Kubernetes' name for it.
	Key  string
	Kind ValueKind
	// In tells the two fields named host apart, and is empty for any other.
	In engine.HandlerType
	// Fields are those of an object, or of each object in a list.
	Fields []Field
}

// ValueKind is what the provider converts a value to.
type ValueKind uint8

// The kinds.
const (
	KindText ValueKind = iota
	KindNumber
	// KindPort is a number if it looks like one, and else a name.
	KindPort
	KindTextList
	KindObject
	KindObjectList
)

// ProbeFields are in the order in which they are written.
var ProbeFields = []Field{
	{Key: string(engine.HandlerExec), Kind: KindObject, Fields: []Field{
		{Key: string(engine.FieldCommand), Kind: KindTextList},
	}},
	{Key: string(engine.HandlerHTTPGet), Kind: KindObject, Fields: []Field{
		{Key: string(engine.FieldPath)},
		{Key: string(engine.FieldPort), Kind: KindPort},
		{Key: string(engine.FieldHost), In: engine.HandlerHTTPGet},
		{Key: string(engine.FieldScheme)},
		{Key: string(engine.FieldProtocol)},
		{Key: string(engine.FieldHeaders), Kind: KindObjectList, Fields: []Field{{Key: "name"}, {Key: "value"}}},
	}},
	{Key: string(engine.HandlerTCPSocket), Kind: KindObject, Fields: []Field{
		{Key: string(engine.FieldPort), Kind: KindPort},
		{Key: string(engine.FieldHost), In: engine.HandlerTCPSocket},
	}},
	{Key: string(engine.HandlerGRPC), Kind: KindObject, Fields: []Field{
		{Key: string(engine.FieldPort), Kind: KindNumber},
		{Key: string(engine.FieldService)},
		{Key: string(engine.FieldMode)},
	}},
	{Key: string(engine.FieldInitialDelay), Kind: KindNumber},
	{Key: string(engine.FieldPeriod), Kind: KindNumber},
	{Key: string(engine.FieldTimeout), Kind: KindNumber},
	{Key: string(engine.FieldSuccessThreshold), Kind: KindNumber},
	{Key: string(engine.FieldFailureThreshold), Kind: KindNumber},
	{Key: string(engine.FieldGracePeriod), Kind: KindNumber},
}

// asSent returns what the provider sends of an object, in Kubernetes' shape. A value that it cannot convert stays as it is.
func asSent(in Notation, object *node, fields []Field) *node {
	if document.TypeOf(object) != document.Map {
		return object
	}
	sent := document.NewMap(nil)
	for i := range fields {
		f := &fields[i]
		written := document.Get(object, in.Name(f.Key))
		if written == nil || !in.Has(f) {
			continue
		}
		if value := f.asSent(in, written); !IsNull(value) && !IsEmptyText(value) {
			sent.Set(f.Key, value)
		}
	}
	return sent.Node
}

// asSent returns nil for a value that says nothing.
func (f *Field) asSent(in Notation, value *node) *node {
	switch f.Kind {
	case KindText:
		return asText(value)
	case KindNumber, KindPort:
		return evaluated.AsNumber(value)
	case KindObject:
		object := first(in.Unwrap(value))
		if object != nil && IsNull(object) {
			return document.NewMap(nil).Node
		}
		return asSent(in, object, f.Fields)
	}
	items := document.Items(value)
	switch {
	case document.TypeOf(value) != document.List:
		return value
	case f.Kind == KindTextList:
		return document.MapChildren(value, func(_ string, item *node) *node { return asText(item) })
	case len(items) == 0:
		return nil
	}
	return document.MapChildren(value, func(_ string, item *node) *node { return asSent(in, item, f.Fields) })
}

// asText converts a number, true and false as Terraform does.
func asText(n *node) *node {
	if kind := document.TypeOf(n); kind == document.Number || kind == document.Bool {
		return document.NewString(document.Text(n))
	}
	return n
}

// rewrite returns an object that sends after, given the one that sends before. It shares with that all that stays the same.
func rewrite(in Notation, object, before, after *node, fields []Field) *node {
	if document.TypeOf(after) != document.Map {
		return after
	}
	written := document.NewMap(object)
	for i := range fields {
		f := &fields[i]
		name := in.Name(f.Key)
		was := document.Get(before, f.Key)
		now := document.Get(after, f.Key)
		switch {
		case document.Equal(was, now), !in.Has(f):
		case now == nil:
			written.Delete(name)
		default:
			written.Set(name, f.rewrite(in, document.Get(object, name), was, now))
		}
	}
	return written.Node
}

func (f *Field) rewrite(in Notation, value, before, after *node) *node {
	if f.Kind == KindObject {
		return in.Wrap(rewrite(in, first(in.Unwrap(value)), before, after, f.Fields))
	}
	if document.TypeOf(after) != document.List {
		return after
	}
	list := document.NewList()
	for i, now := range document.Items(after) {
		index := document.NewInt(int64(i))
		item := evaluated.Member(value, index)
		if was := evaluated.Member(before, index); !document.Equal(was, now) {
			item = rewrite(in, item, was, now, f.Fields)
		}
		list.Content = append(list.Content, item)
	}
	return list
}

// FirstLacking returns the path of a setting in a probe of Kubernetes' shape that the notation cannot say, or nil.
func FirstLacking(in Notation, object *node, fields []Field) document.Path {
	for i := range fields {
		f := &fields[i]
		value := document.Get(object, f.Key)
		path := document.Path{}.Key(f.Key)
		if value != nil && !IsEmptyText(value) && !in.Has(f) {
			return path
		}
		if below := FirstLacking(in, value, f.Fields); below != nil {
			return append(path, below...)
		}
	}
	return nil
}
