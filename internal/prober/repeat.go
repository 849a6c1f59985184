package prober

import (
	"context"
	"slices"
	"sync"
	"time"
)

// mostAtOnce bounds the probes that run side by side.
const mostAtOnce = 256

// Series is the attempts of one probe, in order.
type Series []Result

// RunAll runs the probes side by side, and the attempts of each one after another. done is called after each attempt.
func RunAll(ctx context.Context, probes []*Probe, attempts int, done func()) []Series {
	all, slots := make([]Series, len(probes)), make(chan struct{}, mostAtOnce)
	var running sync.WaitGroup
	for i, p := range probes {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			for n := 0; n == 0 || (n < attempts && all[i][0].Outcome != Skipped && ctx.Err() == nil); n++ {
				all[i] = append(all[i], p.Run(ctx, p.Timeout()))
				done()
			}
		})
	}
	running.Wait()
	return all
}

// Worst returns the first attempt of the gravest outcome.
func (s Series) Worst() Result {
	order := []Outcome{Success, Warning, Skipped, Errored, Failure}
	return slices.MaxFunc(s, func(a, b Result) int { return slices.Index(order, a.Outcome) - slices.Index(order, b.Outcome) })
}

// Passed counts the attempts that did.
func (s Series) Passed() (passed int) {
	for _, r := range s {
		if r.Outcome.Passes() {
			passed++
		}
	}
	return passed
}

// Times returns how long they took, shortest first.
func (s Series) Times() []time.Duration {
	times := make([]time.Duration, len(s))
	for i, r := range s {
		times[i] = r.Took
	}
	slices.Sort(times)
	return times
}
