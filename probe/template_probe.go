package probe

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/probesmith/probesmith/probe/engine"
)

// probePatch is one probe of a strategic merge patch: an override, and what its
// nulls and directives take out of the base first.
type probePatch struct {
	override Override
	// cleared holds the paths that return to their defaults, such as "httpGet.host".
	cleared []string
}

// probeKeys holds the keys that a probe in a patch may have, and handlerKeys those of each type of handler.
var (
	probeKeys   = listProbeKeys()
	handlerKeys = listHandlerKeys()
)

func listProbeKeys() []string {
	keys := []string{patchDirective}
	for _, f := range engine.NumberFields() {
		keys = append(keys, string(f))
	}
	for _, handler := range engine.HandlerTypes() {
		keys = append(keys, string(handler))
	}
	return keys
}

func listHandlerKeys() map[engine.HandlerType][]string {
	keys := map[engine.HandlerType][]string{}
	for _, handler := range engine.HandlerTypes() {
		for _, f := range handler.Fields() {
			keys[handler] = append(keys[handler], string(f))
		}
	}
	return keys
}

func unknownField(parent *field.Path, key string) *field.Error {
	return field.Forbidden(parent.Child(key), "unknown field")
}

func wrongType(path *field.Path, detail string) *field.Error {
	return field.TypeInvalid(path, field.OmitValueType{}, detail)
}

// readProbePatch reads the value of a key such as livenessProbe. It may change the value.
func readProbePatch(value any, path *field.Path) (*probePatch, field.ErrorList) {
	fields, isObject := value.(object)
	if value == nil || fields[patchDirective] == "delete" {
		return &probePatch{override: Override{Strategy: Remove}}, nil
	}
	if !isObject {
		return nil, field.ErrorList{wrongType(path, "must be an object")}
	}

	patch := &probePatch{}
	var errs field.ErrorList
	for _, handler := range engine.HandlerTypes() {
		errs = append(errs, patch.readHandler(fields, handler, path)...)
	}
	errs = append(errs, patch.readKeys(fields, probeKeys, "", path)...)

	err := convertByJSON(fields, &patch.override)
	if err != nil {
		errs = append(errs, decodingError(err, path))
	}
	return patch, errs
}

// readHandler acts on the directives in one handler of a probe, if the probe has that handler.
func (p *probePatch) readHandler(probe object, handler engine.HandlerType, probePath *field.Path) field.ErrorList {
	key := string(handler)
	fields, isObject := probe[key].(object)
	if !isObject {
		return nil
	}
	switch fields[patchDirective] {
	case "delete":
		probe[key] = nil
		return nil
	case "replace":
		// The port and the host are left to be inherited, as they are by any new handler.
		delete(fields, patchDirective)
		fields[retainKeysDirective] = []any{string(FieldPort), string(FieldHost)}
	}
	return p.readKeys(fields, handlerKeys[handler], key+".", probePath.Child(key))
}

// readKeys reports the unknown keys of a probe or a handler, and notes what its
// nulls and its $retainKeys clear. prefix leads from the probe to the object.
func (p *probePatch) readKeys(fields object, known []string, prefix string, path *field.Path) field.ErrorList {
	retained, retainsOnlySome := fields[retainKeysDirective].([]any)
	delete(fields, retainKeysDirective)

	var errs field.ErrorList
	for key := range fields {
		if !slices.Contains(known, key) {
			errs = append(errs, unknownField(path, key))
		}
	}
	for _, key := range known {
		value, given := fields[key]
		isNull := given && value == nil
		isLeftOut := retainsOnlySome && !given && !slices.Contains(retained, any(key))
		if isNull || isLeftOut {
			p.cleared = append(p.cleared, prefix+key)
		}
	}
	return errs
}

// embeddedNames removes the names of Override's embedded structs, which newer JSON decoders put into a field's path.
var embeddedNames = strings.NewReplacer("Timing.", "", "Handler.", "")

// decodingError returns the error for a probe that does not fit an [Override], at the field if that is known.
func decodingError(err error, probePath *field.Path) *field.Error {
	var mismatch *json.UnmarshalTypeError
	if !errors.As(err, &mismatch) {
		return wrongType(probePath, err.Error())
	}
	path := probePath.Child(embeddedNames.Replace(mismatch.Field))
	if mismatch.Type.Kind() == reflect.Struct {
		return wrongType(path, "must be an object")
	}
	return wrongType(path, "must be of type "+mismatch.Type.String())
}

// clearIn takes the cleared paths out of base, which may be nil.
func (p *probePatch) clearIn(base *engine.Written) {
	if base == nil || p.cleared == nil {
		return
	}
	for _, f := range engine.NumberFields() {
		if p.clears(string(f)) {
			base.Timing = base.Without(f)
		}
	}
	// A new handler evicts the old one by itself, and may need its port.
	if p.override.Handler == (Handler{}) {
		base.Actions = slices.DeleteFunc(base.Actions, func(a engine.Action) bool { return p.clears(string(a.Type)) })
	}
	for i := range base.Actions {
		action := &base.Actions[i]
		for _, f := range action.Type.Fields() {
			if p.clears(action.Type.PathTo(f)) {
				action.Clear(f)
			}
		}
	}
}

func (p *probePatch) clears(path string) bool { return slices.Contains(p.cleared, path) }
