package tfconfig

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Splice is a change to the text of a file.
type Splice struct {
	File *source.File
	source.Splice
}

// Splices returns the changes that the instance has been given.
func (in *Instance) Splices() []Splice { return in.splices }

// IsEditedAlone reports whether the instance's changes can reach nothing but the instances of its resource in this module.
func (in *Instance) IsEditedAlone() bool {
	isShared := in.module.caller != nil || in.module.root.workspace.isLinked(in.File)
	return !in.hasFollowed && !isShared && in.overrides == nil && !isJSON(in.File.Name)
}

// ResetLimit gives evaluation its full number of steps again, for a second look at something that was within the limit.
func (m *Module) ResetLimit() { m.steps = 0 }

// Edited returns the resource with some changes to its own text, and the edit that makes them. It returns nil
// if the changes conflict or the layout does not allow them. The result can be evaluated, and not quoted.
func (r *Resource) Edited(changes []Splice) (*Resource, source.Edit) {
	splices, agree := distinct(changes)
	if !agree {
		return nil, source.Edit{}
	}
	chain := blocksAround(r.Block.Block, splices)
	splice := tidy(r.File, chain, splices)
	body, err := wholeOf(&source.File{Text: []byte(splice.Text + "\n")}).parse()
	if err != nil || len(body.Blocks) != 1 {
		return nil, source.Edit{}
	}
	// Only the innermost block has been parsed again. The blocks around it are copied to take it in.
	edited := body.Blocks[0]
	for i := len(chain) - 2; i >= 0; i-- {
		parent := *chain[i]
		parent.Body = &hclsyntax.Body{Attributes: parent.Body.Attributes, Blocks: slices.Clone(parent.Body.Blocks)}
		parent.Body.Blocks[slices.Index(parent.Body.Blocks, chain[i+1])] = edited
		edited = &parent
	}
	return r.module.Resource(Block{Block: edited, File: r.File}), source.Edit{File: r.File, Splices: []source.Splice{splice}}
}

// distinct returns the splices of one file in order, each once. It is false if some overlap.
func distinct(changes []Splice) (splices []source.Splice, agree bool) {
	isListed := map[source.Splice]bool{}
	for _, change := range changes {
		if !isListed[change.Splice] {
			isListed[change.Splice] = true
			splices = append(splices, change.Splice)
		}
	}
	return splices, source.Sort(splices)
}

// Edits returns the edit of each file that some changes are to. It is an error if they conflict, or have no room.
func Edits(changes []Splice) (edits []source.Edit, _ error) {
	byFile := map[*source.File][]Splice{}
	for _, change := range changes {
		if byFile[change.File] == nil {
			edits = append(edits, source.Edit{File: change.File})
		}
		byFile[change.File] = append(byFile[change.File], change)
	}
	for i := range edits {
		file := edits[i].File
		splices, agree := distinct(byFile[file])
		if !agree {
			return nil, &source.Error{
				Position: file.Position(firstOverlap(splices)),
				Message:  "several probes share this text, and would change it in different ways",
				Hint:     "make the same change to all these probes, or give each probe its own value",
			}
		}
		edits[i].Splices = tidyFile(file, splices)
		if err := checkSyntax(edits[i]); err != nil {
			return nil, err
		}
	}
	return edits, nil
}

// checkSyntax returns an error if an edit leaves text that does not parse, as one inside a block on a single line does.
func checkSyntax(edit source.Edit) error {
	for _, s := range sectionsOf(edit.File) {
		inside := slices.DeleteFunc(slices.Clone(edit.Splices), func(splice source.Splice) bool { return !s.has(splice) })
		if len(inside) == 0 {
			continue
		}
		after := &source.File{Name: edit.File.Name, Text: source.Apply(nil, edit.File.Text, s.start.Byte, s.end, inside)}
		if _, err := wholeOf(after).parse(); err != nil {
			return CannotEdit(edit.File.Position(inside[0].Start))
		}
	}
	return nil
}

// CannotEdit returns the error for a block that has no room for a change.
func CannotEdit(at source.Position) error {
	return &source.Error{
		Position: at,
		Message:  "the block is laid out in a way that cannot be edited",
		Hint:     "put each attribute on a line of its own",
	}
}

func firstOverlap(sorted []source.Splice) (offset int) {
	for i := 1; i < len(sorted); i++ {
		if sorted[i].Start < sorted[i-1].End {
			return sorted[i].Start
		}
	}
	return 0
}

// tidyFile is [tidy] for each top-level block that changes. A variable file counts as one block.
func tidyFile(file *source.File, splices []source.Splice) (tidied []source.Splice) {
	if isJSON(file.Name) {
		return splices
	}
	if !IsConfiguration(file) {
		after := keepFormat(file.Text, source.Edit{File: file, Splices: splices}.Text(), 0)
		return []source.Splice{{End: len(file.Text), Text: string(after)}}
	}
	var blocks []Block
	for _, s := range sectionsOf(file) {
		if slices.ContainsFunc(splices, s.has) {
			blocks = append(blocks, s.contents().Blocks...)
		}
	}
	for _, block := range blocks {
		inside := 0
		for inside < len(splices) && splices[inside].Start < block.CloseBraceRange.End.Byte {
			inside++
		}
		if inside > 0 {
			tidied = append(tidied, tidy(file, blocksAround(block.Block, splices[:inside]), splices[:inside]))
			splices = splices[inside:]
		}
	}
	return tidied
}

// blocksAround returns a block, and then each inside it that has all of some sorted splices between its braces.
func blocksAround(block *hclsyntax.Block, splices []source.Splice) []*hclsyntax.Block {
	start, end := splices[0].Start, splices[len(splices)-1].End
	for _, inner := range block.Body.Blocks {
		if inner.OpenBraceRange.End.Byte <= start && end <= inner.CloseBraceRange.Start.Byte {
			return slices.Insert(blocksAround(inner, splices), 0, block)
		}
	}
	return []*hclsyntax.Block{block}
}

// tidy returns one splice that replaces the last of a chain of nested blocks, and makes all the splices inside it.
// A block that was formatted is so again, which may move the "=" of the lines around a change.
func tidy(file *source.File, chain []*hclsyntax.Block, splices []source.Splice) source.Splice {
	whole := chain[len(chain)-1].Range()
	start, end := startOfIndent(file.Text, whole), whole.End.Byte
	after := keepFormat(file.Text[start:end], source.Apply(nil, file.Text, start, end, splices), len(chain)-1)
	return source.Splice{Start: start, End: end, Text: string(after)}
}

func startOfIndent(text []byte, at hcl.Range) int {
	return len(bytes.TrimRight(text[:at.Start.Byte], " \t"))
}

// keepFormat returns after, formatted if before was. Both stand inside some number of blocks.
func keepFormat(before, after []byte, depth int) []byte {
	format := func(text []byte) []byte {
		formatted := hclwrite.Format(append([]byte(strings.Repeat("{\n", depth)), text...))
		for range depth {
			_, formatted, _ = bytes.Cut(formatted, []byte("\n"))
		}
		return formatted
	}
	formatted := format(after)
	if bytes.Equal(formatted, after) || !bytes.Equal(format(before), before) {
		return after
	}
	return formatted
}
