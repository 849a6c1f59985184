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
	Given map[string]string `json:"substitute"`
	// From lists ConfigMaps and Secrets, which may set any other.
	From []struct{} `json:"substituteFrom"`
}

// variable matches ${NAME} with or without a default, and the escape $${. Any other form stays as it is, and so is unknown.
var variable = lazy.Regexp(`\$\$\{|\$\{([_[:alpha:]]\w*)(?:(:=|:-|=)([^${}]*))?\}`)

// substitute leaves a placeholder for a variable whose value is not known.
func (v *variables) substitute(written string) string {
	if len(v.Given)+len(v.From) == 0 || !strings.Contains(written, "${") {
		return written
	}
	return variable().ReplaceAllStringFunc(written, func(placeholder string) string {
		match := variable().FindStringSubmatch(placeholder)
		name, hasDefault, fallback := match[1], match[2] != "", match[3]
		value, isGiven := v.Given[name]
		switch {
		case name == "":
			return "${"
		case value != "" || (isGiven && !hasDefault):
			return strings.ReplaceAll(value, "\n", "")
		case hasDefault && (isGiven || len(v.From) == 0):
			return fallback
		}
		return placeholder
	})
}

// soleVariable returns the name of the given variable that a text consists of, or "".
func (v *variables) soleVariable(written string) string {
	match := variable().FindStringSubmatch(written)
	if match == nil || match[0] != written || v.Given[match[1]] == "" {
		return ""
	}
	return match[1]
}

// substituteIn works on the object's YAML, as Flux does, so that a variable may become a number.
func (v *variables) substituteIn(o *object) error {
	content := v.substitute(string(o.content))
	if content == string(o.content) {
		return nil
	}
	root, err := document.ParseValue(content)
	if err != nil {
		return errors.New("with its variables filled in, " + o.String() + " is no longer YAML")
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
