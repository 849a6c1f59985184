package operator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/probe/engine"
)

const useAPolicy = "apply the policy in the cluster instead, where it changes the pods themselves"

// refusal is why a change cannot be written into a resource. An empty hint means useAPolicy.
type refusal struct {
	field        engine.Field
	reason, hint string
}

// refuseProbe returns a refusal that is about the probe as a whole, and so blames what set its handler.
func refuseProbe(reason string) *refusal { return &refusal{field: engine.FieldHandler, reason: reason} }

// compose returns the edits that make the operator give the probe wanted, which are never none. It checks them by
// predicting from them, and so also finds the unchanged values that must be written because a stanza drops the defaults.
func (b *Binding) compose(k engine.Kind, before, wanted *engine.Resolved) ([]edit, *refusal) {
	if refused := b.obstacle(k, before, wanted); refused != nil {
		return nil, refused
	}
	if wanted == nil {
		return b.removal(k)
	}
	var first *refusal
	for _, places := range b.plans(k) {
		a := attempt{Binding: b, kind: k, before: before, wanted: wanted}
		edits, refused := a.writeTo(places)
		if refused == nil {
			return edits, nil
		}
		first = cmp.Or(first, refused)
	}
	for _, s := range b.forecast(k).stanzas {
		if s.operation != nil {
			first.reason += ", since the patch at " + s.path + " comes last"
			first.hint = "change that patch"
			break
		}
	}
	return nil, first
}

// plans lists the sets of places to try, the smallest first.
func (b *Binding) plans(k engine.Kind) (plans [][]*place) {
	primary, fallbacks := b.writable(k)
	if primary != nil {
		plans = append(plans, []*place{primary})
	}
	for _, fallback := range fallbacks {
		plans = append(plans, []*place{fallback})
		if primary != nil {
			plans = append(plans, []*place{primary, fallback})
		}
	}
	return plans
}

// obstacle returns what plainly stands in the way of a change, or nil.
func (b *Binding) obstacle(k engine.Kind, before, wanted *engine.Resolved) *refusal {
	home := b.home(k)
	switch candidates := b.candidates(k); {
	case candidates != nil:
		return refuseUnproven("no field of the CRD can be matched to this container with certainty; the candidates are: " +
			strings.Join(candidates, ", "))
	case home == nil:
		return refuseProbe(b.noSetting("this container's " + k.String() + " probe"))
	case home.Blocked != "":
		return refuseProbe(home.path + " cannot be written: " + home.Blocked)
	case home.Mode() == profile.HandlerUnknown:
		return b.obstacleToAnyMerge(k, before, wanted)
	case before != nil && wanted != nil && !b.changesHandler(k) && !sameHandler(before, wanted):
		return refuseProbe(b.Operator() + " takes timings only, and keeps its own handler")
	case profile.LookUp(b.root(), b.expandFor(k, home.Excludes)) != nil:
		return refuseProbe(b.Operator() + " refuses a probe setting together with " + b.expandFor(k, home.Excludes))
	}
	return nil
}

// removal sets the operator's switch, or else takes out the stanza that has added the probe.
func (b *Binding) removal(k engine.Kind) ([]edit, *refusal) {
	home := b.home(k)
	edits := b.editsOf(k, home.RemovedBy)
	if edits == nil && home.keys == nil && profile.LookUp(b.root(), home.path) != nil {
		edits = []edit{{path: home.path}}
	}
	if edits == nil || !b.canPut(edits[0]) || b.overwrittenParent(edits[0]) != "" || b.after(edits).forecast(k).written != nil {
		return nil, refuseProbe(b.Operator() + " has no setting that removes this probe")
	}
	return edits, nil
}

// attempt tries to write one change to some places.
type attempt struct {
	*Binding
	kind           engine.Kind
	before, wanted *engine.Resolved
	stanzas        []draftStanza
}

// draftStanza is what a place says now, and what it is to say.
type draftStanza struct {
	*place
	node      *document.Node
	old, next engine.Written
}

func (a *attempt) writeTo(places []*place) ([]edit, *refusal) {
	for _, p := range places {
		a.stanzas = append(a.stanzas, a.withChanges(p))
	}
	// A round may add the handler, or the numbers, that came out wrong. The last must be right.
	const rounds = 3
	refused := refuseProbe(a.Operator() + " has no setting that adds this probe")
	for range rounds {
		edits, unwritable := a.edits()
		if unwritable != nil {
			return nil, unwritable
		}
		after := a.after(edits)
		if why := after.whyUnknown(); why != "" {
			return nil, refuseProbe("with " + places[0].path + " set, the probes could not be predicted: " + why)
		}
		got := after.resolve().After[a.kind]
		switch {
		case got == nil:
			return nil, refused
		case sameProbe(got, a.wanted) && edits != nil:
			return edits, nil
		case !sameHandler(got, a.wanted):
			refused = refuseProbe(a.Operator() + " would not give the probe this handler, whatever " + places[0].path + " says")
			a.addHandler()
		default:
			refused = cmp.Or(a.addNumbers(differingNumbers(got, a.wanted)), refused)
		}
	}
	return nil, refused
}

