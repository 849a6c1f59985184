package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/cluster/health"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

// flaw is what is wrong with a version of the probes.
type flaw uint8

const (
	sound flaw = iota
	neverReady
	// killing lets a pod turn ready, and then has its liveness probe kill it.
	killing
)

// version is the probes that the policies give at some time.
type version struct {
	number int
	flaw   flaw
}

// The times of a simulated pod, in seconds.
const (
	startTime   = 3
	killTime    = 9
	backOffTime = 10
	stopTime    = 2
)

// simProbes kill a container that never answers within killTime.
var simContainer, simProbes = func() (*engine.Container, health.Probes) {
	handler := corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(80)}}
	check := &corev1.Probe{ProbeHandler: handler, PeriodSeconds: 3}
	c := engine.NewContainer(&corev1.Container{Name: "app", LivenessProbe: check, ReadinessProbe: check}, engine.RoleApp)
	return c, engine.Resolve(nil, c).Before
}()

type simPod struct {
	name    string
	uid     types.UID
	ordinal int
	version version
	born    int
	// leavesAt is zero until it is deleted.
	leavesAt int
	aside    bool
	cost     int
	// isOld is for a pod that the operator has yet to restart.
	isOld bool
}

// sim is a cluster with one workload, whose time passes in whole seconds. It implements [Cluster].
type sim struct {
	target   Target
	workload Workload
	rights   Rights
	// minAvailable is that of a disruption budget, or zero. room is the most pods that can be scheduled, or zero.
	minAvailable, room int
	primary            int

	second  int
	current version
	pods    []*simPod
	made    int
	// removed names the pods that were deleted, in order, and fewest is the least that were ever ready.
	removed []*simPod
	fewest  int
	// disturb is called before each request, and may fail it.
	disturb func() error
}

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func at(second int) time.Time { return epoch.Add(time.Duration(second) * time.Second) }

func newSim(kind string, replicas int, strategy Strategy) *sim {
	s := &sim{
		target: Target{
			APIVersion: "apps/v1",
			Restart:    profile.Restart{Method: profile.RestartEvict},
			Stateful:   kind != "Deployment" && kind != "DaemonSet",
		},
		workload: Workload{Desired: replicas, Strategy: strategy},
		rights:   Rights{Evict: true, Delete: true, Patch: true},
		primary:  -1,
		disturb:  func() error { return nil },
	}
	s.target.Workload = model.Workload{Kind: kind, Namespace: "shop", Name: "web"}
	s.pass(100)
	s.fewest = replicas
	return s
}

func (s *sim) apply(f flaw) { s.current = version{s.current.number + 1, f} }

func (s *sim) state(p *simPod) health.Pod {
	c := health.Container{Name: "app", Probes: simProbes, Running: true, Started: true, Since: at(p.born)}
	state := health.Pod{Since: at(p.born)}
	age := s.second - p.born
	if s.room > 0 && slices.Index(s.staying(), p) >= s.room {
		state.Unschedulable = true
		return state
	}
	if p.version.flaw == killing {
		cycles := age / (killTime + backOffTime)
		age %= killTime + backOffTime
		c.Since = at(s.second - age)
		c.Restarts = int32(cycles)
		c.Running = age < killTime
		switch {
		case !c.Running:
			c.Kill = health.Kill{Probe: engine.Liveness, At: c.Since.Add(killTime * time.Second)}
			state.Since = c.Kill.At
		case cycles > 0:
			c.Kill = health.Kill{Probe: engine.Liveness, At: c.Since.Add(-backOffTime * time.Second)}
			state.Since = c.Kill.At
		}
	}
	c.Ready = c.Running && age >= startTime && p.version.flaw != neverReady
	if c.Ready {
		state.Ready = true
		state.Since = c.Since.Add(startTime * time.Second)
	}
	state.Containers = []health.Container{c}
	return state
}

func (s *sim) where(test func(*simPod) bool) []*simPod {
	return slices.DeleteFunc(slices.Clone(s.pods), func(p *simPod) bool { return !test(p) })
}

