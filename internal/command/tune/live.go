package tune

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/probesmith/probesmith/internal/cluster"
	"github.com/probesmith/probesmith/internal/command/diagnose"
	"github.com/probesmith/probesmith/internal/command/try"
	"github.com/probesmith/probesmith/internal/prober"
	"github.com/probesmith/probesmith/internal/support/words"
	"github.com/probesmith/probesmith/probe/engine"
)

// mostPods bounds those in which the answers are timed.
const mostPods = 3

// Running is one container of a workload, in each of its running pods.
type Running struct {
	// Chosen holds the first few pods, with their probes aimed at them.
	Chosen   []try.Chosen
	replicas []*diagnose.Replica
}

// NewRunning takes the chosen containers of all the running pods, which must be one container of one workload.
func NewRunning(all []try.Chosen, observed *diagnose.Observations, client *cluster.Client, runsCommands bool) (*Running, error) {
	only, err := OnlyContainer(try.InOnePodEach(all, client, runsCommands))
	if err != nil {
		return nil, err
	}
	r := &Running{}
	for _, c := range all {
		// During a rollout, the pods of another revision may have other probes.
		if len(r.Chosen) < mostPods && slices.EqualFunc(c.Probes, only.Probes, checkAlike) && c.Container.Name == only.Container.Name {
			c.Aim(client, runsCommands)
			r.Chosen = append(r.Chosen, c)
		}
	}
	for _, pod := range observed.Pods {
		for _, replica := range pod.Replicas {
			if pod.Workload == only.Pod.Workload && replica.Name == only.Container.Name {
				r.replicas = append(r.replicas, replica)
			}
		}
	}
	return r, nil
}

func checkAlike(a, b *prober.Probe) bool {
	return a.Kind == b.Kind && engine.EqualActions(a.Actions, b.Actions)
}

// Subject returns what to look for in the kubelet's metrics.
func (r *Running) Subject() *Subject {
	s := &Subject{Workload: r.Chosen[0].Pod.Workload, Container: r.Chosen[0].Container.Name}
	for _, replica := range r.replicas {
		s.Pods = append(s.Pods, replica.Pod.Name)
		if node := replica.Pod.Node; node != "" && !slices.Contains(s.Nodes, node) {
			s.Nodes = append(s.Nodes, node)
		}
	}
	return s
}

// Measure times so many attempts of each probe in each pod, and gives the advisor all that is known. records may be nil.
// It returns a sentence on each probe, and whether any was measured.
func (r *Running) Measure(ctx context.Context, a *Advisor, samples int, records *Records) (notes []string, isMeasured bool) {
	a.Pod = r.Chosen[0].Pod
	a.Container = r.Chosen[0].Container
	a.live = r
	a.records = records
	var slowestStart time.Duration
	for _, replica := range r.replicas {
		if took, isKnown := replica.StartTook(); isKnown {
			slowestStart = max(slowestStart, took, time.Second)
			a.runs++
		}
	}
	attempts := r.attempt(ctx, samples)
	for _, p := range r.Chosen[0].Probes {
		m := &Measurement{Start: slowestStart}
		for _, result := range attempts[p.Kind] {
			if result.Outcome.Passes() {
				m.Answers = append(m.Answers, result)
			} else if result.Outcome != prober.Skipped {
				m.Failed++
			}
		}
		notes = append(notes, describeAttempts(p.Kind, attempts[p.Kind]))
		if m.Answers != nil || a.recordOf(p.Kind).Timed() > 0 {
			a.worst[p.Kind] = m
			isMeasured = true
		}
	}
	return notes, isMeasured
}

// attempt runs the probes side by side, and returns their results by kind.
func (r *Running) attempt(ctx context.Context, samples int) (all [3]prober.Series) {
	var mutex sync.Mutex
	var running sync.WaitGroup
	for _, c := range r.Chosen {
		for _, p := range c.Probes {
			running.Go(func() {
				series := p.Repeat(ctx, prober.Repetition{
					Attempts:    samples,
					Patience:    max(p.Timeout(), patience),
					StopsAtHang: true,
					Pause:       sampleInterval,
				})
				mutex.Lock()
				defer mutex.Unlock()
				all[p.Kind] = append(all[p.Kind], series...)
			})
		}
	}
	running.Wait()
	return all
}

func describeAttempts(k engine.Kind, attempts prober.Series) string {
	worst := attempts.Worst()
	counted := words.Count(len(attempts), "attempt")
	switch {
	case worst.Err != nil:
		return fmt.Sprintf("The %s probe was not timed: %v.", k, worst.Err)
	case worst.Outcome == prober.Skipped:
		return fmt.Sprintf("The %s probe was not timed: %s; %s.", k, worst.Message, worst.Hint)
	case !worst.Outcome.Passes():
		return fmt.Sprintf("The %s probe passed %d of %s. It failed with: %s.", k, attempts.Passed(), counted, worst.Message)
	}
	return fmt.Sprintf("The %s probe passed %s, the slowest in %s.", k, counted, measured(slices.Max(attempts.Times())))
}

// probeInCluster returns that of the first pod, or an empty one.
func (r *Running) probeInCluster(k engine.Kind) *diagnose.Probe {
	if r != nil {
		for _, replica := range r.replicas {
			if replica.Pod.Name == r.Chosen[0].Pod.Object.Name && replica.Probes[k] != nil {
				return replica.Probes[k]
			}
		}
	}
	return &diagnose.Probe{}
}
