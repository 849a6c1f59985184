package probeyaml

import (
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// Repair returns a probe without the faults that have only one right answer, and the
// paths of those faults. It mends only faults whose code is allowed, and does not change n.
func Repair(n *document.Node, allowed func(engine.Code) bool) (*document.Node, []string) {
	draft := document.NewDraft(n)
	var repaired []string
	for _, t := range engine.HandlerTypes() {
		at := document.Path{}.Key(string(t))
		for key, value := range document.Entries(document.Get(n, string(t))) {
			name := document.Text(key)
			fixed := repairValue(name, value)
			switch {
			case engine.Field(name).IsNumber():
				// If the timing stands beside the handler too, only the author knows which was meant.
				if !allowed(engine.CodeUnknownField) || document.Get(draft.Root(), name) != nil {
					continue
				}
				draft.Open(at).Delete(name)
				draft.Open(nil).Set(name, value)
			case fixed != nil && allowed(engine.CodeInvalidValue):
				draft.Open(at).Set(name, fixed)
			default:
				continue
			}
			repaired = append(repaired, at.Key(name).String())
		}
	}
	for _, f := range engine.NumberFields() {
		fixed := repairValue(string(f), document.Get(draft.Root(), string(f)))
		if fixed != nil && allowed(engine.CodeInvalidValue) {
			draft.Open(nil).Set(string(f), fixed)
			repaired = append(repaired, string(f))
		}
	}
	return draft.Root(), repaired
}

// repairValue returns a number without its quotes, or a scheme in upper case, or else nil.
func repairValue(name string, value *document.Node) *document.Node {
	if document.TypeOf(value) != document.String {
		return nil
	}
	text := document.Text(value)
	field := engine.Field(name)
	if field == engine.FieldScheme {
		upper := strings.ToUpper(text)
		if upper != text && (upper == "HTTP" || upper == "HTTPS") {
			return document.NewString(upper)
		}
		return nil
	}
	number, err := strconv.ParseUint(text, 10, 31)
	isPort := field == engine.FieldPort && number >= 1 && number <= 65535
	if err == nil && (field.IsNumber() || isPort) {
		return document.NewInt(int64(number))
	}
	return nil
}
