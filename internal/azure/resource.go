package azure

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/probesmith/probesmith/internal/document"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/source"
)

const azapiType = "azapi_resource"

// syntax is where a node is written in HCL.
type syntax struct {
	// key is the attribute's name or the block's type, and entry takes in both it and the value.
	key, value, entry hcl.Range
	// block is set for a block. For the list of blocks of one type, it is the block around them, and name is that type.
	block *hclsyntax.Block
	name  string
}

// resource is one block, which may stand for several instances.
type resource struct {
	*module
	file      *source.File
	block     *hclsyntax.Block
	instances []*instance
}

// instance is one of them, and its [text].
type instance struct {
	*resource
	origins
	app   *app
	edits []source.Splice
}

// bindings returns "each" or "count" for every instance. With none, or an unknown number, one unknown instance stands in.
func (r *resource) bindings() (all []map[string]cty.Value) {
	if each := r.block.Body.Attributes["for_each"]; each != nil {
		items, _ := iterate(r.evaluate(each.Expr, nil))
		for _, item := range items {
			all = append(all, map[string]cty.Value{"each": item})
		}
	} else if count := r.block.Body.Attributes["count"]; count != nil {
		n, _ := document.Int(fromValue(r.evaluate(count.Expr, nil)))
		for i := range min(n, mostInstances+1) {
			all = append(all, map[string]cty.Value{"count": cty.ObjectVal(map[string]cty.Value{"index": cty.NumberIntVal(i)})})
		}
	}
	if len(all) > mostInstances {
		r.fail(r.block.TypeRange, fmt.Sprintf("the resource has more than %d instances", mostInstances))
		return nil
	} else if all == nil {
		return []map[string]cty.Value{nil}
	}
	return all
}

const mostInstances = 1000

// iterate returns an object with a key and a value for each element of a collection.
func iterate(collection cty.Value) (items []cty.Value, known bool) {
	if !collection.IsKnown() || collection.IsNull() || !collection.CanIterateElements() {
		return nil, false
	}
	for key, value := range collection.Elements() {
		items = append(items, cty.ObjectVal(map[string]cty.Value{"key": key, "value": value}))
	}
	return items, true
}

func (r *resource) pods() (pods []*model.Pod) {
	typeName, at := r.block.Labels[0], position(r.block.TypeRange)
	for _, bound := range r.bindings() {
		in := &instance{resource: r, origins: origins{}}
		attribute := func(name string) *node {
			if written := r.block.Body.Attributes[name]; written != nil {
				return in.expression(written.Expr, written.NameRange, bound, "")
			}
			return nil
		}
		a := &app{origins: in.origins, text: in, resource: policy.Workload{Kind: typeName, Name: r.block.Labels[1]}}
		workload := policy.Workload{Kind: providerKinds[typeName], Name: cmp.Or(known(attribute("name")), r.block.Labels[1])}
		var pod *model.Pod
		if typeName != azapiType {
			pod = providerPod(a, r.provider, workload, at, in.body(r.block, bound, ""))
		} else if workload.Kind = kindOf(known(attribute("type"))); workload.Kind != "" && r.block.Body.Attributes["body"] != nil {
			pod = armPod(a, workload, at, "body.", in.azapiBody(r.block.Body.Attributes["body"], bound))
		} else {
			continue
		}
		if r.overridden {
			pod.Notes = append(pod.Notes, "the module has an override file, which is not merged in; a plan shows its effect")
		}
		in.app = a
		r.instances, pods = append(r.instances, in), append(pods, pod)
	}
	return pods
}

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

// wanted lists, by a block's type, the parts of it that bear on probes. Of a probe and its headers, all do.
var wanted = map[string][]string{
	"resource": {"template", "ingress"}, "ingress": {"target_port"}, "template": {"container"},
	"container": {"name", "image", "cpu", "liveness_probe", "readiness_probe", "startup_probe"},
}

// body returns a map with a block's attributes, and a list for each type of block in it. by is that of a dynamic block around it.
func (in *instance) body(block *hclsyntax.Block, bound map[string]cty.Value, by string) *node {
	skips := func(name string) bool { return wanted[block.Type] != nil && !slices.Contains(wanted[block.Type], name) }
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
			in.origins[list].by = cmp.Or(by, fmt.Sprintf("the dynamic block at %s:%d", in.file.Name, inner.TypeRange.Start.Line))
			list.Content = append(list.Content, in.expand(inner, bound, in.origins[list].by)...)
		}
	}
	in.origins[m.Node] = &origin{by: by, syntax: &syntax{key: block.TypeRange, value: block.TypeRange, entry: block.Range(), block: block}}
	return m.Node
}

func inOrder(attributes hclsyntax.Attributes) []*hclsyntax.Attribute {
	return slices.SortedFunc(maps.Values(attributes), func(a, b *hclsyntax.Attribute) int { return a.SrcRange.Start.Byte - b.SrcRange.Start.Byte })
}

// expand returns the blocks that a dynamic one makes, or one that is unknown.
func (in *instance) expand(dynamic *hclsyntax.Block, bound map[string]cty.Value, by string) (blocks []*node) {
	each, iterator := dynamic.Body.Attributes["for_each"], dynamic.Labels[0]
	if named := dynamic.Body.Attributes["iterator"]; named != nil {
		iterator = hcl.ExprAsKeyword(named.Expr)
	}
	if each == nil || len(dynamic.Body.Blocks) != 1 {
		in.fail(dynamic.TypeRange, "a dynamic block needs for_each and one content block")
		return nil
	}
	by += ", over " + in.describe(each.Expr)
	items, known := iterate(in.evaluate(each.Expr, bound))
	if !known {
		return []*node{in.adopt(newUnknown(), origin{by: by, syntax: &syntax{key: each.NameRange, value: each.Expr.Range()}})}
	}
	content := *dynamic.Body.Blocks[0]
	content.Type = dynamic.Labels[0]
	for _, item := range items {
		inner := map[string]cty.Value{}
		maps.Copy(inner, bound)
		if inner[iterator] = item; in.charge(item, each.Expr.Range()) {
			blocks = append(blocks, in.body(&content, inner, by))
		}
	}
	return blocks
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
		o.by, o.own = cmp.Or(by, in.describe(e)), by == ""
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
		return !slices.ContainsFunc(e.Parts, func(part hclsyntax.Expression) bool { return !isLiteral(part) })
	}
	return false
}

func (in *instance) quote(o *origin, part model.Part) (source.Position, source.Excerpt) {
	at := o.syntax.key
	if part == model.Value {
		at = o.syntax.value
	}
	excerpt := source.Quote(in.file.Text, source.Range{Start: at.Start.Byte, End: at.End.Byte}, nil)
	// A header's value may be a secret, and the line may have been cut short before its name.
	if line := excerpt.Before + excerpt.Marked + excerpt.After; len(line) > 100 || strings.Contains(line, "value") || strings.Contains(line, "sensitive") {
		excerpt = source.Excerpt{}
	}
	return position(at), excerpt
}
