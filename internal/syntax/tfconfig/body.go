package tfconfig

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
)

// Wanted reports whether an attribute or a block, in a block of some type, is to be evaluated. The outermost type is "resource".
type Wanted func(blockType, name string) bool

// scope is what the blocks around a place give it.
type scope struct {
	bound *binding
	// dynamic describes the dynamic block around it, or is empty.
	dynamic string
	wanted  Wanted
	// showsUnknownBlocks lets one block stand in for an unknown number of any type, and not only of containers.
	showsUnknownBlocks bool
}

// Attribute returns the value of one of the resource's attributes, or nil.
func (in *Instance) Attribute(name string) *node {
	written := in.Body.Attributes[name]
	if written == nil {
		return nil
	}
	return in.give(Path{name}, in.expression(written.Expr, written.NameRange, scope{bound: in.bound}))
}

// give notes where a tree is in the resource, and returns it.
func (in *Instance) give(path Path, value *node) *node {
	in.given = append(in.given, givenTree{path: path, value: value})
	return value
}

// JSON is [Instance.Attribute] for one that may be a string of JSON. It looks through
// jsonencode, also by way of a local, so that one unknown value does not hide the rest.
func (in *Instance) JSON(name string) *node {
	written := in.Body.Attributes[name]
	if written == nil {
		return nil
	}
	if inner := encodedIn(written.Expr); inner != nil {
		return in.give(Path{name}, in.expression(inner, written.NameRange, scope{bound: in.bound}))
	}
	if inner := in.encoded(written.Expr); inner != nil {
		place := &evaluated.HCLPlace{Key: written.NameRange, Value: written.Expr.Range(), Entry: written.SrcRange}
		return in.give(Path{name}, in.compute(inner, nil, evaluated.Origin{By: in.sources(written.Expr), HCL: place}))
	}
	value := in.Attribute(name)
	if document.TypeOf(value) != document.String {
		return value
	}
	origin := *in.origins[value]
	origin.By = cmp.Or(origin.By, "a string of JSON")
	in.computed[origin.HCL] = computation{}
	return in.give(Path{name}, in.origins.Adopt(evaluated.DecodeJSON(value), origin))
}

// encodedIn returns the argument of a call to jsonencode, or nil.
func encodedIn(e hclsyntax.Expression) hclsyntax.Expression {
	if call, ok := unwrapped(e).(*hclsyntax.FunctionCallExpr); ok && call.Name == "jsonencode" && len(call.Args) == 1 {
		return call.Args[0]
	}
	return nil
}

// encoded is [encodedIn] for an expression that may also name a local which is such a call.
func (in *Instance) encoded(e hclsyntax.Expression) hclsyntax.Expression {
	reference, ok := unwrapped(e).(*hclsyntax.ScopeTraversalExpr)
	if !ok || len(reference.Traversal) != 2 || reference.Traversal.RootName() != "local" {
		return encodedIn(e)
	}
	if d := in.module.definition(referent(reference.Traversal)); d != nil {
		return encodedIn(d.Expr)
	}
	return nil
}

// Values returns a map with the resource's attributes, and a list for each type of block in it, as a plan has them.
func (in *Instance) Values(wanted Wanted) *node {
	return in.give(nil, in.block(in.Block.Block, scope{bound: in.bound, wanted: wanted}))
}

// Everything returns all the instance's values, and looks through jsonencode as [Instance.JSON] does.
func (in *Instance) Everything() *node {
	var encoded []string
	for _, attribute := range inOrder(in.Body.Attributes) {
		if in.encoded(attribute.Expr) != nil {
			encoded = append(encoded, attribute.Name)
		}
	}
	// What for_each goes over counts only as far as the instances use it.
	isWanted := func(blockType, name string) bool {
		return blockType != in.Type || (name != "for_each" && !slices.Contains(encoded, name))
	}
	values := document.MapBuilder{Node: in.block(in.Block.Block, scope{bound: in.bound, wanted: isWanted, showsUnknownBlocks: true})}
	for _, name := range encoded {
		values.Set(name, in.JSON(name))
	}
	return values.Node
}

func (in *Instance) block(block *hclsyntax.Block, s scope) *node {
	in.module.countNodes(1, block.TypeRange)
	m := document.NewMap(nil)
	for _, a := range inOrder(block.Body.Attributes) {
		if s.wanted(block.Type, a.Name) && !in.module.hasStopped() {
			m.Set(a.Name, in.expression(a.Expr, a.NameRange, s))
		}
	}
	for _, inner := range block.Body.Blocks {
		name := madeType(inner)
		if !s.wanted(block.Type, name) || in.module.hasStopped() {
			continue
		}
		list := document.Get(m.Node, name)
		if document.TypeOf(list) != document.List || in.origins[list].HCL.ListOf == "" {
			list = document.NewList()
			place := &evaluated.HCLPlace{Key: inner.TypeRange, Value: inner.TypeRange, Block: block, ListOf: name}
			in.origins[list] = &evaluated.Origin{By: s.dynamic, HCL: place}
			m.Set(name, list)
		}
		if isDynamic(inner) {
			blocks, by := in.expand(inner, s)
			list.Content = append(list.Content, blocks...)
			in.origins[list].By = by
			in.computed[in.origins[list].HCL] = computation{}
		} else {
			list.Content = append(list.Content, in.block(inner, s))
		}
	}
	place := &evaluated.HCLPlace{Key: block.TypeRange, Value: block.TypeRange, Entry: block.Range(), Block: block}
	in.origins[m.Node] = &evaluated.Origin{By: s.dynamic, HCL: place}
	return m.Node
}

