package engine_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

func refused(r *engine.Resolution) bool {
	return slices.ContainsFunc(r.Diagnostics, func(d engine.Diagnostic) bool { return d.Severity == engine.SeverityError })
}

func TestTwiceEqualsOnce(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		c := testkit.Container(t)
		steps := testkit.Steps(t, false)
		once := engine.Resolve(nil, c, steps...)
		if refused(&once) {
			return
		}
		again := *c
		again.Probes = written(&once)
		twice := engine.Resolve(nil, &again, steps...)
		diff := cmp.Diff(written(&once), written(&twice))
		if diff != "" {
			t.Fatalf("the second run changed (-once +twice):\n%s", diff)
		}
		if refused(&twice) || (len(once.Missed) == 0 && len(twice.Missed) > 0) {
			t.Fatalf("the second run fails: %+v, %d missed", twice.Diagnostics, len(twice.Missed))
		}
	})
}

func TestAValidProbeNeverComesOutInvalid(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		r := engine.Resolve(nil, testkit.Container(t), testkit.Steps(t, true)...)
		for _, after := range r.After {
			if after != nil && (len(after.Actions) != 1 || after.Faults() != nil) {
				t.Fatalf("%+v has faults: %+v", after.Written, after.Faults())
			}
		}
	})
}

func TestLocksHold(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		c := testkit.Container(t)
		c.Lock = testkit.OneOf(t, "lock", engine.LockHandlers, engine.LockAll)
		r := engine.Resolve(nil, c, testkit.Steps(t, true)...)
		for _, k := range engine.Kinds() {
			keepsHandler := r.Before[k] != nil && r.After[k] != nil && cmp.Equal(r.Before[k].Actions, r.After[k].Actions)
			if r.Changed(k) && (c.Lock == engine.LockAll || !keepsHandler) {
				t.Fatalf("%s changed under lock %s", k, c.Lock)
			}
		}
	})
}

func TestResolveLeavesItsArgumentsAlone(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		c := testkit.Container(t)
		steps := testkit.Steps(t, true)
		snapshot := func() string {
			text, err := json.Marshal(struct {
				Probes [3]*engine.Written
				Steps  []*engine.Step
			}{c.Probes, steps})
			if err != nil {
				t.Fatal(err)
			}
			return string(text)
		}
		before := snapshot()
		engine.Resolve(nil, c, steps...)
		diff := cmp.Diff(before, snapshot())
		if diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestABudgetIsTheSmallestThresholdThatIsEnough(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		k := testkit.OneOf(t, "kind", engine.Liveness, engine.Startup)
		delay := rapid.Int32Range(0, 500).Draw(t, "delay")
		period := rapid.Int32Range(1, 90).Draw(t, "period")
		budget := rapid.Int32Range(1, 5000).Draw(t, "budget")
		c := &engine.Container{}
		c.Probes[k] = &engine.Written{
			Timing:  engine.Timing{InitialDelaySeconds: &delay, PeriodSeconds: &period},
			Actions: []engine.Action{{Type: engine.HandlerExec, Command: []string{"true"}}},
		}
		r := engine.Resolve(nil, c, &engine.Step{Kind: k, Rule: engine.Rule{BudgetSeconds: &budget}})

		want := int32(1)
		covered := int32(0)
		if k == engine.Startup {
			covered = max(delay-1, 0)
		}
		for ; covered < budget; covered += period {
			want++
		}
		got := r.After[k].Effective().FailureThreshold
		if got != want {
			t.Fatalf("failureThreshold = %d, want %d", got, want)
		}
	})
}
