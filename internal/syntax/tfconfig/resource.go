package tfconfig

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Resource is one resource block, which may stand for several instances.
type Resource struct {
	Block
	module *Module
}

// Resource returns a block for which [Block.IsResource] holds, ready to be evaluated.
func (m *Module) Resource(block Block) *Resource { return &Resource{Block: block, module: m} }

// Instance is one instance of a resource. It is the [evaluated.Source] of the values that it gives.
type Instance struct {
	*Resource
	// bound has "each" or "count".
	bound   *binding
	origins evaluated.Origins
	// computed has an entry for the place of each expression, and of each list that a dynamic block adds to.
	computed map[*evaluated.HCLPlace]computation
	// given holds each tree that the instance has returned.
	given []givenTree

	splices []Splice
	// hasFollowed says that some change lands where an expression has its value from.
	hasFollowed bool
}

// computation is an expression, its scope and its value. It is zero for what a dynamic block makes.
type computation struct {
	expression hclsyntax.Expression
	bound      *binding
	value      *node
}

type givenTree struct {
	path  Path
	value *node
}

// Instances returns one for each that for_each or count makes. For an unknown number, one unknown instance stands in.
func (r *Resource) Instances() (instances []*Instance) {
	const usualNodes = 28 // about what a container with two probes has
	for _, bound := range r.module.repetitions(r.Block.Block) {
		computed := map[*evaluated.HCLPlace]computation{}
		origins := make(evaluated.Origins, usualNodes)
		instances = append(instances, &Instance{Resource: r, bound: bound, origins: origins, computed: computed})
	}
	return instances
}

// Module returns the one that the resource is in.
func (r *Resource) Module() *Module { return r.module }

// Address names the block as Terraform does, as in "module.app.thing.a".
func (r *Resource) Address() string {
	if r.IsResource() {
		return r.module.address + strings.Join(r.Labels, ".")
	}
	return r.module.address + strings.TrimSuffix(keyOf(r.Block.Block), ".")
}

// Address names the instance as Terraform does, as in `thing.a["key"]`.
func (in *Instance) Address() string { return in.Resource.Address() + in.bound.index() }

// fileOf returns the file of a range, or nil for a value from the environment.
func (r *Resource) fileOf(at hcl.Range) *source.File {
	if at.Filename == r.File.Name {
		return r.File
	}
	return r.module.root.workspace.file(at.Filename)
}

// Origins implements [evaluated.Source].
func (in *Instance) Origins() evaluated.Origins { return in.origins }

// QuoteKey implements [evaluated.Source].
func (in *Instance) QuoteKey(n *node) (source.Position, source.Excerpt) {
	return in.quote(n, in.origins[n].HCL.Key)
}

// QuoteValue implements [evaluated.Source].
func (in *Instance) QuoteValue(n *node) (source.Position, source.Excerpt) {
	return in.quote(n, in.origins[n].HCL.Value)
}

// quote points at a range, unless the node is a value that a calling module gives. That is the place to change it.
func (in *Instance) quote(n *node, at hcl.Range) (source.Position, source.Excerpt) {
	if given := in.givenByCaller(n); given != nil {
		at = given.Range()
		if document.TypeOf(n) != document.Number { // nothing there tells that a string is a header's secret
			return position(at), source.Excerpt{}
		}
	}
	file := in.fileOf(at)
	if file == nil {
		return position(at), source.Excerpt{}
	}
	excerpt := source.Quote(file.Text, source.Range{Start: at.Start.Byte, End: at.End.Byte}, nil)
	if mayHoldSecret(excerpt.Before + excerpt.Marked + excerpt.After) {
		return position(at), source.Excerpt{}
	}
	return position(at), excerpt
}

// givenByCaller returns the literal in another module that a scalar comes from, or nil.
func (in *Instance) givenByCaller(n *node) hclsyntax.Expression {
	if in.module.caller == nil || !document.TypeOf(n).IsScalar() || evaluated.IsUnknown(n) {
		return nil
	}
	found := in.traceNode(n)
	if found == nil || found.value == nil || found.module == in.module || in.fileOf(found.value.Range()) == nil {
		return nil
	}
	return found.value
}

// mayHoldSecret is true for a long line too, since the excerpt may have been cut short before the name of a secret.
func mayHoldSecret(line string) bool {
	const longestSafe = 100
	mentions := func(word string) bool { return strings.Contains(line, word) }
	return len(line) > longestSafe || secret.InText(line) != line || mentions("command") || mentions("value") || mentions("sensitive")
}
