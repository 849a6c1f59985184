package azure

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/probesmith/probesmith/internal/document"
	"github.com/probesmith/probesmith/internal/source"
)

// functions are those that mean the same in the library as in Terraform, and read nothing. Any other gives an unknown value.
var functions = map[string]function.Function{
	"can": tryfunc.CanFunc, "try": tryfunc.TryFunc, "coalesce": coalesce, "length": length, "lookup": lookup, "format": format,
	"ceil": stdlib.CeilFunc, "floor": stdlib.FloorFunc, "max": stdlib.MaxFunc, "min": stdlib.MinFunc,
	"coalescelist": stdlib.CoalesceListFunc, "compact": stdlib.CompactFunc, "concat": stdlib.ConcatFunc, "contains": stdlib.ContainsFunc,
	"element": stdlib.ElementFunc, "flatten": stdlib.FlattenFunc, "keys": stdlib.KeysFunc, "merge": stdlib.MergeFunc, "range": stdlib.RangeFunc,
	"slice": stdlib.SliceFunc, "values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc,
	"join": stdlib.JoinFunc, "lower": stdlib.LowerFunc, "split": stdlib.SplitFunc, "substr": stdlib.SubstrFunc, "title": stdlib.TitleFunc,
	"trimprefix": stdlib.TrimPrefixFunc, "trimspace": stdlib.TrimSpaceFunc, "trimsuffix": stdlib.TrimSuffixFunc, "upper": stdlib.UpperFunc,
	"jsondecode": stdlib.JSONDecodeFunc, "jsonencode": stdlib.JSONEncodeFunc,
	"tobool": stdlib.MakeToFunc(cty.Bool), "tonumber": stdlib.MakeToFunc(cty.Number), "tostring": stdlib.MakeToFunc(cty.String),
	"tolist": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)), "tomap": stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)), "toset": stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
}

// loose makes a function of any arguments, whose result is unknown if one of them is.
func loose(call func(arguments []cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl:     func(arguments []cty.Value, _ cty.Type) (cty.Value, error) { return call(arguments) },
	})
}

var hugeWidth = regexp.MustCompile(`%[-+ #.\d]*\d{4}`)

// These differ from the library's: Terraform's coalesce passes over "", its length takes objects, and its lookup a null default.
var (
	opaque   = loose(func([]cty.Value) (cty.Value, error) { return cty.DynamicVal, nil })
	coalesce = loose(func(arguments []cty.Value) (cty.Value, error) {
		for _, value := range arguments {
			if !value.IsNull() && !value.RawEquals(cty.StringVal("")) {
				return value, nil
			}
		}
		return stdlib.Coalesce()
	})
	length = loose(func(arguments []cty.Value) (cty.Value, error) {
		if arguments[0].Type() == cty.String {
			return stdlib.Strlen(arguments[0])
		}
		return cty.NumberIntVal(int64(arguments[0].LengthInt())), nil
	})
	lookup = loose(func(arguments []cty.Value) (cty.Value, error) {
		if value, missing := hcl.Index(arguments[0], arguments[1], nil); !missing.HasErrors() {
			return value, nil
		}
		return arguments[2], nil // the library turns a panic into an error
	})
	format = loose(func(arguments []cty.Value) (cty.Value, error) {
		if hugeWidth.MatchString(arguments[0].AsString()) {
			return cty.DynamicVal, nil
		}
		return stdlib.FormatFunc.Call(arguments)
	})
)

