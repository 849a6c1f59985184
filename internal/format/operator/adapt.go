package operator

import (
	"fmt"
	"slices"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// adaptFinding adapts a general finding to a predicted probe, and reports whether to keep it.
func (b *Binding) adaptFinding(k engine.Kind, f *model.Finding) bool {
	if f.Rule == "loopback-bind" {
		at, _ := document.Place{Value: b.root()}.Follow(b.cause("listensOn"))
		f.Position, f.Excerpt = b.quote(at.ValueOrHead())
		f.Hint = "listen on all addresses"
		return true
	}
	if b.forecast(k).stanzas == nil {
		return false // it is the operator's own doing
	}
	if _, isWritten := b.written(k, f.Field); !isWritten && f.Severity != engine.SeverityError {
		return false
	}
	// The API server takes the resource, unless the stanza breaks its schema. It is the workload that fails.
	f.Rejected = f.Rejected && b.breaksSchema(k, f)

	switch f.Rule {
	case "zero-is-default":
		b.explainZero(k, f)
	case "liveness-no-start-allowance":
		f.Hint = "raise the liveness probe's initialDelaySeconds or failureThreshold"
	case string(engine.CodeNoHandler):
		f.Message += "; " + b.Operator() + " uses these settings as the whole probe"
		f.Hint = "write the handler too; probesmith patch does this for you"
	case string(engine.CodeMultipleHandlers):
		if len(b.Asked(k).Actions) == 1 {
			b.explainSecondHandler(k, f)
		}
	}
	return true
}

func (b *Binding) explainZero(k engine.Kind, f *model.Finding) {
	bare := b.withoutStanzas()[k]
	if bare == nil {
		return
	}
	field := engine.Field(f.Field)
	now, _ := b.resolve().Before[k].Value(field)
	if own, known := bare.Value(field); known && own != now {
		f.Message += fmt.Sprintf(", and not into the %d of %s", own, b.Operator())
	}
}

// breaksSchema reports whether a finding is about a wrong type, or an unknown key, in a stanza that the API server checks.
func (b *Binding) breaksSchema(k engine.Kind, f *model.Finding) bool {
	isIt := func(gap engine.Gap) bool { return string(gap.Code) == f.Rule && gap.Path == f.Field }
	return slices.ContainsFunc(b.forecast(k).stanzas, func(s stanza) bool {
		return !s.Schemaless && s.operation == nil && s.written != nil && slices.ContainsFunc(s.written.Gaps, isIt)
	})
}

// explainSecondHandler rewords a finding about two handlers, of which only one is in the stanza.
func (b *Binding) explainSecondHandler(k engine.Kind, f *model.Finding) {
	stanzas := b.forecast(k).stanzas
	f.Message += "; " + b.Operator() + " adds this handler to its own, so the API server refuses the workload"
	const serverSide = ", and apply it server-side, since client-side apply drops the null"
	switch stanzas[len(stanzas)-1].Mode() {
	case profile.HandlerNeedsNull:
		f.Hint = "add $patch: replace and a null for the old handler" + serverSide
	case profile.HandlerStrategic:
		f.Hint = "set the old handler to null" + serverSide
	default:
		f.Hint = "this release of " + b.Operator() + " cannot replace its handler with this type; use a ProbePolicy in the cluster"
	}
}
