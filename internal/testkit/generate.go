package testkit

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"pgregory.net/rapid"

	"github.com/probesmith/probesmith/probe"
)

// OneOf draws one of the values.
func OneOf[T any](t *rapid.T, label string, values ...T) T {
	return rapid.SampledFrom(values).Draw(t, label)
}

// Sometimes is true about one time in n.
func Sometimes(t *rapid.T, n int) bool { return rapid.IntRange(1, n).Draw(t, "dice") == n }

func maybe[T any](t *rapid.T, label string, values ...T) *T {
	if !Sometimes(t, 3) {
		return nil
	}
	return new(OneOf(t, label, values...))
}

// Ports are those of every generated container.
var Ports = []corev1.ContainerPort{{Name: "http", ContainerPort: 8080}, {Name: "rpc", ContainerPort: 7233}}

// awkward strings need quotes, or are easily taken for something else.
var awkward = []string{"ok", "yes", "5", "1e3", "null", "~", "a: b", "# c", "x #y", "[z]", "{a,b}", "*s", "it's", `"q"`, "-", "-c", "é世界😀", "a\nb\n", " lead", "\u2028", "1:20", "<<", "?", "a?b=c", "\\"}

// Action draws a handler of one type. A partial one may lack its port or its command.
func Action(t *rapid.T, kind probe.HandlerType, partial bool) probe.Action {
	a := probe.Action{Type: kind}
	complete := !partial || rapid.Bool().Draw(t, "complete")
	switch {
	case !complete:
	case kind == probe.HandlerExec:
		a.Command = append([]string{"check"}, rapid.SliceOfN(rapid.SampledFrom(awkward), 0, 3).Draw(t, "arguments")...)
	case kind == probe.HandlerGRPC:
		a.Port = new(intstr.FromInt32(OneOf[int32](t, "port", 7233, 9000)))
	default:
		a.Port = new(OneOf(t, "port", intstr.FromInt32(80), intstr.FromString("http"), intstr.FromString("rpc")))
	}
	switch kind {
	case probe.HandlerHTTPGet:
		a.Path, a.Scheme = maybe(t, "path", "/", "/healthz", "/a?b=c#d", ""), maybe(t, "scheme", "HTTP", "HTTPS", "")
		if Sometimes(t, 4) {
			a.Headers = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) corev1.HTTPHeader {
				return corev1.HTTPHeader{Name: OneOf(t, "name", "Host", "X-On"), Value: OneOf(t, "value", "on", "1", "a, b", "")}
			}), 0, 2).Draw(t, "headers")
		}
	case probe.HandlerGRPC:
		a.Service = maybe(t, "service", "a.b.C", "1", "")
	}
	return a
}

// HandlerType draws a type of handler.
func HandlerType(t *rapid.T) probe.HandlerType {
	types := probe.HandlerTypes()
	return OneOf(t, "handler", types[:]...)
}

// Timing draws numbers that are valid for a probe of kind k.
func Timing(t *rapid.T, k probe.Kind) probe.Timing {
	timing := probe.Timing{
		InitialDelaySeconds: maybe[int32](t, "delay", 0, 1, 30),
		PeriodSeconds:       maybe[int32](t, "period", 1, 7, 10),
		TimeoutSeconds:      maybe[int32](t, "timeout", 1, 3, 20),
		SuccessThreshold:    maybe[int32](t, "successes", 1),
		FailureThreshold:    maybe[int32](t, "failures", 1, 3, 60),
	}
	if k == probe.Readiness {
		timing.SuccessThreshold = maybe[int32](t, "successes", 1, 2)
	} else if Sometimes(t, 3) {
		timing.TerminationGracePeriodSeconds = maybe[int64](t, "grace", 1, 60)
	}
	return timing
}

// Container draws a container whose probes are valid.
func Container(t *rapid.T) *probe.Container {
	c := &probe.Container{Name: "app", Ports: Ports}
	for _, k := range probe.Kinds() {
		if !Sometimes(t, 3) {
			c.Probes[k] = &probe.Written{Timing: Timing(t, k), Actions: []probe.Action{Action(t, HandlerType(t), false)}}
		}
	}
	return c
}

// Rule draws a rule that passes validation. A conditional one may use ifHandler or AddIfMissing.
func Rule(t *rapid.T, k probe.Kind, conditional bool) probe.Rule {
	strategies := []probe.Strategy{"", "", "", probe.Merge, probe.Replace, probe.Remove}
	if conditional {
		strategies = append(strategies, probe.AddIfMissing)
	}
	bounds := func(t *rapid.T) *probe.Bounds {
		if !Sometimes(t, 4) {
			return nil
		}
		b := Timing(t, k)
		return &probe.Bounds{InitialDelaySeconds: b.InitialDelaySeconds, PeriodSeconds: b.PeriodSeconds, TimeoutSeconds: b.TimeoutSeconds, FailureThreshold: b.FailureThreshold}
	}
	return rapid.Custom(func(t *rapid.T) probe.Rule {
		rule := probe.Rule{Override: probe.Override{Strategy: OneOf(t, "strategy", strategies...)}}
		if conditional && Sometimes(t, 4) {
			rule.IfHandler = HandlerType(t)
		}
		if rule.Strategy != probe.Remove {
			rule.Timing, rule.AtLeast, rule.AtMost = Timing(t, k), bounds(t), bounds(t)
			if rule.FailureThreshold == nil {
				rule.BudgetSeconds = maybe[int32](t, "budget", 1, 45, 300)
			}
			switch OneOf(t, "sets", "numbers", "handler", "handler", "from") {
			case "handler":
				rule.Handler = probe.HandlerOf(Action(t, HandlerType(t), true))
			case "from":
				rule.From = ((k + OneOf[probe.Kind](t, "source", 1, 2)) % 3).Key()
			}
		}
		if rule.Validate(k) != nil {
			// Half a rule is better than none: rapid gives up after a few discards.
			rule = probe.Rule{Override: probe.Override{Timing: Timing(t, k)}}
		}
		return rule
	}).Draw(t, "rule")
}

// Steps draws up to five steps.
func Steps(t *rapid.T, conditional bool) []*probe.Step {
	var steps []*probe.Step
	for range rapid.IntRange(1, 5).Draw(t, "steps") {
		k := OneOf(t, "kind", probe.Liveness, probe.Readiness, probe.Startup)
		steps = append(steps, &probe.Step{Kind: k, Rule: Rule(t, k, conditional), Pattern: rapid.Bool().Draw(t, "pattern"), Layer: probe.LayerPolicy})
	}
	return steps
}
