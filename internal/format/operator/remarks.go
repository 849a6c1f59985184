package operator

import (
	"fmt"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

// The lint rules that only a profile can judge.
const (
	RuleSettingIgnored = "setting-ignored"
	RuleDropsDefaults  = "stanza-drops-defaults"
)

// remarks finds the settings that will not do what they seem to.
func (b *Binding) remarks() (findings []model.Finding) {
	actual := b.resolve(b.root()).Before
	bare := b.withoutStanzas()
	for _, k := range engine.Kinds() {
		asked := b.Asked(k)
		if asked == nil {
			continue
		}
		findings = append(findings, b.ignoredSettings(k, asked, actual[k])...)
		if dropped := b.droppedDefaults(asked, actual[k], bare[k]); dropped != nil {
			message := fmt.Sprintf("a stanza replaces the defaults of %s whole, so %s", b.Operator(), strings.Join(dropped, ", "))
			findings = append(findings, b.warning(RuleDropsDefaults, k, "", message))
		}
	}
	return findings
}

// ignoredSettings reports what is asked and will not be in the probe. actual is nil if the container gets no such probe.
func (b *Binding) ignoredSettings(k engine.Kind, asked *engine.Written, actual *engine.Resolved) (findings []model.Finding) {
	add := func(path, format string, args ...any) {
		findings = append(findings, b.warning(RuleSettingIgnored, k, path, fmt.Sprintf(format, args...)))
	}
	if actual == nil {
		add("", "%s gives this container no %s probe, and ignores the settings for one", b.Operator(), k)
		return findings
	}
	if asked.Actions != nil && !b.takes(k, engine.FieldHandler) {
		add(string(asked.Actions[0].Type), "%s takes timings only, and keeps its own handler", b.Operator())
	}
	for _, f := range engine.NumberFields() {
		value, set := asked.Get(f)
		effective, _ := actual.Value(f)
		switch {
		case set && !b.takes(k, f):
			add(string(f), "%s does not take %s", b.Operator(), f)
		case set && !b.uses(k, f, value) && effective != 0:
			add(string(f), "%s takes 0 as not set, so %s is %d", b.Operator(), f, effective)
		}
	}
	return findings
}

// droppedDefaults describes each number that a stanza changes by leaving it out. bare is the probe with no stanza.
func (b *Binding) droppedDefaults(asked *engine.Written, actual, bare *engine.Resolved) (dropped []string) {
	if !b.spec.Settings.Replaces || actual == nil || bare == nil {
		return nil
	}
	for _, f := range engine.NumberFields() {
		_, set := asked.Get(f)
		was, _ := bare.Value(f)
		now, _ := actual.Value(f)
		if !set && now != was {
			dropped = append(dropped, fmt.Sprintf("%s goes from %d to %d", f, was, now))
		}
	}
	return dropped
}

func (b *Binding) warning(rule string, k engine.Kind, path, message string) model.Finding {
	f := model.Finding{
		Rule:      rule,
		Severity:  engine.SeverityWarning,
		Message:   message,
		Container: b.expand(b.spec.Name),
		Probe:     k.String(),
		Field:     path,
	}
	f.Position, f.Excerpt = b.Quote(k, path, model.Key)
	return f
}

// withoutStanzas returns the probes that the operator would give if the resource had its parameters and no stanza.
func (b *Binding) withoutStanzas() [3]*engine.Resolved {
	spec := *b.spec
	spec.Paths = nil
	bare := Binding{Instance: b.Instance, spec: &spec}
	return bare.resolve(b.root()).Before
}

// adaptFinding adapts a general finding to a predicted probe, and reports whether to keep it.
func (b *Binding) adaptFinding(k engine.Kind, f *model.Finding) bool {
	asked := b.Asked(k)
	_, isWritten := b.place(k, f.Field)
	if asked == nil || (!isWritten && f.Severity != engine.SeverityError) {
		return false // it is the operator's own doing
	}
	// The API server takes the resource, unless the stanza breaks its schema. It is the workload that fails.
	f.Rejected = f.Rejected && !b.spec.Settings.Schemaless && b.isAboutGap(k, f)

	switch f.Rule {
	case "zero-is-default":
		field := engine.Field(f.Field)
		now, _ := b.resolve(b.root()).Before[k].Value(field)
		if own, known := b.withoutStanzas()[k].Value(field); known && own != now {
			f.Message += fmt.Sprintf(", and not into the %d of %s", own, b.Operator())
		}
	case "liveness-no-start-allowance":
		f.Hint = "raise its initialDelaySeconds or its failureThreshold"
	case string(engine.CodeMultipleHandlers):
		if len(asked.Actions) == 1 {
			b.explainSecondHandler(f)
		}
	}
	return true
}

// isAboutGap reports whether a finding is about a part of a stanza that has the wrong type, or an unknown key.
func (b *Binding) isAboutGap(k engine.Kind, f *model.Finding) bool {
	for _, s := range b.stanzas(b.root(), k) {
		for _, gap := range s.written.Gaps {
			if string(gap.Code) == f.Rule && gap.Path == f.Field {
				return true
			}
		}
	}
	return false
}

// explainSecondHandler rewords a finding about two handlers, of which only one is in the stanza.
func (b *Binding) explainSecondHandler(f *model.Finding) {
	switch b.spec.Settings.Handler {
	case HandlerNeedsNull:
		f.Message += "; " + b.Operator() + " keeps its own beside this one, so its Deployment is refused"
		f.Hint = "add $patch: replace and a null for the old handler, and apply it server-side, since client-side apply drops the null"
	case HandlerStacks:
		f.Hint = "this release of " + b.Operator() + " cannot swap a handler; use a ProbePolicy in the cluster"
	}
}