func (s *sim) staying() []*simPod { return s.where(func(p *simPod) bool { return p.leavesAt == 0 }) }

func (s *sim) counted() []*simPod {
	return s.where(func(p *simPod) bool { return p.leavesAt == 0 && !p.aside })
}

func (s *sim) isReady(p *simPod) bool { return p.leavesAt == 0 && s.state(p).Ready }

func (s *sim) isAvailable(p *simPod) bool {
	return s.isReady(p) && !at(s.second).Before(s.state(p).Since.Add(s.workload.MinReady))
}

func (s *sim) remove(p *simPod) {
	p.leavesAt = s.second + stopTime
	s.removed = append(s.removed, p)
	s.fewest = min(s.fewest, len(s.where(s.isReady)))
}

func (s *sim) create(ordinal int) {
	s.made++
	p := &simPod{
		name:    fmt.Sprint("web-", ordinal),
		uid:     types.UID(fmt.Sprint(s.made)),
		ordinal: ordinal,
		version: s.current,
		born:    s.second,
	}
	if !s.target.Stateful {
		p.name = fmt.Sprintf("web-%03d", s.made)
	}
	s.pods = append(s.pods, p)
}

// pass lets some seconds go by, in each of which the workload's controller acts.
func (s *sim) pass(seconds int) {
	for range seconds {
		s.second++
		s.pods = s.where(func(p *simPod) bool { return p.leavesAt == 0 || p.leavesAt > s.second })
		switch s.target.Kind {
		case "Deployment":
			s.syncReplicaSet()
		case "DaemonSet":
			s.syncDaemonSet()
		default:
			s.syncStatefulSet()
		}
		s.fewest = min(s.fewest, len(s.where(s.isReady)))
	}
}

func (s *sim) syncReplicaSet() {
	pods := s.counted()
	for range s.workload.Desired - len(pods) {
		s.create(0)
	}
	slices.SortStableFunc(pods, func(a, b *simPod) int {
		return cmp.Or(falseFirst(s.isReady(a), s.isReady(b)), cmp.Compare(a.cost, b.cost))
	})
	for _, p := range pods[:max(len(pods)-s.workload.Desired, 0)] {
		s.remove(p)
	}
}

// syncDaemonSet takes a pod's ordinal for its node.
func (s *sim) syncDaemonSet() {
	for node := range s.workload.Desired {
		pods := s.where(func(p *simPod) bool { return p.ordinal == node && p.leavesAt == 0 })
		switch {
		case len(pods) == 0, len(pods) == 1 && pods[0].aside:
			s.create(node)
		case len(pods) == 2 && !pods[0].aside:
			s.remove(pods[1])
		case len(pods) == 2 && (s.isAvailable(pods[1]) || !s.isReady(pods[0])):
			s.remove(pods[0])
		}
	}
}

func (s *sim) syncStatefulSet() {
	for ordinal := range s.workload.Desired {
		pods := s.where(func(p *simPod) bool { return p.ordinal == ordinal })
		if len(pods) == 0 {
			s.create(ordinal)
		}
		if s.workload.Ordered && (len(pods) == 0 || !s.isReady(pods[0])) {
			return
		}
	}
	// An operator restarts the next old pod once all are ready, and never one that is not.
	if old := s.where(func(p *simPod) bool { return p.isOld }); len(old) > 0 && len(s.where(s.isReady)) == s.workload.Desired {
		s.remove(slices.MaxFunc(old, func(a, b *simPod) int { return a.ordinal - b.ordinal }))
	}
}

func (s *sim) budgetAllows(p *simPod) bool {
	ready := len(s.where(s.isReady))
	return s.minAvailable == 0 || ready > s.minAvailable || (!s.isReady(p) && ready >= s.minAvailable)
}

