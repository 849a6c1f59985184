package tfconfig

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// keyOf names a top-level block, as in "resource.thing.a".
func keyOf(block *hclsyntax.Block) string { return block.Type + "." + strings.Join(block.Labels, ".") }

// madeType returns the type of a block, or of the blocks that a dynamic block makes.
func madeType(block *hclsyntax.Block) string {
	if isDynamic(block) {
		return block.Labels[0]
	}
	return block.Type
}

func isDynamic(block *hclsyntax.Block) bool { return block.Type == "dynamic" && len(block.Labels) == 1 }

// overridden returns a block as an override leaves it. An attribute replaces that of its name, and
// a nested block replaces all of its type. Only a lifecycle block is merged with the original's.
func overridden(original, override *hclsyntax.Block) *hclsyntax.Block {
	body := &hclsyntax.Body{Attributes: maps.Clone(original.Body.Attributes), Blocks: slices.Clone(original.Body.Blocks)}
	drop := func(name string) {
		delete(body.Attributes, name)
		body.Blocks = slices.DeleteFunc(body.Blocks, func(b *hclsyntax.Block) bool { return madeType(b) == name })
	}
	for name, attribute := range override.Body.Attributes {
		if override.Type == "lifecycle" && isEmptyList(attribute.Expr) {
			continue // Terraform takes that for no setting
		}
		drop(name)
		body.Attributes[name] = attribute
	}
	for _, inner := range override.Body.Blocks {
		drop(madeType(inner))
	}
	for _, inner := range override.Body.Blocks {
		if lifecycle := lifecycleOf(original); inner.Type == "lifecycle" && lifecycle != nil {
			inner = overridden(lifecycle, inner)
		}
		body.Blocks = append(body.Blocks, inner)
	}
	merged := *original
	merged.Body = body
	return &merged
}

func isEmptyList(e hcl.Expression) bool {
	tuple, isTuple := e.(*hclsyntax.TupleConsExpr)
	return isTuple && len(tuple.Exprs) == 0
}
