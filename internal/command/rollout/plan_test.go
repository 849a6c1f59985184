package rollout

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/testkit"
)

var (
	surging   = Strategy{Surge: 1}
	oneByOne  = Strategy{Unavailable: 1}
	inOrdinal = Strategy{Unavailable: 1, Ordered: true}
)

// stale returns a healthy workload that has yet to get a sound policy.
func stale(kind string, replicas int, strategy Strategy, adjust ...func(*sim)) *sim {
	s := newSim(kind, replicas, strategy)
	s.apply(sound)
	for _, change := range adjust {
		change(s)
	}
	return s
}

func broken(f flaw, age int) func(*sim) {
	return func(s *sim) {
		s.breakAll(f, age)
		s.apply(sound)
	}
}

var (
	// inBackOff has every container down, and unready has each running.
	inBackOff = broken(killing, killTime)
	unready   = broken(neverReady, 90)
)

func withBudget(minAvailable int) func(*sim) { return func(s *sim) { s.minAvailable = minAvailable } }

func withRights(r Rights) func(*sim) { return func(s *sim) { s.rights = r } }

func withCaution(c Caution) func(*sim) {
	return func(s *sim) { s.target.Caution, s.target.Because = c, "of its owner" }
}

func operated(s *sim) {
	s.primary = 1
	s.target.Restart = profile.Restart{
		Method:     profile.RestartAnnotateResource,
		Annotation: "restart",
		Primary:    map[string]string{"role": "primary"},
	}
	s.target.Annotated = s.target.ref()
}

