package tune

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/azure"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/prober"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/support/words"
	"github.com/probesmith/probesmith/probe/engine"
)

// Advisor turns measurements into a policy for one container.
type Advisor struct {
	Pod       *model.Pod
	Container *model.Container
	// StartMargin multiplies the time to start and an outage, and LatencyMargin the slowest answer.
	StartMargin, LatencyMargin float64
	// Tighten lets a value be lower than it is now.
	Tighten bool

	// worst holds the worst of all runs, for each probe that was measured.
	worst [3]*Measurement
	runs  int
}

// leastFailures keeps one lost packet from counting as ill health.
const leastFailures = 3

// Add takes one run.
func (a *Advisor) Add(probes []*prober.Probe, measurements []Measurement) {
	a.runs++
	for i, m := range measurements {
		so := cmp.Or(a.worst[probes[i].Kind], &Measurement{})
		a.worst[probes[i].Kind] = &Measurement{max(so.Start, m.Start), append(so.Answers, m.Answers...), max(so.Outage, m.Outage)}
	}
}

// setting is one line of the policy, and the reason for it.
type setting struct {
	key     string
	value   int64
	comment string
}

func withMargin(measured time.Duration, margin float64) int64 {
	return int64(min(math.Ceil(measured.Seconds()*margin), math.MaxInt32))
}

func measured(d time.Duration) string { return report.FormatSeconds(d.Seconds()) }

// number keeps a value within the platform's limit.
func (a *Advisor) number(k engine.Kind, f engine.Field, value int64, comment string) setting {
	if limit := cmp.Or(a.Pod.Platform, engine.Kubernetes()).Defaults.Setting(k, f).Max; limit != 0 && value > limit {
		value, comment = limit, comment+fmt.Sprintf("; that is %d, above the platform's limit", value)
	}
	return setting{string(f), value, comment}
}

func (a *Advisor) timeout(k engine.Kind, m *Measurement) setting {
	slowest := slices.Max(m.Answers.Times())
	return a.number(k, engine.FieldTimeout, max(withMargin(slowest, a.LatencyMargin), 1), fmt.Sprintf("the slowest of %d answers took %s; margin %gx", len(m.Answers), measured(slowest), a.LatencyMargin))
}

func (a *Advisor) failures(p *engine.Resolved, m *Measurement) setting {
	if m.Outage == 0 {
		return a.number(p.Kind, engine.FieldFailureThreshold, leastFailures, fmt.Sprintf("none of %d attempts failed once it was up; margin %d failures", len(m.Answers), leastFailures-1))
	}
	period, _ := p.Value(engine.FieldPeriod)
	period = max(period, 1)
	return a.number(p.Kind, engine.FieldFailureThreshold, leastFailures+(withMargin(m.Outage, a.StartMargin)+period-1)/period,
		fmt.Sprintf("it failed for %s once it was up; margin %gx, and %d failures more", measured(m.Outage), a.StartMargin, leastFailures-1))
}

// budget is for the probe that limits the start now, which has been measured.
func (a *Advisor) budget(guard *engine.Resolved) setting {
	start := a.worst[guard.Kind].Start
	s := setting{"budgetSeconds", withMargin(start, a.StartMargin), fmt.Sprintf("the slowest of %s took %s; margin %gx", words.Count(a.runs, "start"), measured(start), a.StartMargin)}
	schedule, _ := guard.Schedule()
	now := schedule.SafeStart()
	if a.Pod.Platform != nil && guard.Kind != engine.Startup {
		now = max(now, azure.ImplicitStartSeconds)
	}
	if now > s.value && !a.Tighten {
		s.value, s.comment = now, s.comment+fmt.Sprintf(" needs %d s, and it keeps what it has", s.value)
	}
	return s
}

// Policy returns a ProbePolicy, as YAML.
func (a *Advisor) Policy() string {
	var text strings.Builder
	text.WriteString("# Measured by probesmith tune. Under a CPU limit in a cluster, the program may be slower than it was here.\n")
	text.WriteString("apiVersion: " + v1alpha1.APIVersion + "\nkind: " + v1alpha1.KindProbePolicy + "\nmetadata:\n")
	fmt.Fprintf(&text, "  name: %.253s\nspec:\n", words.Slug("tuned-"+a.Pod.Name+"-"+a.Container.Name))
	if a.Pod.Name != "" {
		fmt.Fprintf(&text, "  target:\n    kinds: [%q]\n    names: [%q]\n", a.Pod.Kind, policy.Literally(a.Pod.Name))
	}
	fmt.Fprintf(&text, "  containers:\n    - name: %q\n", policy.Literally(a.Container.Name))
	write := func(indent string, settings ...setting) {
		for _, s := range settings {
			fmt.Fprintf(&text, "        %s# %s\n        %[1]s%[3]s: %d\n", indent, s.comment, s.key, s.value)
		}
	}
	bounded := func(settings ...setting) {
		if a.Tighten {
			write("", settings...)
			return
		}
		text.WriteString("        atLeast:\n")
		write("  ", settings...)
	}

	probes := engine.Resolve(a.Pod.Platform, &a.Container.Container).Before
	guard := cmp.Or(probes[engine.Startup], probes[engine.Liveness])
	_, known := guard.Schedule()
	budgeted := guard != nil && a.worst[guard.Kind] != nil && (known || a.Tighten)
	if guard != nil && !known && !a.Tighten {
		text.WriteString("      # No startup budget: today's is unknown, so a new one could be tighter.\n")
	}
	if budgeted {
		text.WriteString("      startupProbe:\n")
		if guard.Kind != engine.Startup {
			// AddIfMissing keeps the handler of a startup probe that the workload gets later.
			text.WriteString("        strategy: AddIfMissing\n        from: livenessProbe\n")
		}
		write("", a.budget(guard))
		bounded(a.timeout(engine.Startup, a.worst[guard.Kind]))
	}
	for _, k := range [...]engine.Kind{engine.Liveness, engine.Readiness} {
		m := a.worst[k]
		if m == nil {
			continue
		}
		settings := []setting{a.timeout(k, m), a.failures(probes[k], m)}
		// A startup probe that passes early does not shield liveness.
		if early := a.worst[engine.Startup]; k == engine.Liveness && early != nil && m.Start > early.Start+time.Second {
			settings = append(settings, a.number(k, engine.FieldInitialDelay, withMargin(m.Start, a.StartMargin),
				fmt.Sprintf("it first passed at %s, well after the startup probe; margin %gx", measured(m.Start), a.StartMargin)))
		} else if delay, _ := probes[k].Value(engine.FieldInitialDelay); k == engine.Liveness && a.Tighten && budgeted && delay > 1 {
			settings = append(settings, setting{string(engine.FieldInitialDelay), 1, "the startup probe now covers the start"})
		}
		text.WriteString("      " + k.Key() + ":\n")
		bounded(settings...)
	}
	return text.String()
}
