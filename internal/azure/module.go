package azure

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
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
	// depth counts the variables and locals that are being worked out, one inside another.
	depth int
	err   error
}

// Read returns the apps in the files, and what else in them bears on probes.
// The folder's other files are read for their variables, locals and versions.
func (given *Module) Read() (*model.Unit, []error) {
	m := &module{
		variables: map[string]*hclsyntax.Block{}, assigned: map[string]*hcl.Attribute{}, locals: map[string]*hcl.Attribute{},
		values: map[string]cty.Value{}, unseen: map[string]string{},
	}
	bodies, errs := parseAll(given.Files)
	if errs != nil {
		return nil, errs
	}
	unit := &model.Unit{}
	var resources []*resource
	for i, file := range given.Files {
		for _, block := range bodies[i].Blocks {
			if isApp(block) && !isOverride(file) {
				resources = append(resources, &resource{module: m, file: file, block: block})
			} else {
				unit.Unread = append(unit.Unread, given.unreadBlock(file, block)...)
			}
		}
	}
	unit.Edits = func() ([]source.Edit, error) { return edits(resources) }
	if resources == nil {
		return unit, nil // so a broken variable file is of no concern
	}
	if errs := given.declareAll(m, bodies); errs != nil {
		return nil, errs
	}
	for _, r := range resources {
		pods := r.pods()
		if pods == nil { // it is an azapi resource of another type
			unit.Unread = append(unit.Unread, given.unreadBlock(r.file, r.block)...)
		}
		unit.Pods = append(unit.Pods, pods...)
	}
	if m.err != nil {
		return nil, []error{m.err}
	}
	return unit, nil
}

func isApp(block *hclsyntax.Block) bool {
	return block.Type == "resource" && len(block.Labels) == 2 && (providerKinds[block.Labels[0]] != "" || isAzapi(block.Labels[0]))
}

// parseAll gives an empty body to a file that does not parse. That is an error unless the file was
// found in a folder and has nothing to do with containers: it then only leaves values unknown.
func parseAll(files []*source.File) (bodies []*hclsyntax.Body, errs []error) {
	bodies, failures := make([]*hclsyntax.Body, len(files)), make([]error, len(files))
	parallel.For(len(files), func(i int) { bodies[i], failures[i] = parseHCL(files[i]) })
	for i, file := range files {
		if failures[i] == nil {
			continue
		}
		bodies[i] = &hclsyntax.Body{}
		if !file.Walked || clue.HasProbeOrContainers(file.Text) || bytes.Contains(file.Text, []byte("container_app")) {
			errs = append(errs, failures[i])
		}
	}
	return bodies, errs
}

// declareAll gives m the variables, the locals and the provider of the whole folder. bodies are those of the given files.
func (given *Module) declareAll(m *module, bodies []*hclsyntax.Body) []error {
	others, varFiles, lock, errs := given.neighbours()
	otherBodies, _ := parseAll(others) // a broken neighbour only leaves values unknown
	bodies = slices.Concat(otherBodies, bodies)
	for i, file := range slices.Concat(others, given.Files) {
		m.overridden = m.overridden || isOverride(file)
		m.declare(file, bodies[i])
	}
	varFiles = append(varFiles, given.VarFiles...)
	if given.callers != nil {
		varFiles, lock = nil, cmp.Or(given.inherit(m), lock)
	}
	for _, file := range varFiles {
		if err := m.assign(file); err != nil {
			errs = append(errs, err)
		}
	}
	m.provider = chooseProvider(lockedVersion(lock), m.constraints)
	return errs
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
			value, _ := e.Value(nil)
			return fromValue(value)
		}
	}
	return newUnknown()
}
