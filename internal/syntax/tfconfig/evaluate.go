package tfconfig

import (
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// evaluate returns an unknown value for whatever goes wrong.
func (m *Module) evaluate(expression hcl.Expression, bound variables) cty.Value {
	context := &hcl.EvalContext{Variables: map[string]cty.Value{}, Functions: map[string]function.Function{}}
	members := map[string]map[string]cty.Value{"var": {}, "local": {}}
	for _, reference := range expression.Variables() {
		if root, name := referent(reference); members[root] != nil && name != "" {
			members[root][name] = m.lookUp(root, name, reference.SourceRange())
			context.Variables[root] = cty.ObjectVal(members[root])
		} else {
			context.Variables[root] = cty.DynamicVal
		}
	}
	maps.Copy(context.Variables, bound)
	if syntax, native := expression.(hclsyntax.Expression); native {
		restore := m.meter(syntax, context)
		defer restore()
	} else {
		context = nil // JSON's strings are then plain text
	}
	value, diagnostics := expression.Value(context)
	for _, d := range diagnostics {
		if call, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](d); ok && call.CalledFunctionName() == "range" {
			m.fail(expression.Range(), "range fails, or makes more than the 1,024 values that Terraform allows")
		}
	}
	if diagnostics.HasErrors() {
		return cty.DynamicVal
	}
	m.charge(value, expression.Range())
	if m.hasStopped() {
		return cty.DynamicVal
	}
	return value
}

// referent returns "var" and "name" for var.name.
func referent(reference hcl.Traversal) (root, name string) {
	if len(reference) > 1 {
		if step, ok := reference[1].(hcl.TraverseAttr); ok {
			name = step.Name
		}
	}
	return reference.RootName(), name
}

func (m *Module) fail(at hcl.Range, message string) {
	if m.err == nil {
		m.err = &source.Error{Position: position(at), Message: message}
	}
}

func fromValue(value cty.Value) *node {
	switch t := value.Type(); {
	case t == cty.NilType || !value.IsKnown():
		return evaluated.Unknown()
	case value.IsNull():
		return document.NewNull()
	case t == cty.String:
		return document.NewString(value.AsString())
	case t == cty.Bool:
		return evaluated.Bool(value.True())
	case t == cty.Number:
		approximate, _ := value.AsBigFloat().Float64()
		if whole := int64(approximate); float64(whole) == approximate {
			return document.NewInt(whole)
		}
		number, _ := document.ParseValue(strconv.FormatFloat(approximate, 'f', -1, 64))
		return number
	case t.IsObjectType() || t.IsMapType():
		object := document.NewMap(nil).Node
		for key, element := range value.Elements() {
			object.Content = append(object.Content, fromValue(key), fromValue(element))
		}
		return object
	}
	list := document.NewList()
	for _, element := range value.Elements() {
		list.Content = append(list.Content, fromValue(element))
	}
	return list
}

// constant returns the parts of an expression that are written out. It computes nothing, and so needs no limit.
func constant(expression hcl.Expression) *node {
	switch e := expression.(type) {
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(e); name != "" {
			return document.NewString(name)
		}
		return constant(e.Wrapped)
	case *hclsyntax.ObjectConsExpr:
		object := document.NewMap(nil)
		for _, item := range e.Items {
			object.Set(document.Text(constant(item.KeyExpr)), constant(item.ValueExpr))
		}
		return object.Node
	case hclsyntax.Expression:
		if isLiteral(e) {
			value, _ := e.Value(nil)
			return fromValue(value)
		}
	}
	return evaluated.Unknown()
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
