package rollout

import (
	"context"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/testkit"
)

func drawSim(t *rapid.T) *sim {
	kind := testkit.OneOf(t, "kind", "Deployment", "Deployment", "StatefulSet", "DaemonSet", "Cluster")
	replicas := rapid.IntRange(1, 6).Draw(t, "replicas")
	strategy := Strategy{Unavailable: 1, MinReady: testkit.OneOf(t, "minReady", 0, 4*time.Second, 40*time.Second)}
	switch kind {
	case "Deployment":
		strategy.Surge = rapid.IntRange(0, 3).Draw(t, "surge")
		strategy.Unavailable = rapid.IntRange(1-min(strategy.Surge, 1), 2).Draw(t, "unavailable")
	case "DaemonSet":
		strategy.PerNode = true
		strategy.Surge = rapid.IntRange(0, 2).Draw(t, "surge")
		strategy.Unavailable = 1 - min(strategy.Surge, 1)
	case "StatefulSet":
		strategy.Ordered = rapid.Bool().Draw(t, "ordered")
	default:
		strategy.MinReady = 0
	}
	s := newSim(kind, replicas, strategy)
	if kind == "Cluster" {
		s.target.Restart = profile.Restart{Method: profile.RestartAnnotateResource, Primary: map[string]string{"role": "primary"}}
		s.primary = 0
	}
	s.minAvailable = testkit.OneOf(t, "budget", 0, 0, replicas-1, replicas)
	if kind == "Deployment" {
		s.room = testkit.OneOf(t, "room", 0, 0, 0, replicas, replicas+1)
	}
	return s
}

// disturbedRun may be interrupted, lose some requests, or lose them all from some point on, as if it were killed.
func disturbedRun(t *rapid.T, s *sim, options Options) (m *Member, wasCutOff bool) {
	ctx, interrupt := context.WithCancel(context.Background())
	defer interrupt()
	mishap := testkit.OneOf(t, "mishap", "none", "none", "interrupt", "error", "cut off")
	when := rapid.IntRange(0, 60).Draw(t, "request")
	requests := 0
	s.disturb = func() error {
		requests++
		switch {
		case mishap == "interrupt" && requests == when:
			interrupt()
		case mishap == "error" && requests == when, mishap == "cut off" && requests >= when:
			return errUnreachable
		}
		return nil
	}
	m = s.run(ctx, options)
	s.disturb = func() error { return nil }
	return m, mishap == "cut off"
}

func TestNoSequenceOfRunsTakesMoreReadyPodsThanTheStrategyAllows(t *testing.T) {
	outcomes := map[Outcome]int{}
	testkit.Check(t, func(t *rapid.T) {
		s := drawSim(t)
		w := &s.workload
		floor := w.Desired - min(w.Unavailable, 1)
		if w.PerNode {
			floor = w.Desired - 1 // the DaemonSet itself removes the old pod before the soak is over
		}
		wasNamed := false
		for range rapid.IntRange(1, 6).Draw(t, "runs") {
			// An operator that is restarting pods gives them any policy that is applied meanwhile.
			isRestarting := slices.ContainsFunc(s.pods, func(p *simPod) bool { return p.isOld })
			isSurging := w.PerNode && len(s.counted()) < len(s.staying())
			if rapid.Bool().Draw(t, "a new policy") && !isRestarting && !isSurging {
				s.apply(testkit.OneOf(t, "flaw", sound, neverReady, killing))
			}
			options := Options{Named: rapid.Bool().Draw(t, "named"), Timeout: 30 * time.Second}
			wasNamed = wasNamed || options.Named
			before := s.staying()
			s.removed = nil
			m, wasCutOff := disturbedRun(t, s, options)
			outcomes[m.Outcome]++

			for _, p := range s.removed {
				isPlanned := slices.ContainsFunc(m.Fates, func(f *Fate) bool { return f.UID == p.uid && f.moves() })
				if slices.Contains(before, p) && !isPlanned && !isRestarting && m.planned.aside() == nil {
					t.Fatalf("%s was removed, and is not in the plan", p.name)
				}
			}
			if !wasCutOff && len(s.counted()) != len(s.staying()) {
				t.Fatalf("a pod is left aside after: %s %s", m.Outcome, m.Reason)
			}
			s.pass(rapid.IntRange(0, 40).Draw(t, "pause"))
			if s.fewest < floor || (s.fewest == 0 && !wasNamed && !w.PerNode) {
				t.Fatalf("%d of %d pods were ready, after: %s %s", s.fewest, w.Desired, m.Outcome, m.Reason)
			}
		}

		// Whatever has happened, a sound policy ends it.
		s.pass(200)
		s.apply(sound)
		s.minAvailable = 0
		s.room = 0
		for range 2 { // the first may only tidy up after a run that was cut off
			s.run(context.Background(), Options{Named: true})
		}
		cured := s.where(func(p *simPod) bool { return p.version == s.current && s.isReady(p) })
		if len(cured) != w.Desired || len(s.pods) != w.Desired {
			t.Fatalf("%d of %d pods are cured, and there are %d", len(cured), w.Desired, len(s.pods))
		}
	})
	for _, outcome := range []Outcome{Replaced, Stayed, Failed, Interrupted} {
		if outcomes[outcome] == 0 {
			t.Errorf("no run ended as %s", outcome)
		}
	}
}
