package computed

import (
	"slices"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"

	"github.com/probesmith/probesmith/internal/syntax/document"
)

// variables are the names that an expression may use.
var variables = []string{"spec", "metadata", "status", "item", "vars", "objects", "labels"}

// Scope is what expressions are evaluated on. What it lacks counts as empty. It is for one goroutine.
type Scope struct {
	// Object has the spec, the metadata and the status.
	Object *document.Node
	// Item leads from Object to the item, and is nil if there is none.
	Item document.Path
	Vars map[string]Var
	// Objects returns the other objects of a kind.
	Objects func(kind string) []*document.Node
	// Labels are those of a pod.
	Labels map[string]string

	// known holds each var that has been asked for.
	known map[string]ref.Val
	// reads, if it is not nil, collects the paths of the innermost values of Object that an expression reads.
	reads *[]*trail
}

// Var is a value that several expressions share. It has one of the two fields.
type Var struct {
	Literal    *document.Node
	Expression *Expression
}

// ResolveName implements [interpreter.Activation].
func (s *Scope) ResolveName(name string) (any, bool) {
	switch name {
	case "spec", "metadata", "status":
		return s.mapAt(document.Path{{Key: name}}), true
	case "item":
		if s.Item == nil {
			return &nodeMap{scope: s}, true
		}
		return s.mapAt(s.Item), true
	case "vars":
		return lookup(s.variable), true
	case "objects":
		return lookup(s.objectsOf), true
	case "labels":
		return types.NewStringStringMap(types.DefaultTypeAdapter, s.Labels), true
	}
	return nil, false
}

// Parent implements [interpreter.Activation].
func (*Scope) Parent() interpreter.Activation { return nil }

// mapAt returns the value at a path in the object, or an empty map.
func (s *Scope) mapAt(path document.Path) ref.Val {
	place, found := document.Place{Value: s.Object}.Follow(path)
	if !found || document.TypeOf(place.Value) == document.Null {
		return &nodeMap{scope: s}
	}
	var at *trail
	if s.reads != nil {
		for _, step := range path {
			at = &trail{parent: at, step: step}
		}
	}
	return s.wrap(place.Value, at)
}

func (s *Scope) variable(name string) (ref.Val, bool) {
	declared, exists := s.Vars[name]
	switch {
	case !exists:
		return nil, false
	case declared.Expression == nil:
		return s.wrap(declared.Literal, nil), true
	case s.known[name] != nil:
		return s.known[name], true
	case s.known == nil:
		s.known = map[string]ref.Val{}
	}
	s.known[name] = types.NewErr("vars.%s depends on itself", name)
	s.known[name] = s.evaluate(declared.Expression)
	return s.known[name], true
}

func (s *Scope) objectsOf(kind string) (ref.Val, bool) {
	var objects []ref.Val
	if s.Objects != nil {
		for _, object := range s.Objects(kind) {
			objects = append(objects, s.wrap(object, nil))
		}
	}
	return types.NewRefValList(types.DefaultTypeAdapter, objects), true
}

// evaluate returns a failure as CEL's own error value.
func (s *Scope) evaluate(e *Expression) ref.Val {
	program, err := e.program()
	if err != nil {
		return types.WrapErr(err)
	}
	value, _, err := program.Eval(s)
	if err != nil {
		return types.WrapErr(err)
	}
	return value
}

// Holds reports whether an expression gives true.
func (s *Scope) Holds(e *Expression) bool { return s.evaluate(e) == types.True }

// tracing returns a copy that notes what it reads.
func (s *Scope) tracing() *Scope {
	traced := *s
	traced.known = nil
	traced.reads = &[]*trail{}
	return &traced
}

// Items returns the paths of the maps in the object that an expression lists. It is false if the expression gives anything else.
func (s *Scope) Items(e *Expression) (paths []document.Path, ok bool) {
	list, isList := s.tracing().evaluate(e).(traits.Lister)
	if !isList {
		return nil, false
	}
	for items := list.Iterator(); items.HasNext() == types.True; {
		item, isMap := items.Next().(*nodeMap)
		if !isMap || item.at == nil {
			return nil, false
		}
		paths = append(paths, item.at.path())
	}
	return paths, true
}

// Part is a part of what an expression gives.
type Part struct {
	Expression *Expression
	// Inside leads from the expression's value to the part, through maps.
	Inside document.Path
}

func (s *Scope) evaluatePart(p Part) ref.Val {
	value := s.evaluate(p.Expression)
	for _, step := range p.Inside {
		if optional, isOptional := value.(*types.Optional); isOptional && optional.HasValue() {
			value = optional.GetValue()
		}
		inner, isMap := value.(traits.Mapper)
		if !isMap {
			return types.NullValue
		}
		value = inner.Get(types.String(step.Key))
	}
	return value
}

// Cause returns the field of the object that decides a part: without that field, the part would have another value.
// If there are several, it returns the field that is read last. It returns nil if there is none.
func (s *Scope) Cause(p Part) document.Path {
	traced := s.tracing()
	value := traced.evaluatePart(p)
	for _, read := range slices.Backward(*traced.reads) {
		path := read.path()
		last := len(path) - 1
		if path[last].InList || path[last].Key == "name" {
			continue // a name only picks an item
		}
		without := document.NewDraft(s.Object)
		without.Open(path[:last]).Delete(path[last].Key)
		other := Scope{Object: without.Root(), Item: s.Item, Vars: s.Vars, Objects: s.Objects}
		if value.Equal(other.evaluatePart(p)) != types.True {
			return path
		}
	}
	return nil
}
