package azure

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/parallel"
	"github.com/probesmith/probesmith/internal/source"
)

// module is a parsed one.
type module struct {
	// variables holds the blocks that declare them, and assigned the last value that a tfvars file gives each.
	variables        map[string]*hclsyntax.Block
	assigned, locals map[string]*hcl.Attribute
	// unseen holds, by "var.name" or "local.name", what gives it a value that is not worked out here.
	unseen      map[string]string
	constraints []string
	overridden  bool
	provider    provider

	// values caches by "var.name" or "local.name". One that is being worked out is cty.NilVal.
	values map[string]cty.Value
	steps  int
	err    error
}

// Read returns the apps in the files. The folder's other files are read for their variables, locals and versions.
func (given *Module) Read() (*model.Unit, []error) {
	m := &module{
		variables: map[string]*hclsyntax.Block{}, assigned: map[string]*hcl.Attribute{}, locals: map[string]*hcl.Attribute{},
		values: map[string]cty.Value{}, unseen: map[string]string{},
	}
	others, varFiles, lock, errs := given.neighbours()
	files := slices.Concat(others, given.Files)
	bodies, failures := make([]*hclsyntax.Body, len(files)), make([]error, len(files))
	parallel.For(len(files), func(i int) { bodies[i], failures[i] = parseHCL(files[i]) })
	for i, body := range bodies {
		if m.overridden = m.overridden || isOverride(files[i]); body != nil {
			m.declare(files[i], body)
		} else if i >= len(others) { // a broken neighbour only leaves values unknown
			errs = append(errs, failures[i])
		}
	}
	if varFiles = append(varFiles, given.VarFiles...); given.callers != nil {
		varFiles, lock = nil, cmp.Or(given.inherit(m), lock)
	}
	for _, file := range varFiles {
		if err := m.assign(file); err != nil {
			errs = append(errs, err)
		}
	}
	if errs != nil {
		return nil, errs
	}
	m.provider = chooseProvider(lockedVersion(lock), m.constraints)

	unit := &model.Unit{}
	var resources []*resource
	for i, file := range given.Files {
		for _, block := range bodies[len(others)+i].Blocks {
			if block.Type == "resource" && !isOverride(file) && len(block.Labels) == 2 && (providerKinds[block.Labels[0]] != "" || isAzapi(block.Labels[0])) {
				r := &resource{module: m, file: file, block: block}
				resources, unit.Pods = append(resources, r), append(unit.Pods, r.pods()...)
			}
		}
	}
	unit.Edits = func() ([]source.Edit, error) { return edits(resources) }
	if m.err != nil {
		return nil, []error{m.err}
	}
	return unit, nil
}

func (m *module) declare(file *source.File, body *hclsyntax.Body) {
	for _, block := range body.Blocks {
		switch {
		case block.Type == "variable" && len(block.Labels) == 1:
			// Any declaration may be the one that makes it sensitive.
			if name := block.Labels[0]; isOverride(file) || m.variables[name] != nil {
				m.unseen["var."+name] = "another declaration at " + line(block.TypeRange)
			} else {
				m.variables[name] = block
			}
		case block.Type == "locals":
			for name, attribute := range block.Body.Attributes {
				if m.locals[name] = attribute.AsHCLAttribute(); isOverride(file) {
					m.unseen["local."+name] = "the override at " + line(attribute.NameRange)
				}
			}
		case block.Type == "terraform":
			for _, inner := range block.Body.Blocks {
				if required := inner.Body.Attributes[NameAzurerm]; inner.Type == "required_providers" && required != nil {
					value := constant(required.Expr)
					m.constraints = append(m.constraints, cmp.Or(known(get(value, "version")), known(value)))
				}
			}
		}
	}
}

// constant returns the parts of an expression that refer to nothing.
func constant(expression hcl.Expression) *node {
	value, _ := expression.Value(nil)
	return fromValue(value)
}
