package helm

import (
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

// hideUnknown makes each field unknown that hidden values may set.
func (r *Release) hideUnknown() {
	r.manifests.Hide(func(f assembled.Field) string {
		found := r.base.trace().settingOf(f)
		if found == nil || r.isPostRendered(f) {
			return ""
		}
		return r.hiddenSourceOf(found.valuesKey())
	})
}

// confirm has the release's own values set some fields to what they are rendered as, so that no hidden value can change them.
func (s *solver) confirm(fields []assembled.Field) error {
	for _, f := range fields {
		found := s.base.trace().settingOf(f)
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
