package diagnose

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/cluster/health"
	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/probe/engine"
)

// Observations are the pods of a cluster or of a dump, with their events.
type Observations struct {
	Pods []*Pod
	// HasEvents is false if no event at all is in sight.
	HasEvents bool
	// HasStatus is false if no pod has one, judged or not.
	HasStatus bool
	// Newest is the latest time in them.
	Newest time.Time
	// Unjudged lists the pods of which nothing can be said.
	Unjudged []model.Unread
	Coverage *pipeline.Coverage
}

// The causes for which a pod is not judged.
var (
	withoutStatus = &model.UnreadCause{
		Code:    "no-status",
		Summary: "a pod whose status is missing, or is not as Kubernetes writes it",
		Hint:    "give --live, or the output of kubectl get pods,replicasets,events -o yaml",
	}
	isUnnamed = &model.UnreadCause{
		Code:    "no-name",
		Summary: "a pod that lacks its name, its owner's name or kind, or a container's name",
		Hint:    "keep those fields when you trim a dump, or replace the names with others",
	}
	hasEnded = &model.UnreadCause{
		Code:    "pod-ended",
		Summary: "a pod that has finished or failed for good",
		Hint:    "kubectl describe pod tells how it ended",
	}
	isLeaving = &model.UnreadCause{
		Code:    "pod-deleted",
		Summary: "a pod that is being deleted, and so fails its probes anyway",
		Hint:    "run diagnose again once the pod has been replaced",
	}
	isHeldBack = &model.UnreadCause{
		Code:    "pod-held-back",
		Summary: "a pod that is unready though its containers were last seen ready",
		Hint:    "check its node and its readiness gates; no probe is the cause",
	}
)

// Observe reads the Pods and the Events of an input. moreEvents is called afterwards, and returns those of a cluster.
func Observe(in *pipeline.Input, moreEvents func() []model.PodEvent) (*Observations, error) {
	type part struct {
		pods     []*Pod
		unjudged []model.Unread
		events   []model.PodEvent
	}
	parts, coverage, err := pipeline.Visit(in, "Reading", func(unit *format.Unit) (p part) {
		p.events = unit.Events
		for _, pod := range unit.Pods {
			if !pod.IsPod() {
				continue
			}
			if observed, whyNot := observePod(pod); whyNot != nil {
				p.unjudged = append(p.unjudged, model.Unread{Position: pod.Position, What: pod.Object.String(), Cause: whyNot})
			} else {
				p.pods = append(p.pods, observed)
			}
		}
		return p
	})
	if err != nil {
		return nil, err
	}
	o := &Observations{Coverage: coverage}
	events := [][]model.PodEvent{moreEvents()}
	for _, p := range parts {
		o.Pods = append(o.Pods, p.pods...)
		o.Unjudged = append(o.Unjudged, p.unjudged...)
		events = append(events, p.events)
	}
	o.addEvents(events)
	o.HasStatus = o.Pods != nil || slices.ContainsFunc(o.Unjudged, func(u model.Unread) bool { return u.Cause != withoutStatus })
	// These may be pods too, as when two dumps are joined with no --- between them.
	for _, unread := range coverage.Unread {
		if unread.Blocks() {
			o.Unjudged = append(o.Unjudged, unread)
		}
	}
	return o, nil
}

func observePod(pod *model.Pod) (_ *Pod, whyNot *model.UnreadCause) {
	var observed *model.Observed
	if pod.State.Observe != nil {
		observed = pod.State.Observe()
	}
	switch {
	case observed == nil:
		return nil, withoutStatus
	case lacksAName(pod):
		return nil, isUnnamed
	case observed.IsDeleted:
		return nil, isLeaving
	case observed.Phase == corev1.PodSucceeded || observed.Phase == corev1.PodFailed:
		return nil, hasEnded
	case observed.Condition(corev1.ContainersReady).Status == corev1.ConditionTrue &&
		observed.Condition(corev1.PodReady).Status == corev1.ConditionFalse:
		return nil, isHeldBack
	}
	p := &Pod{
		Observed: observed,
		Workload: pod.Workload,
		Name:     pod.Object.Name,
		Revision: cmp.Or(pod.PodLabels["pod-template-hash"], pod.PodLabels["controller-revision-hash"]),
		Owner:    pod.Owner,
		Lock:     pod.Lock,
	}
	grace := seconds(ptr.Deref(pod.GraceSeconds, corev1.DefaultTerminationGracePeriodSeconds))
	running := admission.Running(pod)
	trace := admission.TraceOf(running)
	for _, c := range pod.Containers {
		if c.Role != engine.RoleEphemeral {
			p.Replicas = append(p.Replicas, observeContainer(p, c, running, trace, grace))
		}
	}
	return p, nil
}