// withChanges returns a place's stanza with the changes from before to wanted that the place takes.
func (a *attempt) withChanges(p *place) draftStanza {
	d := draftStanza{place: p}
	if s, has := a.stanzaAt(a.kind, p); has && s.written != nil {
		d.node = s.node
		d.old = *s.written
	}
	d.next = d.old
	d.next.Gaps = slices.DeleteFunc(slices.Clone(d.old.Gaps), func(g engine.Gap) bool { return !slices.Contains(a.wanted.Gaps, g) })
	isComplete := p.Mode() == profile.HandlerUnknown
	for _, f := range engine.NumberFields() {
		if !p.TakesNumber(f) {
			continue
		}
		_, had := d.old.Get(f)
		value, set := a.wanted.Get(f)
		effective, known := a.wanted.Value(f)
		switch {
		case set && a.wanted.Source(f).Step != nil:
			d.next.Timing = d.next.With(f, value)
		case isComplete && known && effective >= a.spec.Defaults.Setting(a.kind, f).Min:
			d.next.Timing = d.next.With(f, effective)
		case !set && had && a.before != nil && a.before.Source(f).Layer == engine.LayerWritten:
			d.next.Timing = d.next.Without(f)
		}
	}
	if isComplete || !sameHandler(a.before, a.wanted) {
		d.setHandler(a.wanted)
	}
	return d
}

// setHandler does nothing if the place does not take that handler.
func (d *draftStanza) setHandler(wanted *engine.Resolved) {
	if len(wanted.Actions) > 0 && d.TakesHandler(wanted.Actions[0].Type) {
		d.next.Actions = wanted.Actions
	}
}

func (a *attempt) addHandler() {
	for i := range a.stanzas {
		a.stanzas[i].setHandler(a.wanted)
	}
}

// addNumbers writes out numbers that would otherwise come out wrong. It returns the refusal that holds if they still do.
func (a *attempt) addNumbers(wrong []engine.Field) (refused *refusal) {
	for _, f := range wrong {
		want, known := a.wanted.Value(f)
		if !known {
			return &refusal{field: f, reason: fmt.Sprintf("the resource would also have to set %s, whose value is not known", f)}
		}
		refused = cmp.Or(refused, &refusal{field: f, reason: fmt.Sprintf("%s cannot be set to %d in %s", f, want, a.Ref.Workload)})
		for i := range a.stanzas {
			if d := &a.stanzas[i]; d.Uses(f, want) {
				d.next.Timing = d.next.With(f, want)
			}
		}
	}
	return refused
}

// edits returns the edits for the drafted stanzas. It refuses to write a handler that the profile knows only in part.
func (a *attempt) edits() (edits []edit, refused *refusal) {
	for i := range a.stanzas {
		d := &a.stanzas[i]
		isOperatorsGap := func(g engine.Gap) bool { return !g.Field.IsNumber() && g.Code == "" && !slices.Contains(d.old.Gaps, g) }
		hasNewHandler := !engine.EqualActions(d.old.Actions, d.next.Actions)
		if hasNewHandler && slices.ContainsFunc(a.wanted.Gaps, isOperatorsGap) {
			return nil, refuseProbe("the resource would also have to repeat the operator's handler, which is not fully known")
		}
		node := probeyaml.Write(d.node, &d.old, &d.next)
		if needsNulls(d.place) && d.next.Actions != nil {
			node = a.withNulls(node, d)
		}
		edits = append(edits, a.editsAt(a.kind, d.place, node)...)
	}
	for _, e := range edits {
		if parent := a.overwrittenParent(e); parent != "" {
			refused := refuseProbe(parent + " is a placeholder or has the wrong type, and is not overwritten")
			refused.hint = "correct that value, or patch the resource after the placeholder is filled in"
			return nil, refused
		}
		if !a.canPut(e) {
			return nil, refuseProbe("the resource lacks a list item that is part of the path " + e.path)
		}
	}
	return edits, nil
}

func needsNulls(p *place) bool {
	return p.Mode() == profile.HandlerNeedsNull || p.Mode() == profile.HandlerStrategic
}

// withNulls adds what it takes to drop the handlers that the probe has before the operator comes to a stanza.
func (a *attempt) withNulls(node *document.Node, d *draftStanza) *document.Node {
	earlier := a.Binding.stanzas(a.kind)
	if i := slices.IndexFunc(earlier, func(s stanza) bool { return s.place == d.place }); i >= 0 {
		earlier = earlier[:i]
	}
	base := a.merge(a.kind, earlier).written
	if base == nil {
		return node
	}
	m := document.NewMap(node)
	for _, old := range base.Actions {
		if old.Type == d.next.Actions[0].Type {
			continue
		}
		m.SetAt(0, string(old.Type), document.NewNull())
		if d.Mode() == profile.HandlerNeedsNull {
			m.SetAt(0, patchDirective, document.NewString("replace"))
		}
	}
	return m.Node
}

func hasNull(node *document.Node) bool {
	for _, value := range document.Entries(node) {
		if document.TypeOf(value) == document.Null {
			return true
		}
	}
	return false
}
