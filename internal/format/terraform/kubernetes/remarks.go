package kubernetes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/internal/support/suggest"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

const ruleZeroIsDefault = "zero-is-default"

// remark is a fault that does not show in what the provider sends, and so is hidden from the engine.
type remark struct {
	model.Finding
	at *node
	// blocksEdits says that the probe cannot be edited until the fault is mended.
	blocksEdits bool
}

// rejection is the remark on a value for which validate or apply fails.
func rejection(at *node, message, hint string) *remark {
	return &remark{
		Finding: model.Finding{
			Rule:     string(engine.CodeInvalidValue),
			Severity: engine.SeverityError,
			Rejected: true,
			Message:  message,
			Hint:     hint,
		},
		at:          at,
		blocksEdits: document.TypeOf(at) == document.Map,
	}
}

// strayKey is the remark on a key that the provider does not know.
func strayKey(in notation, owner, name string, value *node, hint string) *remark {
	r := &remark{at: value}
	r.Rule = string(engine.CodeUnknownField)
	r.Severity = engine.SeverityError
	r.Message = fmt.Sprintf("%s takes no %q", owner, secret.InText(name))
	r.Hint = hint
	in.strayKey(&r.Finding)
	return r
}

// remarksOnField returns those on a field's value, and on all that is in it. path leads from the probe to the field.
func remarksOnField(in notation, f *field, value *node, path document.Path) (remarks []*remark) {
	if r := in.checkValue(f, value); r != nil {
		r.Field = path.String()
		remarks = append(remarks, r)
	}
	switch f.kind {
	case kindObject:
		remarks = append(remarks, remarksOnObject(in, f, first(in.unwrap(value)), path)...)
	case kindObjectList:
		for i, item := range document.Items(value) {
			remarks = append(remarks, remarksOnObject(in, f, item, path.Index(i))...)
		}
	default:
	}
	return remarks
}

func remarksOnObject(in notation, owner *field, object *node, path document.Path) (remarks []*remark) {
	for key, value := range document.Entries(object) {
		name := document.Text(key)
		if f := fieldNamed(in, owner.fields, name); f != nil && in.has(f) {
			remarks = append(remarks, remarksOnField(in, f, value, path.Key(f.key))...)
			continue
		}
		r := strayKey(in, in.name(owner.key), name, value, hintForStray(in, owner, name))
		r.Field = path.Key(name).String()
		remarks = append(remarks, r)
	}
	return remarks
}

// fieldNamed takes the notation's own name, and returns nil if there is no such field.
func fieldNamed(in notation, fields []field, name string) *field {
	for i := range fields {
		if in.name(fields[i].key) == name {
			return &fields[i]
		}
	}
	return nil
}

// hintForStray guesses what was meant by a key that an object does not have.
func hintForStray(in notation, owner *field, name string) string {
	if fieldNamed(in, owner.fields, name) != nil {
		return "remove it, or declare the workload with kubernetes_manifest, which has it"
	}
	if timing := fieldNamed(in, probeFields, name); timing != nil && timing.kind == kindNumber {
		return "move it out of " + in.name(owner.key) + ", to stand beside it"
	}
	var known []string
	for i := range owner.fields {
		if f := &owner.fields[i]; in.has(f) {
			known = append(known, in.name(f.key))
		}
	}
	return suggest.Hint(name, known)
}

// misplacedProbes returns a remark on each key of a container or a pod spec that is named like a probe, and is none.
func misplacedProbes(in notation, owner string, object *node, probeNames []string) (remarks []*remark) {
	for key, value := range document.Entries(object) {
		name := document.Text(key)
		if !shape.NamesProbe(name) || slices.Contains(probeNames, name) {
			continue
		}
		hint := "move it into a container"
		if probeNames != nil {
			hint = suggest.Hint(name, probeNames)
		}
		r := strayKey(in, owner, name, value, hint)
		r.Field = name
		remarks = append(remarks, r)
	}
	return remarks
}

// sentence words the remark for explain.
func (r *remark) sentence() string {
	return "Fault: " + strings.TrimSuffix(r.Message, ".") + "."
}
