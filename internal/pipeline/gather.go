package pipeline

import (
	"slices"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Gather returns one edit for each file that was read, in order, made of the units' edits. After those comes
// each other file that a format edits. Units that share a text may make the same change to it, and no other.
func (c *Coverage) Gather(parts []source.Edit) ([]source.Edit, error) {
	g := gatherer{edits: make([]source.Edit, len(c.Files)), byFile: make(map[*source.File]int, len(c.Files))}
	for i, file := range c.Files {
		g.edits[i].File = file
		g.byFile[file] = i
	}
	for _, part := range parts {
		if len(part.Splices) > 0 {
			g.add(part)
		}
	}
	for _, edit := range g.edits {
		if !source.Sort(edit.Splices) {
			return nil, &source.Error{
				Position: source.Position{File: edit.File.Name},
				Message:  "several workloads share the same lines of this file, and need different changes to them",
				Hint:     "make the same change to all of them",
			}
		}
	}
	return g.edits, nil
}

type gatherer struct {
	edits  []source.Edit
	byFile map[*source.File]int
	// byRealPath is nil until a format edits a file that it has opened by itself.
	byRealPath map[string]int
}

func (g *gatherer) add(part source.Edit) {
	edit := &g.edits[g.indexOf(part.File)]
	earlier := edit.Splices
	// The documents of a file come in order and share nothing, which spares them the search.
	isBeyondEarlier := len(earlier) == 0 || part.Splices[0].Start > earlier[len(earlier)-1].End
	for _, splice := range part.Splices {
		if isBeyondEarlier || !slices.Contains(earlier, splice) {
			edit.Splices = append(edit.Splices, splice)
		}
	}
	if !isBeyondEarlier {
		source.Sort(edit.Splices)
	}
}

// indexOf returns the place of a file's edit, which it adds if there is none.
// A format may have opened the file by itself, so two files with one real path share an edit.
func (g *gatherer) indexOf(file *source.File) int {
	i, isKnown := g.byFile[file]
	if isKnown {
		return i
	}
	if g.byRealPath == nil {
		g.byRealPath = make(map[string]int, len(g.edits))
		for i, edit := range slices.Backward(g.edits) {
			g.byRealPath[source.RealPath(edit.File.Name)] = i
		}
	}
	path := source.RealPath(file.Name)
	i, isKnown = g.byRealPath[path]
	if !isKnown {
		i = len(g.edits)
		g.edits = append(g.edits, source.Edit{File: file})
		g.byRealPath[path] = i
	}
	g.byFile[file] = i
	return i
}
