package tfconfig

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// use is what an expression does with one of its operands.
type use uint8

const (
	// passed is an operand whose value is handed on, or picked from.
	passed use = iota
	// inspected is one that is looked at.
	inspected
	// copied is one that is copied or repeated to build a value.
	copied
)

// mapOperands returns a copy of an expression with what replace makes of each operand. The parsed tree is shared, and never changes.
func mapOperands(expression hclsyntax.Expression, replace func(hclsyntax.Expression, use) hclsyntax.Expression) hclsyntax.Expression {
	set := func(how use, slots ...*hclsyntax.Expression) {
		for _, slot := range slots {
			if *slot != nil {
				*slot = replace(*slot, how)
			}
		}
	}
	each := func(how use, operands []hclsyntax.Expression) []hclsyntax.Expression {
		replaced := make([]hclsyntax.Expression, len(operands))
		for i, operand := range operands {
			replaced[i] = replace(operand, how)
		}
		return replaced
	}
	switch original := expression.(type) {
	case *hclsyntax.TemplateExpr:
		e := *original
		e.Parts = each(copied, e.Parts)
		return &e
	case *hclsyntax.TupleConsExpr:
		e := *original
		e.Exprs = each(copied, e.Exprs)
		return &e
	case *hclsyntax.ObjectConsExpr:
		e := *original
		e.Items = make([]hclsyntax.ObjectConsItem, len(original.Items))
		for i, item := range original.Items {
			e.Items[i] = hclsyntax.ObjectConsItem{KeyExpr: replace(item.KeyExpr, copied), ValueExpr: replace(item.ValueExpr, copied)}
		}
		return &e
	case *hclsyntax.ObjectConsKeyExpr:
		e := *original
		if hcl.ExprAsKeyword(original) == "" {
			set(passed, &e.Wrapped)
		}
		return &e
	case *hclsyntax.ForExpr:
		e := *original
		set(copied, &e.CollExpr, &e.KeyExpr, &e.ValExpr)
		set(passed, &e.CondExpr)
		return &e
	case *hclsyntax.FunctionCallExpr:
		e := *original
		e.Args = each(inspected, e.Args)
		return &e
	case *hclsyntax.BinaryOpExpr:
		e := *original
		set(inspected, &e.LHS, &e.RHS)
		return &e
	case *hclsyntax.UnaryOpExpr:
		e := *original
		set(passed, &e.Val)
		return &e
	case *hclsyntax.ConditionalExpr:
		e := *original
		set(passed, &e.Condition)
		set(inspected, &e.TrueResult, &e.FalseResult)
		return &e
	case *hclsyntax.IndexExpr:
		e := *original
		set(passed, &e.Collection)
		set(inspected, &e.Key)
		return &e
	case *hclsyntax.RelativeTraversalExpr:
		e := *original
		set(passed, &e.Source)
		return &e
	case *hclsyntax.SplatExpr:
		e := *original
		set(passed, &e.Source, &e.Each)
		return &e
	case *hclsyntax.TemplateJoinExpr:
		e := *original
		set(passed, &e.Tuple)
		return &e
	case *hclsyntax.TemplateWrapExpr:
		return mapOperands(original.Wrapped, replace)
	case *hclsyntax.ParenthesesExpr:
		return mapOperands(original.Expression, replace)
	}
	return expression
}

// unwrapped returns what is inside parentheses, or inside a string that is only "${…}".
func unwrapped(expression hclsyntax.Expression) hclsyntax.Expression {
	switch e := expression.(type) {
	case *hclsyntax.TemplateWrapExpr:
		return unwrapped(e.Wrapped)
	case *hclsyntax.ParenthesesExpr:
		return unwrapped(e.Expression)
	}
	return expression
}
