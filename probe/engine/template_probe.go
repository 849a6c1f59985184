package engine

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// probePatch is one probe of a strategic merge patch: an override, and what its
// nulls and directives take out of the base first.
type probePatch struct {
	override Override
	// cleared holds the paths that return to their defaults, such as "httpGet.host".
	cleared []string
}

func unknownKey(at *field.Path, key string) *field.Error {
	return field.Forbidden(at.Child(key), "unknown field")
}

func readProbePatch(value any, at *field.Path) (*probePatch, field.ErrorList) {
	p := &probePatch{}
	fields, isObject := value.(object)
	if value == nil || fields["$patch"] == "delete" {
		p.override.Strategy = Remove
		return p, nil
	}
	if !isObject {
		return nil, field.ErrorList{field.TypeInvalid(at, field.OmitValueType{}, "must be an object")}
	}

	var keys []string
	for _, f := range NumberFields() {
		keys = append(keys, string(f))
	}
	var errs field.ErrorList
	for _, t := range HandlerTypes() {
		keys = append(keys, string(t))
		handler, _ := fields[string(t)].(object)
		var inner []string
		for _, f := range t.Fields() {
			inner = append(inner, string(f))
		}
		switch handler["$patch"] {
		case "delete":
			fields[string(t)] = nil
			continue
		case "replace":
			// The address is left to be inherited, as it is by any new handler.
			delete(handler, "$patch")
			handler["$retainKeys"] = []any{string(FieldPort), string(FieldHost)}
		}
		errs = append(errs, p.takeDirectives(handler, inner, string(t)+".", at.Child(string(t)))...)
	}
	errs = append(errs, p.takeDirectives(fields, append(keys, "$patch"), "", at)...)

	if err := recode(fields, &p.override); err != nil {
		detail := err.Error()
		if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			at = at.Child(strings.NewReplacer("Timing.", "", "Handler.", "").Replace(wrongType.Field))
			detail = "must be of type " + wrongType.Type.String()
		}
		errs = append(errs, field.TypeInvalid(at, field.OmitValueType{}, detail))
	}
	return p, errs
}

// takeDirectives moves the nulls and the $retainKeys of one object into cleared.
func (p *probePatch) takeDirectives(fields object, known []string, prefix string, at *field.Path) (errs field.ErrorList) {
	retained, limited := fields["$retainKeys"].([]any)
	delete(fields, "$retainKeys")
	for key := range fields {
		if !slices.Contains(known, key) {
			errs = append(errs, unknownKey(at, key))
		}
	}
	for _, key := range known {
		value, given := fields[key]
		if (given && value == nil) || (limited && !given && !slices.Contains(retained, any(key))) {
			p.cleared = append(p.cleared, prefix+key)
		}
	}
	return errs
}

// clear takes the cleared paths out of base, which may be nil.
func (p *probePatch) clear(base *Written) {
	if base == nil || p.cleared == nil {
		return
	}
	for _, f := range NumberFields() {
		if slices.Contains(p.cleared, string(f)) {
			base.Timing = base.Without(f)
		}
	}
	// A new handler evicts the old one by itself, and may need its port.
	if p.override.Handler == (Handler{}) {
		base.Actions = slices.DeleteFunc(base.Actions, func(a Action) bool { return slices.Contains(p.cleared, string(a.Type)) })
	}
	nothing := Action{Command: []string{}, Path: new(""), Host: new(""), Scheme: new(""), Protocol: new(""), Service: new(""), Mode: new("")}
	for i := range base.Actions {
		a := &base.Actions[i]
		for _, f := range a.Type.Fields() {
			if slices.Contains(p.cleared, handlerPath(a.Type, f)) {
				a.take(&nothing, f)
			}
		}
	}
}
