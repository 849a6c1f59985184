package tfconfig

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
)

// swapBlocks writes a new block in the place of a block of another type that is removed beside it. It returns the other changes.
func (in *Instance) swapBlocks(changes []evaluated.Change) []evaluated.Change {
	rest := slices.Clone(changes)
	for _, removal := range changes {
		if !in.removesOneBlock(removal) {
			continue
		}
		i := slices.IndexFunc(rest, func(c evaluated.Change) bool {
			return c.Parent == removal.Parent && c.Before == nil && isBlocks(c.After) && len(c.After.Content) == 1
		})
		if i < 0 {
			continue
		}
		addition := rest[i]
		old := in.origins[removal.Before.Content[0]].HCL.Entry
		e := &editor{file: in.fileOf(old), splices: &in.splices, borrowed: in.origins}
		text := renderBody(document.NewMap(nil).Set(addition.Key, addition.After).Node, e.render)
		e.splice(old.Start.Byte, old.End.Byte, strings.TrimSpace(e.indented(text, old.Start.Byte)))
		rest = slices.DeleteFunc(rest, func(c evaluated.Change) bool { return c == removal || c == addition })
	}
	return rest
}

func (in *Instance) removesOneBlock(c evaluated.Change) bool {
	return c.After == nil && in.origins[c.Before].HCL.ListOf != "" && len(c.Before.Content) == 1
}