// evaluate returns an unknown value for whatever goes wrong. bound holds "each", "count" and the iterators of dynamic blocks.
func (m *module) evaluate(expression hcl.Expression, bound map[string]cty.Value) cty.Value {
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
	var loops []*hclsyntax.ForExpr
	syntax, native := expression.(hclsyntax.Expression)
	if !native {
		context = nil // JSON's strings are then plain text
	} else {
		_ = hclsyntax.VisitAll(syntax, func(n hclsyntax.Node) hcl.Diagnostics {
			switch n := n.(type) {
			case *hclsyntax.FunctionCallExpr:
				context.Functions[n.Name] = cmp.Or(functions[n.Name], opaque)
			case *hclsyntax.ForExpr:
				loops = append(loops, n)
			}
			return nil
		})
	}
	// A loop is changed only while it is evaluated, since the library cannot walk what it does not know.
	for _, loop := range loops {
		collection := loop.CollExpr
		loop.CollExpr = metered{collection, m}
		defer func() { loop.CollExpr = collection }()
	}
	value, diagnostics := expression.Value(context)
	for _, d := range diagnostics {
		if call, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](d); ok && call.CalledFunctionName() == "range" {
			m.fail(expression.Range(), "range fails, or makes more than the 1,024 values that Terraform allows")
		}
	}
	if diagnostics.HasErrors() || !m.charge(value, expression.Range()) {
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

// metered is a loop's collection, which is charged for each time that it is looped over.
type metered struct {
	hclsyntax.Expression
	module *module
}

func (e metered) Value(context *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if e.module.err == nil {
		if value, diagnostics := e.Expression.Value(context); e.module.charge(value, e.Range()) {
			return value, diagnostics
		}
	}
	return cty.DynamicVal, nil
}

// charge counts the size of a value, and reports whether evaluation may go on.
func (m *module) charge(value cty.Value, at hcl.Range) bool {
	if m.steps++; m.steps > maxNodes {
		m.fail(at, fmt.Sprintf("evaluating this takes more than %d steps", maxNodes))
	}
	switch {
	case m.err != nil || !value.IsKnown() || value.IsNull():
	case value.Type() == cty.String:
		m.steps += len(value.AsString()) / 16
	case value.CanIterateElements():
		value.ForEachElement(func(_, element cty.Value) bool { return !m.charge(element, at) })
	}
	return m.err == nil
}

func (m *module) fail(at hcl.Range, message string) {
	if m.err == nil {
		m.err = &source.Error{Position: position(at), Message: message}
	}
}

func (m *module) lookUp(root, name string, at hcl.Range) cty.Value {
	key := root + "." + name
	value, started := m.values[key]
	if started && value.Type() == cty.NilType {
		m.fail(at, key+" is defined in terms of itself")
		return cty.DynamicVal
	} else if !started {
		m.values[key], value = cty.NilVal, cty.DynamicVal
		if definition := m.definition(root, name); definition != nil && root == "local" {
			value = m.evaluate(definition.Expr, nil)
		} else if definition != nil && !m.isSensitive(name) {
			value = m.converted(m.variables[name], m.evaluate(definition.Expr, nil))
		}
		m.values[key] = value
	}
	return value
}

// definition returns what gives a variable or a local its value, or nil.
func (m *module) definition(root, name string) *hcl.Attribute {
	declared := m.variables[name]
	switch {
	case m.unseen[root+"."+name] != "":
		return nil
	case root == "local":
		return m.locals[name]
	case root != "var" || declared == nil:
		return nil
	case m.assigned[name] != nil:
		return m.assigned[name]
	case declared.Body.Attributes["default"] != nil:
		return declared.Body.Attributes["default"].AsHCLAttribute()
	}
	return nil
}

func (m *module) isSensitive(variable string) bool {
	for _, name := range [...]string{"sensitive", "ephemeral"} {
		if declared := m.variables[variable]; declared != nil && declared.Body.Attributes[name] != nil && document.Text(constant(declared.Body.Attributes[name].Expr)) != "false" {
			return true
		}
	}
	return false
}

// converted gives a value its variable's type, which fills in optional attributes and drops undeclared ones.
func (m *module) converted(variable *hclsyntax.Block, value cty.Value) cty.Value {
	settings := variable.Body.Attributes
	if value.IsNull() && settings["nullable"] != nil && document.Text(constant(settings["nullable"].Expr)) == "false" && settings["default"] != nil {
		value = m.evaluate(settings["default"].Expr, nil)
	}
	if settings["type"] == nil {
		return value
	}
	wanted, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(settings["type"].Expr)
	if defaults != nil && !value.IsNull() {
		value = defaults.Apply(value)
	}
	value, err := convert.Convert(value, wanted)
	if err != nil || diagnostics.HasErrors() {
		return cty.DynamicVal
	}
	return value
}

// describe names an expression by the first variable or local that it refers to, and never by its text.
func (m *module) describe(expression hcl.Expression) string {
	for _, reference := range expression.Variables() {
		root, name := referent(reference)
		if definition := m.definition(root, name); root == "var" && m.isSensitive(name) {
			return "the sensitive var." + name + " at " + line(m.variables[name].TypeRange)
		} else if definition != nil {
			return root + "." + name + " at " + line(definition.Range)
		} else if by := m.unseen[root+"."+name]; by != "" {
			return root + "." + name + ", from " + by + ", which only a plan shows"
		} else if root == "var" && m.variables[name] == nil {
			return "var." + name + ", which the folder does not declare"
		} else if root == "var" {
			return "var." + name + ", which has no value here"
		}
	}
	return "the expression at " + line(expression.Range())
}

func fromValue(value cty.Value) *node {
	switch t := value.Type(); {
	case t == cty.NilType || !value.IsKnown():
		return newUnknown()
	case value.IsNull():
		return document.NewNull()
	case t == cty.String:
		return document.NewString(value.AsString())
	case t == cty.Bool:
		return newBool(value.True())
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