func (s *sim) snapshot() *Workload {
	w := s.workload
	for _, p := range s.pods {
		pod := &Pod{Name: p.name, UID: p.uid, Created: at(p.born), Pod: s.state(p), Leaving: p.leavesAt != 0, Aside: p.aside}
		if s.target.Stateful {
			pod.Ordinal = p.ordinal
			pod.Primary = p.ordinal == s.primary
		}
		for _, k := range [...]engine.Kind{engine.Liveness, engine.Readiness} {
			if p.version != s.current {
				pod.Stale = append(pod.Stale, admission.Staleness{Container: simContainer, Kind: k, Have: simProbes, Wanted: simProbes})
			}
		}
		if s.minAvailable > 0 {
			allows := s.budgetAllows(p)
			pod.Budgets = []Budget{{Name: "web", NeverAllows: s.minAvailable >= w.Desired, AllowsReady: allows, AllowsUnready: allows}}
		}
		w.Pods = append(w.Pods, pod)
	}
	return &w
}

// plan plans for every stale pod. adjust may change what was observed.
func (s *sim) plan(options Options, adjust ...func(*Snapshot)) *Task {
	w := s.snapshot()
	target := s.target
	target.Chosen = names(w.where(func(p *Pod) bool { return p.Stale != nil }))
	snapshot := &Snapshot{Targets: []*Target{&target}, Workloads: []*Workload{w}, Rights: s.rights, MayAnnotate: true, Now: s.Now()}
	for _, change := range adjust {
		change(snapshot)
	}
	options.Timeout = cmp.Or(options.Timeout, time.Minute)
	return NewTask(snapshot, options)
}

// run plans and runs, and returns the workload's member.
func (s *sim) run(ctx context.Context, options Options) *Member {
	task := s.plan(options)
	runner := Runner{Cluster: s, Say: func(string, ...any) {}}
	runner.Run(ctx, Plan{task})
	s.pass(1 + stopTime)
	return task.Members[0]
}

func (s *sim) Now() time.Time { return at(s.second) }

func (s *sim) Sleep(context.Context, time.Duration) { s.pass(1) }

func (s *sim) Observe(context.Context, *Task) ([]*Workload, error) {
	if s.second > 100_000 {
		panic("the run does not end")
	}
	return []*Workload{s.snapshot()}, s.disturb()
}

func (s *sim) CheckWebhook(context.Context, string) (string, error) { return "", s.disturb() }

func (s *sim) find(p *Pod) *simPod {
	return s.where(func(candidate *simPod) bool { return candidate.uid == p.UID })[0]
}

func (s *sim) Do(_ context.Context, step Step) (*Step, error) {
	if err := s.disturb(); err != nil {
		return nil, err
	}
	for _, p := range step.Discard {
		s.find(p).cost = discardedCost
	}
	for _, pod := range step.Pods {
		switch p := s.find(pod); {
		case step.Verb == Evict && !s.budgetAllows(p):
			return new(step.Member.wait("a disruption budget")), nil
		case step.Verb == Rescue && !s.budgetAllows(p) && !s.rights.Delete:
			return &Step{Verb: Block, Member: step.Member, Reason: "forbidden"}, nil
		case step.Verb == Evict, step.Verb == Rescue, step.Verb == Ask:
			s.remove(p)
		case step.Verb == Retire && s.workload.PerNode:
		case step.Verb == Retire:
			p.aside = false
			p.cost = retiredCost
		default:
			p.aside = step.Verb == SetAside
		}
	}
	for _, p := range s.pods {
		p.isOld = p.isOld || step.Verb == Annotate
	}
	return nil, nil
}

var errUnreachable = errors.New("unreachable")

// removedNames returns the names of the pods that were deleted since the last call.
func (s *sim) removedNames() string {
	var all []string
	for _, p := range s.removed {
		all = append(all, p.name)
	}
	s.removed = nil
	return strings.Join(all, " ")
}

// breakAll gives every pod a version with a flaw, as if they had all been made under it.
func (s *sim) breakAll(f flaw, age int) {
	s.apply(f)
	for _, p := range s.pods {
		p.version = s.current
		p.born = s.second - age
	}
}
