package operator

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

// The lint rules that only a profile can judge.
const (
	RuleSettingIgnored = "setting-ignored"
	RuleDropsDefaults  = "stanza-drops-defaults"
	RuleBreaksOperator = "setting-breaks-operator"
)

// remarks finds the settings that will not do what they seem to.
func (b *Binding) remarks() (findings []model.Finding) {
	hasStanzas := func(k engine.Kind) bool { return b.forecast(k).stanzas != nil }
	kinds := engine.Kinds()
	if !slices.ContainsFunc(kinds[:], hasStanzas) {
		return nil
	}
	actual := b.resolve().Before
	for _, k := range kinds {
		f := b.forecast(k)
		for i := range f.stanzas {
			if s := &f.stanzas[i]; s.written != nil && !s.Inherited {
				r := remarker{Binding: b, kind: k, stanza: s, later: f.stanzas[i+1:], actual: actual[k]}
				findings = append(findings, r.remarks()...)
			}
		}
	}
	return findings
}

// remarker judges one stanza.
type remarker struct {
	*Binding
	kind   engine.Kind
	stanza *stanza
	later  []stanza
	// actual is nil if the container gets no such probe.
	actual   *engine.Resolved
	findings []model.Finding
}

// add takes a path from the probe.
func (r *remarker) add(rule, path, format string, args ...any) {
	f := model.Finding{
		Rule:      rule,
		Severity:  engine.SeverityWarning,
		Message:   fmt.Sprintf(format, args...),
		Container: r.name(),
		Probe:     r.kind.String(),
		Field:     path,
	}
	if rule == RuleBreaksOperator {
		f.Severity = engine.SeverityError
	}
	at, _ := r.stanza.find(r.root(), path)
	f.Position, f.Excerpt = r.quote(at.Head())
	r.findings = append(r.findings, f)
}

func (r *remarker) remarks() []model.Finding {
	s := r.stanza
	switch {
	case s.Hazard != "":
		r.add(RuleBreaksOperator, "", "if %s is set, %s", s.path, s.Hazard)
	case s.isLost():
		r.add(RuleSettingIgnored, "", "%s ignores a remove operation; set the value to null instead", r.Operator())
	case !s.isApplied && s.needsProbe():
		r.add(RuleBreaksOperator, "", "the patch fails, since this container has no %s probe, and so %s makes no pod", r.kind, r.Operator())
	case !s.isApplied:
		r.add(RuleSettingIgnored, "", "%s gives this container no %s probe, and ignores the settings for one", r.Operator(), r.kind)
	case r.actual != nil:
		r.ignoredHandlers()
		r.ignoredNumbers()
		r.droppedDefaults()
	}
	return r.findings
}

func (r *remarker) ignoredHandlers() {
	for _, a := range r.stanza.written.Actions {
		switch {
		case r.stanza.Mode() == profile.HandlerFixed:
			r.add(RuleSettingIgnored, string(a.Type), "%s takes timings only, and keeps its own handler", r.Operator())
			return
		case !r.stanza.TakesHandler(a.Type) && !r.actual.HasHandler(&a):
			r.add(RuleSettingIgnored, string(a.Type), "%s ignores %s here, and keeps its own handler", r.Operator(), a.Type)
		}
	}
}

func (r *remarker) ignoredNumbers() {
	winner := slices.IndexFunc(r.later, func(s stanza) bool { return s.Fallback })
	for _, f := range engine.NumberFields() {
		value, set := r.stanza.written.Get(f)
		effective, _ := r.actual.Value(f)
		switch {
		case !set:
		case !r.stanza.TakesNumber(f):
			r.add(RuleSettingIgnored, string(f), "%s does not take %s", r.Operator(), f)
		case !r.stanza.Uses(f, value) && effective != 0:
			r.add(RuleSettingIgnored, string(f), "%s takes 0 as not set, so %s is %d", r.Operator(), f, effective)
		case winner >= 0 && value != 0 && value != effective:
			r.add(RuleSettingIgnored, string(f), "%s overrides this value, so %s is %d", r.later[winner].path, f, effective)
		}
	}
}

// droppedDefaults names each number that the stanza changes by leaving it out.
// A stanza with a handler of its own is another probe, for which the operator's numbers were not meant.
func (r *remarker) droppedDefaults() {
	if r.forecast(r.kind).dropper != r.stanza {
		return
	}
	bare := r.withoutStanzas()[r.kind]
	if bare == nil || !sameHandler(bare, r.actual) {
		return
	}
	var dropped []string
	for _, f := range engine.NumberFields() {
		_, set := r.actual.Get(f)
		was, known := bare.Value(f)
		if now, _ := r.actual.Value(f); !set && known && now != was {
			dropped = append(dropped, fmt.Sprintf("%s goes from %d to %d", f, was, now))
		}
	}
	if dropped != nil {
		r.add(RuleDropsDefaults, "", "setting any field drops all the defaults of %s, so %s", r.Operator(), strings.Join(dropped, ", "))
	}
}

// withoutStanzas returns the probes that the operator would give if the resource had its parameters and no stanza.
func (b *Binding) withoutStanzas() [3]*engine.Resolved {
	var own [3]*forecast
	for _, k := range engine.Kinds() {
		own[k] = new(b.own(k))
	}
	return engine.Resolve(nil, b.containerOf(own)).Before
}
