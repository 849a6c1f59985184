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

func (w *watch) evaluate(e hclsyntax.Expression, context *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	first := len(w.operands)
	value, diagnostics := e.Value(context)
	operands := w.operands[first:]
	if !value.IsKnown() && !diagnostics.HasErrors() && !onlySelects(e, operands) {
		for _, operand := range operands {
			w.hide(operand, e.Range())
		}
	}
	w.operands = append(w.operands[:first], value)
	return value, diagnostics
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
