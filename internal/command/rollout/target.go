package rollout

import (
	"fmt"
	"slices"

	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
)

// Target is a workload, and how its pods are to be replaced.
type Target struct {
	model.Subject
	APIVersion string
	// Chosen names the stale pods that the user has asked for.
	Chosen []string
	// Restart has a method unless its pods are only reported.
	Restart profile.Restart
	// Annotated is the object that gets the annotation of a method that restarts all pods.
	Annotated    model.Ref
	KeepsPrimary bool
	// Stateful says that a pod may be recovering data, and Operated that a custom resource owns the workload.
	Stateful, Operated bool
	// Caution limits which pods are replaced, and Because says why.
	Caution Caution
	Because string

	operator *operator.Instance
	// hasWork is false for a workload that is known only because a restart of another may reach it.
	hasWork bool
}

// Caution is how far it is safe to replace a workload's pods.
type Caution uint8

// The degrees.
const (
	// Freely takes any stale pod.
	Freely Caution = iota
	// IfNamed takes them if the user has named the workload.
	IfNamed
	// IfNamedAndBroken takes only those that a probe has broken, and only then.
	IfNamedAndBroken
	Never
)

// Finder picks the workloads with stale pods.
type Finder struct {
	admission.Cluster
	// Only, if set, holds the IDs of the policies that count.
	Only []string
}

// Consider returns a target of one pod, or nil if the pod is of no concern. operator may be nil.
// isChosen says that the pod is among those that the user has asked for.
func (f *Finder) Consider(pod *model.Pod, operator *operator.Instance, isChosen bool) *Target {
	if !pod.IsPod() || pod.State.Ending {
		return nil
	}
	isStale := isChosen && f.isStale(pod)
	hasWork := isStale || (isChosen && mayBeAside(pod))
	if !hasWork && (operator == nil || !operator.HasProfile()) {
		return nil
	}
	t := &Target{Subject: pod.Subject, APIVersion: "apps/v1", Operated: operator != nil, operator: operator, hasWork: hasWork}
	if isStale {
		t.Chosen = []string{pod.Object.Name}
	}
	if i := slices.IndexFunc(pod.Owners, func(r model.Ref) bool { return r.Kind == pod.Kind && r.Name == pod.Name }); i >= 0 {
		t.APIVersion = pod.Owners[i].APIVersion
	}
	t.chooseMethod(pod)
	return t
}

func (f *Finder) isStale(pod *model.Pod) bool {
	verdict := f.Judge(pod)
	return verdict != nil && slices.ContainsFunc(verdict.Stale, f.counts)
}

// counts reports whether a difference comes from a policy that the user has asked about.
func (f *Finder) counts(s admission.Staleness) bool {
	isAskedAbout := func(id string) bool { return slices.Contains(f.Only, id) }
	return f.Only == nil || slices.ContainsFunc(s.Policies, isAskedAbout)
}

func (t *Target) ref() model.Ref { return model.Ref{Workload: t.Workload, APIVersion: t.APIVersion} }

func (t *Target) chooseMethod(pod *model.Pod) {
	if pod.Workload == pod.Object {
		t.limit(Never, "the pod has no owner, so nothing would create it again")
		return
	}
	controller := pod.Owners[0]
	isStateless := mayBeAside(pod) || (!controller.IsCustom() && kinds.Named(controller.Kind).Stateless)
	t.Stateful = !isStateless
	t.Restart.Method = profile.RestartEvict
	t.Annotated = t.ref()
	isJob := controller.Kind == "Job" && !controller.IsCustom()
	if t.operator != nil && !isJob {
		if w := t.operator.Workload(&pod.Subject); w != nil && w.Restart.Method != "" {
			t.Restart = w.Restart
			t.KeepsPrimary = t.operator.KeepsPrimary(&w.Restart)
			if w.Restart.Method == profile.RestartAnnotateResource {
				t.Annotated = t.operator.Ref
			}
			return
		}
	}
	switch {
	case isStateless:
	case isJob:
		t.limit(IfNamedAndBroken, "a Job's pod would lose its work; the Job's next pod gets the policies")
	case controller.IsCustom() || controller.Kind != "StatefulSet":
		t.limit(IfNamedAndBroken, "no profile says how "+controller.Kind+" restarts its pods; give a profile with --profile")
	case len(pod.Owners) > 1:
		owner := pod.Owners[1]
		t.limit(IfNamed, fmt.Sprintf("%s/%s owns the StatefulSet, so one of its pods may be a primary", owner.Kind, owner.Name))
	}
}

func (t *Target) limit(caution Caution, because string) {
	t.Caution = caution
	t.Because = because
}

// Group joins the targets of each workload, and returns those that have work. Workloads that one annotation restarts come together.
func Group(targets []*Target) (groups [][]*Target) {
	slices.SortStableFunc(targets, func(a, b *Target) int { return a.Compare(b.Workload) })
	var joined []*Target
	for _, t := range targets {
		if len(joined) == 0 || joined[len(joined)-1].Workload != t.Workload {
			joined = append(joined, t)
			continue
		}
		last := joined[len(joined)-1]
		last.Chosen = append(last.Chosen, t.Chosen...)
		last.hasWork = last.hasWork || t.hasWork
	}
	byResource := map[model.Ref][]*Target{}
	for _, t := range joined {
		if t.operator != nil {
			byResource[t.operator.Ref] = append(byResource[t.operator.Ref], t)
		}
	}
	taken := map[*Target]bool{}
	for _, t := range joined {
		if !t.hasWork || taken[t] {
			continue
		}
		group := []*Target{t}
		taken[t] = true
		for _, other := range byResource[t.Annotated] {
			if t.restarts(other) && !taken[other] {
				group = append(group, other)
				taken[other] = true
			}
		}
		groups = append(groups, group)
	}
	return groups
}

// restarts reports whether the target's annotation also replaces the pods of another workload of the annotated resource.
func (t *Target) restarts(other *Target) bool {
	if t.Restart.Method != profile.RestartAnnotateResource {
		return false
	}
	isChore := kinds.Named(other.Kind).RunsToEnd
	return !isChore && t.operator.Reaches(&t.Restart, &other.Subject)
}
