package report

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/words"
	"github.com/probesmith/probesmith/probe/engine"
)

// row is one line of the overview: a probe, or a container that has none.
type row struct {
	pod *Pod
	// podIndex is the pod's place in the explanation.
	podIndex  int
	container *Container
	// probe is nil for a container with no probe.
	probe *Probe
	// findings has the gravest first, and counts tallies them.
	findings []*model.Finding
	counts   model.Counts
}

// rows returns the overview, riskiest first.
func (e *Explanation) rows() (rows []*row) {
	for i, pod := range e.Pods {
		rows = append(rows, rowsOf(pod, i)...)
	}
	slices.SortStableFunc(rows, compareRisk)
	return rows
}

func rowsOf(pod *Pod, index int) (rows []*row) {
	for i := range pod.Containers {
		c := &pod.Containers[i]
		if len(c.Probes) == 0 {
			rows = append(rows, &row{pod: pod, podIndex: index, container: c})
		}
		for j := range c.Probes {
			rows = append(rows, &row{pod: pod, podIndex: index, container: c, probe: &c.Probes[j]})
		}
	}
	if rows == nil {
		rows = []*row{{pod: pod, podIndex: index, container: &Container{}}}
	}
	byContainer := map[string][]*row{}
	for _, r := range rows {
		byContainer[r.container.Name] = append(byContainer[r.container.Name], r)
	}
	for i := range pod.Findings {
		f := &pod.Findings[i]
		r := cmp.Or(rowFor(f, byContainer[f.Container]), rows[0])
		r.findings = append(r.findings, f)
		r.counts = r.counts.Plus(model.Tally(pod.Findings[i : i+1]))
	}
	for _, r := range rows {
		slices.SortStableFunc(r.findings, func(a, b *model.Finding) int { return compareSeverities(a.Severity, b.Severity) })
	}
	return rows
}

// rowFor picks the row of a finding's probe from those of its container. Where there is no such probe, it picks the first, if any.
func rowFor(f *model.Finding, ofContainer []*row) *row {
	var first *row
	for _, r := range ofContainer {
		if r.probe != nil && r.probe.Kind.String() == f.Probe {
			return r
		}
		first = cmp.Or(first, r)
	}
	return first
}

// compareRisk is the order that docs/explain.md describes.
func compareRisk(a, b *row) int {
	return cmp.Or(
		cmp.Compare(b.counts.Errors, a.counts.Errors),
		cmp.Compare(b.restarts(), a.restarts()),
		cmp.Compare(b.counts.Warnings, a.counts.Warnings),
		cmp.Compare(a.harmlessness(), b.harmlessness()),
		cmp.Compare(a.actsAfter().Earliest, b.actsAfter().Earliest),
		cmp.Compare(a.timeout(), b.timeout()),
	)
}

func (r *row) kills() bool { return r.probe != nil && r.probe.Kind != engine.Readiness }

// restarts counts only for a probe that may have caused them.
func (r *row) restarts() int64 {
	if !r.kills() {
		return 0
	}
	return r.container.Restarts
}

// harmlessness puts a probe that kills before one that only stops traffic, and that before no probe.
func (r *row) harmlessness() int {
	switch {
	case r.kills():
		return 0
	case r.probe != nil:
		return 1
	}
	return 2
}

// noSeconds stands for a time that is unknown or does not apply, and sorts last.
const noSeconds = math.MaxInt64

func (r *row) isTimed() bool { return r.probe != nil && r.probe.Schedule != nil }

func (r *row) timeout() int64 {
	if !r.isTimed() {
		return noSeconds
	}
	return r.probe.Schedule.Timeout
}

// actsAfter is how long attempts must fail before the probe acts. For a startup probe, it counts from the container's start.
func (r *row) actsAfter() engine.Window {
	switch {
	case !r.isTimed():
		return engine.Window{Earliest: noSeconds, Latest: noSeconds}
	case r.probe.Kind == engine.Startup:
		return r.probe.Schedule.Kill(engine.Failing)
	}
	return r.probe.Schedule.Verdict(engine.Failing)
}

// limitsStart reports whether the probe is the one that decides how long the container may take to start.
func (r *row) limitsStart() bool {
	return r.kills() && (r.probe.Kind == engine.Startup || r.container.Probes[0].Kind != engine.Startup)
}

func (r *row) safeStart() int64 {
	mayHaveStartupElsewhere := r.pod.PartBecause != "" && r.probe != nil && r.probe.Kind != engine.Startup
	if !r.isTimed() || !r.limitsStart() || mayHaveStartupElsewhere {
		return noSeconds
	}
	return r.probe.Schedule.SafeStart()
}

// The texts for a cell with no value.
const (
	notApplicable = "-"
	notKnown      = "?"
)

// describeSeconds takes whether the row should have such a time.
func describeSeconds(seconds int64, applies bool) string {
	switch {
	case !applies:
		return notApplicable
	case seconds == noSeconds:
		return notKnown
	}
	return strconv.FormatInt(seconds, 10) + " s"
}

func (r *row) describeTimeout() string { return describeSeconds(r.timeout(), r.probe != nil) }

func (r *row) describeSafeStart() string { return describeSeconds(r.safeStart(), r.limitsStart()) }

func (r *row) describeActsAfter() string {
	if !r.isTimed() {
		return describeSeconds(noSeconds, r.probe != nil)
	}
	return FormatWindow(r.actsAfter())
}

var shortHandlers = strings.NewReplacer("httpGet", "http", "tcpSocket", "tcp")

// describeCheck returns the handler's type and its most telling value.
func (r *row) describeCheck() string {
	if r.probe == nil {
		return r.pod.describeAbsence()
	}
	handler := shortHandlers.Replace(r.probe.Handler[0].Text())
	for _, field := range []engine.Field{engine.FieldCommand, engine.FieldPath, engine.FieldPort} {
		if i := slices.IndexFunc(r.probe.Handler, func(v Value) bool { return v.Field() == field }); i >= 0 {
			return handler + " " + r.probe.Handler[i].Text()
		}
	}
	return handler
}

// severity returns that of the gravest finding, or "" if there is no error and no warning.
func (r *row) severity() engine.Severity {
	if r.counts.Errors+r.counts.Warnings == 0 {
		return ""
	}
	return r.findings[0].Severity
}

// describeRisk names the first reason for the row's place, and counts the others. It is empty if only the times decide.
func (r *row) describeRisk() string {
	var reasons []string
	for _, f := range r.findings[:r.counts.Errors+r.counts.Warnings] {
		reasons = append(reasons, f.Rule)
	}
	if restarts := r.restarts(); restarts > 0 {
		reasons = slices.Insert(reasons, r.counts.Errors, words.Count(int(restarts), "restart"))
	}
	switch len(reasons) {
	case 0:
		return ""
	case 1:
		return reasons[0]
	}
	return reasons[0] + " +" + strconv.Itoa(len(reasons)-1)
}
