package tfconfig

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// IsEdited reports whether the instance has been given a change.
func (in *Instance) IsEdited() bool { return in.edits != nil }

// EditsAlike reports whether two instances of a resource, which share one text, want the same of it.
func (in *Instance) EditsAlike(other *Instance) bool { return slices.Equal(in.edits, other.edits) }

// Edited returns the resource with the instance's changes, as a file of its own, or nil if its layout does not allow them.
// A resource that was formatted is so again, which may move the "=" of the lines around a change.
// It evaluates nothing, so several goroutines may call it for different resources.
func (in *Instance) Edited() *Resource {
	if !source.Sort(in.edits) {
		return nil
	}
	whole := in.Range()
	after := &source.File{Text: source.Apply(nil, in.File.Text, whole.Start.Byte, whole.End.Byte, in.edits)}
	if before := in.Text(); bytes.Equal(hclwrite.Format(before), before) {
		after.Text = hclwrite.Format(after.Text)
	}
	body, err := parseHCL(after)
	if err != nil || len(body.Blocks) != 1 {
		return nil
	}
	return in.module.Resource(Block{Block: body.Blocks[0], File: after})
}

// ReplaceWith returns the edit that puts what [Instance.Edited] has returned in the place of the resource.
func (r *Resource) ReplaceWith(edited *Resource) source.Edit {
	whole := r.Range()
	splice := source.Splice{Start: whole.Start.Byte, End: whole.End.Byte, Text: string(edited.File.Text)}
	return source.Edit{File: r.File, Splices: []source.Splice{splice}}
}

// ResetLimit gives evaluation its full number of steps again, for a second look at something that was within the limit.
func (m *Module) ResetLimit() { m.steps = 0 }
