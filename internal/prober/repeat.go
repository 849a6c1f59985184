package prober

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

// mostAtOnce bounds the probes that run side by side.
const mostAtOnce = 256

// Series is the attempts of one probe, in order.
type Series []Result

// RunAll runs the probes side by side, and each probe's attempts in turn. done is called after each attempt.
func RunAll(ctx context.Context, probes []*Probe, attempts int, done func()) []Series {
	all := make([]Series, len(probes))
	slots := make(chan struct{}, mostAtOnce)
	var running sync.WaitGroup
	for i, p := range probes {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			all[i] = p.repeat(ctx, attempts, done)
		})
	}
	running.Wait()
	return all
}

// repeat makes at least one attempt. It stops early if the first was skipped, or if ctx ends.
func (p *Probe) repeat(ctx context.Context, attempts int, done func()) (series Series) {
	wait := p.Timeout()
	if attempts > 1 {
		wait = max(3*p.Timeout(), leastPatience)
	}
	for {
		result := p.Run(ctx, wait)
		series = append(series, p.judgeTime(result, wait))
		if result.Took >= wait {
			wait = p.Timeout() // it hangs, so to wait again would only slow the run
		}
		done()
		if len(series) >= attempts || series[0].Outcome == Skipped || ctx.Err() != nil {
			return series
		}
	}
}

// leastPatience is how long a repeated attempt waits for a late answer, to tell how late it is.
const leastPatience = 10 * time.Second

// judgeTime makes a failure of an answer that came in the time that was waited for it, but after the probe's timeout.
func (p *Probe) judgeTime(result Result, waited time.Duration) Result {
	if result.Took <= p.Timeout() || result.Took >= waited {
		return result
	}
	return Result{
		Outcome: Failure,
		Message: fmt.Sprintf("timed out after %v; the answer came after %.2f s: %s", p.Timeout(), result.Took.Seconds(), result.Message),
		Hint:    cmp.Or(p.ownTimeoutHint(), "raise timeoutSeconds, or make the check cheaper; tune measures what it needs"),
		Took:    result.Took,
	}
}

// Worst returns the first attempt of the gravest outcome.
func (s Series) Worst() Result {
	order := []Outcome{Success, Warning, Skipped, Errored, Failure}
	return slices.MaxFunc(s, func(a, b Result) int { return slices.Index(order, a.Outcome) - slices.Index(order, b.Outcome) })
}

// Passed counts the attempts that the kubelet would take as a success.
func (s Series) Passed() (passed int) {
	for _, r := range s {
		if r.Outcome.Passes() {
			passed++
		}
	}
	return passed
}

// Times returns how long the attempts took, shortest first.
func (s Series) Times() []time.Duration {
	times := make([]time.Duration, len(s))
	for i, r := range s {
		times[i] = r.Took
	}
	slices.Sort(times)
	return times
}