func planText(t *testing.T, task *Task) string {
	t.Helper()
	var text strings.Builder
	if err := (Plan{task}).Text(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func ways(task *Task) string {
	var all []string
	for _, m := range task.Members {
		for _, f := range m.Fates {
			all = append(all, strings.TrimPrefix(f.Name, "web-")+":"+string(f.Way))
		}
	}
	return strings.Join(all, " ")
}

func TestThePlan(t *testing.T) {
	heldBack := func(s *Snapshot) { s.Workloads[0].Pods[1].Pending = []string{"the image"} }
	for name, tt := range map[string]struct {
		sim *sim
		// unnamed is the way of each pod. named is that for a workload that the user has named, if it differs.
		unnamed, named string
		says           string
		adjust         []func(*Snapshot)
	}{
		"a Deployment surges": {
			sim:     stale("Deployment", 1, surging, withBudget(1)),
			unnamed: "001:surge",
			says:    "stay healthy for up to 12s",
		},
		"one that may not is evicted": {
			sim:     stale("Deployment", 2, oneByOne),
			unnamed: "002:evict 001:evict",
		},
		"so is one that the user may not patch": {
			sim:     stale("Deployment", 2, Strategy{Surge: 1, Unavailable: 1}, withRights(Rights{Evict: true})),
			unnamed: "002:evict 001:evict",
		},
		"unless its strategy forbids that": {
			sim:     stale("Deployment", 2, surging, withRights(Rights{Evict: true})),
			unnamed: "002:blocked 001:blocked",
			says:    "the right to patch pods",
		},
		"downtime needs a name": {
			sim:     stale("StatefulSet", 1, inOrdinal),
			unnamed: "0:blocked",
			named:   "0:evict",
			says:    "probesmith rollout -n shop statefulset/web",
		},
		"so does a held-back change": {
			sim:     stale("StatefulSet", 2, inOrdinal),
			adjust:  []func(*Snapshot){heldBack},
			unnamed: "1:blocked 0:blocked",
			named:   "1:evict 0:evict",
			says:    "side effect: a new pod also gets a held-back change: the image",
		},
		"a budget that never allows": {
			sim:     stale("StatefulSet", 2, inOrdinal, withBudget(2)),
			unnamed: "1:blocked 0:blocked",
			says:    "budget web never allows a ready pod to be evicted",
		},
		"a Deployment's broken pods pass a budget": {
			sim:     stale("Deployment", 2, surging, unready, withBudget(1)),
			unnamed: "002:rescue 001:rescue",
			says:    "together",
		},
		"but only with the right to delete": {
			sim:     stale("Deployment", 2, surging, inBackOff, withBudget(1), withRights(Rights{Evict: true, Patch: true})),
			unnamed: "002:blocked 001:blocked",
			says:    "kubectl delete pod -n shop web-002 web-001",
		},
		"a StatefulSet's may be recovering": {
			sim:     stale("StatefulSet", 2, oneByOne, unready),
			unnamed: "1:blocked 0:blocked",
			named:   "1:rescue 0:rescue",
			says:    "may be recovering data",
		},
		"unless they are down": {
			sim:     stale("StatefulSet", 2, oneByOne, inBackOff),
			unnamed: "1:rescue 0:rescue",
			says:    "one at a time",
		},
		"an ordered one is rescued from the lowest": {
			sim:     stale("StatefulSet", 2, inOrdinal, inBackOff),
			unnamed: "0:rescue 1:rescue",
		},
		"the primary is rescued last": {
			sim:     stale("Cluster", 3, oneByOne, operated, inBackOff),
			unnamed: "2:rescue 0:rescue 1:rescue",
			says:    "web-1 (primary)",
		},
		"a profile may leave an unready pod": {
			sim:     stale("Cluster", 2, oneByOne, operated, inBackOff, func(s *sim) { s.target.Restart.Unready = profile.UnreadyLeave }),
			unnamed: "0:blocked 1:blocked",
			says:    "says to leave such a pod",
		},
		"an annotation follows a trial": {
			sim:     stale("Cluster", 3, oneByOne, operated),
			unnamed: "2:annotate-owner 0:annotate-owner 1:annotate-owner",
			says:    "web-2 is replaced first as a trial",
		},
		"it lists the pods that are not stale": {
			sim:     stale("Cluster", 3, oneByOne, operated, func(s *sim) { s.pods[0].version = s.current }),
			unnamed: "2:annotate-owner 1:annotate-owner 0:annotate-owner",
			says:    "web-0 (not stale)",
		},
		"one stale replica needs none": {
			sim:     stale("Cluster", 2, oneByOne, operated, func(s *sim) { s.pods[1].version = s.current }),
			unnamed: "0:evict",
		},
		"nor does a workload that it would not restart": {
			sim:     stale("StatefulSet", 2, Strategy{Unavailable: 1, HoldsBack: true}, operated),
			unnamed: "0:evict 1:evict",
		},
		"an operator may keep its primary": {
			sim:     stale("Cluster", 3, oneByOne, operated, func(s *sim) { s.target.KeepsPrimary = true }),
			unnamed: "2:annotate-owner 0:annotate-owner 1:blocked",
			says:    "switch over",
		},
		"an unknown operator's StatefulSet": {
			sim:     stale("StatefulSet", 2, oneByOne, withCaution(IfNamed)),
			unnamed: "1:left-alone 0:left-alone",
			named:   "1:evict 0:evict",
		},
		"an unknown operator's pods": {
			sim:     stale("Pool", 2, oneByOne, withCaution(IfNamedAndBroken)),
			unnamed: "1:left-alone 0:left-alone",
		},
		"and those that a probe has broken": {
			sim:     stale("Pool", 2, oneByOne, withCaution(IfNamedAndBroken), unready),
			unnamed: "1:blocked 0:blocked",
			named:   "1:rescue 0:rescue",
		},
		"a pod that has the new probes and is broken": {
			sim: stale("StatefulSet", 2, oneByOne, func(s *sim) {
				s.apply(neverReady)
				s.pods[1].version = s.current
			}),
			unnamed: "0:blocked",
			says:    "web-1 already has the new probes, and is not ready",
		},
	} {
		task := tt.sim.plan(Options{}, tt.adjust...)
		testkit.Equal(t, name, tt.unnamed, ways(task))
		testkit.Contains(t, planText(t, task), tt.says)
		testkit.Equal(t, name+", when named", cmp.Or(tt.named, tt.unnamed), ways(tt.sim.plan(Options{Named: true}, tt.adjust...)))
	}
}

func TestAnAnnotationListsTheOtherWorkloadsThatItRestarts(t *testing.T) {
	leaders := newSim("StatefulSet", 1, oneByOne)
	leaders.pods[0].name = "leader"
	withLeaders := func(s *Snapshot) {
		s.Targets = append(s.Targets, &leaders.target)
		s.Workloads = append(s.Workloads, leaders.snapshot())
	}
	followers := stale("StatefulSet", 2, oneByOne, operated)
	named := followers.plan(Options{Named: true}, withLeaders)
	testkit.Equal(t, "named", "0:annotate-owner 1:annotate-owner leader:annotate-owner", ways(named))
	testkit.Equal(t, "the leader's downtime is a side effect", "0:blocked 1:blocked", ways(followers.plan(Options{}, withLeaders)))
}

func TestOutagesGoFirstAndWaitsLast(t *testing.T) {
	waits := stale("Deployment", 2, surging, func(s *sim) { s.workload.Busy = updating }).plan(Options{})
	plain := stale("Deployment", 2, surging).plan(Options{})
	database := stale("StatefulSet", 2, oneByOne, inBackOff).plan(Options{})
	outage := stale("Deployment", 2, surging, inBackOff).plan(Options{})
	if got := NewPlan([]*Task{waits, plain, database, outage}); !slices.Equal(got, Plan{outage, database, plain, waits}) {
		t.Errorf("the order is %v", got)
	}
}

func TestTheSoakCanBeSet(t *testing.T) {
	testkit.Contains(t, planText(t, stale("Deployment", 1, surging).plan(Options{Soak: new(time.Hour)})), "up to 1h0m0s")
}
