package profile

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// Condition is a test on a resource, or what an expression has come to. The zero Condition holds.
//
// In a test, "path" must be there and not false, "path=a|b" must be one of those, "path~a" must hold that text, and "!" negates.
type Condition struct {
	Test    string
	IsFalse bool
}

// UnmarshalJSONFrom takes a test or a boolean.
func (c *Condition) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	*c = Condition{}
	if kind := decoder.PeekKind(); kind == 't' || kind == 'f' {
		c.IsFalse = kind == 'f'
		return decoder.SkipValue()
	}
	return json.UnmarshalDecode(decoder, &c.Test)
}

// Holds tests a resource. expand fills in the placeholders of the test.
func (c Condition) Holds(root *document.Node, expand func(string) string) bool {
	if c.Test == "" {
		return !c.IsFalse
	}
	t := parseTest(expand(c.Test))
	return t.passes(LookUp(root, t.path)) != t.isNegated
}

type test struct {
	isNegated bool
	path      string
	// operator is '=', '~' or zero.
	operator byte
	operand  string
}

func parseTest(text string) (t test) {
	t.path = strings.TrimLeft(text, "!")
	t.isNegated = (len(text)-len(t.path))%2 == 1
	at := strings.Index(t.path, "~")
	// The "=" of a "[name=x]" is part of the path.
	if equals := strings.LastIndex(t.path, "="); at < 0 && equals > strings.LastIndex(t.path, "]") {
		at = equals
	}
	if at >= 0 {
		t.operator = t.path[at]
		t.operand = t.path[at+1:]
		t.path = t.path[:at]
	}
	return t
}

func (t *test) passes(n *document.Node) bool {
	switch t.operator {
	case '~':
		return n != nil && strings.Contains(document.JSON(n), t.operand)
	case '=':
		return slices.Contains(strings.Split(t.operand, "|"), document.Text(n))
	}
	return n != nil && (document.TypeOf(n) != document.Bool || document.IsTrue(n))
}

// ProbeConditions has a condition for each probe, indexed by its kind.
type ProbeConditions [3]Condition

// conditionsByProbe is how [ProbeConditions] are written if they differ.
type conditionsByProbe struct {
	Liveness  Condition `json:"liveness,omitzero"`
	Readiness Condition `json:"readiness,omitzero"`
	Startup   Condition `json:"startup,omitzero"`
}

// UnmarshalJSONFrom takes one condition for all three probes, or a map of them.
func (c *ProbeConditions) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '{' {
		var all Condition
		err := json.UnmarshalDecode(decoder, &all)
		*c = ProbeConditions{all, all, all}
		return err
	}
	var each conditionsByProbe
	err := json.UnmarshalDecode(decoder, &each)
	*c = ProbeConditions{engine.Liveness: each.Liveness, engine.Readiness: each.Readiness, engine.Startup: each.Startup}
	return err
}
