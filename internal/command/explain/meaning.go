package explain

import (
	"strconv"

	"github.com/probesmith/probesmith/internal/cluster/mesh"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/probe/engine"
)

func seconds(n int64) string { return strconv.FormatInt(n, 10) + " s" }

// either gives a time for attempts that fail at once, and for those that hang if that is another.
func either(when func(engine.Failure) engine.Window) string {
	failing, hanging := when(engine.Failing), when(engine.Hanging)
	if failing == hanging {
		return report.FormatWindow(failing)
	}
	return report.FormatWindow(failing) + " (" + report.FormatWindow(hanging) + " if it hangs)"
}

// inMesh says what a probe does that a mesh's proxy answers, or returns nil for any other probe.
func (e *explainer) inMesh(p *engine.Resolved) []string {
	interceptor := mesh.AnswersProbe(e.pod, e.container, p)
	if interceptor == nil {
		return nil
	}
	consequences := [...]string{
		engine.Liveness:  "So it never restarts the container.",
		engine.Readiness: "So the container counts as ready as long as the proxy runs.",
		engine.Startup:   "So it gives no time to start, and does not hold back the other probes.",
	}
	return []string{
		"Always passes: " + interceptor.Name + "'s proxy accepts the connection, whether or not the program listens.",
		consequences[p.Kind],
	}
}

// meaning says what a probe does, in seconds.
func (e *explainer) meaning(p *engine.Resolved, s *engine.Schedule) []string {
	if s == nil {
		return []string{"A timing is unknown or invalid, so no times can be given."}
	}
	timing := e.pod.Platform.Timing()
	hasStartup := e.probes[engine.Startup] != nil && e.inMesh(e.probes[engine.Startup]) == nil
	mayHaveStartup := hasStartup || p.IsPart() // the rest of a part may have a startup probe
	sentences := make([]string, 0, 4)
	if hasStartup && p.Kind != engine.Startup {
		sentence := "Waits for the startup probe to pass."
		if s.Delay > 0 {
			sentence += " Its delay counts from the container's start, not from then."
		}
		sentences = append(sentences, sentence)
	}

	if p.Kind == engine.Readiness {
		if !mayHaveStartup {
			sentences = append(sentences, "Healthy from the start: ready at "+report.FormatWindow(s.Ready())+".")
		}
		return append(sentences,
			"Turns unhealthy: "+timing.LosesTraffic+" after "+either(s.Verdict)+".",
			"Recovers: "+timing.RegainsTraffic+" after "+report.FormatWindow(s.Recovery())+".")
	}

	if p.Kind == engine.Startup || !mayHaveStartup {
		sentences = append(sentences,
			"May safely take "+seconds(s.SafeStart())+" to start.",
			"Never turns healthy: killed at "+either(s.Kill)+".")
	}
	if p.Kind == engine.Liveness {
		sentences = append(sentences, "Turns unhealthy: killed after "+either(s.Verdict)+".")
	} else if e.probes[engine.Liveness] != nil || e.probes[engine.Readiness] != nil {
		sentences = append(sentences, "Holds back the other probes until it passes, and then never runs again.")
	}
	grace, known := p.Value(engine.FieldGracePeriod)
	if !known && !p.Unknown(engine.FieldGracePeriod) && e.pod.GraceSeconds != nil {
		grace, known = *e.pod.GraceSeconds, true
	}
	if known && timing.Kill != nil {
		sentences = append(sentences, "A kill is SIGTERM, and SIGKILL "+seconds(max(grace, timing.Kill.LeastGraceSeconds))+" later.")
	}
	return sentences
}
