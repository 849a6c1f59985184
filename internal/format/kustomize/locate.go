package kustomize

import (
	"strings"

	"github.com/probesmith/probesmith/internal/format/assembled"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// Locate implements [assembled.Source]. A value leads to the layer that set it last. A map or a
// name, which a patch repeats only to get at what is inside, leads to the layer that brought it in.
func (b *build) Locate(f assembled.Field) assembled.Place {
	o := b.find(f.Ref)
	if o == nil || o.trace() == nil {
		return assembled.Place{Position: b.position()}
	}
	t, isThere := o.follow(f.Doc.Root, f.Path)
	switch {
	case t.isCopied:
		return t.last().place()
	case t.name() != "" && t.first().isItem():
		return *valuePlace(t.keys["name"].first())
	case t.keys != nil || (isThere && f.Path[len(f.Path)-1].Key == "name"):
		return t.first().place()
	}
	written := t.last().value()
	if o.holdsVariable(t) {
		return b.placeOfVariable(t.last())
	}
	if _, _, inProbe := f.Stanza(); inProbe && isThere && isOverridden(written, f.Value()) {
		return assembled.Place{Position: b.position()}
	}
	return t.last().place()
}

func (s spot) isItem() bool { return len(s.path) > 0 && s.path[len(s.path)-1].InList }

func valuePlace(at spot) *assembled.Place {
	place := at.place()
	if place.Value == nil {
		return &place
	}
	return place.Value
}

// isOverridden reports whether something that leaves no stamp, such as a transformer's inline patch, has changed a scalar.
func isOverridden(written, built *node) bool {
	isVar := strings.Contains(document.Text(written), "$(")
	isSame := document.Text(written) == document.Text(built) || document.Equal(written, built)
	return document.TypeOf(written).IsScalar() && !isVar && !isSame
}

// holdsVariable reports whether Flux fills in a scalar.
func (o *object) holdsVariable(t *traced) bool {
	written := document.Text(t.last().value())
	return o.build.substitute(written) != written
}

// placeOfVariable returns where a variable gets its value, if that is all there is to the scalar at a spot.
func (b *build) placeOfVariable(at spot) assembled.Place {
	if name := b.flux.spec.PostBuild.soleVariable(document.Text(at.value())); name != "" {
		if definition, isWritten := b.flux.spotOfVariable(name); isWritten {
			at = definition
		}
	}
	place := at.place()
	place.IsFixed = true
	return place
}

// SetAt implements [assembled.Source]. A patch for the build names the object as the output does.
func (b *build) SetAt(_ assembled.Field, inOutput model.SetAt) model.SetAt {
	inOutput.Note = strings.TrimSpace(inOutput.Note + " It is built by " + b.name() + ".")
	return inOutput
}
