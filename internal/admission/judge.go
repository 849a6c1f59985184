package admission

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/probe"
)

// Verdict is how a running pod stands with the policies of today.
type Verdict struct {
	// Decisions holds what they would do to each container, had it come as it first did.
	Decisions []Decision
	Stale     []Staleness
}

// Staleness is a probe that a new pod would have otherwise.
type Staleness struct {
	Container    string
	Kind         probe.Kind
	Have, Wanted *probe.Resolved
	// Policies names, as [policy.Policy.ID] does, those that bear on the probe or did so.
	Policies []string
}

// Judge compares a running pod with a new one. trace may be nil.
func Judge(containers []*probe.Container, trace *Trace, policies *policy.Set, subject *policy.Subject) Verdict {
	var v Verdict
	entries := policies.For(subject)
	if entries == nil && trace == nil {
		return v
	}
	for _, c := range containers {
		if !trace.saw(c.Name) {
			d := Decision{Selected: policy.Steps(entries, c)}
			for _, step := range d.Selected {
				d.Skips = append(d.Skips, Skip{step, v1alpha1.InjectedReason, "container " + c.Name + " is injected after the webhook has run"})
			}
			v.Decisions = append(v.Decisions, d)
			continue
		}
		running := BeforeMesh(c, containers)
		original := trace.Original(running)
		for _, k := range probe.Kinds() {
			if p := trace.Probe(c.Name, k); p != nil && p.Rewritten {
				original.Probes[k] = c.Probes[k]
			}
		}
		d := decide(original, entries)
		v.Decisions = append(v.Decisions, d)

		actual := probe.Resolve(nil, running).Before
		for _, k := range probe.Kinds() {
			if rewrittenPath(original, k) != "" || behaveAlike(c, actual[k], d.After[k]) {
				continue
			}
			stale := Staleness{Container: c.Name, Kind: k, Have: actual[k], Wanted: d.After[k]}
			for _, step := range d.Steps {
				if step.Kind == k {
					stale.Policies = append(stale.Policies, policies.EntryOf(step).Policy.ID())
				}
			}
			if p := trace.Probe(c.Name, k); p != nil {
				stale.Policies = slices.AppendSeq(stale.Policies, maps.Values(p.SetBy))
			}
			v.Stale = append(v.Stale, stale)
		}
	}
	return v
}

// behaveAlike takes a port's name for its number, since a mesh records the number.
func behaveAlike(c *probe.Container, a, b *probe.Resolved) bool {
	if a == nil || b == nil {
		return a == b
	}
	for _, f := range probe.NumberFields() {
		x, _ := a.Value(f)
		if y, _ := b.Value(f); x != y {
			return false
		}
	}
	numbered := func(p *probe.Resolved) []probe.Action {
		actions := p.EffectiveActions()
		for i := range actions {
			if port := actions[i].Port; port != nil && port.Type == intstr.String {
				if number, ok := c.PortNumber(port.StrVal); ok {
					actions[i].Port = new(intstr.FromInt32(number))
				}
			}
			// With their feature gates off the API server drops these, and a new pod would lack them too.
			actions[i].Protocol, actions[i].Mode = nil, nil
		}
		return actions
	}
	return a.Unknown(probe.FieldHandler) || b.Unknown(probe.FieldHandler) || probe.EqualActions(numbered(a), numbered(b))
}

// Shadowed calls found for each step of a decision that sets something which another policy then sets otherwise.
func (d *Decision) Shadowed(policies *policy.Set, found func(step *probe.Step, message func() string)) {
	for _, step := range d.Steps {
		if step.Rule.IfHandler != "" || step.Rule.Strategy == probe.AddIfMissing || slices.Contains(d.Missed, step) {
			continue // it may not have applied at all
		}
		after := d.After[step.Kind]
		beaten := func(f probe.Field) {
			if winner := d.Cause(step.Kind, f).Step; policies.EntryOf(winner).Policy != policies.EntryOf(step).Policy {
				found(step, func() string {
					return fmt.Sprintf("%s overrides the %s of the %s probe", policies.EntryOf(winner).Policy.ID(), f, step.Kind)
				})
			}
		}
		for _, f := range probe.NumberFields() {
			if wanted, set := step.Rule.Get(f); set {
				if value, _ := after.Value(f); value != wanted {
					beaten(f)
				}
			}
		}
		if given := step.Rule.Actions(); given != nil && !after.HasHandler(&given[0]) {
			beaten(probe.FieldHandler)
		}
		if step.Rule.BudgetSeconds != nil {
			beaten(probe.FieldFailureThreshold)
		}
		if step.Rule.EffectiveStrategy() == probe.Remove && after != nil {
			beaten(probe.FieldHandler)
		}
	}
}
