// Package tfconfig parses Terraform's configuration, works out its expressions as far as that is possible without a
// plan, and edits its literals. It knows no provider.
package tfconfig

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

type node = evaluated.Node

// Module is the parsed .tf files of one folder. It is not safe for several goroutines.
type Module struct {
	// Blocks holds the top-level blocks of the folder's files that are among the inputs.
	Blocks []Block
	// HasOverride says that the folder has an override file, which is not merged in. [Module.Declare] sets it.
	HasOverride bool

	folder *Folder
	// variables holds the blocks that declare them.
	variables map[string]*hclsyntax.Block
	// assigned holds the last value that a tfvars file gives each variable.
	assigned map[string]*hcl.Attribute
	locals   map[string]*hcl.Attribute
	// unseen holds, by "var.name" or "local.name", what gives it a value that is not worked out here.
	unseen    map[string]string
	providers map[string]Versions

	// values caches by "var.name" or "local.name". One that is being worked out is cty.NilVal.
	values map[string]cty.Value
	steps  int
	// depth counts the variables and locals that are being worked out, one inside another.
	depth int
	err   error
}

// Block is a top-level block and its file.
type Block struct {
	*hclsyntax.Block
	File *source.File
}

// Position returns where the block starts.
func (b Block) Position() source.Position { return position(b.TypeRange) }

// Text returns the whole block as it is written.
func (b Block) Text() []byte { return b.Range().SliceBytes(b.File.Text) }

// IsResource reports whether it is a resource block, with its type and its name.
func (b Block) IsResource() bool { return b.Type == "resource" && len(b.Labels) == 2 }

// IsOverride reports whether the block only changes one in another file.
func (b Block) IsOverride() bool { return isOverride(b.File) }

// Versions is what is known of the version of a provider.
type Versions struct {
	// Locked is the one in the lock file, or empty.
	Locked      string
	Constraints []string
}

// Parse returns the module, and for each of the folder's files its error or nil. A file that does not parse has no blocks.
func (f *Folder) Parse() (*Module, []error) {
	m := &Module{
		folder:    f,
		variables: map[string]*hclsyntax.Block{},
		assigned:  map[string]*hcl.Attribute{},
		locals:    map[string]*hcl.Attribute{},
		unseen:    map[string]string{},
		providers: map[string]Versions{},
		values:    map[string]cty.Value{},
	}
	var errs []error
	m.Blocks, errs = parseAll(f.Files)
	return m, errs
}

func parseAll(files []*source.File) (blocks []Block, errs []error) {
	bodies := make([]*hclsyntax.Body, len(files))
	errs = make([]error, len(files))
	parallel.For(len(files), func(i int) { bodies[i], errs[i] = parseHCL(files[i]) })
	for i, file := range files {
		if errs[i] != nil {
			continue
		}
		for _, block := range bodies[i].Blocks {
			blocks = append(blocks, Block{Block: block, File: file})
		}
	}
	return blocks, errs
}

// Declare reads the variables, the locals and the providers' versions of the whole folder, which evaluation needs.
// It returns the errors of the variable files.
func (m *Module) Declare() []error {
	f := m.folder
	around := f.neighbours()
	otherBlocks, _ := parseAll(around.configuration) // a broken neighbour only leaves values unknown
	for _, block := range slices.Concat(otherBlocks, m.Blocks) {
		m.declare(block)
	}
	m.HasOverride = slices.ContainsFunc(slices.Concat(around.configuration, f.Files), isOverride)
	m.readLock(cmp.Or(f.callersLock(), around.lock))

	if f.callers != nil { // Terraform gives no variable file to a module that is called
		for _, argument := range f.callersArguments() {
			m.unseen["var."+argument.Name] = "the calling module at " + line(argument.NameRange)
		}
		return around.errs
	}
	errs := around.errs
	for _, file := range slices.Concat(around.varFiles, f.varFiles) {
		if err := m.assign(file); err != nil {
			errs = append(errs, err)
		}
	}
	return errs
}

// Provider returns what the module says of a provider's version.
func (m *Module) Provider(name string) Versions { return m.providers[name] }

// Err returns what has stopped evaluation, or nil. Every value since then is unknown.
func (m *Module) Err() error { return m.err }

func (m *Module) declare(block Block) {
	switch {
	case block.Type == "variable" && len(block.Labels) == 1:
		// Any declaration may be the one that makes it sensitive.
		if name := block.Labels[0]; block.IsOverride() || m.variables[name] != nil {
			m.unseen["var."+name] = "another declaration at " + line(block.TypeRange)
		} else {
			m.variables[name] = block.Block
		}
	case block.Type == "locals":
		for name, attribute := range block.Body.Attributes {
			m.locals[name] = attribute.AsHCLAttribute()
			if block.IsOverride() {
				m.unseen["local."+name] = "the override at " + line(attribute.NameRange)
			}
		}
	case block.Type == "terraform":
		for _, inner := range block.Body.Blocks {
			if inner.Type == "required_providers" {
				m.readConstraints(inner)
			}
		}
	}
}

func (m *Module) readConstraints(required *hclsyntax.Block) {
	for name, attribute := range required.Body.Attributes {
		value := constant(attribute.Expr)
		constraint := cmp.Or(evaluated.Text(evaluated.Get(value, "version")), evaluated.Text(value))
		versions := m.providers[name]
		versions.Constraints = append(versions.Constraints, constraint)
		m.providers[name] = versions
	}
}

// readLock takes a lock file, which may be nil. It names a provider by the last part of its address.
func (m *Module) readLock(lock *source.File) {
	if lock == nil {
		return
	}
	blocks, _ := parseAll([]*source.File{lock})
	for _, block := range blocks {
		version := block.Body.Attributes["version"]
		if len(block.Labels) != 1 || version == nil {
			continue
		}
		name := block.Labels[0][strings.LastIndex(block.Labels[0], "/")+1:]
		versions := m.providers[name]
		versions.Locked = cmp.Or(versions.Locked, evaluated.Text(constant(version.Expr)))
		m.providers[name] = versions
	}
}
