package convert

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/probesmith/probesmith/probe/engine"
)

// nearest offers the closest thing that the target can do about a field which it refuses, or returns "".
// a is the probe's handler, with its port as a number.
func (t target) nearest(p *engine.Resolved, a *engine.Action, f engine.Field, hasStartup bool) string {
	set := func(path string, value int64) string { return setFlag(p.Kind, path, value) }
	schedule, _ := p.Schedule()
	switch limit := t.Table.Defaults.Setting(p.Kind, f); {
	case f == engine.FieldHandler && !t.takesTCP(p.Kind):
		return fmt.Sprintf("the nearest is an HTTP endpoint that makes the same check: --set %s.httpGet.path=PATH", p.Kind)
	case f == engine.FieldHandler && a.Port != nil:
		return "the nearest is a TCP probe, which only shows that the port is open: " + set("tcpSocket.port", int64(a.Port.IntVal))
	case f == engine.FieldHandler:
		return fmt.Sprintf("the nearest is an HTTP endpoint that makes the same check, or --set %s.tcpSocket.port=PORT", p.Kind)
	case f == engine.FieldProtocol:
		return fmt.Sprintf("the nearest is HTTP/1.1: --set %s.httpGet.protocol=", p.Kind)
	case f == engine.FieldGracePeriod:
		return "the nearest is the grace period of the whole template; remove it from the probe"
	case limit.Max == 0 || isWithin(p, f, limit.Max):
		return ""
	case f == engine.FieldFailureThreshold:
		return t.fewerAttempts(p.Kind, schedule)
	case f == engine.FieldInitialDelay && p.Kind == engine.Liveness && !hasStartup:
		return "the nearest is a startup probe: " + set(string(f), 0) +
			" --set startup.strategy=AddIfMissing --set startup.from=liveness" +
			fmt.Sprintf(" --set startup.budgetSeconds=%d", schedule.SafeStart())
	case f == engine.FieldInitialDelay && p.Kind == engine.Startup:
		return "the nearest is more attempts: " + set(string(f), limit.Max) + " " + set("budgetSeconds", schedule.SafeStart())
	default:
		return "the nearest is " + set(string(f), limit.Max)
	}
}

func setFlag(k engine.Kind, path string, value int64) string {
	return fmt.Sprintf("--set %s.%s=%d", k, path, value)
}

// fewerAttempts offers a longer period in the place of a failure threshold that is above the target's limit.
func (t target) fewerAttempts(k engine.Kind, schedule engine.Schedule) string {
	period, tolerated := t.Table.Spread(k, schedule.Tolerance())
	setPeriod := setFlag(k, string(engine.FieldPeriod), period)
	setFailures := setFlag(k, string(engine.FieldFailureThreshold), engine.FailuresToSpan(tolerated, period))
	switch {
	case tolerated < schedule.Tolerance():
		return fmt.Sprintf("the nearest tolerates only %d s of failure: %s %s", tolerated, setPeriod, setFailures)
	case k == engine.Startup:
		// A budget alone would not do: it is worked out within the limits of the platform that the probe comes from.
		return "the nearest is fewer attempts, further apart: " + setPeriod + " " + setFlag(k, "budgetSeconds", schedule.SafeStart())
	}
	return "the nearest is fewer attempts, further apart: " + setPeriod + " " + setFailures
}

// takesTCP reports whether the target would run a plain TCP probe of a kind.
func (t target) takesTCP(k engine.Kind) bool {
	var c engine.Container
	c.Probes[k] = &engine.Written{Actions: []engine.Action{{Type: engine.HandlerTCPSocket, Port: new(intstr.FromInt32(80))}}}
	return engine.Resolve(t.Table, &c).After[k].Faults() == nil
}

// isWithin is true for a number that is refused for something other than its size.
func isWithin(p *engine.Resolved, f engine.Field, most int64) bool {
	value, _ := p.Value(f)
	return value <= most
}
