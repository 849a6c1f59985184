package terraform

import (
	"fmt"
	"slices"

	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/syntax/tfconfig"
)

// edit returns the proven edit of each resource whose changes stay in its own text. It keeps the other changes for [reading.Edits].
func (p *part) edit(resources []*resource) (edits []source.Edit, _ error) {
	p.wishes = nil
	for _, r := range resources {
		changed := slices.DeleteFunc(slices.Clone(r.workloads), func(w *workload) bool { return w.Splices() == nil })
		reachesFurther := func(w *workload) bool { return !w.IsEditedAlone() }
		switch {
		case len(changed) == 0:
		case slices.ContainsFunc(changed, reachesFurther):
			for _, w := range changed {
				p.wishes = append(p.wishes, wishOf(w))
			}
		default:
			edit, err := r.editAlone(changed)
			if err != nil {
				return nil, err
			}
			edits = append(edits, edit)
		}
	}
	return edits, nil
}

// editAlone reads the edited resource again, and checks that each instance says what was meant.
func (r *resource) editAlone(changed []*workload) (source.Edit, error) {
	var splices []tfconfig.Splice
	for _, w := range changed {
		splices = append(splices, w.Splices()...)
	}
	if edited, edit := r.Edited(splices); edited != nil {
		r.Module().ResetLimit()
		reread := readResource(edited, changed[0].ofType)
		if slices.EqualFunc(r.workloads, reread.workloads, func(a, b *workload) bool { return a.pod.IsAsMeant(b.pod) }) {
			return edit, nil
		}
		if len(r.workloads) == 1 && len(r.workloads[0].pod.Sites) > 1 {
			return source.Edit{}, r.sharedByContainers()
		}
	}
	return source.Edit{}, r.whyNotEdited()
}

func (r *resource) whyNotEdited() error {
	first := r.workloads[0]
	for _, w := range r.workloads {
		if !slices.Equal(w.Splices(), first.Splices()) {
			return &source.Error{
				Position: r.Position(),
				Message: fmt.Sprintf("the instances of this resource share one block, but %s and %s would need different edits",
					w.pod.Name, first.pod.Name),
				Hint: "make the same change to every instance, or edit the collection in for_each",
			}
		}
	}
	if _, conflict := tfconfig.Edits(first.Splices()); conflict != nil {
		return conflict
	}
	return tfconfig.CannotEdit(r.Position())
}

func (r *resource) sharedByContainers() error {
	return &source.Error{
		Position: r.Position(),
		Message:  "the containers of this resource share one block, but would need different edits",
		Hint:     "make the same change to every container, or edit the collection in the dynamic block's for_each",
	}
}
