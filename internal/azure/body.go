package azure

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/probesmith/probesmith/internal/syntax/document"
)

// azapiBody looks through jsonencode, also by way of a local, so that one unknown value does not hide the rest.
func (in *instance) azapiBody(body *hclsyntax.Attribute, bound map[string]cty.Value) *node {
	encoded := func(e hcl.Expression) hclsyntax.Expression {
		if call, ok := e.(*hclsyntax.FunctionCallExpr); ok && call.Name == "jsonencode" && len(call.Args) == 1 {
			return call.Args[0]
		}
		return nil
	}
	if inner := encoded(body.Expr); inner != nil {
		return in.expression(inner, body.NameRange, bound, "")
	}
	value := in.expression(body.Expr, body.NameRange, bound, "")
	o := *in.origins[value]
	if reference, ok := body.Expr.(*hclsyntax.ScopeTraversalExpr); ok && len(reference.Traversal) == 2 {
		if definition := in.definition(referent(reference.Traversal)); reference.Traversal.RootName() == "local" && definition != nil && encoded(definition.Expr) != nil {
			return in.adopt(fromValue(in.evaluate(encoded(definition.Expr), nil)), o)
		}
	}
	if document.TypeOf(value) == document.String {
		o.by = cmp.Or(o.by, "a string of JSON")
		return in.adopt(decoded(value), o)
	}
	return value
}

// wanted lists, by a block's type, the parts of it that bear on probes. So does whatever in a container is named like a probe, and all in that.
var wanted = map[string][]string{
	"resource": {"template", "ingress"}, "ingress": {"target_port"}, "template": {"container"},
	"container": {"name", "image", "cpu"},
}

// body returns a map with a block's attributes, and a list for each type of block in it. by is that of a dynamic block around it.
func (in *instance) body(block *hclsyntax.Block, bound map[string]cty.Value, by string) *node {
	skips := func(name string) bool {
		return wanted[block.Type] != nil && !slices.Contains(wanted[block.Type], name) && (block.Type != "container" || !namesProbe(name))
	}
	m := document.NewMap(nil)
	for _, a := range inOrder(block.Body.Attributes) {
		if !skips(a.Name) {
			m.Set(a.Name, in.expression(a.Expr, a.NameRange, bound, by))
		}
	}
	for _, inner := range block.Body.Blocks {
		name := inner.Type
		if name == "dynamic" && len(inner.Labels) == 1 {
			name = inner.Labels[0]
		}
		if skips(name) {
			continue
		}
		list := document.Get(m.Node, name)
		if document.TypeOf(list) != document.List {
			list = document.NewList()
			in.origins[list] = &origin{by: by, syntax: &syntax{key: inner.TypeRange, value: inner.TypeRange, block: block, name: name}}
			m.Set(name, list)
		}
		if name == inner.Type {
			list.Content = append(list.Content, in.body(inner, bound, by))
		} else {
			blocks, made := in.expand(inner, bound, by)
			list.Content, in.origins[list].by = append(list.Content, blocks...), made
		}
	}
	in.origins[m.Node] = &origin{by: by, syntax: &syntax{key: block.TypeRange, value: block.TypeRange, entry: block.Range(), block: block}}
	return m.Node
}

func inOrder(attributes hclsyntax.Attributes) []*hclsyntax.Attribute {
	return slices.SortedFunc(maps.Values(attributes), func(a, b *hclsyntax.Attribute) int { return a.SrcRange.Start.Byte - b.SrcRange.Start.Byte })
}

