package containerapps

import (
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// Repair implements [shape.Repairer]. It puts a transport in upper case, and gives a timing the provider's name for it.
func (s providerShape) Repair(probe *node, k engine.Kind, allowed func(engine.Code) bool) (*node, []string) {
	fixed := document.NewMap(probe)
	var paths []string
	transport := document.Get(probe, "transport")
	gaps := gapsInTransport(transport, k)
	onlyCaseIsWrong := len(gaps) > 0 && gaps[0].Field != engine.FieldHandler
	if onlyCaseIsWrong && allowed(engine.CodeInvalidValue) {
		fixed.Set("transport", document.NewString(strings.ToUpper(document.Text(transport))))
		paths = append(paths, "transport")
	}
	for key, value := range document.Entries(probe) {
		name := document.Text(key)
		f, isTiming := timingNamed(name)
		// If the provider's name is there too, only the author knows which was meant.
		if isTiming && s.sends(f, k) && fixed.Index(Attributes[f]) < 0 && allowed(engine.CodeUnknownField) {
			fixed.Delete(name)
			fixed.Set(Attributes[f], value)
			paths = append(paths, name)
		}
	}
	return fixed.Node, paths
}

// timingNamed takes Kubernetes' name for a timing, as in periodSeconds or period_seconds.
func timingNamed(name string) (engine.Field, bool) {
	for _, f := range engine.TimingFields() {
		if strings.EqualFold(strings.ReplaceAll(name, "_", ""), string(f)) {
			return f, true
		}
	}
	return "", false
}
