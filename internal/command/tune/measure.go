// Package tune measures how a program starts and answers, and turns that into a policy.
package tune

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/probesmith/probesmith/internal/prober"
	"github.com/probesmith/probesmith/internal/support/process"
	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/internal/support/term"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// Experiment is a program and the probes to watch it with.
type Experiment struct {
	Command []string
	Probes  []*prober.Probe
	// Samples is the number of attempts that are timed after the first success.
	Samples int
	// MaxWait is how long a probe may go without passing.
	MaxWait time.Duration
}

// Measurement is what one probe showed in one run.
type Measurement struct {
	// Start is the time from the start of the program to the end of the first attempt that passed.
	Start   time.Duration
	Answers prober.Series
	// Outage is the longest time that it failed after that.
	Outage time.Duration
	// Failed counts the attempts in a running pod that did not pass, however long they were given.
	Failed int
}

const (
	pollInterval   = 20 * time.Millisecond
	sampleInterval = 50 * time.Millisecond
	// patience is the least time that an attempt gets, since the probe's own timeout may be what is wrong.
	patience = 30 * time.Second
	grace    = 2 * time.Second
)

// ErrCannotStart is wrapped by the error for a command that cannot be run.
var ErrCannotStart = errors.New("cannot start the program")

// Run starts the program, returns a measurement for each probe, and ends the program's process group.
func (e *Experiment) Run(ctx context.Context, first bool) ([]Measurement, error) {
	if err := e.awaitSilence(ctx, first); err != nil {
		return nil, err
	}
	started := time.Now()
	program, err := process.Start(e.Command, nil)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrCannotStart, err)
	}
	defer program.Stop(grace)

	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	go func() {
		<-program.Exited
		lines := strings.Split(strings.TrimSpace(e.withoutSecrets(program.Output())), "\n")
		lastLines := strings.Join(lines[max(len(lines)-3, 0):], " / ")
		fail(&source.Error{
			Message: fmt.Sprintf("the program exited after %.2f s, with code %d", time.Since(started).Seconds(), program.Code()),
			Hint:    term.Safe(fmt.Sprintf("the program must stay in the foreground; its last output was: %.300s", lastLines)),
		})
	}()
	measurements := make([]Measurement, len(e.Probes))
	var watching sync.WaitGroup
	for i, p := range e.Probes {
		watching.Go(func() {
			var err error
			measurements[i], err = e.watch(ctx, p, started)
			if err != nil {
				fail(err)
			}
		})
	}
	watching.Wait()
	return measurements, context.Cause(ctx)
}

// awaitSilence makes sure that what is measured is this program. The last run's may need a moment to go.
func (e *Experiment) awaitSilence(ctx context.Context, first bool) error {
	deadline := time.Now().Add(grace)
	for _, p := range e.Probes {
		for answers(ctx, p) {
			if first || time.Now().After(deadline) {
				what := fmt.Sprintf("port %d already answers", p.Port())
				if p.Port() == 0 {
					what = fmt.Sprintf("the %s probe already passes", p.Kind)
				}
				return &source.Error{
					Message: what + " before the program is started",
					Hint:    "stop the program that is already running, or remove the files that it has left behind",
				}
			}
			time.Sleep(pollInterval)
		}
	}
	return nil
}

func answers(ctx context.Context, p *prober.Probe) bool {
	if p.Port() == 0 {
		return p.Run(ctx, p.Timeout()).Outcome.Passes()
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	dial, release, err := p.Target.Open(ctx)
	if err != nil {
		return false
	}
	defer release()
	connection, err := dial(ctx, p.Port())
	return err == nil && connection.Close() == nil
}

// watch probes until there are enough answers. The first success ends the start, and does not count among those.
func (e *Experiment) watch(ctx context.Context, p *prober.Probe, started time.Time) (m Measurement, err error) {
	lastGood := started
	isFailing := true
	for len(m.Answers) < e.Samples {
		// An attempt may outlast the probe's own timeout, which is what is being measured, but not the wait.
		left := e.MaxWait - time.Since(lastGood)
		result := p.Run(ctx, max(p.Timeout(), min(patience, left)))
		passes := result.Outcome.Passes()
		switch {
		case !passes && time.Since(lastGood) > e.MaxWait:
			return m, &source.Error{
				Message: fmt.Sprintf("the program never turned healthy: after %v the %s probe still gives %s: %s",
					e.MaxWait, p.Kind, result.Outcome, result.Message),
				Hint: result.Hint,
			}
		case !passes:
		case m.Start == 0:
			m.Start = time.Since(started)
		default:
			if isFailing {
				m.Outage = max(m.Outage, time.Since(lastGood))
			}
			m.Answers = append(m.Answers, result)
		}
		isFailing = !passes
		pause := pollInterval
		if passes {
			lastGood = time.Now()
			pause = sampleInterval
		}
		select {
		case <-ctx.Done():
			return m, context.Cause(ctx)
		case <-time.After(pause):
		}
	}
	return m, nil
}

// withoutSecrets masks what the program may have logged of the probes that it was sent.
func (e *Experiment) withoutSecrets(output string) string {
	var actions []engine.Action
	for _, p := range e.Probes {
		actions = append(actions, p.Actions...)
	}
	return secret.InHandlers(e.Probes[0].Container, actions).In(output)
}
