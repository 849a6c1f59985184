package notation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/internal/support/suggest"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/probe/engine"
)

// Remark is a fault that does not show in what the provider sends, and so is hidden from the engine.
type Remark struct {
	model.Finding
	at *node
	// BlocksEdits says that the probe cannot be edited until the fault is mended.
	BlocksEdits bool
}

// Rejection is the remark on a value for which validate or apply fails.
func Rejection(at *node, message, hint string) *Remark {
	return &Remark{
		Finding: model.Finding{
			Rule:     string(engine.CodeInvalidValue),
			Severity: engine.SeverityError,
			Rejected: true,
			Message:  message,
			Hint:     hint,
		},
		at:          at,
		BlocksEdits: document.TypeOf(at) == document.Map,
	}
}

// strayKey is the remark on a key that the provider does not know.
func strayKey(in Notation, owner, name string, value *node, hint string) *Remark {
	r := &Remark{at: value}
	r.Rule = string(engine.CodeUnknownField)
	r.Severity = engine.SeverityError
	r.Message = fmt.Sprintf("%s takes no %q", owner, secret.InText(name))
	r.Hint = hint
	in.StrayKey(&r.Finding)
	return r
}

// RemarksOn returns those on a container's probe of one kind.
func RemarksOn(in Notation, container *evaluated.Node, k engine.Kind) []*Remark {
	probe := &Field{Key: k.Key(), Kind: KindObject, Fields: ProbeFields}
	remarks := remarksOnField(in, probe, ValueAt(in, container, k.Key()), nil)
	for _, r := range remarks {
		r.Probe = k.String()
	}
	return remarks
}

// RemarksOnContainer returns those on a container and on its probes. notationOf gives the notation of each kind of probe.
func RemarksOnContainer(notationOf func(engine.Kind) Notation, site *shape.Site) (remarks []*Remark) {
	var probeNames []string
	for _, k := range engine.Kinds() {
		probeNames = append(probeNames, notationOf(k).Name(k.Key()))
		remarks = append(remarks, RemarksOn(notationOf(k), site.Node, k)...)
	}
	remarks = append(remarks, MisplacedProbes(notationOf(engine.Liveness), "a container", site.Node, probeNames)...)
	for _, r := range remarks {
		r.Container = site.Container.Name
	}
	return remarks
}

// In returns the finding, with its place in the source.
func (r *Remark) In(source evaluated.Source) model.Finding {
	f := r.Finding
	f.Position, f.Excerpt = source.QuoteKey(r.at)
	return f
}

// remarksOnField returns those on a field's value, and on all that is in it. path leads from the probe to the field.
func remarksOnField(in Notation, f *Field, value *node, path document.Path) (remarks []*Remark) {
	if r := in.CheckValue(f, value); r != nil {
		r.Field = path.String()
		remarks = append(remarks, r)
	}
	switch f.Kind {
	case KindObject:
		remarks = append(remarks, remarksOnObject(in, f, first(in.Unwrap(value)), path)...)
	case KindObjectList:
		for i, item := range document.Items(value) {
			remarks = append(remarks, remarksOnObject(in, f, item, path.Index(i))...)
		}
	default:
	}
	return remarks
}

func remarksOnObject(in Notation, owner *Field, object *node, path document.Path) (remarks []*Remark) {
	for key, value := range document.Entries(object) {
		name := document.Text(key)
		if f := fieldNamed(in, owner.Fields, name); f != nil && in.Has(f) {
			remarks = append(remarks, remarksOnField(in, f, value, path.Key(f.Key))...)
			continue
		}
		r := strayKey(in, in.Name(owner.Key), name, value, hintForStray(in, owner, name))
		r.Field = path.Key(name).String()
		remarks = append(remarks, r)
	}
	return remarks
}

// fieldNamed takes the notation's own name, and returns nil if there is no such field.
func fieldNamed(in Notation, fields []Field, name string) *Field {
	for i := range fields {
		if in.Name(fields[i].Key) == name {
			return &fields[i]
		}
	}
	return nil
}

// hintForStray guesses what was meant by a key that an object does not have.
func hintForStray(in Notation, owner *Field, name string) string {
	if fieldNamed(in, owner.Fields, name) != nil {
		return in.HintForLacking()
	}
	if timing := fieldNamed(in, ProbeFields, name); timing != nil && timing.Kind == KindNumber {
		return "move it out of " + in.Name(owner.Key) + ", to the probe's own level"
	}
	var known []string
	for i := range owner.Fields {
		if f := &owner.Fields[i]; in.Has(f) {
			known = append(known, in.Name(f.Key))
		}
	}
	return suggest.Hint(name, known)
}

// MisplacedProbes returns a remark on each key of a container or a pod spec that is named like a probe, and is none.
func MisplacedProbes(in Notation, owner string, object *node, probeNames []string) (remarks []*Remark) {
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

// Sentence words the remark for explain.
func (r *Remark) Sentence() string {
	return "Fault: " + strings.TrimSuffix(r.Message, ".") + "."
}
