package computed

import (
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
)

// trail is a path that shares its start with other paths.
type trail struct {
	parent *trail
	step   document.Step
}

// then returns nil for a nil trail, so that only what is traced pays for it.
func (t *trail) then(step document.Step) *trail {
	if t == nil {
		return nil
	}
	return &trail{parent: t, step: step}
}

func (t *trail) path() document.Path {
	if t == nil {
		return nil
	}
	return append(t.parent.path(), t.step)
}

// wrap shows a node to CEL without copying it. A placeholder is an error, so whatever depends on it is unknown.
func (s *Scope) wrap(n *document.Node, at *trail) ref.Val {
	switch document.TypeOf(n) {
	case document.Map:
		return &nodeMap{scope: s, node: n, at: at}
	case document.List:
		items := make([]ref.Val, len(document.Items(n)))
		for i, item := range document.Items(n) {
			items[i] = s.wrap(item, at.then(document.Step{Index: i, InList: true}))
		}
		return types.NewRefValList(types.DefaultTypeAdapter, items)
	case document.Bool:
		return types.Bool(document.IsTrue(n))
	case document.Number:
		if whole, isWhole := document.Int(n); isWhole {
			return types.Int(whole)
		}
		return types.String(document.JSON(n)).ConvertToType(types.DoubleType)
	case document.String:
		if isPlaceholder(document.Text(n)) {
			return types.NewErr("a value is filled in later")
		}
		return types.String(document.Text(n))
	}
	return types.NullValue
}

// isPlaceholder is false for a text that only has a placeholder in it, such as "${IP}:80".
func isPlaceholder(text string) bool {
	isWhole := strings.HasPrefix(text, "$") || strings.HasPrefix(text, "{{")
	endsWithIt := strings.HasSuffix(text, "}") || !strings.Contains(text, "{")
	return probeyaml.IsEncrypted(text) || (isWhole && endsWithIt && probeyaml.IsFilledInLater("", text))
}

// nodeMap is a map of a document. A key whose value is null counts as absent, as it does for the API server.
type nodeMap struct {
	opaqueMap
	scope *Scope
	node  *document.Node
	at    *trail
}

func (m *nodeMap) Find(key ref.Val) (ref.Val, bool) {
	name, _ := key.(types.String)
	value := document.Get(m.node, string(name))
	at := m.at.then(document.Step{Key: string(name)})
	if at != nil {
		m.noteRead(at, value)
	}
	if document.TypeOf(value) == document.Null {
		return nil, false
	}
	return m.scope.wrap(value, at), true
}

// noteRead takes the map off the list of what has been read, and puts its value there.
func (m *nodeMap) noteRead(at *trail, value *document.Node) {
	reads := slices.DeleteFunc(*m.scope.reads, func(read *trail) bool { return read == m.at })
	if t := document.TypeOf(value); t != document.Null && t != document.List {
		reads = append(reads, at)
	}
	*m.scope.reads = reads
}

func (m *nodeMap) Get(key ref.Val) ref.Val { return found(m, key) }

func (m *nodeMap) Contains(key ref.Val) ref.Val {
	_, has := m.Find(key)
	return types.Bool(has)
}

func (m *nodeMap) keys() traits.Lister {
	var keys []string
	for key, value := range document.Entries(m.node) {
		if document.TypeOf(value) != document.Null {
			keys = append(keys, document.Text(key))
		}
	}
	return types.NewStringList(types.DefaultTypeAdapter, keys)
}

func (m *nodeMap) Iterator() traits.Iterator { return m.keys().Iterator() }

func (m *nodeMap) Size() ref.Val { return m.keys().Size() }

func (m *nodeMap) Equal(other ref.Val) ref.Val {
	same, isNode := other.(*nodeMap)
	return types.Bool(isNode && document.Equal(m.node, same.node))
}

// lookup returns a map whose values are worked out when they are asked for, and which cannot be listed.
func lookup(find func(key string) (ref.Val, bool)) traits.Mapper { return &lookupMap{find: find} }

type lookupMap struct {
	opaqueMap
	find func(key string) (ref.Val, bool)
}

func (m *lookupMap) Find(key ref.Val) (ref.Val, bool) {
	name, _ := key.(types.String)
	return m.find(string(name))
}

func (m *lookupMap) Get(key ref.Val) ref.Val { return found(m, key) }

func (m *lookupMap) Contains(key ref.Val) ref.Val {
	_, has := m.Find(key)
	return types.Bool(has)
}

func (*lookupMap) Iterator() traits.Iterator { return (&nodeMap{}).Iterator() }

func (*lookupMap) Size() ref.Val { return types.IntZero }

func (*lookupMap) Equal(ref.Val) ref.Val { return types.False }

func found(m traits.Mapper, key ref.Val) ref.Val {
	if value, has := m.Find(key); has {
		return value
	}
	return types.NewErr("no such key: %v", key)
}

// opaqueMap has the methods that CEL asks of a map, and that no expression needs.
type opaqueMap struct{}

func (opaqueMap) Type() ref.Type { return types.MapType }

func (opaqueMap) Value() any { return nil }

func (opaqueMap) ConvertToNative(reflect.Type) (any, error) { return nil, errors.ErrUnsupported }

func (opaqueMap) ConvertToType(to ref.Type) ref.Val {
	if to == types.TypeType {
		return types.MapType
	}
	return types.WrapErr(errors.ErrUnsupported)
}

// appendJSON is false for an error, and for a value that JSON cannot say.
func appendJSON(out []byte, value ref.Val) ([]byte, bool) {
	switch v := value.(type) {
	case types.String:
		quoted, err := jsontext.AppendQuote(out, string(v))
		return quoted, err == nil
	case types.Int:
		return strconv.AppendInt(out, int64(v), 10), true
	case types.Bool:
		return strconv.AppendBool(out, bool(v)), true
	case types.Null:
		return append(out, "null"...), true
	case *types.Optional:
		if !v.HasValue() {
			return append(out, "null"...), true
		}
		return appendJSON(out, v.GetValue())
	case traits.Lister:
		return appendList(out, v)
	case traits.Mapper:
		return appendMap(out, v)
	}
	return out, false
}

func appendList(out []byte, list traits.Lister) (_ []byte, ok bool) {
	out = append(out, '[')
	for i, item := range itemsOf(list) {
		if i > 0 {
			out = append(out, ',')
		}
		if out, ok = appendJSON(out, item); !ok {
			return out, false
		}
	}
	return append(out, ']'), true
}

// appendMap sorts the keys, since CEL gives them in any order and equal maps must give equal [Values].
func appendMap(out []byte, values traits.Mapper) (_ []byte, ok bool) {
	var keys []types.String
	for _, key := range itemsOf(values) {
		name, isString := key.(types.String)
		if !isString {
			return out, false
		}
		keys = append(keys, name)
	}
	slices.Sort(keys)
	out = append(out, '{')
	for i, key := range keys {
		if i > 0 {
			out = append(out, ',')
		}
		if out, ok = appendJSON(out, key); !ok {
			return out, false
		}
		if out, ok = appendJSON(append(out, ':'), values.Get(key)); !ok {
			return out, false
		}
	}
	return append(out, '}'), true
}

// itemsOf returns the items of a list, or the keys of a map.
func itemsOf(collection traits.Iterable) (items []ref.Val) {
	for each := collection.Iterator(); each.HasNext() == types.True; {
		items = append(items, each.Next())
	}
	return items
}