// expand returns the blocks that a dynamic one makes, or one that is unknown, and what to call it. outer is that of a dynamic block around it.
func (in *instance) expand(dynamic *hclsyntax.Block, bound map[string]cty.Value, outer string) (blocks []*node, _ string) {
	each, iterator := dynamic.Body.Attributes["for_each"], dynamic.Labels[0]
	if named := dynamic.Body.Attributes["iterator"]; named != nil {
		iterator = hcl.ExprAsKeyword(named.Expr)
	}
	if each == nil || len(dynamic.Body.Blocks) != 1 {
		in.fail(dynamic.TypeRange, "a dynamic block needs for_each and one content block")
		return nil, outer
	}
	by := in.describeDynamic(dynamic.TypeRange, each.Expr, outer)
	items, known := iterate(in.evaluate(each.Expr, bound))
	if !known && dynamic.Labels[0] == "container" {
		items = []cty.Value{cty.DynamicVal} // as for a resource, one stands in, and shows which probes it has
	} else if !known {
		return []*node{in.adopt(newUnknown(), origin{by: by, syntax: &syntax{key: each.NameRange, value: each.Expr.Range()}})}, by
	}
	content := *dynamic.Body.Blocks[0]
	content.Type = dynamic.Labels[0]
	for _, item := range items {
		inner := map[string]cty.Value{}
		maps.Copy(inner, bound)
		if inner[iterator] = item; in.charge(item, each.Expr.Range()) {
			block := in.body(&content, inner, by)
			in.origins[block].standIn, blocks = !known, append(blocks, block)
		}
	}
	return blocks, by
}

// describeDynamic names a dynamic block and what it goes over. One that goes over a part of an outer block's item is named as that block.
func (in *instance) describeDynamic(at hcl.Range, each hcl.Expression, outer string) string {
	if sources := in.sources(each); sources != "" {
		return "the dynamic block at " + line(at) + ", over " + sources
	}
	return cmp.Or(outer, "the dynamic block at "+line(at))
}

// sources is [module.sources], where "each" stands for the resource's for_each.
func (in *instance) sources(e hcl.Expression) string {
	references := e.Variables()
	if each := in.block.Body.Attributes["for_each"]; each != nil && slices.ContainsFunc(references, func(r hcl.Traversal) bool { return r.RootName() == "each" }) {
		references = append(references, each.Expr.Variables()...)
	}
	return in.module.sources(references)
}

// expression follows objects and tuples as they are written, so that their literal parts can be edited.
func (in *instance) expression(e hclsyntax.Expression, key hcl.Range, bound map[string]cty.Value, by string) (n *node) {
	o := origin{by: by, syntax: &syntax{key: key, value: e.Range(), entry: hcl.RangeBetween(key, e.Range())}}
	switch e := e.(type) {
	case *hclsyntax.TupleConsExpr:
		n = document.NewList()
		for _, item := range e.Exprs {
			n.Content = append(n.Content, in.expression(item, item.Range(), bound, by))
		}
	case *hclsyntax.ObjectConsExpr:
		object := document.NewMap(nil)
		for _, item := range e.Items {
			if name := constant(item.KeyExpr); object.Node != nil && !isUnknown(name) {
				object.Set(document.Text(name), in.expression(item.ValueExpr, item.KeyExpr.Range(), bound, by))
			} else {
				object.Node = nil
			}
		}
		n = object.Node
	default:
		if isLiteral(e) {
			n = constant(e)
		}
	}
	if n == nil {
		o.by, o.own = cmp.Or(in.sources(e), by, "the expression at "+line(e.Range())), by == ""
		return in.adopt(fromValue(in.evaluate(e, bound)), o)
	}
	in.origins[n] = &o
	return n
}

func isLiteral(e hclsyntax.Expression) bool {
	switch e := e.(type) {
	case *hclsyntax.LiteralValueExpr:
		return true
	case *hclsyntax.UnaryOpExpr:
		return isLiteral(e.Val)
	case *hclsyntax.TemplateExpr:
		return !slices.ContainsFunc(e.Parts, func(part hclsyntax.Expression) bool {
			text, literal := part.(*hclsyntax.LiteralValueExpr)
			return !literal || text.Val.Type() != cty.String
		})
	}
	return false
}
