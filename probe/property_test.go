package probe_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe"
)

func refused(r *probe.Resolution) bool {
	return slices.ContainsFunc(r.Diagnostics, func(d probe.Diagnostic) bool { return d.Severity == probe.SeverityError })
}

func TestTwiceEqualsOnce(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		c, steps := testkit.Container(t), testkit.Steps(t, false)
		once := probe.Resolve(nil, c, steps...)
		if refused(&once) {
			return
		}
		again := *c
		again.Probes = written(&once)
		twice := probe.Resolve(nil, &again, steps...)
		if diff := cmp.Diff(written(&once), written(&twice)); diff != "" {
			t.Fatalf("the second run changed (-once +twice):\n%s", diff)
		}
		if refused(&twice) || (len(once.Missed) == 0 && len(twice.Missed) > 0) {
			t.Fatalf("the second run fails: %+v, %d missed", twice.Diagnostics, len(twice.Missed))
		}
	})
}

func TestAValidProbeNeverComesOutInvalid(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		r := probe.Resolve(nil, testkit.Container(t), testkit.Steps(t, true)...)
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
		c.Lock = testkit.OneOf(t, "lock", probe.LockHandlers, probe.LockAll)
		r := probe.Resolve(nil, c, testkit.Steps(t, true)...)
		for _, k := range probe.Kinds() {
			if r.Changed(k) && (c.Lock == probe.LockAll || r.Before[k] == nil || r.After[k] == nil || !cmp.Equal(r.Before[k].Actions, r.After[k].Actions)) {
				t.Fatalf("%s changed under lock %s", k, c.Lock)
			}
		}
	})
}

func TestResolveLeavesItsArgumentsAlone(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		c, steps := testkit.Container(t), testkit.Steps(t, true)
		snapshot := func() string {
			text, err := json.Marshal(struct {
				C [3]*probe.Written
				S []*probe.Step
			}{c.Probes, steps})
			if err != nil {
				t.Fatal(err)
			}
			return string(text)
		}
		before := snapshot()
		probe.Resolve(nil, c, steps...)
		if diff := cmp.Diff(before, snapshot()); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestABudgetIsTheSmallestThresholdThatIsEnough(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		k := testkit.OneOf(t, "kind", probe.Liveness, probe.Startup)
		delay, period := rapid.Int32Range(0, 500).Draw(t, "delay"), rapid.Int32Range(1, 90).Draw(t, "period")
		budget := rapid.Int32Range(1, 5000).Draw(t, "budget")
		c := &probe.Container{}
		c.Probes[k] = &probe.Written{
			Timing:  probe.Timing{InitialDelaySeconds: &delay, PeriodSeconds: &period},
			Actions: []probe.Action{{Type: probe.HandlerExec, Command: []string{"true"}}},
		}
		r := probe.Resolve(nil, c, &probe.Step{Kind: k, Rule: probe.Rule{BudgetSeconds: &budget}})

		want, covered := int32(1), int32(0)
		if k == probe.Startup {
			covered = max(delay-1, 0)
		}
		for ; covered < budget; covered += period {
			want++
		}
		if got := r.After[k].Effective().FailureThreshold; got != want {
			t.Fatalf("failureThreshold = %d, want %d", got, want)
		}
	})
}
