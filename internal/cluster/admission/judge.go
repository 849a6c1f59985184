package admission

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/cluster/health"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/probe/engine"
)

// Verdict is how a running pod stands with the policies of today.
type Verdict struct {
	// Decisions holds what they would do to each container, had it come as it first did.
	Decisions []Decision
	Stale     []Staleness
}

// Staleness is a probe that a new pod would have otherwise.
type Staleness struct {
	Container *engine.Container
	Kind      engine.Kind
	// Have and Wanted hold all the container's probes.
	Have, Wanted health.Probes
	// Policies names, as [policy.Policy.ID] does, those that bear on the probe or did so.
	Policies []string
}

func (s *Staleness) String() string {
	return fmt.Sprintf("container %s, %s: %s", s.Container.Name, s.Kind, model.Difference(s.Have[s.Kind], s.Wanted[s.Kind]))
}

// HasNewHandler reports whether the probe would check something that it does not check now.
func (s *Staleness) HasNewHandler() bool {
	have, wanted := s.Have[s.Kind], s.Wanted[s.Kind]
	return wanted != nil && (have == nil || !checkAlike(s.Container, have, wanted, false))
}

// Judge compares a running pod with a new one.
func Judge(pod Pod, policies *policy.Set, subject *model.Subject) Verdict {
	var v Verdict
	entries := policies.For(subject)
	trace := TraceOf(pod)
	if entries == nil && trace == nil {
		return v
	}
	for _, c := range pod.Containers {
		if !trace.saw(c.Name) {
			d := Decision{Selected: policy.Steps(entries, c)}
			message := "container " + c.Name + " is injected after the webhook has run"
			for _, step := range d.Selected {
				d.Skips = append(d.Skips, Skip{Step: step, Reason: v1alpha1.InjectedReason, Message: message})
			}
			v.Decisions = append(v.Decisions, d)
			continue
		}
		running := pod.Restore(c)
		original := trace.Original(running)
		for _, k := range engine.Kinds() {
			if p := trace.Probe(c.Name, k); p != nil && p.Rewritten {
				original.Probes[k] = c.Probes[k]
			}
		}
		d := decide(pod, original, entries)
		v.Decisions = append(v.Decisions, d)

		actual := engine.Resolve(nil, running).Before
		for _, k := range engine.Kinds() {
			if pod.Rewrote(original, k) || behaveAlike(c, actual[k], d.After[k], pod.DropsHost(c, k)) {
				continue
			}
			stale := Staleness{Container: c, Kind: k, Have: actual, Wanted: d.After}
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

func behaveAlike(c *engine.Container, a, b *engine.Resolved, ignoreHost bool) bool {
	if a == nil || b == nil {
		return a == b
	}
	for _, f := range engine.NumberFields() {
		x, _ := a.Value(f)
		y, _ := b.Value(f)
		if x != y {
			return false
		}
	}
	return checkAlike(c, a, b, ignoreHost)
}

// checkAlike compares handlers as a mesh records them: with a port's number for its name, and a slash at the start of the path.
func checkAlike(c *engine.Container, a, b *engine.Resolved, ignoreHost bool) bool {
	normal := func(p *engine.Resolved) []engine.Action {
		actions := p.EffectiveActions()
		for i := range actions {
			action := &actions[i]
			if number := c.PortOf(action); number != 0 {
				action.Port = new(intstr.FromInt32(number))
			}
			if action.Path != nil && !strings.HasPrefix(*action.Path, "/") {
				action.Path = new("/" + *action.Path)
			}
			if ignoreHost {
				action.Host = nil
			}
			// With their feature gates off the API server drops these, and a new pod would lack them too.
			action.Protocol, action.Mode = nil, nil
		}
		return actions
	}
	return a.Unknown(engine.FieldHandler) || b.Unknown(engine.FieldHandler) || engine.EqualActions(normal(a), normal(b))
}

// Shadowed calls found for each step of a decision that sets something which another policy then sets otherwise.
func (d *Decision) Shadowed(policies *policy.Set, found func(step *engine.Step, message func() string)) {
	for _, step := range d.Steps {
		if step.Rule.IfHandler != "" || step.Rule.Strategy == engine.AddIfMissing || slices.Contains(d.Missed, step) {
			continue // it may not have applied at all
		}
		after := d.After[step.Kind]
		beaten := func(f engine.Field) {
			if winner := d.Cause(step.Kind, f).Step; policies.EntryOf(winner).Policy != policies.EntryOf(step).Policy {
				found(step, func() string {
					return fmt.Sprintf("%s overrides the %s of the %s probe", policies.EntryOf(winner).Policy.ID(), f, step.Kind)
				})
			}
		}
		for _, f := range engine.NumberFields() {
			if wanted, set := step.Rule.Get(f); set {
				if value, _ := after.Value(f); value != wanted {
					beaten(f)
				}
			}
		}
		if given := step.Rule.Actions(); given != nil && !after.HasHandler(&given[0]) {
			beaten(engine.FieldHandler)
		}
		if step.Rule.BudgetSeconds != nil {
			beaten(engine.FieldFailureThreshold)
		}
		if step.Rule.EffectiveStrategy() == engine.Remove && after != nil {
			beaten(engine.FieldHandler)
		}
	}
}
