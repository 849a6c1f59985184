package helm

import (
	"errors"
	"slices"

	"github.com/probesmith/probesmith/internal/format/assembled"
	"github.com/probesmith/probesmith/internal/syntax/document"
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
	withOtherValue := r.experimentsOnHiddenKeys()
	r.manifests.Hide(func(f assembled.Field) string {
		if r.isPostRendered(f) {
			return ""
		}
		for i, objects := range withOtherValue {
			if other, isThere := f.In(objects); isThere && !document.Equal(f.Value(), other.Value()) {
				return r.Hidden[i].From
			}
		}
		if found := r.base.trace().settingOf(f); found != nil {
			return r.hiddenSourceOf(found.valuesKey())
		}
		return ""
	})
}

// experimentsOnHiddenKeys returns, for each of the hidden values that sets one key, the objects with another value there.
// That shows the fields which only depend on the key, as a path does on a prefix.
func (r *Release) experimentsOnHiddenKeys() [][]*assembled.Object {
	all := make([][]*assembled.Object, len(r.Hidden))
	for i, hidden := range r.Hidden {
		if len(hidden.Key) == 0 {
			continue
		}
		changed := copyValues(r.base.values)
		r.base.set(changed, hidden.Key, otherThan(valueAt(changed, hidden.Key)))
		all[i], _ = r.base.experiment(changed, false) // a template that refuses the value shows nothing
	}
	return all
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
