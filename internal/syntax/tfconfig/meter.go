package tfconfig

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/probesmith/probesmith/internal/syntax/evaluated"
)

// A few characters of HCL can stand for gigabytes. This file charges for what
// evaluation makes while it is being made, and stops it at the limit.

// valuesLookedAtPerStep is how many of a collection's values can be looked at in one step.
const valuesLookedAtPerStep = 8

// meter returns a copy of an expression whose parts charge for their values, and gives the context the functions that it calls.
func (m *Module) meter(written hclsyntax.Expression, how use, context *hcl.EvalContext) hclsyntax.Expression {
	expression := mapOperands(written, func(operand hclsyntax.Expression, how use) hclsyntax.Expression {
		return m.meter(operand, how, context)
	})
	if call, isCall := expression.(*hclsyntax.FunctionCallExpr); isCall {
		context.Functions[call.Name] = m.meteredFunction(call.Name, call.Range())
	}
	return &metered{Expression: expression, written: written, module: m, use: how}
}

// metered is an expression that is charged each time that it is evaluated.
type metered struct {
	hclsyntax.Expression
	// written is the expression as it was parsed. Only that can tell its variables.
	written hclsyntax.Expression
	module  *Module
	use     use
}

func (e *metered) Value(context *hcl.EvalContext) (value cty.Value, diagnostics hcl.Diagnostics) {
	m := e.module
	switch {
	case m.hasStopped():
		return cty.DynamicVal, nil
	case m.watch != nil:
		value, diagnostics = m.watch.evaluate(e, context)
	default:
		value, diagnostics = e.Expression.Value(context)
	}
	switch {
	case e.use == passed:
	case e.use == inspected && !value.Type().IsPrimitiveType():
		m.spend(1+countValues(value)/valuesLookedAtPerStep, e.Range())
	default:
		m.charge(value, e.Range())
	}
	if m.hasStopped() {
		return cty.DynamicVal, nil
	}
	return value, diagnostics
}

// meteredFunction returns one of the functions, made to pay beforehand for a result that is larger than its arguments.
func (m *Module) meteredFunction(name string, at hcl.Range) function.Function {
	name = strings.TrimPrefix(name, "core::")
	call := m.function(name, at)
	cost := growingFunctions[name]
	if cost == nil {
		return call
	}
	return function.New(&function.Spec{
		Params:   call.Params(),
		VarParam: call.VarParam(),
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(arguments []cty.Value, _ cty.Type) (cty.Value, error) {
			stepsBefore := m.steps
			m.charge(cty.TupleVal(arguments), at)
			if !m.hasStopped() {
				m.spend(cost(arguments, m.steps-stepsBefore), at)
			}
			if m.hasStopped() {
				return cty.DynamicVal, nil
			}
			return call.Call(arguments)
		},
	})
}

// growingFunctions gives, for each function whose result can outgrow any one of its
// arguments, the steps that the result may take beyond those of all the arguments.
var growingFunctions = map[string]func(arguments []cty.Value, argumentSteps int) int{
	"concat":   func([]cty.Value, int) int { return 0 },
	"distinct": func(_ []cty.Value, steps int) int { return steps * steps / 256 }, // it compares every pair
	"regex":    costOfMatching,
	"regexall": costOfMatching,
	"replace": func(arguments []cty.Value, steps int) int {
		text, replacement := textOf(arguments[0]), textOf(arguments[2])
		perByte := len(replacement) + strings.Count(replacement, "$")*len(text)
		return costOfMatching(arguments, steps) + (len(text)+1)*perByte/evaluated.BytesPerStep
	},
	"jsonencode": func(_ []cty.Value, steps int) int { return steps },
	"jsondecode": func(arguments []cty.Value, _ int) int { return len(textOf(arguments[0])) / 2 },
	"yamldecode": func(arguments []cty.Value, _ int) int { return len(textOf(arguments[0])) / 8 },
	"setproduct": func(arguments []cty.Value, _ int) int {
		steps := len(arguments)
		for _, factor := range arguments {
			steps = min(steps*countValues(factor), evaluated.MostSteps+1)
		}
		return steps
	},
	"split": func(arguments []cty.Value, _ int) int {
		return strings.Count(textOf(arguments[1]), textOf(arguments[0]))
	},
	"format": func(arguments []cty.Value, steps int) int {
		if len(arguments) == 0 {
			return 0
		}
		return strings.Count(textOf(arguments[0]), "%") * steps
	},
	"join": func(arguments []cty.Value, steps int) int {
		return len(textOf(arguments[0])) * steps / evaluated.BytesPerStep
	},
}

// costOfMatching takes a pattern and a text, in either order.
func costOfMatching(arguments []cty.Value, _ int) int {
	return (1 + len(textOf(arguments[0]))) * (1 + len(textOf(arguments[1]))) / evaluated.BytesPerStep
}

func countValues(value cty.Value) int {
	count := 1
	if value.IsKnown() && !value.IsNull() && value.CanIterateElements() {
		for _, element := range value.Elements() {
			count += countValues(element)
		}
	}
	return count
}

// textOf returns "" for anything but a known string.
func textOf(value cty.Value) string {
	if value.Type() != cty.String || !value.IsKnown() || value.IsNull() {
		return ""
	}
	return value.AsString()
}

// mostNumberBits bounds a number's exponent, since printing one takes time that grows faster than its digits.
const mostNumberBits = 1024

// charge counts the size of a value, and reports whether evaluation may go on.
func (m *Module) charge(value cty.Value, at hcl.Range) bool {
	mayGoOn := m.spend(1+len(textOf(value))/evaluated.BytesPerStep, at)
	if !mayGoOn || !value.IsKnown() || value.IsNull() {
		return mayGoOn
	}
	switch {
	case value.Type() == cty.Number:
		if exponent := value.AsBigFloat().MantExp(nil); exponent > mostNumberBits || exponent < -mostNumberBits {
			m.fail(at, "a number is beyond the limit of about 1e308")
		}
	case value.CanIterateElements():
		value.ForEachElement(func(_, element cty.Value) (stop bool) { return !m.charge(element, at) })
	}
	return !m.hasStopped()
}

// mostNodes bounds the trees of all instances, whose text may be short. A node takes some hundred bytes with its origin.
const mostNodes = 1_000_000

// countNodes counts nodes that an instance has been given, and reports whether evaluation may go on.
func (m *Module) countNodes(count int, at hcl.Range) bool {
	m.nodes += count
	if m.nodes > mostNodes {
		m.fail(at, "the instances of the resources have more than the limit of 1,000,000 values in total")
	}
	return !m.hasStopped()
}

// hasStopped reports whether evaluation has failed. The rest of it then only yields unknown values.
func (m *Module) hasStopped() bool { return m.err != nil }

func (m *Module) spend(steps int, at hcl.Range) bool {
	m.steps += steps
	if m.steps > evaluated.MostSteps+m.modules*stepsPerModule {
		m.fail(at, evaluated.TooManySteps)
	}
	return m.err == nil
}
