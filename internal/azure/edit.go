package azure

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// edits returns the edit of each resource. It has read each again, and checked that it says what was intended.
func edits(resources []*resource) (all []source.Edit, _ error) {
	const atOnce = 64 // bounds the trees that are held
	for batch := range slices.Chunk(resources, atOnce) {
		edited, errs := make([]*resource, len(batch)), make([]error, len(batch))
		parallel.For(len(batch), func(i int) { edited[i], errs[i] = batch[i].edited() })
		for i, r := range batch {
			switch whole := r.block.Range(); {
			case errs[i] != nil:
				return nil, errs[i]
			case edited[i] == nil:
			case !r.became(edited[i]): // evaluation shares the module's state, so it takes one at a time
				return nil, r.cannotEdit()
			default:
				all = append(all, source.Edit{File: r.file, Splices: []source.Splice{{Start: whole.Start.Byte, End: whole.End.Byte, Text: string(edited[i].file.Text)}}})
			}
		}
	}
	return all, nil
}

func (r *resource) cannotEdit() error {
	return &source.Error{Position: position(r.block.Range()), Message: "the resource is laid out in a way that cannot be edited", Hint: "put each attribute on a line of its own"}
}

// edited returns the resource as a file of its own, or nil if it does not change. If it was formatted, it is so again, which may move the "=" of neighbours.
func (r *resource) edited() (*resource, error) {
	if !slices.ContainsFunc(r.instances, func(in *instance) bool { return in.edits != nil }) {
		return nil, nil
	}
	edits, whole := r.instances[0].edits, r.block.Range()
	if i := slices.IndexFunc(r.instances, func(in *instance) bool { return !slices.Equal(in.edits, edits) }); i >= 0 {
		return nil, &source.Error{
			Position: position(whole), Hint: "make the same change to all, or make it in what for_each goes over",
			Message: fmt.Sprintf("the instances of this resource share one text, and %s would not change as %s does", r.instances[i].name, r.instances[0].name),
		}
	}
	if !source.Sort(edits) {
		return nil, r.cannotEdit()
	}
	before := whole.SliceBytes(r.file.Text)
	after := &source.File{Text: source.Apply(nil, r.file.Text, whole.Start.Byte, whole.End.Byte, edits)}
	if bytes.Equal(hclwrite.Format(before), before) {
		after.Text = hclwrite.Format(after.Text)
	}
	body, err := parseHCL(after)
	if err != nil || len(body.Blocks) != 1 {
		return nil, r.cannotEdit()
	}
	return &resource{module: r.module, file: after, block: body.Blocks[0]}, nil
}

// became reports whether the edited resource has the probes that were meant.
func (r *resource) became(again *resource) bool {
	r.steps = 0
	again.pods()
	return slices.EqualFunc(r.instances, again.instances, func(a, b *instance) bool { return slices.EqualFunc(a.app.sites, b.app.sites, (*site).became) })
}
