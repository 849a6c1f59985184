package tfconfig

import (
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/probesmith/probesmith/internal/syntax/document"
)

// This file follows a value back through the expressions that hand it on unchanged, to the place where it is
// written. That only says where to point and where to try an edit: an edit is proven by evaluating again.

// spot is where a value is written, or where it would be.
type spot struct {
	// value is a literal, an object or a tuple. It is nil if the value is not written.
	value hclsyntax.Expression
	// item takes in the value and its key, if it is an item of an object or a tuple.
	item hcl.Range
	// module is the one whose text it is in.
	module *Module

	// A value that is not written would be the key of an object, or the attribute of a block.
	object *hclsyntax.ObjectConsExpr
	block  *hclsyntax.Block
	key    string
	// below leads from that key to the value, through objects that are not written either.
	below Path
}

// tracer is the scope that an expression is followed in.
type tracer struct {
	module *Module
	bound  *binding
	depth  int
}

func (t tracer) evaluate(e hclsyntax.Expression) cty.Value { return t.module.evaluate(e, t.bound) }

// text returns the value of a key or a condition, or "".
func (t tracer) text(e hclsyntax.Expression) string { return t.module.evaluateText(e, t.bound) }

// trace returns the spot of the part of an expression's value at a path, or nil.
func (t tracer) trace(expression hclsyntax.Expression, path Path) *spot {
	t.depth++
	if t.depth > document.MaxDepth || !t.module.spend(1, expression.Range()) {
		return nil
	}
	if len(path) == 0 && isWrittenOut(expression) {
		return &spot{value: expression, module: t.module}
	}
	switch e := unwrapped(expression).(type) {
	case *hclsyntax.ObjectConsExpr:
		return t.traceObject(e, path)
	case *hclsyntax.TupleConsExpr:
		return t.traceTuple(e, path)
	case *hclsyntax.ScopeTraversalExpr:
		return t.traceReference(slices.Concat(pathOf(e.Traversal), path))
	case *hclsyntax.RelativeTraversalExpr:
		return t.trace(e.Source, slices.Concat(pathOf(e.Traversal), path))
	case *hclsyntax.IndexExpr:
		return t.trace(e.Collection, slices.Concat(Path{t.text(e.Key)}, path))
	case *hclsyntax.ConditionalExpr:
		return t.traceConditional(e, path)
	case *hclsyntax.ForExpr:
		return t.traceFor(e, path)
	case *hclsyntax.FunctionCallExpr:
		return t.traceCall(e, path)
	}
	return nil
}

func isWrittenOut(e hclsyntax.Expression) bool {
	switch e.(type) {
	case *hclsyntax.ObjectConsExpr, *hclsyntax.TupleConsExpr:
		return true
	}
	return isLiteral(e)
}

// traceChoice is trace for one of an expression's alternatives. A null there says that there is no value, and is no place for one.
func (t tracer) traceChoice(e hclsyntax.Expression, path Path) *spot {
	if isLiteral(e) && document.TypeOf(constant(e)) == document.Null {
		return nil
	}
	return t.trace(e, path)
}

func (t tracer) traceItem(value hclsyntax.Expression, item hcl.Range, path Path) *spot {
	found := t.trace(value, path)
	if found != nil && found.value == value {
		found.item = item
	}
	return found
}

func (t tracer) traceObject(object *hclsyntax.ObjectConsExpr, path Path) *spot {
	if len(path) == 0 {
		return nil
	}
	for _, item := range slices.Backward(object.Items) {
		if t.keyOf(item) == path[0] {
			return t.traceItem(item.ValueExpr, hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range()), path[1:])
		}
	}
	return &spot{object: object, key: path[0], below: path[1:], module: t.module}
}

