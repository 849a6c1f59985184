package helm

import (
	"errors"
	"slices"

	"github.com/probesmith/probesmith/internal/format/assembled"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// HiddenValues are values that a release gets and that cannot be read, such as those in a Secret.
type HiddenValues struct {
	// From names their source, as in "Secret/tuning".
	From string
	// Key is empty unless they can set only that key.
	Key document.Path
	// Above holds the layers that win over them.
	Above []Layer
	// SurvivesNull says that no layer can take out a key that they set. So it is with the previous release's values.
	SurvivesNull bool
}

// hiddenSourceOf names the hidden values that may decide a key, or returns "".
func (r *Release) hiddenSourceOf(key document.Path) string {
	setsKey := func(layer Layer) bool { return Sets(layer, key) }
	for _, hidden := range r.Hidden {
		if key.StartsWith(hidden.Key) && !slices.ContainsFunc(hidden.Above, setsKey) {
			return hidden.From
		}
	}
	return ""
}

// hiddenSourceOver names the hidden values that may override what a layer gives a key, or returns "".
func (r *Release) hiddenSourceOver(layer Layer, key document.Path) string {
	for _, hidden := range r.Hidden {
		if key.StartsWith(hidden.Key) && !slices.Contains(hidden.Above, layer) {
			return hidden.From
		}
	}
	return ""
}

// hiddenBeneath returns the hidden values that may set a key which a layer does not.
func (r *Release) hiddenBeneath(layer Layer, key document.Path) (beneath []HiddenValues) {
	for _, hidden := range r.Hidden {
		if key.StartsWith(hidden.Key) && slices.Contains(hidden.Above, layer) {
			beneath = append(beneath, hidden)
		}
	}
	return beneath
}

// checkHidden returns an error if hidden values may undo an assignment to a layer.
func (r *Release) checkHidden(layer Layer, a Assignment) error {
	if from := r.hiddenSourceOver(layer, a.Key); from != "" {
		return errors.New(from + " may override that value")
	}
	for _, hidden := range r.hiddenBeneath(layer, a.Key) {
		if hidden.SurvivesNull && a.Value == nil && firstListStep(a.Key) < 0 {
			return errors.New(hidden.From + " would bring that value back")
		}
	}
	return nil
}

// hideUnknown makes each field unknown that hidden values may set.
func (r *Release) hideUnknown() {
	r.trials = r.tryHiddenKeys()
	r.manifests.Hide(func(f assembled.Field) string {
		if r.isPostRendered(f) {
			return ""
		}
		if i := slices.IndexFunc(r.trials, func(t trial) bool { return differsIn(f, t.applied) }); i >= 0 {
			return r.trials[i].from
		}
		if found := r.base.trace().settingOf(f); found != nil {
			return r.hiddenSourceOf(found.valuesKey())
		}
		return ""
	})
}

// trial is a render with another value at a hidden key. It shows the fields that only depend on the key too, as a path does on a prefix.
type trial struct {
	from string
	// printed holds the objects before the post-renderer, and applied after it.
	printed, applied []*assembled.Object
}

// isPinned reports whether the chart prints a field otherwise, and the post-renderer sets it back.
func (t trial) isPinned(f assembled.Field) bool {
	return differsIn(f, t.printed) && !differsIn(f, t.applied)
}

func differsIn(f assembled.Field, objects []*assembled.Object) bool {
	other, isThere := f.In(objects)
	return isThere && !document.Equal(f.Value(), other.Value())
}

func (r *Release) tryHiddenKeys() (trials []trial) {
	for _, hidden := range r.Hidden {
		if len(hidden.Key) == 0 {
			continue
		}
		changed := copyValues(r.base.values)
		r.base.set(changed, hidden.Key, otherThan(valueAt(changed, hidden.Key)))
		templates := r.base.focused()
		outputs, err := r.base.session.render(templates, changed, false)
		if err != nil {
			continue // a template that refuses the value shows nothing
		}
		t := trial{from: hidden.From}
		if t.applied, err = r.base.parse(templates, outputs); err == nil {
			t.printed, _ = assembled.Parse(&source.File{Text: r.join(templates, outputs)})
			trials = append(trials, t)
		}
	}
	return trials
}

func otherThan(value any) any {
	switch value := value.(type) {
	case bool:
		return !value
	case float64:
		return value + 1
	case int64:
		return value + 1
	}
	return textOf(value) + telltaleWord
}

// confirm has the release's own values set some fields to what they are rendered as, so that no hidden value can change them.
func (s *solver) confirm(fields []assembled.Field) error {
	for _, f := range fields {
		found := s.base.trace().settingOf(f)
		if found == nil {
			change := assembled.Change{Field: f}
			message := "the chart works this field out from a value that cannot be read"
			return change.Refuse(s.Locate(f).Position, message, "change that value in its Secret or its ConfigMap")
		}
		assignment := found.assignment(document.Plain(f.Value()))
		next, err := s.render(append(slices.Clip(s.best.assignments), assignment))
		if err != nil || assembled.Compare(s.best.text, next.text) != nil {
			key, from := found.valuesKey().String(), s.hiddenSourceOf(found.valuesKey())
			change := assembled.Change{Field: f}
			message := from + " may set " + key + ", and the release's values cannot override that"
			return change.Refuse(s.Locate(f).Position, message, "change "+key+" in "+from)
		}
		s.best = next
	}
	return nil
}
