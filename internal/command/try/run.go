package try

import (
	"context"
	"fmt"
	"strings"

	"github.com/probesmith/probesmith/internal/prober"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/support/words"
)

// Result is how the probes did.
type Result struct {
	Trials report.Trials
	// Errors holds, each once, what kept attempts from being made.
	Errors []error

	counts     map[prober.Outcome]int
	errorTexts map[string]bool
}

// Count returns the number of probes to run.
func Count(all []Chosen) (probes int) {
	for _, c := range all {
		probes += len(c.Probes)
	}
	return probes
}

// Run makes so many attempts with each probe, and calls attempted after each.
func Run(ctx context.Context, all []Chosen, repeat int, attempted func()) (*Result, error) {
	var probes []*prober.Probe
	for _, c := range all {
		probes = append(probes, c.Probes...)
	}
	series := prober.RunAll(ctx, probes, repeat, attempted)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result := &Result{counts: map[prober.Outcome]int{}, errorTexts: map[string]bool{}}
	for _, c := range all {
		for _, p := range c.Probes {
			result.add(&c, p, series[len(result.Trials)])
		}
	}
	return result, nil
}

func (r *Result) add(c *Chosen, p *prober.Probe, attempts prober.Series) {
	worst := attempts.Worst()
	trial := report.Trial{
		Workload:  c.Pod.Workload,
		Container: c.Container.Name,
		Probe:     p.Kind.String(),
		Outcome:   string(worst.Outcome),
		Message:   worst.Message,
		Seconds:   worst.Took.Seconds(),
		Hint:      worst.Hint,
		Next:      p.Next(worst.Outcome),
	}
	if c.Pod.Live {
		trial.Pod = c.Pod.Object.Name
	}
	if times := attempts.Times(); len(times) > 1 && worst.Took > 0 {
		trial.Latency = &report.Latency{
			Attempts: len(times),
			Passed:   attempts.Passed(),
			Timeout:  p.Timeout().Seconds(),
			Min:      times[0].Seconds(),
			Median:   times[len(times)/2].Seconds(),
			Max:      times[len(times)-1].Seconds(),
		}
	}
	if worst.Err != nil && !r.errorTexts[worst.Err.Error()] {
		r.errorTexts[worst.Err.Error()] = true
		r.Errors = append(r.Errors, worst.Err)
	}
	r.Trials = append(r.Trials, trial)
	r.counts[worst.Outcome]++
}

// Failed reports whether a probe has failed, or ended in an error.
func (r *Result) Failed() bool { return r.counts[prober.Failure]+r.counts[prober.Errored] > 0 }

// Summary counts the outcomes, as in "2 probes: success 1, failure 1".
func (r *Result) Summary() string {
	var parts []string
	for _, outcome := range []prober.Outcome{prober.Success, prober.Warning, prober.Failure, prober.Errored, prober.Skipped} {
		if r.counts[outcome] > 0 {
			parts = append(parts, fmt.Sprint(outcome, " ", r.counts[outcome]))
		}
	}
	return words.Count(len(r.Trials), "probe") + ": " + strings.Join(parts, ", ")
}
