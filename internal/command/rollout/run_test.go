package rollout

import (
	"context"
	"testing"
	"time"

	"github.com/probesmith/probesmith/internal/testkit"
)

func flawed(f flaw) func(*sim) { return func(s *sim) { s.apply(f) } }

func withRoom(pods int) func(*sim) { return func(s *sim) { s.room = pods } }

func TestARun(t *testing.T) {
	for name, tt := range map[string]struct {
		sim     *sim
		outcome Outcome
		reason  string
		// removed names the pods that go, in order, and fewest is the least that are ever ready.
		removed string
		fewest  int
	}{
		"a surge loses no pod": {
			sim:     stale("Deployment", 2, surging),
			outcome: Replaced,
			removed: "web-002 web-001",
			fewest:  2,
		},
		"a bad readiness probe is undone": {
			sim:     stale("Deployment", 2, surging, flawed(neverReady)),
			outcome: Failed,
			reason:  "the new pod web-003 is not ready",
			removed: "web-003",
			fewest:  2,
		},
		"so is a bad liveness probe": {
			sim:     stale("Deployment", 2, surging, flawed(killing)),
			outcome: Failed,
			reason:  "liveness probe has killed",
			removed: "web-003",
			fewest:  2,
		},
		"with no room it evicts": {
			sim:     stale("Deployment", 2, Strategy{Surge: 1, Unavailable: 1}, withRoom(2)),
			outcome: Replaced,
			removed: "web-003 web-002 web-001",
			fewest:  1,
		},
		"but only if it may": {
			sim:     stale("Deployment", 2, surging, withRoom(2)),
			outcome: Failed,
			reason:  "has no node",
			removed: "web-003",
			fewest:  2,
		},
		"a StatefulSet stops at the first": {
			sim:     stale("StatefulSet", 3, inOrdinal, flawed(killing)),
			outcome: Failed,
			reason:  "has killed",
			removed: "web-2",
			fewest:  2,
		},
		"the last pod is soaked too": {
			sim:     stale("StatefulSet", 1, inOrdinal, flawed(killing)),
			outcome: Failed,
			reason:  "has killed",
			removed: "web-0",
			fewest:  0,
		},
		"an outage ends past a budget": {
			sim:     stale("StatefulSet", 2, inOrdinal, inBackOff, withBudget(1)),
			outcome: Replaced,
			removed: "web-0 web-1",
			fewest:  0,
		},
		"an operator gets its annotation": {
			sim:     stale("Cluster", 3, oneByOne, operated),
			outcome: Replaced,
			removed: "web-2 web-2 web-1 web-0",
			fewest:  2,
		},
		"but not after a failed trial": {
			sim:     stale("Cluster", 3, oneByOne, operated, flawed(killing)),
			outcome: Failed,
			reason:  "has killed",
			removed: "web-2",
			fewest:  2,
		},
	} {
		m := tt.sim.run(t.Context(), Options{Named: true})
		testkit.Equal(t, name, tt.outcome, m.Outcome)
		testkit.Contains(t, m.Reason, tt.reason)
		testkit.Equal(t, name+": removed", tt.removed, tt.sim.removedNames())
		testkit.Equal(t, name+": fewest ready", tt.fewest, tt.sim.fewest)
	}
}

func TestAnOldPodWaitsForMinReadySecondsBeyondTheTimeout(t *testing.T) {
	s := stale("Deployment", 1, Strategy{Surge: 1, MinReady: time.Minute})
	start := s.second
	testkit.Equal(t, "outcome", Replaced, s.run(t.Context(), Options{Timeout: 5 * time.Second}).Outcome)
	testkit.Equal(t, "it stayed long enough", true, s.removed[0].leavesAt-stopTime >= start+startTime+60)
}

func TestASlowDatabaseIsNeverKilled(t *testing.T) {
	s := stale("StatefulSet", 2, oneByOne, unready)
	task := s.plan(Options{Named: true}, func(snapshot *Snapshot) {
		for _, p := range snapshot.Workloads[0].Pods {
			p.Stale = p.Stale[:1] // only liveness changes, and it is readiness that fails
		}
	})
	step := task.Next([]*Workload{task.Members[0].planned}, s.Now())
	testkit.Equal(t, "the step", Wait, step.Verb)
	testkit.Equal(t, "it is no failure", false, step.IsOwnDoing)
}

func TestAnInterruptPutsThePodBack(t *testing.T) {
	s := stale("Deployment", 2, surging)
	ctx, interrupt := context.WithCancel(t.Context())
	s.disturb = func() error {
		if len(s.pods) == 3 {
			interrupt()
		}
		return nil
	}
	testkit.Equal(t, "outcome", Interrupted, s.run(ctx, Options{}).Outcome)
	testkit.Equal(t, "removed", "web-003", s.removedNames())
	testkit.Equal(t, "pods", 2, len(s.counted()))
}

func TestTheNextRunTidiesUpAfterOneThatWasCutOff(t *testing.T) {
	s := stale("Deployment", 2, surging)
	s.pods[0].aside = true
	s.pass(30)
	s.current = s.pods[0].version // the policy is deleted, so only the extra pod is stale
	testkit.Equal(t, "outcome", Replaced, s.run(t.Context(), Options{}).Outcome)
	testkit.Equal(t, "removed", "web-003", s.removedNames())
	testkit.Equal(t, "pods", 2, len(s.counted()))
}

func TestABlockedTaskHoldsUpNoOtherAndAFailedOneStopsTheRun(t *testing.T) {
	s := stale("Deployment", 1, surging, flawed(killing))
	blocked := stale("StatefulSet", 1, oneByOne).plan(Options{})
	fails, later := s.plan(Options{}), s.plan(Options{})
	runner := Runner{Cluster: s, Say: t.Logf}
	runner.Run(t.Context(), Plan{blocked, fails, later})
	for i, want := range []Outcome{Stayed, Failed, NotReached} {
		testkit.Equal(t, "outcome", want, Plan{blocked, fails, later}[i].Members[0].Outcome)
	}
}

func TestNoReadyPodGoesWhileAnUpdatedOneRestarts(t *testing.T) {
	s := stale("StatefulSet", 3, oneByOne)
	s.pods[1].version, s.pods[2].version = s.current, s.current
	task := s.plan(Options{})
	w := s.snapshot()
	testkit.Equal(t, "while all are well", Evict, task.Next([]*Workload{w}, s.Now()).Verb)
	crashed := &w.Pods[2].Containers[0]
	crashed.Restarts = 1
	crashed.Since = s.Now().Add(-5 * time.Second)
	testkit.Equal(t, "after a crash", "web-2 has restarted recently", task.Next([]*Workload{w}, s.Now()).Reason)
}

func TestARunStopsIfThePoliciesOfItsPodsChange(t *testing.T) {
	s := stale("StatefulSet", 2, oneByOne)
	task := s.plan(Options{})
	s.current = s.pods[0].version
	step := task.Next([]*Workload{s.snapshot()}, s.Now())
	testkit.Equal(t, "reason", "the workload's policies have changed since the plan was made", step.Reason)
}

func TestAClusterThatStopsAnsweringFailsTheRunWithItsError(t *testing.T) {
	s := stale("Deployment", 2, surging)
	s.disturb = func() error { return errUnreachable }
	m := s.run(t.Context(), Options{Timeout: 5 * time.Second})
	testkit.Equal(t, "outcome", Failed, m.Outcome)
	testkit.Contains(t, m.Reason, "the cluster does not answer: unreachable")
}
