package operator

import (
	"fmt"
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

// Prove predicts again from the changed resource. It returns a refusal if any probe is not what it was meant to be,
// as when two containers share a stanza, or one stanza switches another probe on.
func (p *Prediction) Prove() error {
	hasChanges := slices.ContainsFunc(p.sites, func(s *predicted) bool { return s.changes != [3]*engine.Resolution{} })
	if !hasChanges || slices.ContainsFunc(p.sites, func(s *predicted) bool { return s.isRefused }) {
		return nil
	}
	for _, s := range p.sites {
		meant := s.resolve().Before
		for k, change := range s.changes {
			if change != nil {
				meant[k] = change.After[k]
			}
		}
		got := s.over(s.drafted()).resolve().Before
		for _, k := range engine.Kinds() {
			if !sameProbe(meant[k], got[k]) {
				return s.sideEffect(k, meant[k], got[k])
			}
		}
	}
	return nil
}

func (s *predicted) sideEffect(k engine.Kind, meant, got *engine.Resolved) error {
	return &model.Refusal{Finding: model.Finding{
		Rule:      string(model.CodeNotSettable),
		Severity:  engine.SeverityError,
		Position:  s.Position(k, ""),
		Workload:  s.pod.Workload,
		Container: s.name(),
		Probe:     k.String(),
		Message: fmt.Sprintf("the change to %s would also change this probe, which was not asked for (%s)",
			s.Ref.Workload, model.Difference(meant, got)),
		Hint: "select this probe too, or " + useAPolicy,
	}}
}

// sameProbe compares effective values. nil is an absent probe.
func sameProbe(a, b *engine.Resolved) bool {
	if a == nil || b == nil {
		return a == b
	}
	return sameHandler(a, b) && differingNumbers(a, b) == nil
}

func sameHandler(a, b *engine.Resolved) bool {
	if a == nil || b == nil || a.Unknown(engine.FieldHandler) != b.Unknown(engine.FieldHandler) {
		return false
	}
	return engine.EqualActions(a.EffectiveActions(), b.EffectiveActions())
}

func differingNumbers(a, b *engine.Resolved) (fields []engine.Field) {
	for _, f := range engine.NumberFields() {
		if !Agree(a, b, f) {
			fields = append(fields, f)
		}
	}
	return fields
}
