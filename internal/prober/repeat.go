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
			all[i] = p.repeatAsKubelet(ctx, attempts, done)
		})
	}
	running.Wait()
	return all
}

// Repetition says how to repeat a probe.
type Repetition struct {
	Attempts int
	// Patience is how long an attempt may take. It may be longer than the probe's timeout, to time a late answer.
	// After an attempt that gets no answer in that time, the others get only the probe's timeout.
	Patience time.Duration
	// StopsAtHang ends the series at such an attempt instead.
	StopsAtHang bool
	// Pause is the time between two attempts.
	Pause time.Duration
	// Attempted is called after each attempt, and may be nil.
	Attempted func()
}

// Repeat makes at least one attempt. It stops early if an attempt is skipped, or if ctx ends. A late answer is no failure here.
func (p *Probe) Repeat(ctx context.Context, r Repetition) (series Series) {
	wait := r.Patience
	for {
		result := p.Run(ctx, wait)
		series = append(series, result)
		if r.Attempted != nil {
			r.Attempted()
		}
		if len(series) >= r.Attempts || result.Outcome == Skipped || (result.TimedOut && r.StopsAtHang) || ctx.Err() != nil {
			return series
		}
		if result.TimedOut {
			wait = p.Timeout()
		}
		time.Sleep(r.Pause)
	}
}

// leastPatience is how long a repeated attempt waits for a late answer, to tell how late it is.
const leastPatience = 10 * time.Second

// repeatAsKubelet counts a late answer as a failure.
func (p *Probe) repeatAsKubelet(ctx context.Context, attempts int, done func()) Series {
	r := Repetition{Attempts: attempts, Patience: p.Timeout(), Attempted: done}
	if attempts > 1 {
		r.Patience = max(3*p.Timeout(), leastPatience)
	}
	series := p.Repeat(ctx, r)
	for i := range series {
		series[i] = p.failIfLate(series[i])
	}
	return series
}

// failIfLate makes a failure of an answer that came after the probe's timeout.
func (p *Probe) failIfLate(result Result) Result {
	if result.Took <= p.Timeout() || result.TimedOut {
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
