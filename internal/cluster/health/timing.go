package health

import (
	"time"

	"github.com/probesmith/probesmith/probe/engine"
)

// lag is what the kubelet may add to the times of a schedule.
const lag = 2 * time.Second

func seconds(n int64) time.Duration { return time.Duration(n) * time.Second }

// Probes are a container's, by kind.
type Probes [3]*engine.Resolved

func (p Probes) schedule(k engine.Kind) (engine.Schedule, bool) {
	if p[k] == nil {
		return engine.Schedule{}, false
	}
	return p[k].Schedule()
}

// timeToStart returns the seconds that are always enough for a container to start. It is false if nothing limits them.
func (p Probes) timeToStart() (int64, bool) {
	s, limited := p.schedule(engine.Startup)
	if !limited {
		s, limited = p.schedule(engine.Liveness)
	}
	return s.SafeStart(), limited
}

// Watch is how long a probe needs to find fault with a ready container: first
// Delay, which counts from the start of the container, and then Window.
type Watch struct{ Delay, Window time.Duration }

// Watch returns that of one probe. It is zero if the probe is absent.
func (p Probes) Watch(k engine.Kind) Watch {
	s, present := p.schedule(k)
	if !present {
		return Watch{}
	}
	return Watch{Delay: seconds(s.Delay), Window: seconds(s.Verdict(engine.Hanging).Latest) + lag}
}

// And returns a watch that is long enough for both.
func (w Watch) And(other Watch) Watch {
	return Watch{Delay: max(w.Delay, other.Delay), Window: max(w.Window, other.Window)}
}

// shortestQuiet is the least time for which a container must run before its restarts count as over.
const shortestQuiet = 15 * time.Second

// quiet returns how long a container must run to show that its probes no longer kill it.
func (p Probes) quiet() time.Duration {
	liveness := p.Watch(engine.Liveness)
	return max(liveness.Delay+liveness.Window, shortestQuiet)
}

// TimeToReady returns how long a container may be unready after it starts, before that is a sign of trouble.
func (p Probes) TimeToReady(hasStarted bool) time.Duration {
	var allowed int64
	if s, present := p.schedule(engine.Readiness); present {
		allowed = max(s.Ready().Latest, s.Kill(engine.Failing).Latest)
	}
	// Once a startup probe has passed, what is left of its budget is no excuse.
	if toStart, limited := p.timeToStart(); limited && (p[engine.Startup] == nil || !hasStarted) {
		allowed = max(allowed, toStart)
	}
	return max(seconds(allowed)+lag, shortestQuiet)
}
