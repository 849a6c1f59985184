package report

import "github.com/probesmith/probesmith/probe/engine"

// timeline is what happens to a container that starts and never turns healthy.
type timeline struct {
	seconds int64
	lanes   []lane
}

// lane is one probe's row in a timeline. Its times are seconds from the start of the container.
type lane struct {
	kind engine.Kind
	// held says that the startup probe keeps this probe from ever running.
	held bool
	// The probe waits until firstAttempt, and then fails. It may kill from killStart until end.
	firstAttempt, killStart, end int64
	outcome                      string
}

// timeline has no lanes if some timings are unknown, or if the container may have other probes too.
func (p *Pod) timeline(c *Container) timeline {
	var t timeline
	if p.PartBecause != "" {
		return t
	}
	held := false
	for i := range c.Probes {
		probe := &c.Probes[i]
		if probe.Schedule == nil {
			return timeline{}
		}
		l := lane{kind: probe.Kind, held: held, firstAttempt: probe.Schedule.FirstAttempt().Earliest}
		switch kill := probe.Schedule.Kill(engine.Failing); {
		case held:
			l.outcome = "held back"
		case probe.Kind == engine.Readiness:
			l.outcome = "never ready"
			if t.seconds == 0 {
				t.seconds = kill.Latest
			}
		default:
			l.killStart = kill.Earliest
			l.end = kill.Latest
			l.outcome = "kills at " + FormatWindow(kill)
			t.seconds = kill.Latest
			held = probe.Kind == engine.Startup
		}
		t.lanes = append(t.lanes, l)
	}
	// A lane that never kills runs to the end of the timeline.
	for i := range t.lanes {
		if l := &t.lanes[i]; l.end == 0 {
			l.firstAttempt = min(l.firstAttempt, t.seconds)
			l.killStart = t.seconds
			l.end = t.seconds
		}
	}
	return t
}

// scale converts seconds to a share of size, rounding down.
func (t *timeline) scale(seconds int64, size int) int {
	return int(float64(seconds) / float64(max(t.seconds, 1)) * float64(size))
}
