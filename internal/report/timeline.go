package report

import "github.com/probesmith/probesmith/probe/engine"

// timeline is what happens to a container that starts and never turns healthy.
type timeline struct {
	seconds int64
	lanes   []lane
}

// lane is one probe's part. It waits, then probes from waits on, and may kill from kills to ends.
type lane struct {
	kind               engine.Kind
	held               bool
	waits, kills, ends int64
	outcome            string
}

// timeline has no lanes if some timings are unknown, or if the container may have other probes too.
func (p *Pod) timeline(c *Container) timeline {
	var t timeline
	if p.PartBecause != "" {
		return t
	}
	held := false
	for i := range c.Probes {
		p := &c.Probes[i]
		if p.Schedule == nil {
			return timeline{}
		}
		l := lane{kind: p.Kind, held: held, waits: p.Schedule.FirstAttempt().Earliest}
		switch kill := p.Schedule.Kill(engine.Failing); {
		case held:
			l.outcome = "held back"
		case p.Kind == engine.Readiness:
			l.outcome = "never ready"
			if t.seconds == 0 {
				t.seconds = kill.Latest
			}
		default:
			l.kills, l.ends, l.outcome = kill.Earliest, kill.Latest, "kills at "+FormatWindow(kill)
			t.seconds, held = kill.Latest, p.Kind == engine.Startup
		}
		t.lanes = append(t.lanes, l)
	}
	for i := range t.lanes {
		if l := &t.lanes[i]; l.ends == 0 {
			l.waits, l.kills, l.ends = min(l.waits, t.seconds), t.seconds, t.seconds
		}
	}
	return t
}

// scale converts seconds to a share of size, rounding down.
func (t *timeline) scale(seconds int64, size int) int {
	return int(float64(seconds) / float64(max(t.seconds, 1)) * float64(size))
}
