// Package probeyaml reads and writes a probe of Kubernetes' shape in a YAML or JSON tree.
package probeyaml

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// Reader reads probes. The zero Reader does so as the API server would.
type Reader struct {
	// OtherKeys may stand beside the probe's own. The caller reads them.
	OtherKeys []string
	// IsPatch allows the directives of a strategic merge patch.
	IsPatch bool
	// NullHint, if set, makes a null a fault with this hint. Otherwise null means absent.
	NullHint string
	// IsExpression tells the strings that stand for a value filled in later. The field is empty for the whole probe.
	IsExpression func(f engine.Field, text string) bool
	// Loose is for a stanza whose owner may have keys of its own. A key is then a fault only if it is nearly one of a probe's.
	Loose bool
}

// Read returns the probe at n, or nil for null. What it cannot read becomes the probe's gaps.
func (r Reader) Read(n *document.Node) *engine.Written {
	if document.TypeOf(n) == document.Null {
		return nil
	}
	p := reading{Reader: r, written: &engine.Written{}}
	if !p.expect(n, document.Map, engine.Gap{}, "the probe") {
		return p.written
	}
	if document.HasMoreThan(n, mostValues) {
		p.fault(engine.Gap{}, engine.CodeInvalidValue, "the probe has more than the limit of 5,000 values", "check its indentation")
		return p.written
	}
	for key, value := range document.Entries(n) {
		name := document.Text(key)
		handler := engine.HandlerType(name)
		switch {
		case engine.Field(name).IsNumber():
			p.readNumber(engine.Field(name), value)
		case handler.Fields() != nil:
			isOwnersSwitch := p.Loose && document.TypeOf(value) != document.Map // such as "grpc: true"
			isDeleted := r.IsPatch && document.TextAt(value, "$patch") == "delete"
			if !isOwnersSwitch && !isDeleted {
				p.readHandler(handler, value)
			}
		case !slices.Contains(r.OtherKeys, name) && !r.isDirective(name):
			p.strayInProbe(name)
		}
	}
	types := engine.HandlerTypes()
	slices.SortFunc(p.written.Actions, func(a, b engine.Action) int {
		return slices.Index(types[:], a.Type) - slices.Index(types[:], b.Type)
	})
	return p.written
}

func (r Reader) isDirective(key string) bool {
	return r.IsPatch && (key == "$patch" || key == "$retainKeys")
}

// mostValues bounds one probe, since each of its faults is looked up in it again.
const mostValues = 5000

// reading is the state of one call of [Reader.Read].
type reading struct {
	Reader
	written *engine.Written
}

func (p *reading) fault(at engine.Gap, code engine.Code, message, hint string) {
	at.Code = code
	at.Message = message
	at.Hint = hint
	p.written.Gaps = append(p.written.Gaps, at)
}

// usable reports whether n is there and is no expression. It notes an expression, or a forbidden null, as a gap.
func (p *reading) usable(n *document.Node, at engine.Gap, name string) bool {
	switch kind := document.TypeOf(n); {
	case kind == document.Null:
		if p.NullHint != "" {
			p.fault(at, engine.CodeInvalidValue, name+" is null", p.NullHint)
		}
		return false
	case kind == document.String && p.IsExpression != nil && p.IsExpression(at.Field, document.Text(n)):
		p.written.Gaps = append(p.written.Gaps, at)
		return false
	}
	return true
}

// expect reports whether n is usable and of the type wanted.
func (p *reading) expect(n *document.Node, want document.Type, at engine.Gap, name string) bool {
	if !p.usable(n, at, name) {
		return false
	}
	got := document.TypeOf(n)
	if got == want {
		return true
	}
	hint := ""
	if want == document.String && got.IsScalar() {
		hint = "put it in quotes"
	} else if want == document.List {
		hint = "write it in brackets, or as lines that start with a dash"
	}
	p.fault(at, engine.CodeInvalidValue, fmt.Sprintf("%s is %s, and must be %s", name, got, want), hint)
	return false
}

// integer reads a whole number from -limit-1 to limit.
func (p *reading) integer(n *document.Node, limit int64, at engine.Gap) (int64, bool) {
	if !p.usable(n, at, string(at.Field)) {
		return 0, false
	}
	value, whole := document.Int(n)
	if whole && value <= limit && value >= -limit-1 {
		return value, true
	}
	message, hint := describeBadInteger(at.Field, n)
	p.fault(at, engine.CodeInvalidValue, message, hint)
	return 0, false
}