// keyOf spares the evaluation of a key that is written out, since a large object is searched once for each of its items.
func (t tracer) keyOf(item hclsyntax.ObjectConsItem) string {
	if key, isKey := item.KeyExpr.(*hclsyntax.ObjectConsKeyExpr); isKey && !key.ForceNonLiteral {
		if name := hcl.ExprAsKeyword(key.Wrapped); name != "" {
			return name
		}
		if quoted, isQuoted := key.Wrapped.(*hclsyntax.TemplateExpr); isQuoted && quoted.IsStringLiteral() {
			return textOf(literalValue(quoted))
		}
	}
	return t.text(item.KeyExpr)
}

func (t tracer) traceTuple(tuple *hclsyntax.TupleConsExpr, path Path) *spot {
	i, isIndex := indexIn(path)
	if !isIndex || i >= len(tuple.Exprs) {
		return nil
	}
	return t.traceItem(tuple.Exprs[i], tuple.Exprs[i].Range(), path[1:])
}

// indexIn returns the first step of a path as a number.
func indexIn(path Path) (int, bool) {
	if len(path) == 0 {
		return 0, false
	}
	i, err := strconv.Atoi(path[0])
	return i, err == nil && i >= 0
}

// traceReference takes a path that starts with a name.
func (t tracer) traceReference(path Path) *spot {
	if b := t.bound.find(path[0]); b != nil {
		return t.traceElement(b, path[1:])
	}
	switch {
	case len(path) >= 2 && (path[0] == "var" || path[0] == "local"):
		return t.traceDefinition(path[0], path[1], path[2:])
	case len(path) >= 3 && path[0] == "module":
		if t.module = t.module.onlyInstance(path[1]); t.module != nil {
			return t.traceDefinition("output", path[2], path[3:])
		}
	}
	return nil
}

func (t tracer) traceElement(b *binding, path Path) *spot {
	if b.collection == nil || (b.isPair && (len(path) == 0 || path[0] != "value")) {
		return nil
	}
	if b.isPair {
		path = path[1:]
	}
	t.bound = b.outer
	return t.trace(b.collection, slices.Concat(Path{b.key}, path))
}

func (t tracer) traceDefinition(root, name string, path Path) *spot {
	m := t.module
	d := m.definition(root, name)
	if d == nil || m.isSecret(root, name) {
		return nil
	}
	takesDefault := root == "var" && m.caller != nil && d.module == m
	// An argument leaves the module's other callers alone. But it would replace all of a default that has several values.
	if takesDefault && (len(path) == 0 || isEmptyObject(d.Expr)) {
		return &spot{block: m.call.Block, key: name, below: path, module: m.caller}
	}
	t.module = d.module
	t.bound = d.bound
	return t.trace(d.Expr, path)
}

func isEmptyObject(e hclsyntax.Expression) bool {
	object, isObject := e.(*hclsyntax.ObjectConsExpr)
	return isObject && len(object.Items) == 0
}

func (t tracer) traceConditional(e *hclsyntax.ConditionalExpr, path Path) *spot {
	switch t.text(e.Condition) {
	case "true":
		return t.traceChoice(e.TrueResult, path)
	case "false":
		return t.traceChoice(e.FalseResult, path)
	}
	return nil
}

// traceFor finds the turn of the loop that makes the element at the start of a path.
// A key counts even where the condition drops it, since the condition often only drops nulls.
func (t tracer) traceFor(e *hclsyntax.ForExpr, path Path) *spot {
	if len(path) == 0 || e.Group {
		return nil
	}
	elements, _ := elementsOf(t.evaluate(e.CollExpr))
	made := 0
	for _, element := range elements {
		turn := t
		turn.bound = &binding{name: e.ValVar, value: element.value, outer: t.bound, collection: e.CollExpr, key: element.name}
		turn.bound = &binding{name: e.KeyVar, value: element.key, outer: turn.bound}
		var key string
		switch {
		case e.KeyExpr != nil:
			key = turn.text(e.KeyExpr)
		case e.CondExpr == nil || turn.text(e.CondExpr) == "true":
			key = strconv.Itoa(made)
			made++
		}
		if key == path[0] {
			return turn.trace(e.ValExpr, path[1:])
		}
	}
	return nil
}

