// Package admission says what policies do to a pod as it is created, and whether a running pod has that.
package admission

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/cluster/mesh"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/probe/engine"
)

// Pod is a pod's containers and its annotations, which may hold a trace and a mesh's records.
type Pod = mesh.Pod

// Read takes a pod's init containers, and then the others.
func Read(pod *corev1.Pod) Pod {
	var all []*engine.Container
	add := func(containers []corev1.Container, role engine.Role) {
		for i := range containers {
			c := engine.NewContainer(&containers[i], role)
			c.HostNetwork = pod.Spec.HostNetwork
			c.Lock = engine.Lock(pod.Annotations[engine.LockAnnotation])
			all = append(all, c)
		}
	}
	add(pod.Spec.InitContainers, engine.RoleInit)
	add(pod.Spec.Containers, engine.RoleApp)
	return Pod{Containers: all, Annotations: pod.Annotations}
}

// Skip is an override that is not applied to a container.
type Skip struct {
	Step *engine.Step
	// Reason is one of the constants of [v1alpha1], such as RefusedReason.
	Reason, Message string
}

// Decision is what the policies do to one container.
type Decision struct {
	// Selected holds every step that selects it.
	Selected []*engine.Step
	// Resolution is that of the steps that are not skipped.
	engine.Resolution
	Skips []Skip
}

// decide never fails. An override that is refused is skipped, and the others still apply.
func decide(pod Pod, c *engine.Container, entries []*policy.Entry) Decision {
	d := Decision{Selected: policy.Steps(entries, c)}
	skip := func(step *engine.Step, reason, message string) {
		place := "container " + c.Name + ", " + step.Kind.String()
		d.Skips = append(d.Skips, Skip{Step: step, Reason: reason, Message: place + ": " + message})
	}
	steps := d.Selected
	visible := *c
	for _, k := range engine.Kinds() {
		if !pod.Rewrote(c, k) {
			continue
		}
		visible.Probes[k] = mesh.WithoutHandler(c.Probes[k]) // so that no other probe copies it
		var others []*engine.Step
		for _, step := range steps {
			if step.Kind == k {
				skip(step, v1alpha1.RewrittenReason, "a service mesh had rewritten the probe")
			} else {
				others = append(others, step)
			}
		}
		steps = others
	}
	var refusals []engine.Diagnostic
	d.Resolution, refusals = policy.ResolveSkipping(nil, &visible, steps, func(*engine.Step) bool { return true })
	for _, refusal := range refusals {
		skip(refusal.Cause.Step, v1alpha1.RefusedReason, refusal.Message)
	}
	return d
}

// Admit returns a decision for each container of a new pod, and its trace, which is nil if no policy selects any.
func Admit(pod Pod, policies *policy.Set, subject *model.Subject) ([]Decision, *Trace) {
	entries := policies.For(subject)
	if entries == nil {
		return nil, nil
	}
	nameOf := func(step *engine.Step) string { return policies.EntryOf(step).Policy.ID() }
	trace := &Trace{Version: traceVersion, Containers: map[string]ContainerTrace{}}
	decisions := make([]Decision, len(pod.Containers))
	for i, c := range pod.Containers {
		d := decide(pod, c, entries)
		decisions[i] = d
		trace.Containers[c.Name] = ContainerTrace{}
		for _, step := range d.Selected {
			trace.Policies = append(trace.Policies, nameOf(step))
		}
		for _, k := range engine.Kinds() {
			if pod.Rewrote(c, k) {
				trace.Containers[c.Name][k.String()] = &ProbeTrace{Rewritten: true}
			} else if d.Changed(k) {
				trace.Containers[c.Name][k.String()] = newProbeTrace(d.Before[k], d.After[k], nameOf, d.Cause(k, "").Step)
			}
		}
	}
	if trace.Policies == nil {
		return nil, nil
	}
	slices.Sort(trace.Policies)
	trace.Policies = slices.Compact(trace.Policies)
	return decisions, trace
}
