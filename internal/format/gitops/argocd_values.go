package gitops

import (
	"errors"
	"slices"

	"github.com/probesmith/probesmith/internal/format/helm"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// addInlineValues makes them the target of edits, unless there are none and a file is.
func (i *installation) addInlineValues(release *helm.Release, s *argoSource) error {
	hasObject := isSet(s.node, "helm", "valuesObject")
	hasText := s.text("helm", "values") != ""
	if !hasObject && !hasText && release.Target != nil {
		return nil
	}
	newLayer, at := i.newValuesObject, s.at.Key("helm", "valuesObject")
	if hasText && !hasObject {
		newLayer, at = i.newValuesText, s.at.Key("helm", "values")
	}
	layer, err := newLayer(s)
	if err != nil {
		return err
	}
	release.Owner = i.ownerAt(at)
	release.Layers = append(release.Layers, layer)
	release.Target = layer
	return nil
}

func (i *installation) newValuesText(s *argoSource) (helm.Layer, error) {
	return helm.TextLayer(i.object.Doc, i.draft, s.at.Key("helm", "values"))
}

func (i *installation) newValuesObject(s *argoSource) (helm.Layer, error) {
	asObject, err := helm.TreeLayer(i.object.Doc, i.draft, s.at.Key("helm", "valuesObject"))
	if err != nil {
		return nil, err
	}
	if isSet(s.node, "helm", "valuesObject") {
		return &valuesObject{Layer: asObject}, nil
	}
	asText, err := i.newValuesText(s)
	return &valuesObject{Layer: asObject, asText: asText}, err
}

// valuesObject takes no null, which would never reach Helm: kubectl apply, and so a parent Application, sends it as "remove this key".
type valuesObject struct {
	helm.Layer
	// asText is the string "values", which takes such an edit instead. It is nil if a valuesObject is there to win over it.
	asText helm.Layer
}

var errNullInObject = errors.New("it needs a null, which kubectl apply drops from valuesObject and keeps only in the string helm.values")

// With implements [helm.Layer].
func (v *valuesObject) With(assignments []helm.Assignment) (*helm.EditedLayer, error) {
	isNull := func(a helm.Assignment) bool { return a.Value != nil && document.TypeOf(a.Value) == document.Null }
	switch {
	case !slices.ContainsFunc(assignments, isNull):
		return v.Layer.With(assignments)
	case v.asText == nil:
		return nil, errNullInObject
	}
	return v.asText.With(assignments)
}
