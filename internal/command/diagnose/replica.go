// Package diagnose says why containers restart or stay unready, and which policy would cure them.
// [Observe] turns an input into typed observations, and all else is a pure function of those.
package diagnose

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/cluster/health"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/probe/engine"
)

// Pod is what is known of a running pod.
type Pod struct {
	*model.Observed
	Workload model.Workload
	Name     string
	// Revision is the same for the pods of one template. It may be empty.
	Revision string
	// Owner is the custom resource that it comes from, or zero.
	Owner model.Workload
	Lock  engine.Lock
	// Replicas has the init containers first.
	Replicas []*Replica
	Events   []*model.PodEvent
}

// Replica is one container of one pod.
type Replica struct {
	Pod *Pod
	model.ContainerStatus
	Role   engine.Role
	Probes [3]*Probe
	// SetAt says where to change each probe, or to add it.
	SetAt [3]model.SetAt
	// TimeToReady is how long it may be unready after it starts, and TimeToStart the same until its startup probe has passed.
	TimeToReady, TimeToStart time.Duration
	// Ports holds those that the container declares.
	Ports   []corev1.ContainerPort
	killers health.Killers
	secrets *secret.Known
}

// Probe is an effective probe.
type Probe struct {
	Kind engine.Kind
	engine.Schedule
	Action engine.Action
	// Port is zero for a command, and for a name that the container lacks.
	Port int
	// IsRewritten says that a mesh's proxy answers in the program's place.
	IsRewritten bool
	// SetBy names the policy behind each field that one has set. IsAdded says that the template lacks the probe.
	SetBy   map[engine.Field]string
	IsAdded bool
}

// ChecksAlike reports whether two probes ask the same. Either may be nil.
func (p *Probe) ChecksAlike(other *Probe) bool {
	return p != nil && other != nil && engine.EqualActions([]engine.Action{p.Action}, []engine.Action{other.Action})
}

const lag = health.StatusLag

func seconds(n int64) time.Duration { return time.Duration(n) * time.Second }

// guard returns the probe that limits the time to start, or nil.
func (r *Replica) guard() *Probe {
	if startup := r.Probes[engine.Startup]; startup != nil {
		return startup
	}
	return r.Probes[engine.Liveness]
}

// longestUnanswered returns how long a run can last before a startup or a liveness probe that never passes has killed it.
func (r *Replica) longestUnanswered(p *Probe) time.Duration { return r.killers[p.Kind].Latest }

// containersReady is the pod's condition, which is true only while every container is ready.
func (r *Replica) containersReady() model.Condition { return r.Pod.Condition(corev1.ContainersReady) }

// wasReadySince reports whether its readiness probe is known to have passed at some time after another.
func (r *Replica) wasReadySince(start time.Time) bool {
	if r.Probes[engine.Readiness] == nil {
		return false
	}
	// The condition starts out false. So if it has changed since, it has been true.
	changed := r.containersReady().Since
	return r.Ready || (changed.After(start) && changed.After(r.Pod.Started.Add(lag)))
}

// StartTook returns how long its present run took to turn ready. It is false if that is not recorded.
func (r *Replica) StartTook() (time.Duration, bool) {
	ready := r.containersReady()
	isWatched := r.Probes[engine.Startup] != nil || r.Probes[engine.Readiness] != nil
	if !isWatched || r.State.Running == nil || ready.Status != corev1.ConditionTrue {
		return 0, false
	}
	// The condition keeps only its last change, which may have ended a later outage.
	took := ready.Since.Sub(r.State.Running.Started)
	return took, took >= 0 && took <= r.TimeToStart+r.TimeToReady && !r.hasRelapsed()
}

// events returns those about the container.
func (r *Replica) events() []*model.PodEvent {
	return slices.DeleteFunc(slices.Clone(r.Pod.Events), func(e *model.PodEvent) bool { return e.Container != r.Name })
}

// isNext reports whether the pod has yet to start any container from this one on, and has got past all before it.
func (r *Replica) isNext() bool {
	for _, other := range r.Pod.Replicas {
		if other == r {
			return true
		}
		if other.Role != engine.RoleApp && !other.letsOthersStart() {
			return false
		}
	}
	return false
}

func (r *Replica) letsOthersStart() bool { return r.Started || r.hasFinished() }

// hasFinished reports whether it has done its work, as an init container or a job's container does.
func (r *Replica) hasFinished() bool {
	runsOnce := r.Role == engine.RoleInit || (r.Role == engine.RoleApp && r.Pod.RestartPolicy != corev1.RestartPolicyAlways)
	return runsOnce && r.State.Terminated != nil && r.State.Terminated.ExitCode == 0
}
