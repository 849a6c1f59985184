package tfconfig

import (
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// definition is the attribute that gives a name its value, and the scope that its expression is in.
type definition struct {
	*hclsyntax.Attribute
	module *Module
	bound  *binding
}

// lookUp returns the value of a variable, a local or an output. root is "var", "local" or "output".
func (m *Module) lookUp(root, name string, at hcl.Range) cty.Value {
	key := root + "." + name
	value, started := m.values[key]
	if !started {
		m.values[key] = cty.NilVal
		m.values[key] = m.shared(key, at, func() cty.Value { return m.workOut(root, name, at) })
		return m.values[key]
	}
	if value.Type() == cty.NilType {
		m.fail(at, key+" is defined in terms of itself")
		return cty.DynamicVal
	}
	return value
}

func (m *Module) workOut(root, name string, at hcl.Range) cty.Value {
	m.depth++
	defer func() { m.depth-- }()
	if m.depth > document.MaxDepth {
		m.fail(at, "locals refer to one another more than the limit of 1,000 levels deep")
		return cty.DynamicVal
	}
	d := m.definition(root, name)
	if d == nil || (m.isSecret(root, name) && m.watch == nil) {
		return cty.DynamicVal
	}
	given := d.module.evaluate(d.Expr, d.bound)
	value := given
	if m.isSecret(root, name) {
		value = cty.DynamicVal
	} else if root == "var" {
		value = m.converted(m.declaration(root, name), given)
	}
	if m.watch != nil && !value.IsKnown() {
		m.watch.hide(given, d.SrcRange)
	}
	return value
}

// declaration returns the block of a variable or an output, or nil.
func (m *Module) declaration(root, name string) *hclsyntax.Block {
	switch root {
	case "var":
		return m.folder.declared["variable."+name].Block
	case "output":
		return m.folder.declared["output."+name].Block
	}
	return nil
}

// definition returns nil for a name that has no value.
func (m *Module) definition(root, name string) *definition {
	d := &definition{module: m}
	switch declared := m.declaration(root, name); {
	case root == "local":
		d.Attribute = m.folder.locals[name]
	case declared == nil:
	case root == "output":
		d.Attribute = declared.Body.Attributes["value"]
	case m.caller == nil:
		d.Attribute = m.root.valueOf(declared)
	case m.call.Body.Attributes[name] != nil:
		d = &definition{Attribute: m.call.Body.Attributes[name], module: m.caller, bound: m.bound}
	default:
		d.Attribute = declared.Body.Attributes["default"]
	}
	if d.Attribute == nil {
		return nil
	}
	return d
}

// environmentPrefix starts the name of an environment variable that sets a variable.
const environmentPrefix = "TF_VAR_"

// valueOf returns what sets a variable of the root module, or nil: a file, else the environment, else its default.
func (r *Root) valueOf(variable *hclsyntax.Block) *hclsyntax.Attribute {
	name := variable.Labels[0]
	if assigned, _ := r.assigned(); assigned[name] != nil {
		return assigned[name]
	}
	text, isSet := os.LookupEnv(environmentPrefix + name)
	if !isSet {
		return variable.Body.Attributes["default"]
	}
	at := hcl.Range{Filename: environmentPrefix + name}
	value := cty.StringVal(text)
	if takesExpression(variable) {
		attributes, _ := parseVariables(&source.File{Name: at.Filename, Text: []byte("value = " + text)})
		if parsed := attributes["value"]; parsed != nil {
			return parsed
		}
		value = cty.DynamicVal
	}
	return &hclsyntax.Attribute{Name: name, Expr: &hclsyntax.LiteralValueExpr{Val: value, SrcRange: at}, SrcRange: at}
}

// takesExpression reports whether Terraform parses the text that the environment has for a variable, or takes it as a string.
func takesExpression(variable *hclsyntax.Block) bool {
	declared := variable.Body.Attributes["type"]
	return declared != nil && !slices.Contains([]string{"string", "number", "bool"}, hcl.ExprAsKeyword(declared.Expr))
}

func (m *Module) isSecret(root, name string) bool { return isSensitive(m.declaration(root, name)) }

// isSensitive takes the block of a variable or an output, or nil.
func isSensitive(declared *hclsyntax.Block) bool {
	if declared == nil {
		return false
	}
	for _, name := range [...]string{"sensitive", "ephemeral"} {
		if declared.Body.Attributes[name] != nil && constantText(declared, name) != "false" {
			return true
		}
	}
	return false
}

// converted gives a value its variable's type, which fills in optional attributes and drops undeclared ones.
func (m *Module) converted(variable *hclsyntax.Block, value cty.Value) cty.Value {
	settings := variable.Body.Attributes
	if value.IsNull() && constantText(variable, "nullable") == "false" && settings["default"] != nil {
		value = m.evaluate(settings["default"].Expr, nil)
	}
	if settings["type"] == nil {
		return value
	}
	wanted, defaults, diagnostics := typeOf(settings["type"].Expr)
	if defaults != nil && !value.IsNull() {
		value = defaults.Apply(value)
	}
	value, err := convert.Convert(value, wanted)
	if err != nil || diagnostics.HasErrors() {
		return cty.DynamicVal
	}
	return value
}

// typeOf also takes a bare "list" or "map", the older way to write list(any) and map(any).
func typeOf(constraint hcl.Expression) (cty.Type, *typeexpr.Defaults, hcl.Diagnostics) {
	switch hcl.ExprAsKeyword(constraint) {
	case "list":
		return cty.List(cty.DynamicPseudoType), nil, nil
	case "map":
		return cty.Map(cty.DynamicPseudoType), nil, nil
	}
	return typeexpr.TypeConstraintWithDefaults(constraint)
}

// sources names the first two variables or locals among some references, or nothing. An expression is never named by its text.
func (m *Module) sources(references []hcl.Traversal) string {
	var names []string
	for _, reference := range references {
		if name := m.describe(referent(reference)); name != "" && len(names) < 2 && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " and ")
}

func (m *Module) describe(root, name string) string {
	if root != "var" && root != "local" {
		return ""
	}
	switch d := m.definition(root, name); {
	case m.isSecret(root, name):
		return "the sensitive var." + name + " at " + line(m.declaration(root, name).TypeRange)
	case d != nil && d.SrcRange.Filename == environmentPrefix+name:
		return "var." + name + ", from " + environmentPrefix + name
	case d != nil:
		return root + "." + name + " at " + line(d.SrcRange)
	case root != "var":
		return ""
	case m.declaration(root, name) == nil:
		return "var." + name + ", which the folder does not declare"
	}
	return "var." + name + ", which has no default and is not set"
}
