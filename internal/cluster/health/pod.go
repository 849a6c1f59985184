// Package health reads what a cluster has observed of a pod, and says whether the pod is well.
package health

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

// Pod is what a pod's status says of its health.
type Pod struct {
	Ready bool
	// Since is when it turned ready, or unready.
	Since time.Time
	// Unschedulable says that the scheduler has found no node for it.
	Unschedulable bool
	// Grace is how long a container may take to stop.
	Grace time.Duration
	// Containers includes the init containers that have not finished.
	Containers []Container
}

// Container is a container's state, and the probes that it has.
type Container struct {
	Name    string
	Probes  Probes
	Running bool
	// Started says that it is past its startup probe.
	Started bool
	Ready   bool
	// Since is when its present run began. If it is not running, it is when its last run did.
	Since    time.Time
	Restarts int32
	// Kill is set if a probe ended its last run, or is ending the present one.
	Kill Kill
}

// Of reads a pod's status. containers are its own, and kills may be nil.
func Of(pod *corev1.Pod, containers []*engine.Container, kills Kills) Pod {
	p := Pod{
		Since: pod.CreationTimestamp.Time,
		Grace: seconds(ptr.Deref(pod.Spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)),
	}
	for _, c := range pod.Status.Conditions {
		switch {
		case c.Type == corev1.PodReady:
			p.Ready = c.Status == corev1.ConditionTrue
			p.Since = c.LastTransitionTime.Time
		case c.Type == corev1.PodScheduled && c.Reason == corev1.PodReasonUnschedulable:
			p.Unschedulable = true
		}
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		i := slices.IndexFunc(containers, func(c *engine.Container) bool { return c.Name == status.Name })
		if i < 0 || (status.Ready && !containers[i].Role.TakesProbes()) {
			continue
		}
		probes := Probes(engine.Resolve(nil, containers[i]).Before)
		p.Containers = append(p.Containers, containerOf(&status, probes, p.Grace, kills[containerID{pod.UID, status.Name}]))
	}
	return p
}

func containerOf(status *corev1.ContainerStatus, probes Probes, grace time.Duration, reported Kill) Container {
	c := Container{
		Name:     status.Name,
		Probes:   probes,
		Running:  status.State.Running != nil,
		Started:  status.Started != nil && *status.Started,
		Ready:    status.Ready,
		Restarts: status.RestartCount,
	}
	last := status.State.Terminated
	if last == nil {
		last = status.LastTerminationState.Terminated
	}
	c.Kill = reported
	if last != nil {
		c.Since = last.StartedAt.Time
	}
	if c.Running {
		c.Since = status.State.Running.StartedAt.Time
	}
	if last != nil && !c.isDying() {
		killers := probes.Killers(grace)
		run := model.Run{Started: last.StartedAt.Time, Finished: last.FinishedAt.Time, ExitCode: int(last.ExitCode), Reason: last.Reason}
		c.Kill = killers.KillOf(&run, reported)
	}
	return c
}

// isDying reports whether the kubelet is stopping the present run because of a probe.
func (c *Container) isDying() bool { return c.Running && c.Kill.Ends(c.Since) }

// QuietAt returns when it will have run long enough for its restarts to count as over. It is false while that cannot be told.
func (c *Container) QuietAt() (time.Time, bool) {
	if c.Restarts == 0 && !c.Kill.Happened() {
		return time.Time{}, true
	}
	return c.Since.Add(c.Probes.quiet()), c.Running && c.Started && !c.isDying()
}

// IsRestarting reports whether it has been restarted or killed, and has not run quietly since.
func (c *Container) IsRestarting(now time.Time) bool {
	at, known := c.QuietAt()
	return !known || now.Before(at)
}

// FailingProbe returns the probe that keeps a running container unready.
func (c *Container) FailingProbe() (engine.Kind, bool) {
	kind := engine.Readiness
	if !c.Started {
		kind = engine.Startup
	}
	return kind, c.Running && !c.Ready && c.Probes[kind] != nil
}

// BeingKilled returns a container that a probe has killed, and that has not run quietly since, or nil.
// The kill may be unconfirmed.
func (p *Pod) BeingKilled(now time.Time) *Container {
	for i := range p.Containers {
		if c := &p.Containers[i]; c.Kill.Happened() && c.IsRestarting(now) {
			return c
		}
	}
	return nil
}

// Restarts returns the sum over its containers.
func (p *Pod) Restarts() (sum int32) {
	for i := range p.Containers {
		sum += p.Containers[i].Restarts
	}
	return sum
}

// IsWorking reports whether a container that is not ready is running, as one that recovers data would be.
func (p *Pod) IsWorking() bool {
	isDown := func(c Container) bool { return !c.Running }
	isBusy := func(c Container) bool { return c.Running && !c.Ready }
	return slices.ContainsFunc(p.Containers, isBusy) || (len(p.Containers) > 0 && !slices.ContainsFunc(p.Containers, isDown))
}

// TimeToCreate is what a pod may take to be scheduled, to get its images and to run its init containers.
const TimeToCreate = 2 * time.Minute

// OverdueAt returns when a pod that is not ready will have had the time to start that its probes allow.
func (p *Pod) OverdueAt() time.Time {
	var overdue time.Time
	for i := range p.Containers {
		c := &p.Containers[i]
		if c.Ready || c.Since.IsZero() || (c.Probes == Probes{} && c.Running) {
			continue
		}
		if c.Restarts > 0 {
			return p.Since // it is past its first start
		}
		if at := c.Since.Add(c.Probes.TimeToReady(c.Started)); at.After(overdue) {
			overdue = at
		}
	}
	if overdue.IsZero() {
		return p.Since.Add(TimeToCreate)
	}
	return overdue
}
