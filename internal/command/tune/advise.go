package tune

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/probesmith/probesmith/internal/model"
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
	// runs counts the starts that were timed.
	runs int
	// live is nil unless the container runs in a cluster. records may be nil even then.
	live    *Running
	records *Records
}

func (a *Advisor) recordOf(k engine.Kind) *Record {
	if a.records == nil {
		return &Record{}
	}
	return &a.records.ByKind[k]
}

// present returns a number of one of the container's probes, or zero.
func (a *Advisor) present(k engine.Kind, f engine.Field) int64 {
	value, _ := engine.Resolve(a.Pod.Platform.Table(), &a.Container.Container).Before[k].Value(f)
	return value
}

// leastFailures keeps one lost packet from counting as ill health.
const leastFailures = 3

// Add takes one run.
func (a *Advisor) Add(probes []*prober.Probe, measurements []Measurement) {
	a.runs++
	for i, m := range measurements {
		soFar := cmp.Or(a.worst[probes[i].Kind], &Measurement{})
		a.worst[probes[i].Kind] = &Measurement{
			Start:   max(soFar.Start, m.Start),
			Answers: append(soFar.Answers, m.Answers...),
			Outage:  max(soFar.Outage, m.Outage),
		}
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
	// The policy that has set it may be the one that this one will replace.
	if a.live.probeInCluster(k).SetBy[f] != "" && a.present(k, f) > value && !a.Tighten {
		comment += fmt.Sprintf("; that gives %d, but a policy's higher value is kept", value)
		value = a.present(k, f)
	}
	if limit := a.Pod.Platform.Table().Defaults.Setting(k, f).Max; limit != 0 && value > limit {
		comment += fmt.Sprintf("; that gives %d, which is above the platform's limit", value)
		value = limit
	}
	return setting{string(f), value, comment}
}

func (a *Advisor) timeout(k engine.Kind, m *Measurement) setting {
	var slowest time.Duration
	var reason string
	if len(m.Answers) > 0 {
		slowest = slices.Max(m.Answers.Times())
		reason = fmt.Sprintf("the slowest of %d answers took %s; ", len(m.Answers), measured(slowest))
	}
	if record := a.recordOf(k); record.Timed() > 0 {
		bound := record.slowest(time.Duration(a.present(k, engine.FieldTimeout)) * time.Second)
		slowest = max(slowest, bound)
		reason += fmt.Sprintf("%s has %d answers within %s, and %d failures; ",
			a.records.Source, record.Timed(), measured(bound), record.Failed)
	}
	reason += fmt.Sprintf("margin %gx", a.LatencyMargin)
	return a.number(k, engine.FieldTimeout, max(withMargin(slowest, a.LatencyMargin), 1), reason)
}

func (a *Advisor) failures(p *engine.Resolved, m *Measurement) setting {
	if a.live != nil {
		reason := fmt.Sprintf("%d of %d attempts failed, and --live cannot time an outage; margin %d failures",
			m.Failed, m.Failed+len(m.Answers), leastFailures-1)
		return a.number(p.Kind, engine.FieldFailureThreshold, leastFailures, reason)
	}
	if m.Outage == 0 {
		reason := fmt.Sprintf("none of %d attempts failed once it was up; margin %d failures", len(m.Answers), leastFailures-1)
		return a.number(p.Kind, engine.FieldFailureThreshold, leastFailures, reason)
	}
	period, _ := p.Value(engine.FieldPeriod)
	failures := engine.FailuresToSpan(withMargin(m.Outage, a.StartMargin), max(period, 1)) + leastFailures - 1
	reason := fmt.Sprintf("it failed for %s once it was up; margin %gx, and %d failures more",
		measured(m.Outage), a.StartMargin, leastFailures-1)
	return a.number(p.Kind, engine.FieldFailureThreshold, failures, reason)
}

// budget is for the probe that limits the start now, which has been measured.
func (a *Advisor) budget(guard *engine.Resolved) setting {
	start := a.worst[guard.Kind].Start
	s := setting{
		key:     "budgetSeconds",
		value:   withMargin(start, a.StartMargin),
		comment: fmt.Sprintf("the slowest of %s took %s; margin %gx", words.Count(a.runs, "start"), measured(start), a.StartMargin),
	}
	schedule, _ := guard.Schedule()
	now := schedule.SafeStart()
	if a.runs == 0 {
		return setting{key: s.key, value: max(now, 1), comment: "no start is on record, so the current budget is kept"}
	}
	if guard.Kind != engine.Startup {
		now = max(now, a.Pod.Platform.Timing().ImplicitStartSeconds)
	}
	if now > s.value && !a.Tighten {
		s.comment += fmt.Sprintf(" gives %d s, but the current, higher budget is kept", s.value)
		s.value = now
	}
	return s
}

// livenessDelay returns one setting or none. hasBudget says that the policy gives the container a startup budget.
func (a *Advisor) livenessDelay(liveness *engine.Resolved, hasBudget bool) []setting {
	start := a.worst[engine.Liveness].Start
	if !a.takesStartup() && a.runs > 0 {
		reason := fmt.Sprintf("it first passed at %s, and the platform has no startup probe; margin %gx", measured(start), a.StartMargin)
		return []setting{a.number(engine.Liveness, engine.FieldInitialDelay, withMargin(start, a.StartMargin), reason)}
	}
	// A startup probe that passes early does not shield liveness.
	if startup := a.worst[engine.Startup]; startup != nil && start > startup.Start+time.Second {
		reason := fmt.Sprintf("it first passed at %s, well after the startup probe; margin %gx", measured(start), a.StartMargin)
		return []setting{a.number(engine.Liveness, engine.FieldInitialDelay, withMargin(start, a.StartMargin), reason)}
	}
	if delay, _ := liveness.Value(engine.FieldInitialDelay); a.Tighten && hasBudget && delay > 1 {
		return []setting{{key: string(engine.FieldInitialDelay), value: 1, comment: "the startup probe now covers the start"}}
	}
	return nil
}
