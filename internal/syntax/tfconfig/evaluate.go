package tfconfig

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// evaluate returns an unknown value for whatever goes wrong.
func (m *Module) evaluate(expression hclsyntax.Expression, bound *binding) cty.Value {
	context := &hcl.EvalContext{Variables: m.scopeOf(expression, bound), Functions: map[string]function.Function{}}
	value, diagnostics := m.meter(expression, passed, context).Value(context)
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

// evaluateText returns the value of an expression as text, or "" if it is unknown or no scalar.
func (m *Module) evaluateText(expression hclsyntax.Expression, bound *binding) string {
	return evaluated.Text(fromValue(m.evaluate(expression, bound)))
}

// scopeOf returns the values of the names that an expression uses. Only what it names is worked out.
func (m *Module) scopeOf(expression hclsyntax.Expression, bound *binding) map[string]cty.Value {
	scope := map[string]cty.Value{}
	members := map[string]map[string]cty.Value{}
	var calls []hcl.Traversal
	for _, reference := range expression.Variables() {
		switch root, name := referent(reference); {
		case bound.find(root) != nil:
			scope[root] = bound.find(root).value
		case name != "" && (root == "var" || root == "local"):
			if members[root] == nil {
				members[root] = map[string]cty.Value{}
			}
			members[root][name] = m.lookUp(root, name, reference.SourceRange())
		case name != "" && root == "module":
			calls = append(calls, reference)
		case root == "path":
			scope[root] = m.paths()
		default:
			scope[root] = cty.DynamicVal
		}
	}
	if calls != nil {
		members["module"] = m.outputs(calls)
	}
	for root, values := range members {
		if _, isUsedWhole := scope[root]; !isUsedWhole {
			scope[root] = cty.ObjectVal(values)
		}
	}
	return scope
}

// outputs returns, by the name of each call, the outputs that some references such as module.app.port name.
// A call that is used in any other way is unknown.
func (m *Module) outputs(references []hcl.Traversal) map[string]cty.Value {
	calls := map[string]cty.Value{}
	named := map[string]map[string]cty.Value{}
	for _, reference := range references {
		path := pathOf(reference)
		call := path[1]
		child := m.onlyInstance(call)
		if child == nil || len(path) < 3 {
			calls[call] = cty.DynamicVal
			continue
		}
		if named[call] == nil {
			named[call] = map[string]cty.Value{}
		}
		named[call][path[2]] = child.lookUp("output", path[2], reference.SourceRange())
	}
	for call, values := range named {
		if _, isUsedWhole := calls[call]; !isUsedWhole {
			calls[call] = cty.ObjectVal(values)
		}
	}
	return calls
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
			return fromValue(literalValue(e))
		}
	}
	return evaluated.Unknown()
}

// literalValue takes an expression for which [isLiteral] holds.
func literalValue(e hclsyntax.Expression) cty.Value {
	if quoted, isQuoted := e.(*hclsyntax.TemplateExpr); isQuoted && quoted.IsStringLiteral() {
		e = quoted.Parts[0] // the template would copy and normalise the text again
	}
	value, _ := e.Value(nil)
	return value
}

// constantText returns an attribute of a block that is written as a scalar, or "".
func constantText(block *hclsyntax.Block, name string) string {
	if attribute := block.Body.Attributes[name]; attribute != nil {
		return evaluated.Text(constant(attribute.Expr))
	}
	return ""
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
