package testkit

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"pgregory.net/rapid"

	"github.com/probesmith/probesmith/probe/engine"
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
var awkward = []string{
	"ok", "yes", "5", "1e3", "null", "~", "a: b", "# c", "x #y", "[z]", "{a,b}", "*s", "it's", `"q"`,
	"-", "-c", "é世界😀", "a\nb\n", " lead", "\u2028", "1:20", "<<", "?", "a?b=c", "\\",
}

// Action draws a handler of one type. A partial one may lack its port or its command.
func Action(t *rapid.T, kind engine.HandlerType, partial bool) engine.Action {
	a := engine.Action{Type: kind}
	complete := !partial || rapid.Bool().Draw(t, "complete")
	switch {
	case !complete:
	case kind == engine.HandlerExec:
		a.Command = append([]string{"check"}, rapid.SliceOfN(rapid.SampledFrom(awkward), 0, 3).Draw(t, "arguments")...)
	case kind == engine.HandlerGRPC:
		a.Port = new(intstr.FromInt32(OneOf[int32](t, "port", 7233, 9000)))
	default:
		a.Port = new(OneOf(t, "port", intstr.FromInt32(80), intstr.FromString("http"), intstr.FromString("rpc")))
	}
	switch kind {
	case engine.HandlerHTTPGet:
		a.Path = maybe(t, "path", "/", "/healthz", "/a?b=c#d", "")
		a.Scheme = maybe(t, "scheme", "HTTP", "HTTPS", "")
		if Sometimes(t, 4) {
			a.Headers = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) corev1.HTTPHeader {
				return corev1.HTTPHeader{Name: OneOf(t, "name", "Host", "X-On"), Value: OneOf(t, "value", "on", "1", "a, b", "")}
			}), 0, 2).Draw(t, "headers")
		}
	case engine.HandlerGRPC:
		a.Service = maybe(t, "service", "a.b.C", "1", "")
	}
	return a
}

// HandlerType draws a type of handler.
func HandlerType(t *rapid.T) engine.HandlerType {
	types := engine.HandlerTypes()
	return OneOf(t, "handler", types[:]...)
}

// Timing draws numbers that are valid for a probe of kind k.
func Timing(t *rapid.T, k engine.Kind) engine.Timing {
	timing := engine.Timing{
		InitialDelaySeconds: maybe[int32](t, "delay", 0, 1, 30),
		PeriodSeconds:       maybe[int32](t, "period", 1, 7, 10),
		TimeoutSeconds:      maybe[int32](t, "timeout", 1, 3, 20),
		SuccessThreshold:    maybe[int32](t, "successes", 1),
		FailureThreshold:    maybe[int32](t, "failures", 1, 3, 60),
	}
	if k == engine.Readiness {
		timing.SuccessThreshold = maybe[int32](t, "successes", 1, 2)
	} else if Sometimes(t, 3) {
		timing.TerminationGracePeriodSeconds = maybe[int64](t, "grace", 1, 60)
	}
	return timing
}

// Container draws a container whose probes are valid.
func Container(t *rapid.T) *engine.Container {
	c := &engine.Container{Name: "app", Ports: Ports}
	for _, k := range engine.Kinds() {
		if !Sometimes(t, 3) {
			c.Probes[k] = &engine.Written{Timing: Timing(t, k), Actions: []engine.Action{Action(t, HandlerType(t), false)}}
		}
	}
	return c
}

// Rule draws a rule that passes validation. A conditional one may use ifHandler or AddIfMissing.
func Rule(t *rapid.T, k engine.Kind, conditional bool) engine.Rule {
	strategies := []engine.Strategy{"", "", "", engine.Merge, engine.Replace, engine.Remove}
	if conditional {
		strategies = append(strategies, engine.AddIfMissing)
	}
	bounds := func(t *rapid.T) *engine.Bounds {
		if !Sometimes(t, 4) {
			return nil
		}
		b := Timing(t, k)
		return &engine.Bounds{
			InitialDelaySeconds: b.InitialDelaySeconds,
			PeriodSeconds:       b.PeriodSeconds,
			TimeoutSeconds:      b.TimeoutSeconds,
			FailureThreshold:    b.FailureThreshold,
		}
	}
	return rapid.Custom(func(t *rapid.T) engine.Rule {
		rule := engine.Rule{Override: engine.Override{Strategy: OneOf(t, "strategy", strategies...)}}
		if conditional && Sometimes(t, 4) {
			rule.IfHandler = HandlerType(t)
		}
		if rule.Strategy != engine.Remove {
			rule.Timing = Timing(t, k)
			rule.AtLeast = bounds(t)
			rule.AtMost = bounds(t)
			if rule.FailureThreshold == nil {
				rule.BudgetSeconds = maybe[int32](t, "budget", 1, 45, 300)
			}
			switch OneOf(t, "sets", "numbers", "handler", "handler", "from") {
			case "handler":
				rule.Handler = engine.HandlerOf(Action(t, HandlerType(t), true))
			case "from":
				rule.From = ((k + OneOf[engine.Kind](t, "source", 1, 2)) % 3).Key()
			}
		}
		if rule.Validate(k) != nil {
			// Half a rule is better than none: rapid gives up after a few discards.
			rule = engine.Rule{Override: engine.Override{Timing: Timing(t, k)}}
		}
		return rule
	}).Draw(t, "rule")
}

// Steps draws up to five steps.
func Steps(t *rapid.T, conditional bool) []*engine.Step {
	var steps []*engine.Step
	for range rapid.IntRange(1, 5).Draw(t, "steps") {
		k := OneOf(t, "kind", engine.Liveness, engine.Readiness, engine.Startup)
		steps = append(steps, &engine.Step{
			Kind:    k,
			Rule:    Rule(t, k, conditional),
			Pattern: rapid.Bool().Draw(t, "pattern"),
			Layer:   engine.LayerPolicy,
		})
	}
	return steps
}
