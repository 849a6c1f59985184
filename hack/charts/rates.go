package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/probesmith/probesmith/internal/support/parallel"
)

type verdict string

const (
	set     verdict = "set"
	refused verdict = "refused"
	wrong   verdict = "wrong"
	// failed means that a command broke down, which is no refusal.
	failed verdict = "failed"
)

// trial is an edit that was tried.
type trial struct {
	chart   string
	edit    edit
	verdict verdict
	message string
}

// rates are the results for one chart, or for many.
type rates struct {
	trials []trial
	// traced counts the timeouts for which explain names a values key.
	traced int
	// untraced names the other timeouts.
	untraced []string
}

func (r rates) count(kind editKind, v verdict) int {
	n := 0
	for _, t := range r.trials {
		if t.edit.kind == kind && t.verdict == v {
			n++
		}
	}
	return n
}

func (r rates) isSound() bool {
	return !slices.ContainsFunc(r.trials, func(t trial) bool { return t.verdict == wrong || t.verdict == failed })
}

func (b bench) rates(charts []chart, kinds []editKind) rates {
	each := make([]rates, len(charts))
	var progress sync.Mutex
	done := 0
	parallel.For(len(charts), func(i int) {
		each[i] = b.ratesOf(charts[i], kinds)
		progress.Lock()
		defer progress.Unlock()
		done++
		fmt.Fprintf(b.progress, "rates %d/%d %s: %s\n", done, len(charts), charts[i].name, each[i].summary())
	})

	var all rates
	for _, r := range each {
		all.trials = append(all.trials, r.trials...)
		all.traced += r.traced
		all.untraced = append(all.untraced, r.untraced...)
	}
	return all
}

func (r rates) summary() string {
	counts := map[verdict]int{}
	for _, t := range r.trials {
		counts[t.verdict]++
	}
	return fmt.Sprintf("%d set, %d refused, %d wrong, %d failed", counts[set], counts[refused], counts[wrong], counts[failed])
}

func (b bench) ratesOf(c chart, kinds []editKind) rates {
	var result rates
	edits := editsOf(c, kinds...)
	if len(edits) == 0 {
		return result
	}
	if slices.Contains(kinds, timeoutEdit) {
		result.traced, result.untraced = b.trace(c)
	}
	j, err := newJudge(func() (rendering, error) { return b.template(c) })
	for _, e := range edits {
		t := trial{chart: c.name, edit: e}
		if err != nil {
			t.verdict, t.message = failed, err.Error()
		} else {
			t.verdict, t.message = b.try(c, e, j)
		}
		result.trials = append(result.trials, t)
	}
	return result
}

func (b bench) try(c chart, e edit, j *judge) (v verdict, message string) {
	values, err := b.emptyValues()
	if err != nil {
		return failed, err.Error()
	}
	stamp := c.stamp()
	patch := b.run(patchCommand(c, e, values, "-w")...)
	written, err := os.ReadFile(values)
	switch {
	case err != nil:
		return failed, err.Error()
	case c.stamp() != stamp:
		return wrong, "the chart's own files were changed"
	case patch.exitCode != 0 && len(written) > 0:
		return wrong, "values were written in spite of " + patch.failure()
	case patch.exitCode == 1:
		return refused, patch.message()
	case patch.exitCode != 0:
		return failed, patch.failure()
	}

	after, err := b.template(c, "-f", values)
	if err != nil {
		return wrong, fmt.Sprintf("%v; the values are %q", err, written)
	}
	fault, err := j.fault(e, after)
	switch {
	case err != nil:
		return failed, err.Error()
	case fault != "":
		return wrong, fmt.Sprintf("%s; the values are %q", fault, written)
	}
	return set, ""
}

// explanation is the part of a row of "explain -o json" that matters here.
type explanation struct {
	Workload  struct{ Kind, Name string }
	Container string
	Probe     probeKind
	Sources   map[string]struct{ ValuesKey string }
}

func (x explanation) tracesTimeoutOf(e edit) bool {
	isSameContainer := x.Workload.Kind+"/"+x.Workload.Name == e.container.workload && x.Container == e.container.name
	return isSameContainer && x.Probe == e.probe && x.Sources["timeoutSeconds"].ValuesKey != ""
}

// trace counts the timeouts in Helm's output for which explain names a values key, and names the others.
func (b bench) trace(c chart) (traced int, untraced []string) {
	explain := b.run(explainCommand(c)...)
	var report struct{ Probes []explanation }
	cause := ""
	if json.Unmarshal([]byte(explain.stdout), &report) != nil {
		cause = ": explain gives " + explain.failure()
	}
	for _, e := range editsOf(c, timeoutEdit) {
		if slices.ContainsFunc(report.Probes, func(x explanation) bool { return x.tracesTimeoutOf(e) }) {
			traced++
			continue
		}
		untraced = append(untraced, fmt.Sprintf("%s, %s, %s%s", c.name, e.container, e.probe, cause))
	}
	return traced, untraced
}
