package operator

import (
	"fmt"
	"slices"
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
	actual, bare := b.resolve(b.root()).Before, b.bare()
	for _, k := range engine.Kinds() {
		add := func(rule, path, format string, args ...any) {
			f := model.Finding{Rule: rule, Severity: engine.SeverityWarning, Message: fmt.Sprintf(format, args...), Container: b.expand(b.spec.Name), Probe: k.String(), Field: path}
			f.Position, f.Excerpt = b.Quote(k, path, model.Key)
			findings = append(findings, f)
		}
		asked := b.Asked(k)
		if asked == nil {
			continue
		}
		if actual[k] == nil {
			add(RuleSettingIgnored, "", "%s gives this container no %s probe, and ignores the settings for one", b.Operator(), k)
			continue
		}
		if asked.Actions != nil && !b.takes(k, engine.FieldHandler) {
			add(RuleSettingIgnored, string(asked.Actions[0].Type), "%s takes timings only, and keeps its own handler", b.Operator())
		}
		var dropped []string
		for _, f := range engine.NumberFields() {
			now, _ := actual[k].Value(f)
			was, _ := bare[k].Value(f)
			switch value, set := asked.Get(f); {
			case set && !b.takes(k, f):
				add(RuleSettingIgnored, string(f), "%s does not take %s", b.Operator(), f)
			case set && !b.heeds(k, f, value) && now != 0:
				add(RuleSettingIgnored, string(f), "%s takes 0 as not set, so %s is %d", b.Operator(), f, now)
			case !set && b.spec.Settings.Replaces && bare[k] != nil && now != was:
				dropped = append(dropped, fmt.Sprintf("%s goes from %d to %d", f, was, now))
			}
		}
		if dropped != nil {
			add(RuleDropsDefaults, "", "a stanza replaces the defaults of %s whole, so %s", b.Operator(), strings.Join(dropped, ", "))
		}
	}
	return findings
}

// bare returns the probes that the operator would give with no stanza, and the resource's parameters.
func (b *Binding) bare() [3]*engine.Resolved {
	spec := *b.spec
	spec.Paths = nil
	return (&Binding{Instance: b.Instance, spec: &spec}).resolve(b.root()).Before
}

// adaptFinding adapts a general finding to a predicted probe, and reports whether to keep it.
func (b *Binding) adaptFinding(k engine.Kind, f *model.Finding) bool {
	asked := b.Asked(k)
	if _, written := b.place(k, f.Field); asked == nil || (!written && f.Severity != engine.SeverityError) {
		return false // it is the operator's own doing
	}
	// The API server takes the resource, unless the stanza breaks its schema. It is the workload that fails.
	breaksSchema := false
	for _, s := range b.stanzas(b.root(), k) {
		breaksSchema = breaksSchema || slices.ContainsFunc(s.written.Gaps, func(g engine.Gap) bool { return g.Message == f.Message })
	}
	f.Rejected = f.Rejected && breaksSchema && !b.spec.Settings.Schemaless

	switch mode := b.spec.Settings.Handler; f.Rule {
	case "zero-is-default":
		now, _ := b.resolve(b.root()).Before[k].Value(engine.Field(f.Field))
		if own, known := b.bare()[k].Value(engine.Field(f.Field)); known && own != now {
			f.Message += fmt.Sprintf(", and not into the %d of %s", own, b.Operator())
		}
	case "liveness-no-start-allowance":
		f.Hint = "raise its initialDelaySeconds or its failureThreshold"
	case string(engine.CodeMultipleHandlers):
		if mode == HandlerNeedsNull && len(asked.Actions) == 1 {
			f.Message += "; " + b.Operator() + " keeps its own beside this one, so its Deployment is refused"
			f.Hint = "add $patch: replace and a null for the old handler, and apply it server-side, since client-side apply drops the null"
		} else if mode == HandlerStacks && len(asked.Actions) == 1 {
			f.Hint = "this release of " + b.Operator() + " cannot swap a handler; use a ProbePolicy in the cluster"
		}
	}
	return true
}