func (t tracer) traceCall(call *hclsyntax.FunctionCallExpr, path Path) *spot {
	if len(call.Args) == 0 || call.ExpandFinal {
		return nil
	}
	switch call.Name {
	case "tolist", "tomap", "toset", "tonumber", "tostring":
		return t.trace(call.Args[0], path)
	case "one":
		return t.trace(call.Args[0], slices.Concat(Path{"0"}, path))
	case "try", "coalesce":
		return t.traceFirst(call.Args, path)
	case "lookup", "element":
		if len(call.Args) > 1 {
			index := &hclsyntax.IndexExpr{Collection: call.Args[0], Key: call.Args[1], SrcRange: call.Range()}
			return t.traceFirst(slices.Concat([]hclsyntax.Expression{index}, call.Args[2:]), path)
		}
	case "merge":
		return t.traceMerge(call.Args, path)
	case "concat":
		return t.traceConcat(call.Args, path)
	}
	return nil
}

// traceFirst takes alternatives of which the first that has a value wins. An earlier one that could be given a value is preferred.
func (t tracer) traceFirst(alternatives []hclsyntax.Expression, path Path) *spot {
	for _, alternative := range alternatives {
		if found := t.traceChoice(alternative, path); found != nil {
			return found
		}
		if value := t.evaluate(alternative); value.IsKnown() && !value.IsNull() {
			return nil
		}
	}
	return nil
}

// traceMerge follows the last map that has the key. A new key goes into the last map that is written out.
func (t tracer) traceMerge(maps []hclsyntax.Expression, path Path) *spot {
	if len(path) == 0 {
		return nil
	}
	var forNewKey *spot
	for _, argument := range slices.Backward(maps) {
		elements, _ := elementsOf(t.evaluate(argument))
		if slices.ContainsFunc(elements, func(e element) bool { return e.name == path[0] }) {
			return t.trace(argument, path)
		}
		if forNewKey == nil {
			forNewKey = t.trace(argument, path)
		}
	}
	return forNewKey
}

func (t tracer) traceConcat(lists []hclsyntax.Expression, path Path) *spot {
	i, isIndex := indexIn(path)
	if !isIndex {
		return nil
	}
	for _, list := range lists {
		elements, _ := elementsOf(t.evaluate(list))
		if i < len(elements) {
			return t.trace(list, slices.Concat(Path{strconv.Itoa(i)}, path[1:]))
		}
		i -= len(elements)
	}
	return nil
}

// traceNode returns the spot of a computed node, or of a path below it, or nil.
func (in *Instance) traceNode(n *node, below ...string) *spot {
	place := in.origins[n].HCL
	c := in.computed[place]
	if c.expression == nil {
		return nil
	}
	path, _ := pathTo(c.value, n)
	in.module.ResetLimit()
	found := tracer{module: in.module, bound: c.bound}.trace(c.expression, append(path, below...))
	if found != nil && len(below) == 0 && found.contradicts(n) {
		return nil
	}
	return found
}

// contradicts reports whether the spot has another scalar than a node, as when a set has put its elements in a new order.
// A null may have given way to a default.
func (s *spot) contradicts(n *node) bool {
	if s.value == nil || !isLiteral(s.value) {
		return false
	}
	written := constant(s.value)
	return document.TypeOf(written) != document.Null && document.Text(written) != document.Text(n)
}

// pathTo is false if a tree does not have the node.
func pathTo(tree, n *node) (Path, bool) {
	if tree == n {
		return nil, true
	}
	for key, value := range document.Entries(tree) {
		if rest, found := pathTo(value, n); found {
			return slices.Insert(rest, 0, document.Text(key)), true
		}
	}
	for i, item := range document.Items(tree) {
		if rest, found := pathTo(item, n); found {
			return slices.Insert(rest, 0, strconv.Itoa(i)), true
		}
	}
	return nil, false
}
