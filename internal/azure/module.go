package azure

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/probesmith/probesmith/internal/document"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/parallel"
	"github.com/probesmith/probesmith/internal/source"
)

func line(r hcl.Range) string { return r.Filename + ":" + strconv.Itoa(r.Start.Line) }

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
		if body != nil {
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
			if block.Type == "resource" && !isOverride(file) && len(block.Labels) == 2 && (providerKinds[block.Labels[0]] != "" || block.Labels[0] == azapiType) {
				r := &resource{module: m, file: file, block: block}
				resources, unit.Pods = append(resources, r), append(unit.Pods, r.pods()...)
			}
		}
	}
	unit.Edits = func() (edits []source.Edit, err error) {
		for _, r := range resources {
			splices, failure := r.splices()
			edits, err = append(edits, source.Edit{File: r.file, Splices: splices}), cmp.Or(err, failure)
		}
		return edits, err
	}
	if m.err != nil {
		return nil, []error{m.err}
	}
	return unit, nil
}

func parseHCL(file *source.File) (*hclsyntax.Body, error) {
	// The parser recurses. Counting what is in strings too is near enough for limits so high.
	const mostOperators = 100_000
	depth, operators := 0, 0
	for i, c := range file.Text {
		switch c {
		case '(', '[', '{':
			if depth++; depth > document.MaxDepth {
				return nil, source.Errorf(file.Position(i), "the nesting is deeper than %d levels", document.MaxDepth)
			}
		case ')', ']', '}':
			depth = max(depth-1, 0)
		case ',', '=', '+', '-', '*', '/', '%', '!', '?', '<', '>', '&', '|':
			if operators++; c == ',' || (c == '=' && isAssignment(file.Text, i)) {
				operators = 0
			} else if operators > mostOperators {
				return nil, source.Errorf(file.Position(i), "an expression has more than %d operators", mostOperators)
			}
		}
	}
	if body := parseInParts(file); body != nil {
		return body, nil
	}
	parsed, diagnostics := hclsyntax.ParseConfig(file.Text, file.Name, hcl.InitialPos)
	if diagnostics.HasErrors() {
		return nil, located(file, diagnostics)
	}
	return parsed.Body.(*hclsyntax.Body), nil
}

// isAssignment reports whether the "=" at an offset is no part of a comparison.
func isAssignment(text []byte, at int) bool {
	return at > 0 && !bytes.ContainsAny(text[at-1:at], "=!<>") && !bytes.HasPrefix(text[at:], []byte("=="))
}

// parseInParts parses a large file on every core, and returns its blocks. It returns nil
// if a part does not parse, which is also what comes of a cut inside a heredoc or a comment.
func parseInParts(file *source.File) *hclsyntax.Body {
	const partSize = 8 << 10
	starts := []hcl.Pos{hcl.InitialPos}
	for last := starts[0]; last.Byte+partSize < len(file.Text); starts = append(starts, last) {
		i := bytes.Index(file.Text[last.Byte+partSize:], []byte("\nresource "))
		if i < 0 {
			break
		}
		next := last.Byte + partSize + i + 1
		last = hcl.Pos{Line: last.Line + bytes.Count(file.Text[last.Byte:next], []byte("\n")), Column: 1, Byte: next}
	}
	if len(starts) == 1 {
		return nil
	}
	starts = append(starts, hcl.Pos{Byte: len(file.Text)})
	parts := make([]hclsyntax.Blocks, len(starts)-1)
	parallel.For(len(parts), func(i int) {
		if part, diagnostics := hclsyntax.ParseConfig(file.Text[starts[i].Byte:starts[i+1].Byte], file.Name, starts[i]); !diagnostics.HasErrors() {
			parts[i] = part.Body.(*hclsyntax.Body).Blocks
		}
	})
	if slices.ContainsFunc(parts, func(blocks hclsyntax.Blocks) bool { return blocks == nil }) {
		return nil
	}
	return &hclsyntax.Body{Blocks: slices.Concat(parts...)}
}

func located(file *source.File, diagnostics hcl.Diagnostics) error {
	first, at := diagnostics[0], source.Position{File: file.Name}
	if first.Subject != nil {
		at = position(*first.Subject)
	}
	err := &source.Error{Position: at, Message: "invalid HCL: " + first.Summary}
	if filepath.Ext(file.Name) == ".tf" { // the detail may quote a tfvars file's secret
		err.Hint = first.Detail
	}
	return err
}

func position(r hcl.Range) source.Position {
	return source.Position{File: r.Filename, Line: r.Start.Line, Column: r.Start.Column}
}

func (m *module) declare(file *source.File, body *hclsyntax.Body) {
	m.overridden = m.overridden || isOverride(file)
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

func lockedVersion(lock *source.File) string {
	if lock == nil {
		return ""
	}
	body, _ := parseHCL(lock)
	for i := 0; body != nil && i < len(body.Blocks); i++ {
		if block := body.Blocks[i]; len(block.Labels) == 1 && strings.HasSuffix(block.Labels[0], "/"+NameAzurerm) && block.Body.Attributes["version"] != nil {
			return known(constant(block.Body.Attributes["version"].Expr))
		}
	}
	return ""
}
