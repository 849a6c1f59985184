package kubernetes

import (
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/probe/engine"
)

// field is a part of a probe.
type field struct {
	// key is Kubernetes' name for it.
	key  string
	kind valueKind
	// fields are those of an object, or of each object in a list.
	fields []field
	// lacksInBlocks says that only kubernetes_manifest can say it.
	lacksInBlocks bool
}

// valueKind is what the provider converts a value to.
type valueKind uint8

const (
	kindText valueKind = iota
	kindNumber
	// kindPort is a number if it looks like one, and else a name.
	kindPort
	kindTextList
	kindObject
	kindObjectList
)

// probeFields are in the order in which they are written.
var probeFields = []field{
	{key: string(engine.HandlerExec), kind: kindObject, fields: []field{
		{key: string(engine.FieldCommand), kind: kindTextList},
	}},
	{key: string(engine.HandlerHTTPGet), kind: kindObject, fields: []field{
		{key: string(engine.FieldPath)},
		{key: string(engine.FieldPort), kind: kindPort},
		{key: string(engine.FieldHost)},
		{key: string(engine.FieldScheme)},
		{key: string(engine.FieldProtocol), lacksInBlocks: true},
		{key: string(engine.FieldHeaders), kind: kindObjectList, fields: []field{{key: "name"}, {key: "value"}}},
	}},
	{key: string(engine.HandlerTCPSocket), kind: kindObject, fields: []field{
		{key: string(engine.FieldPort), kind: kindPort},
		{key: string(engine.FieldHost), lacksInBlocks: true},
	}},
	{key: string(engine.HandlerGRPC), kind: kindObject, fields: []field{
		{key: string(engine.FieldPort), kind: kindNumber},
		{key: string(engine.FieldService)},
		{key: string(engine.FieldMode), lacksInBlocks: true},
	}},
	{key: string(engine.FieldInitialDelay), kind: kindNumber},
	{key: string(engine.FieldPeriod), kind: kindNumber},
	{key: string(engine.FieldTimeout), kind: kindNumber},
	{key: string(engine.FieldSuccessThreshold), kind: kindNumber},
	{key: string(engine.FieldFailureThreshold), kind: kindNumber},
	{key: string(engine.FieldGracePeriod), kind: kindNumber, lacksInBlocks: true},
}

// asSent returns what the provider sends of an object, in Kubernetes' shape. A value that it cannot convert stays as it is.
func asSent(in notation, object *node, fields []field) *node {
	if document.TypeOf(object) != document.Map {
		return object
	}
	sent := document.NewMap(nil)
	for i := range fields {
		f := &fields[i]
		written := document.Get(object, in.name(f.key))
		if written == nil || !in.has(f) {
			continue
		}
		if value := f.asSent(in, written); !isNull(value) && !isEmptyText(value) {
			sent.Set(f.key, value)
		}
	}
	return sent.Node
}

// asSent returns nil for a value that says nothing.
func (f *field) asSent(in notation, value *node) *node {
	switch f.kind {
	case kindText:
		return asText(value)
	case kindNumber, kindPort:
		return evaluated.AsNumber(value)
	case kindObject:
		object := first(in.unwrap(value))
		if object != nil && isNull(object) {
			return document.NewMap(nil).Node
		}
		return asSent(in, object, f.fields)
	}
	items := document.Items(value)
	switch {
	case document.TypeOf(value) != document.List:
		return value
	case f.kind == kindTextList:
		return document.MapChildren(value, func(_ string, item *node) *node { return asText(item) })
	case len(items) == 0:
		return nil
	}
	return document.MapChildren(value, func(_ string, item *node) *node { return asSent(in, item, f.fields) })
}

// asText converts a number, true and false as Terraform does.
func asText(n *node) *node {
	if kind := document.TypeOf(n); kind == document.Number || kind == document.Bool {
		return document.NewString(document.Text(n))
	}
	return n
}

// rewrite returns an object that sends after, given the one that sends before. It shares with that all that stays the same.
func rewrite(in notation, object, before, after *node, fields []field) *node {
	if document.TypeOf(after) != document.Map {
		return after
	}
	written := document.NewMap(object)
	for i := range fields {
		f := &fields[i]
		name := in.name(f.key)
		was := document.Get(before, f.key)
		now := document.Get(after, f.key)
		switch {
		case document.Equal(was, now):
		case now == nil:
			written.Delete(name)
		default:
			written.Set(name, f.rewrite(in, document.Get(object, name), was, now))
		}
	}
	return written.Node
}

func (f *field) rewrite(in notation, value, before, after *node) *node {
	if f.kind == kindObject {
		return in.wrap(rewrite(in, first(in.unwrap(value)), before, after, f.fields))
	}
	if document.TypeOf(after) != document.List {
		return after
	}
	list := document.NewList()
	for i, now := range document.Items(after) {
		index := document.NewInt(int64(i))
		item := evaluated.Member(value, index)
		if was := evaluated.Member(before, index); !document.Equal(was, now) {
			item = rewrite(in, item, was, now, f.fields)
		}
		list.Content = append(list.Content, item)
	}
	return list
}

// firstLacking returns the path of a setting in a probe of Kubernetes' shape that the notation cannot say, or nil.
func firstLacking(in notation, object *node, fields []field) document.Path {
	for i := range fields {
		f := &fields[i]
		value := document.Get(object, f.key)
		path := document.Path{}.Key(f.key)
		if value != nil && !isEmptyText(value) && !in.has(f) {
			return path
		}
		if below := firstLacking(in, value, f.fields); below != nil {
			return append(path, below...)
		}
	}
	return nil
}
