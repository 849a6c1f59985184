package azure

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

func (m *module) lookUp(root, name string, at hcl.Range) cty.Value {
	key := root + "." + name
	value, started := m.values[key]
	if started && value.Type() == cty.NilType {
		m.fail(at, key+" is defined in terms of itself")
		return cty.DynamicVal
	} else if !started {
		m.values[key], value = cty.NilVal, cty.DynamicVal
		m.depth++
		defer func() { m.depth-- }()
		if m.depth > document.MaxDepth {
			m.fail(at, "locals refer to one another more than the limit of 1,000 levels deep")
		} else if definition := m.definition(root, name); definition != nil && root == "local" {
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

// sources names the first two variables or locals among some references, or nothing. An expression is never named by its text.
func (m *module) sources(references []hcl.Traversal) string {
	var names []string
	for _, reference := range references {
		if name := m.describe(referent(reference)); name != "" && len(names) < 2 && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " and ")
}

func (m *module) describe(root, name string) string {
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

func (m *module) assign(file *source.File) error {
	var body hcl.Body
	if filepath.Ext(file.Name) == ".json" {
		parsed, diagnostics := hcljson.Parse(file.Text, file.Name)
		if body = parsed.Body; diagnostics.HasErrors() {
			return located(file, diagnostics)
		}
	} else if parsed, err := parseHCL(file); err != nil {
		return err
	} else {
		body = parsed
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