// describeBadInteger says why n cannot be the value of a field that takes a whole number.
func describeBadInteger(f engine.Field, n *document.Node) (message, hint string) {
	text := document.Text(n)
	got := document.TypeOf(n)
	if _, whole := document.Int(n); whole {
		return fmt.Sprintf("%s is %s, which is out of range", f, text), ""
	}
	switch got {
	case document.Number:
		return fmt.Sprintf("%s is %s, and must be a whole number", f, text), ""
	case document.String:
		if _, err := strconv.Atoi(text); err == nil {
			return fmt.Sprintf("%s is the string %q, and must be a number", f, text), "remove the quotes"
		}
		return fmt.Sprintf("%s is %q, and must be a whole number", f, text), "write digits alone, without a unit"
	}
	return fmt.Sprintf("%s is %s, and must be a whole number", f, got), ""
}

func (p *reading) readNumber(f engine.Field, n *document.Node) {
	limit := int64(math.MaxInt32)
	if f == engine.FieldGracePeriod {
		limit = math.MaxInt64
	}
	if value, ok := p.integer(n, limit, engine.Gap{Path: string(f), Field: f}); ok {
		p.written.Timing = p.written.With(f, value)
	}
}

func (p *reading) readHandler(t engine.HandlerType, n *document.Node) {
	action := engine.Action{Type: t}
	p.expect(n, document.Map, engine.Gap{Path: string(t), Handler: t, Field: engine.FieldHandler}, string(t))
	if document.TypeOf(n) == document.Null {
		return
	}
	fields := t.Fields()
	for key, value := range document.Entries(n) {
		f := engine.Field(document.Text(key))
		at := engine.Gap{Path: string(t) + "." + string(f), Handler: t, Field: f}
		switch {
		case p.isDirective(string(f)):
		case !slices.Contains(fields, f):
			p.strayInHandler(t, string(f))
		case f == engine.FieldPort:
			action.Port = p.readPort(value, at)
		case f == engine.FieldCommand:
			action.Command = p.readCommand(value, at)
		case f == engine.FieldHeaders:
			action.Headers = p.readHeaders(value, at)
		case p.expect(value, document.String, at, string(f)):
			*action.Text(f) = new(document.Text(value))
		}
	}
	p.written.Actions = append(p.written.Actions, action)
}

func (p *reading) readPort(n *document.Node, at engine.Gap) *intstr.IntOrString {
	if document.TypeOf(n) == document.String {
		if !p.usable(n, at, "port") {
			return nil
		}
		return new(intstr.FromString(document.Text(n)))
	}
	number, ok := p.integer(n, math.MaxInt32, at)
	if !ok {
		return nil
	}
	return new(intstr.FromInt32(int32(number)))
}

// readCommand returns nil if any argument cannot be read.
func (p *reading) readCommand(n *document.Node, at engine.Gap) []string {
	if !p.expect(n, document.List, at, "command") {
		return nil
	}
	gapsBefore := len(p.written.Gaps)
	command := []string{}
	for i, item := range document.Items(n) {
		if document.TypeOf(item) != document.String {
			argument := at
			argument.Path += "[" + strconv.Itoa(i) + "]"
			p.expect(item, document.String, argument, "an argument")
		}
		command = append(command, document.Text(item))
	}
	if len(p.written.Gaps) > gapsBefore {
		return nil
	}
	return command
}

// readHeaders returns nil if any header cannot be read.
func (p *reading) readHeaders(n *document.Node, at engine.Gap) []corev1.HTTPHeader {
	if !p.expect(n, document.List, at, "httpHeaders") {
		return nil
	}
	gapsBefore := len(p.written.Gaps)
	headers := []corev1.HTTPHeader{}
	for i, item := range document.Items(n) {
		header := at
		header.Path += "[" + strconv.Itoa(i) + "]"
		headers = append(headers, p.readHeader(item, header))
	}
	if len(p.written.Gaps) > gapsBefore {
		return nil
	}
	return headers
}

func (p *reading) readHeader(n *document.Node, at engine.Gap) corev1.HTTPHeader {
	p.expect(n, document.Map, at, "a header")
	for key, value := range document.Entries(n) {
		name := document.Text(key)
		part := at
		part.Path = document.ParsePath(at.Path).Key(name).String()
		if name == "name" || name == "value" {
			p.expect(value, document.String, part, "a header's "+name)
			continue
		}
		message := fmt.Sprintf("a header has no field %q", name)
		p.fault(part, engine.CodeUnknownField, message, "write each header as {name: …, value: …}")
	}
	return corev1.HTTPHeader{Name: document.TextAt(n, "name"), Value: document.TextAt(n, "value")}
}