func inOrder(attributes hclsyntax.Attributes) []*hclsyntax.Attribute {
	byStart := func(a, b *hclsyntax.Attribute) int { return a.SrcRange.Start.Byte - b.SrcRange.Start.Byte }
	return slices.SortedFunc(maps.Values(attributes), byStart)
}

// expand returns the blocks that a dynamic block makes, or one that is unknown, and a description of the dynamic block.
func (in *Instance) expand(dynamic *hclsyntax.Block, outer scope) (blocks []*node, by string) {
	each := dynamic.Body.Attributes["for_each"]
	if each == nil || len(dynamic.Body.Blocks) != 1 {
		in.module.fail(dynamic.TypeRange, "a dynamic block needs for_each and one content block")
		return nil, outer.dynamic
	}
	content := *dynamic.Body.Blocks[0]
	content.Type = dynamic.Labels[0]
	iterator := content.Type
	if named := dynamic.Body.Attributes["iterator"]; named != nil {
		iterator = hcl.ExprAsKeyword(named.Expr)
	}

	by = in.describeDynamic(dynamic.TypeRange, each.Expr, outer.dynamic)
	items, known := in.module.iterate(iterator, each.Expr, outer.bound)
	if !known && !strings.Contains(content.Type, "container") && !outer.showsUnknownBlocks {
		place := &evaluated.HCLPlace{Key: each.NameRange, Value: each.Expr.Range()}
		in.computed[place] = computation{}
		return []*node{in.origins.Adopt(evaluated.Unknown(), evaluated.Origin{By: by, HCL: place})}, by
	}
	if !known { // as for a resource, one stands in, and shows which probes it has
		items = []*binding{{name: iterator, value: cty.DynamicVal, outer: outer.bound}}
	}
	for _, item := range items {
		if !in.module.charge(item.value, each.Expr.Range()) {
			break
		}
		inner := outer
		inner.bound = item
		inner.dynamic = by
		block := in.block(&content, inner)
		in.origins[block].StandIn = !known
		blocks = append(blocks, block)
	}
	return blocks, by
}

// describeDynamic names a dynamic block and what it goes over.
// If that is a part of an outer dynamic block's item, it names the outer block.
func (in *Instance) describeDynamic(at hcl.Range, each hcl.Expression, outer string) string {
	if sources := in.sources(each); sources != "" {
		return "the dynamic block at " + line(at) + ", over " + sources
	}
	return cmp.Or(outer, "the dynamic block at "+line(at))
}

// sources is [Module.sources], where "each" stands for the resource's for_each.
func (in *Instance) sources(e hcl.Expression) string {
	references := e.Variables()
	usesEach := slices.ContainsFunc(references, func(r hcl.Traversal) bool { return r.RootName() == "each" })
	if each := in.Body.Attributes["for_each"]; each != nil && usesEach {
		references = append(references, each.Expr.Variables()...)
	}
	return in.module.sources(references)
}

// expression returns the value of e, whose attribute or key stands at key.
func (in *Instance) expression(e hclsyntax.Expression, key hcl.Range, s scope) *node {
	place := &evaluated.HCLPlace{Key: key, Value: e.Range(), Entry: hcl.RangeBetween(key, e.Range()), Expression: e}
	origin := evaluated.Origin{By: s.dynamic, HCL: place}
	if !in.module.countNodes(1, e.Range()) {
		return in.origins.Adopt(evaluated.Unknown(), origin)
	}
	if n := in.asWritten(e, s); n != nil {
		in.origins[n] = &origin
		return n
	}
	origin.By = cmp.Or(in.sources(e), s.dynamic, "the expression at "+line(e.Range()))
	origin.Whole = s.dynamic == ""
	return in.compute(e, s.bound, origin)
}

// compute evaluates an expression, and remembers it so that the value can be followed back.
func (in *Instance) compute(e hclsyntax.Expression, bound *binding, origin evaluated.Origin) *node {
	nodesBefore := len(in.origins)
	value := in.origins.Adopt(fromValue(in.module.evaluate(e, bound)), origin)
	in.module.countNodes(len(in.origins)-nodesBefore-1, e.Range())
	in.computed[origin.HCL] = computation{expression: e, bound: bound, value: value}
	return value
}

// asWritten follows literals, objects and tuples, so that their literal parts can be edited. It returns nil for anything else.
func (in *Instance) asWritten(e hclsyntax.Expression, s scope) *node {
	switch e := e.(type) {
	case *hclsyntax.TupleConsExpr:
		list := document.NewList()
		for _, item := range e.Exprs {
			list.Content = append(list.Content, in.expression(item, item.Range(), s))
		}
		return list
	case *hclsyntax.ObjectConsExpr:
		object := document.NewMap(nil)
		for _, item := range e.Items {
			name := constant(item.KeyExpr)
			if evaluated.IsUnknown(name) {
				return nil
			}
			object.Set(document.Text(name), in.expression(item.ValueExpr, item.KeyExpr.Range(), s))
		}
		return object.Node
	}
	if isLiteral(e) {
		return constant(e)
	}
	return nil
}
