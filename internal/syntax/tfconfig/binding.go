package tfconfig

import (
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// binding is a name that a place gives a value: "each", "count", or the iterator of a dynamic block or a for expression.
// It leads to the bindings of the places around it. A nil binding has no name.
type binding struct {
	name  string
	value cty.Value
	outer *binding

	// collection is what the name goes over, in the scope of outer, and key says which element this is. It may be nil.
	collection hclsyntax.Expression
	key        string
	// isPair says that the element is the attribute "value" of the name, and not the name itself.
	isPair bool
}

// find returns the innermost binding of a name, or nil.
func (b *binding) find(name string) *binding {
	for b != nil && b.name != name {
		b = b.outer
	}
	return b
}

// index returns what an instance adds to the address of its block, as in `["a"]`.
func (b *binding) index() string {
	switch {
	case b == nil:
		return ""
	case b.name == "count":
		return "[" + b.key + "]"
	}
	return "[" + strconv.Quote(b.key) + "]"
}

// element is one of a collection's. name is its key as text, or its position where the key is not a string.
type element struct {
	key, value cty.Value
	name       string
}

// elementsOf is false for a value that is unknown, or is no collection.
func elementsOf(collection cty.Value) (elements []element, known bool) {
	if !collection.IsKnown() || collection.IsNull() || !collection.CanIterateElements() {
		return nil, false
	}
	for key, value := range collection.Elements() {
		name := strconv.Itoa(len(elements))
		if key.Type() == cty.String && key.IsKnown() && !key.IsNull() {
			name = key.AsString()
		}
		elements = append(elements, element{key: key, value: value, name: name})
	}
	return elements, true
}

// iterate binds a name to the key and the value of each element, as for_each does.
func (m *Module) iterate(name string, collection hclsyntax.Expression, outer *binding) (all []*binding, known bool) {
	elements, known := elementsOf(m.evaluate(collection, outer))
	for _, e := range elements {
		pair := cty.ObjectVal(map[string]cty.Value{"key": e.key, "value": e.value})
		all = append(all, &binding{name: name, value: pair, outer: outer, collection: collection, key: e.name, isPair: true})
	}
	return all, known
}

const mostInstances = 1000

// repetitions returns a binding for each instance of a resource or a call. That of
// a plain block is nil, and so is the one that stands in for an unknown number.
func (m *Module) repetitions(block *hclsyntax.Block) (all []*binding) {
	if m.isDisabled(block) {
		return nil
	}
	known := false
	if each := block.Body.Attributes["for_each"]; each != nil {
		all, known = m.iterate("each", each.Expr, nil)
	} else if count := block.Body.Attributes["count"]; count != nil {
		all, known = m.count(count.Expr)
	}
	if len(all) > mostInstances {
		m.fail(block.TypeRange, "the "+block.Type+" has more than the limit of 1,000 instances")
		return nil
	}
	if !known {
		return []*binding{nil}
	}
	return all
}

// isDisabled reports whether a block has OpenTofu's "enabled" in its lifecycle, with a value that is known to be false.
func (m *Module) isDisabled(block *hclsyntax.Block) bool {
	enabled := lifecycleAttribute(block, "enabled")
	return enabled != nil && m.evaluateText(enabled.Expr, nil) == "false"
}

func (m *Module) count(number hclsyntax.Expression) (all []*binding, known bool) {
	n, err := strconv.ParseInt(m.evaluateText(number, nil), 10, 64)
	for i := range min(n, mostInstances+1) {
		index := cty.ObjectVal(map[string]cty.Value{"index": cty.NumberIntVal(i)})
		all = append(all, &binding{name: "count", value: index, key: strconv.FormatInt(i, 10)})
	}
	return all, err == nil && n >= 0
}