// lacksAName is true for a pod that no API server would store, and that neither a command nor a policy could name.
func lacksAName(pod *model.Pod) bool {
	hasNoName := func(c *model.Container) bool { return c.Name == "" }
	return pod.Object.Name == "" || pod.Name == "" || pod.Kind == "" || slices.ContainsFunc(pod.Containers, hasNoName)
}

// observeContainer keeps nothing of the parsed document, so that a large cluster takes little memory.
func observeContainer(pod *Pod, c *model.Container, running admission.Pod, trace *admission.Trace, grace time.Duration) *Replica {
	resolved := health.Probes(engine.Resolve(nil, &c.Container).Before)
	r := &Replica{
		Pod:             pod,
		ContainerStatus: pod.Container(c.Name),
		Role:            c.Role,
		TimeToStart:     resolved.TimeToReady(false),
		TimeToReady:     resolved.TimeToReady(true),
		Ports:           c.Ports,
		killers:         resolved.Killers(grace),
	}
	r.Name = c.Name
	var actions []engine.Action
	for _, k := range engine.Kinds() {
		r.SetAt[k] = c.SetAt(k)
		r.Probes[k] = observeProbe(resolved[k], &c.Container)
		p := r.Probes[k]
		if p == nil {
			r.killers[k] = health.Killer{}
			continue
		}
		p.IsRewritten = running.Rewrote(&c.Container, k)
		if traced := trace.Probe(c.Name, k); traced != nil && !traced.Rewritten {
			p.SetBy = traced.SetBy
			p.IsAdded = traced.Original == nil
		}
		actions = append(actions, p.Action)
	}
	r.secrets = secret.InHandlers(&c.Container, actions)
	return r
}

// observeProbe returns nil for one that is absent, or that no API server would have taken.
func observeProbe(resolved *engine.Resolved, c *engine.Container) *Probe {
	if resolved == nil || len(resolved.Actions) != 1 {
		return nil
	}
	schedule, isKnown := resolved.Schedule()
	if !isKnown {
		return nil
	}
	p := &Probe{Kind: resolved.Kind, Schedule: schedule, Action: resolved.EffectiveActions()[0]}
	p.Port = int(c.PortOf(&p.Action))
	return p
}

// addEvents gives each pod its own. An event of an earlier pod with the same name is dropped, and so is one that both APIs list.
func (o *Observations) addEvents(lists [][]model.PodEvent) {
	type name struct{ namespace, pod string }
	byName := make(map[name]*Pod, len(o.Pods))
	for _, pod := range o.Pods {
		byName[name{pod.Workload.Namespace, pod.Name}] = pod
	}
	for _, events := range lists {
		for i := range events {
			e := &events[i]
			o.HasEvents = true
			o.Newest = later(o.Newest, e.Last)
			pod := byName[name{e.Namespace, e.Pod}]
			if pod != nil && (e.UID == "" || pod.UID == "" || e.UID == pod.UID) {
				pod.Events = append(pod.Events, e)
			}
		}
	}
	for _, pod := range o.Pods {
		pod.Events = withoutRepeats(pod.Events)
		o.Newest = later(o.Newest, later(pod.Created, pod.newest()))
	}
}

// withoutRepeats keeps the first event of each name.
func withoutRepeats(events []*model.PodEvent) []*model.PodEvent {
	seen := map[string]bool{}
	return slices.DeleteFunc(events, func(e *model.PodEvent) bool {
		isRepeat := seen[e.Name]
		seen[e.Name] = e.Name != ""
		return isRepeat
	})
}
