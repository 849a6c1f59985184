package kustomize

import (
	"errors"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// variables are those of a Flux Kustomization's postBuild.
type variables struct {
	Strategy string            `json:"substituteStrategy"`
	Given    map[string]string `json:"substitute"`
	From     []variablesRef    `json:"substituteFrom"`
	// Loaded is no field of Flux's. It is exported so that two builds that get other values compare as different.
	Loaded loadedVariables `json:"probesmithLoaded"`
}

// variable matches ${NAME} with or without a default, and the escape $$. Any other form stays as it is, and so is unknown.
var variable = lazy.Regexp(`\$\$|\$\{([_[:alpha:]]\w*)(?:(:=|:-|=)([^${}]*))?\}`)

// areInUse is false where Flux leaves the manifests as they are, as it does by default if there is no variable.
func (v *variables) areInUse() bool {
	return v.Strategy == "Always" || len(v.Given)+len(v.Loaded.Values)+len(v.Loaded.Unknown) > 0 || v.Loaded.IsIncomplete
}

// lookUp says whether a variable is set, and whether that and its value are known.
func (v *variables) lookUp(name string) (value string, isSet, isKnown bool) {
	if value, isSet := v.Given[name]; isSet {
		return value, true, true
	}
	if value, isSet := v.Loaded.Values[name]; isSet {
		return value, true, true
	}
	return "", false, !v.Loaded.IsIncomplete && !v.Loaded.Unknown[name]
}

// substitute leaves a placeholder for a variable whose value is not known, or that has neither a value nor a default.
func (v *variables) substitute(written string) string {
	if !v.areInUse() || !strings.Contains(written, "$") {
		return written
	}
	return variable().ReplaceAllStringFunc(written, func(placeholder string) string {
		match := variable().FindStringSubmatch(placeholder)
		name, hasDefault, fallback := match[1], match[2] != "", match[3]
		value, isSet, isKnown := v.lookUp(name)
		switch {
		case name == "":
			return "$"
		case value != "" || (isSet && !hasDefault):
			return strings.ReplaceAll(value, "\n", "")
		case hasDefault && isKnown:
			return fallback
		}
		return placeholder
	})
}

// soleVariable returns the name of the variable that a text consists of, if that has a value. Otherwise it returns "".
func (v *variables) soleVariable(written string) string {
	match := variable().FindStringSubmatch(written)
	if match == nil || match[0] != written {
		return ""
	}
	if value, _, _ := v.lookUp(match[1]); value == "" {
		return ""
	}
	return match[1]
}

// substituteIn works on the object's YAML, as Flux does, so that a variable may become a number.
func (v *variables) substituteIn(o *object) error {
	if v.areInUse() {
		o.unsubstituted = o.content
	}
	content := v.substitute(string(o.content))
	if content == string(o.content) {
		return nil
	}
	root, err := document.ParseValue(content)
	if err != nil {
		return errors.New(o.String() + " is not valid YAML after Flux substitutes its variables")
	}
	o.content = []byte(content)
	o.Name = document.TextAt(root, "metadata", "name")
	o.Namespace = document.TextAt(root, "metadata", "namespace")
	return nil
}

func isSparedSubstitution(r *resource.Resource) bool {
	const key = fluxGroup + "/substitute"
	return r.GetLabels()[key] == "disabled" || r.GetAnnotations()[key] == "disabled"
}
