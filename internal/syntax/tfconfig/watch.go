package tfconfig

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/probesmith/probesmith/internal/syntax/document"
)

// watch collects the known values that go into unknown results, as the port does in "${other.thing.host}:${var.port}".
// Such a result looks the same before and after an edit, although it changes.
type watch struct {
	// operands is a stack of the values of the operands of the expressions that are being evaluated.
	operands []cty.Value
	hidden   []hiddenValue
}

type hiddenValue struct {
	text string
	at   hcl.Range
}

func (w *watch) hide(value cty.Value, at hcl.Range) {
	if value.IsKnown() {
		w.hidden = append(w.hidden, hiddenValue{text: document.JSON(fromValue(value)), at: at})
	}
}

func (w *watch) evaluate(e *metered, context *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	first := len(w.operands)
	value, diagnostics := e.Expression.Value(context)
	operands := w.operands[first:]
	if !value.IsKnown() && !diagnostics.HasErrors() && !onlySelects(e.Expression, operands) {
		for _, operand := range operands {
			w.hide(operand, e.Range())
		}
		if stopsAtUnknown(e.Expression) {
			w.hideReferences(e, context)
		}
	}
	w.operands = append(w.operands[:first], value)
	return value, diagnostics
}

// stopsAtUnknown is true for an expression that leaves its later operands unevaluated once one is unknown.
func stopsAtUnknown(expression hclsyntax.Expression) bool {
	call, isCall := expression.(*hclsyntax.FunctionCallExpr)
	_, isLoop := expression.(*hclsyntax.ForExpr)
	return isLoop || (isCall && call.Name == "try")
}

func (w *watch) hideReferences(e *metered, context *hcl.EvalContext) {
	for _, reference := range e.written.Variables() {
		if value, diagnostics := reference.TraverseAbs(context); !diagnostics.HasErrors() {
			w.hide(value, e.Range())
		}
	}
}

// onlySelects reports whether an expression has picked one part of its operands, so that the others do not count.
func onlySelects(expression hclsyntax.Expression, operands []cty.Value) bool {
	allKnown := !slices.ContainsFunc(operands, isUnknown)
	switch e := expression.(type) {
	case *hclsyntax.RelativeTraversalExpr, *hclsyntax.IndexExpr:
		return allKnown
	case *hclsyntax.FunctionCallExpr:
		return allKnown && slices.Contains([]string{"lookup", "element", "one"}, e.Name)
	}
	return false
}
