package tune

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/support/words"
	"github.com/probesmith/probesmith/probe/engine"
)

// Policy returns a ProbePolicy, as YAML.
func (a *Advisor) Policy() string {
	w := &policyWriter{Advisor: a}
	w.head()
	probes := engine.Resolve(a.Pod.Platform.Table(), &a.Container.Container).Before
	hasBudget := w.startup(cmp.Or(probes[engine.Startup], probes[engine.Liveness]))
	for _, k := range [...]engine.Kind{engine.Liveness, engine.Readiness} {
		m := a.worst[k]
		if m == nil {
			continue
		}
		timeout := a.timeout(k, m)
		settings := []setting{timeout, a.failures(probes[k], m)}
		if k == engine.Liveness {
			settings = append(settings, a.livenessDelay(probes[k], hasBudget)...)
		}
		w.text.WriteString("      " + k.Key() + ":\n")
		if !a.keepsOwnTimeout(probes[k], m) {
			w.settings("        ", a.period(k, probes[k].Written, timeout.value)...)
		}
		w.floors(settings...)
	}
	return w.text.String()
}

// policyWriter writes the YAML by hand, since each number has its reason in a comment.
type policyWriter struct {
	*Advisor
	text strings.Builder
}

func (w *policyWriter) head() {
	if w.live == nil {
		w.text.WriteString("# Measured by probesmith tune. Under a CPU limit in a cluster, the program may be slower than it was here.\n")
	} else {
		w.text.WriteString("# Measured by probesmith tune --live. Its own measurements include the round trip through the API server.\n")
	}
	w.text.WriteString("apiVersion: " + v1alpha1.APIVersion + "\nkind: " + v1alpha1.KindProbePolicy + "\nmetadata:\n")
	fmt.Fprintf(&w.text, "  name: %.253s\n", words.Slug("tuned-"+w.Pod.Name+"-"+w.Container.Name))
	if w.live != nil {
		fmt.Fprintf(&w.text, "  namespace: %q\n", w.Pod.Namespace)
	}
	w.text.WriteString("spec:\n")
	if w.Pod.Name != "" {
		fmt.Fprintf(&w.text, "  target:\n    kinds: [%q]\n    names: [%q]\n", w.Pod.Kind, policy.Literally(w.Pod.Name))
	}
	fmt.Fprintf(&w.text, "  containers:\n    - name: %q\n", cmp.Or(policy.Literally(w.Container.Name), "*"))
}

// startup writes a budget, and reports whether it could. guard is the probe that limits the start now, or nil.
func (w *policyWriter) startup(guard *engine.Resolved) bool {
	if guard == nil || !w.takesStartup() {
		return false
	}
	if _, known := guard.Schedule(); !known && !w.Tighten {
		w.text.WriteString("      # No startup budget: the current budget is unknown, so a new budget could be tighter.\n")
		return false
	}
	if w.worst[guard.Kind] == nil {
		return false
	}
	if w.runs == 0 && guard.Kind != engine.Startup {
		w.text.WriteString("      # No startup budget: no pod's status shows how long it took to start.\n")
		return false
	}
	w.text.WriteString("      startupProbe:\n")
	added := w.live.probeInCluster(engine.Startup)
	if guard.Kind != engine.Startup || (added.IsAdded && added.ChecksAlike(w.live.probeInCluster(engine.Liveness))) {
		// AddIfMissing keeps the handler of a startup probe that the workload gets later.
		w.text.WriteString("        strategy: AddIfMissing\n        from: livenessProbe\n")
	}
	timeout := w.timeout(engine.Startup, w.worst[guard.Kind])
	probe := engine.Written{Actions: guard.Actions}
	if guard.Kind == engine.Startup {
		probe = guard.Written
	}
	w.settings("        ", w.period(engine.Startup, probe, timeout.value)...)
	w.settings("        ", w.budget(guard))
	w.floors(timeout)
	return true
}

// floors writes settings as lower bounds, unless values may be tightened.
func (w *policyWriter) floors(settings ...setting) {
	if w.Tighten {
		w.settings("        ", settings...)
		return
	}
	w.text.WriteString("        atLeast:\n")
	w.settings("          ", settings...)
}

func (w *policyWriter) settings(indent string, settings ...setting) {
	for _, s := range settings {
		fmt.Fprintf(&w.text, "%s# %s\n", indent, s.comment)
		fmt.Fprintf(&w.text, "%s%s: %d\n", indent, s.key, s.value)
	}
}
