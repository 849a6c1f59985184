package tfconfig

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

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
	// bound holds "each" or "count".
	bound   variables
	origins evaluated.Origins
	edits   []source.Splice
}

// variables holds the names that a place binds: "each", "count", and the iterators of dynamic blocks.
type variables = map[string]cty.Value

const mostInstances = 1000

// Instances returns one for each that for_each or count makes. With none, or an unknown number, one unknown instance stands in.
func (r *Resource) Instances() (instances []*Instance) {
	bindings := r.bindings()
	if len(bindings) > mostInstances {
		r.module.fail(r.TypeRange, "the resource has more than the limit of 1,000 instances")
		return nil
	}
	if bindings == nil {
		bindings = []variables{nil}
	}
	for _, bound := range bindings {
		instances = append(instances, &Instance{Resource: r, bound: bound, origins: evaluated.Origins{}})
	}
	return instances
}

func (r *Resource) bindings() (all []variables) {
	if each := r.Body.Attributes["for_each"]; each != nil {
		items, _ := iterate(r.module.evaluate(each.Expr, nil))
		for _, item := range items {
			all = append(all, variables{"each": item})
		}
		return all
	}
	if count := r.Body.Attributes["count"]; count != nil {
		n, _ := document.Int(fromValue(r.module.evaluate(count.Expr, nil)))
		for i := range min(n, mostInstances+1) {
			all = append(all, variables{"count": cty.ObjectVal(variables{"index": cty.NumberIntVal(i)})})
		}
	}
	return all
}

// iterate returns an object with a key and a value for each element of a collection.
func iterate(collection cty.Value) (items []cty.Value, known bool) {
	if !collection.IsKnown() || collection.IsNull() || !collection.CanIterateElements() {
		return nil, false
	}
	for key, value := range collection.Elements() {
		items = append(items, cty.ObjectVal(variables{"key": key, "value": value}))
	}
	return items, true
}

// IgnoredChanges returns the names along each path in ignore_changes, or says that it takes in everything.
func (r *Resource) IgnoredChanges() (paths [][]string, all bool) {
	for _, block := range r.Body.Blocks {
		ignored := block.Body.Attributes["ignore_changes"]
		if block.Type != "lifecycle" || ignored == nil {
			continue
		}
		expressions, _ := hcl.ExprList(ignored.Expr)
		for _, expression := range expressions {
			paths = append(paths, namesAlong(expression))
		}
		return paths, hcl.ExprAsKeyword(ignored.Expr) == "all"
	}
	return nil, false
}

func namesAlong(path hcl.Expression) (names []string) {
	steps, _ := hcl.AbsTraversalForExpr(path)
	if steps == nil { // the older form is in quotes
		steps, _ = hclsyntax.ParseTraversalAbs([]byte(evaluated.Text(constant(path))), "", hcl.InitialPos)
	}
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			names = append(names, step.Name)
		case hcl.TraverseAttr:
			names = append(names, step.Name)
		}
	}
	return names
}

// Origins implements [evaluated.Source].
func (in *Instance) Origins() evaluated.Origins { return in.origins }

// QuoteKey implements [evaluated.Source].
func (in *Instance) QuoteKey(n *node) (source.Position, source.Excerpt) {
	return in.quote(in.origins[n].HCL.Key)
}

// QuoteValue implements [evaluated.Source].
func (in *Instance) QuoteValue(n *node) (source.Position, source.Excerpt) {
	return in.quote(in.origins[n].HCL.Value)
}

func (in *Instance) quote(at hcl.Range) (source.Position, source.Excerpt) {
	excerpt := source.Quote(in.File.Text, source.Range{Start: at.Start.Byte, End: at.End.Byte}, nil)
	if mayHoldSecret(excerpt.Before + excerpt.Marked + excerpt.After) {
		return position(at), source.Excerpt{}
	}
	return position(at), excerpt
}

// mayHoldSecret is true for a long line too, since the excerpt may have been cut short before the name of a secret.
func mayHoldSecret(line string) bool {
	const longestSafe = 100
	mentions := func(word string) bool { return strings.Contains(line, word) }
	return len(line) > longestSafe || secret.InText(line) != line || mentions("command") || mentions("value") || mentions("sensitive")
}
