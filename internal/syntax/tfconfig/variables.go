package tfconfig

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// lookUp returns the value of a variable or a local. root is "var" or "local".
func (m *Module) lookUp(root, name string, at hcl.Range) cty.Value {
	key := root + "." + name
	value, started := m.values[key]
	if !started {
		m.values[key] = cty.NilVal
		m.values[key] = m.workOut(root, name, at)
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
	switch definition := m.definition(root, name); {
	case definition == nil:
		return cty.DynamicVal
	case root == "local":
		return m.evaluate(definition.Expr, nil)
	case m.isSensitive(name):
		return cty.DynamicVal
	default:
		return m.converted(m.variables[name], m.evaluate(definition.Expr, nil))
	}
}

// definition returns what gives a variable or a local its value, or nil.
func (m *Module) definition(root, name string) *hcl.Attribute {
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

func (m *Module) isSensitive(variable string) bool {
	declared := m.variables[variable]
	if declared == nil {
		return false
	}
	for _, name := range [...]string{"sensitive", "ephemeral"} {
		if flag := declared.Body.Attributes[name]; flag != nil && !isFalse(flag) {
			return true
		}
	}
	return false
}

// isFalse reports whether an attribute, which may be nil, is written as false.
func isFalse(flag *hclsyntax.Attribute) bool {
	return flag != nil && document.Text(constant(flag.Expr)) == "false"
}

// converted gives a value its variable's type, which fills in optional attributes and drops undeclared ones.
func (m *Module) converted(variable *hclsyntax.Block, value cty.Value) cty.Value {
	settings := variable.Body.Attributes
	if value.IsNull() && isFalse(settings["nullable"]) && settings["default"] != nil {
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
	switch definition, by := m.definition(root, name), m.unseen[root+"."+name]; {
	case root == "var" && m.isSensitive(name):
		return "the sensitive var." + name + " at " + line(m.variables[name].TypeRange)
	case definition != nil:
		return root + "." + name + " at " + line(definition.Range)
	case by != "":
		return root + "." + name + ", from " + by + ", which only a plan shows"
	case root != "var":
		return ""
	case m.variables[name] == nil:
		return "var." + name + ", which the folder does not declare"
	}
	return "var." + name + ", which has no value here"
}

// assign takes the values of a variable file.
func (m *Module) assign(file *source.File) error {
	body, err := parseVariables(file)
	if err != nil {
		return err
	}
	attributes, diagnostics := body.JustAttributes()
	if diagnostics.HasErrors() {
		return located(file, diagnostics)
	}
	for name, attribute := range attributes {
		m.assigned[name] = attribute
	}
	return nil
}

func parseVariables(file *source.File) (hcl.Body, error) {
	if filepath.Ext(file.Name) != ".json" {
		return parseHCL(file)
	}
	parsed, diagnostics := hcljson.Parse(file.Text, file.Name)
	if diagnostics.HasErrors() {
		return nil, located(file, diagnostics)
	}
	return parsed.Body, nil
}
