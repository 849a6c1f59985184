package terraform

import (
	"fmt"
	"slices"

	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/syntax/tfconfig"
)

// edits returns the edit of each resource that changes. It has read each again, and checked that it says what was meant.
func edits(resources []*resource) (all []source.Edit, _ error) {
	const atOnce = 64 // bounds the trees that are held
	for batch := range slices.Chunk(resources, atOnce) {
		edited := make([]*tfconfig.Resource, len(batch))
		errs := make([]error, len(batch))
		parallel.For(len(batch), func(i int) { edited[i], errs[i] = batch[i].edited() })
		// Evaluation shares the module's state, so the proofs take turns.
		for i, r := range batch {
			switch {
			case errs[i] != nil:
				return nil, errs[i]
			case edited[i] == nil:
			case !r.isAsMeant(edited[i]):
				return nil, r.cannotEdit()
			default:
				all = append(all, r.ReplaceWith(edited[i]))
			}
		}
	}
	return all, nil
}

// edited returns the resource with its changes, or nil if it has none.
func (r *resource) edited() (*tfconfig.Resource, error) {
	if !slices.ContainsFunc(r.instances, (*tfconfig.Instance).IsEdited) {
		return nil, nil
	}
	for i, instance := range r.instances {
		if !instance.EditsAlike(r.instances[0]) {
			return nil, &source.Error{
				Position: r.Position(),
				Message: fmt.Sprintf("the instances of this resource share one text, and %s would not change as %s does",
					r.pods[i].Name, r.pods[0].Name),
				Hint: "make the same change to all, or make it in what for_each goes over",
			}
		}
	}
	edited := r.instances[0].Edited()
	if edited == nil {
		return nil, r.cannotEdit()
	}
	return edited, nil
}

func (r *resource) isAsMeant(edited *tfconfig.Resource) bool {
	r.module.ResetLimit()
	reread := &resource{Resource: edited, module: r.module, ofType: r.ofType}
	reread.evaluate()
	return slices.EqualFunc(r.pods, reread.pods, (*shape.Pod).IsAsMeant)
}

func (r *resource) cannotEdit() error {
	return &source.Error{
		Position: r.Position(),
		Message:  "the resource is laid out in a way that cannot be edited",
		Hint:     "put each attribute on a line of its own",
	}
}
