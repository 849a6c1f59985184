package tfconfig

import (
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// foldersOf returns a file's own folder, and then each that has a link to it.
func (w *Workspace) foldersOf(file *source.File) []string {
	folders := []string{folderOf(file)}
	for _, path := range w.inputs.OtherPaths[file.Name] {
		folders = append(folders, filepath.Dir(path))
	}
	return folders
}

// isLinked reports whether the input has several paths to a file.
func (w *Workspace) isLinked(file *source.File) bool { return w.inputs.OtherPaths[file.Name] != nil }

// onlyLends reports whether a folder merely keeps the files that others link to. Terraform could not run there, for lack of a variable.
func (w *Workspace) onlyLends(path string) bool {
	key := folderKey(path)
	isOther := func(folder string) bool { return folderKey(folder) != key }
	for _, file := range w.byFolder[key] {
		if !w.isLinked(file) || filepath.Dir(source.RealPath(file.Name)) != key || !slices.ContainsFunc(w.foldersOf(file), isOther) {
			return false
		}
	}
	return w.folder(path).lacksVariable()
}

func (f *folder) lacksVariable() (lacks bool) {
	for _, block := range f.whole().Blocks {
		_ = hclsyntax.VisitAll(block.Block, func(n hclsyntax.Node) hcl.Diagnostics {
			if reference, isReference := n.(*hclsyntax.ScopeTraversalExpr); isReference {
				root, name := referent(reference.Traversal)
				lacks = lacks || (root == "var" && f.declared["variable."+name].Block == nil)
			}
			return nil
		})
	}
	return lacks
}
