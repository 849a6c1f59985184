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

// overridden returns a block as an override leaves it. An attribute replaces that of its name, and a nested
// block replaces all of its type. A lifecycle block is merged with the original's, and a validation is not taken.
func overridden(original, override *hclsyntax.Block) *hclsyntax.Block {
	body := &hclsyntax.Body{Attributes: maps.Clone(original.Body.Attributes), Blocks: slices.Clone(original.Body.Blocks)}
	drop := func(name string) {
		delete(body.Attributes, name)
		body.Blocks = slices.DeleteFunc(body.Blocks, func(b *hclsyntax.Block) bool { return madeType(b) == name })
	}
	for name, attribute := range override.Body.Attributes {
		drop(name)
		body.Attributes[name] = attribute
	}
	var added []*hclsyntax.Block
	for _, inner := range override.Body.Blocks {
		if original.Type == "variable" && inner.Type == "validation" {
			continue
		}
		if inner.Type == "lifecycle" {
			inner = overriddenLifecycle(lifecycleOf(original), inner)
		}
		drop(madeType(inner))
		added = append(added, inner)
	}
	body.Blocks = append(body.Blocks, added...)
	merged := *original
	merged.Body = body
	return &merged
}

// overriddenLifecycle takes only ignore_changes from an override. OpenTofu does not merge "enabled" or replace_triggered_by,
// and the other settings have no bearing on probes. original may be nil.
func overriddenLifecycle(original, override *hclsyntax.Block) *hclsyntax.Block {
	const ignoreChanges = "ignore_changes"
	merged := *override
	merged.Body = &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}
	if original != nil {
		maps.Copy(merged.Body.Attributes, original.Body.Attributes)
		merged.Body.Blocks = original.Body.Blocks
	}
	// An empty list counts as no setting, and no list takes back "all".
	ignored := override.Body.Attributes[ignoreChanges]
	if ignored != nil && !isEmptyList(ignored.Expr) && !isAll(merged.Body.Attributes[ignoreChanges]) {
		merged.Body.Attributes[ignoreChanges] = ignored
	}
	return &merged
}

func isEmptyList(e hcl.Expression) bool {
	tuple, isTuple := e.(*hclsyntax.TupleConsExpr)
	return isTuple && len(tuple.Exprs) == 0
}
