package tfconfig

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
)

// Path leads from a block to one of its values, by names and indexes. Each type of nested block is a list.
type Path []string

// Covers reports whether another path leads to the same value, or to a part of it. p may leave out the other's indexes.
func (p Path) Covers(other Path) bool {
	for _, step := range other {
		switch {
		case len(p) == 0:
			return true
		case p[0] == step:
			p = p[1:]
		case isIndex(p[0]) || !isIndex(step):
			return false
		}
	}
	return len(p) == 0
}

func isIndex(step string) bool {
	_, err := strconv.Atoi(step)
	return err == nil
}

func (p Path) String() string { return strings.Join(p, ".") }

// pathOf returns the steps of a reference, its root included.
func pathOf(reference hcl.Traversal) (path Path) {
	for _, step := range reference {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			path = append(path, step.Name)
		case hcl.TraverseAttr:
			path = append(path, step.Name)
		case hcl.TraverseIndex:
			path = append(path, document.Text(fromValue(step.Key)))
		}
	}
	return path
}

// lifecycleOf returns nil for a block that has none.
func lifecycleOf(block *hclsyntax.Block) *hclsyntax.Block {
	if i := slices.IndexFunc(block.Body.Blocks, func(b *hclsyntax.Block) bool { return b.Type == "lifecycle" }); i >= 0 {
		return block.Body.Blocks[i]
	}
	return nil
}

// lifecycleAttribute returns a setting of a block's lifecycle, or nil.
func lifecycleAttribute(block *hclsyntax.Block, name string) *hclsyntax.Attribute {
	if lifecycle := lifecycleOf(block); lifecycle != nil {
		return lifecycle.Body.Attributes[name]
	}
	return nil
}

// isAll reports whether an attribute, which may be nil, is the keyword "all". JSON writes that as a string.
func isAll(attribute *hclsyntax.Attribute) bool {
	return attribute != nil && (hcl.ExprAsKeyword(attribute.Expr) == "all" || evaluated.Text(constant(attribute.Expr)) == "all")
}

// lifecyclePaths returns the references in a list of the lifecycle block. The keyword "all" gives one path with no steps.
func (r *Resource) lifecyclePaths(name string) (paths []Path) {
	list := lifecycleAttribute(r.Block.Block, name)
	if list == nil {
		return nil
	}
	if isAll(list) {
		return []Path{{}}
	}
	items, _ := hcl.ExprList(list.Expr)
	for _, item := range items {
		references := item.Variables()
		if quoted := evaluated.Text(constant(item)); quoted != "" { // the older form, and that of JSON
			reference, _ := hclsyntax.ParseTraversalAbs([]byte(quoted), "", hcl.InitialPos)
			references = []hcl.Traversal{reference}
		}
		if len(references) > 0 && len(references[0]) > 0 {
			paths = append(paths, pathOf(references[0]))
		}
	}
	return paths
}

// IgnoredChanges returns the paths in ignore_changes. A path with no steps takes in everything.
func (r *Resource) IgnoredChanges() []Path { return r.lifecyclePaths("ignore_changes") }

// Triggers returns the addresses of the resources in replace_triggered_by, without an index.
func (r *Resource) Triggers() (addresses []string) {
	for _, path := range r.lifecyclePaths("replace_triggered_by") {
		addresses = append(addresses, r.module.address+path[:min(len(path), 2)].String())
	}
	return addresses
}

// Referrers returns the other resources of its module that use the resource's id.
func (r *Resource) Referrers() (referrers []*Resource) {
	for _, block := range r.module.folder.referrers()[strings.Join(r.Labels, ".")] {
		referrers = append(referrers, r.module.Resource(block))
	}
	return referrers
}

func indexReferrers(blocks []Block) map[string][]Block {
	index := map[string][]Block{}
	for _, block := range blocks {
		if !block.IsResource() {
			continue
		}
		isListed := map[string]bool{strings.Join(block.Labels, "."): true}
		_ = hclsyntax.VisitAll(block.Body, func(n hclsyntax.Node) hcl.Diagnostics {
			if name := resourceWhoseID(n); name != "" && !isListed[name] {
				isListed[name] = true
				index[name] = append(index[name], block)
			}
			return nil
		})
	}
	return index
}

// resourceWhoseID returns "thing.a" for thing.a.id and for thing.a[each.key].id, and else "".
func resourceWhoseID(n hclsyntax.Node) string {
	var path Path
	switch e := n.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		path = pathOf(e.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		if references := e.Source.Variables(); len(references) > 0 {
			path = slices.Concat(pathOf(references[0]), pathOf(e.Traversal))
		}
	}
	if len(path) < 3 || path[len(path)-1] != "id" {
		return ""
	}
	return path[:2].String()
}
