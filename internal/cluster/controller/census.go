package controller

import (
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/cluster/health"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/probe/engine"
)

// census counts how the running pods stand with each policy.
type census struct {
	policies *policy.Stored
	kills    health.Kills
	now      time.Time
	// holdsUntil is when time alone may change the counts, or is zero.
	holdsUntil time.Time

	usage   *policy.Usage
	tallies map[*policy.Policy]*tally
	byID    map[policyID]*policy.Policy
}

// policyID tells a policy from all others. id is its kind and its name.
type policyID struct{ namespace, id string }

func idOf(p *policy.Policy) policyID { return policyID{namespace: p.Namespace, id: p.ID()} }

// tally is what a census has counted for one policy.
type tally struct {
	current, stale, skipped int32
	skips                   map[string]*v1alpha1.SkipReason
	// shadowed describes one override that another policy beats, and shorterStart one container that has less time to start.
	shadowed, shorterStart string
	unready, killed        trouble
}

// trouble counts pods, and describes one of them.
type trouble struct {
	pods    int32
	example string
}

func (t *trouble) add(example string) {
	// The least is taken, so that the message does not depend on the order of the cache.
	if t.pods == 0 || example < t.example {
		t.example = example
	}
	t.pods++
}

// alike is a group of pods that every policy treats in the same way.
type alike struct {
	subject *model.Subject
	example *cachedPod
	// pods counts those that are not being deleted, and suspects holds those of them that may be unhealthy.
	pods     int32
	suspects []*cachedPod
}

func newCensus(policies *policy.Stored, kills health.Kills, now time.Time) *census {
	c := &census{
		policies: policies,
		kills:    kills,
		now:      now,
		usage:    policy.NewUsage(policies.Set),
		tallies:  map[*policy.Policy]*tally{},
		byID:     map[policyID]*policy.Policy{},
	}
	for _, p := range policies.All {
		c.tallies[p] = &tally{skips: map[string]*v1alpha1.SkipReason{}}
		c.byID[idOf(p)] = p
	}
	return c
}

// standing is how a pod stands with one policy.
type standing struct {
	stale bool
	skip  *admission.Skip
}

// add counts a group. Its pods are out of the webhook's reach unless covered.
func (c *census) add(group *alike, covered bool) {
	pod := admission.Read(group.example.unpack())
	verdict := admission.Judge(pod, c.policies.Set, group.subject)
	for i := range verdict.Decisions {
		d := &verdict.Decisions[i]
		c.usage.Note(d.Selected, d.Missed)
		c.noteWarnings(group.subject, pod.Containers[i].Name, d)
	}
	if group.pods == 0 {
		return
	}
	var holders []*policy.Policy
	if trace := admission.TraceOf(pod); trace != nil {
		holders = c.named(trace.Policies, group.subject.Namespace)
	}
	for p, s := range c.standings(&verdict, group.subject.Namespace) {
		if !covered {
			s = standing{skip: &admission.Skip{Reason: v1alpha1.ExcludedReason, Message: "the webhook's selectors exclude these pods"}}
		}
		c.tallies[p].count(s, group)
		if s == (standing{}) && !slices.Contains(holders, p) {
			holders = append(holders, p)
		}
	}
	if holders != nil {
		for _, suspect := range group.suspects {
			c.noteHealth(suspect.unpack(), pod.Containers, holders)
		}
	}
}

func (c *census) policyOf(step *engine.Step) *policy.Policy { return c.policies.EntryOf(step).Policy }

// named returns the policies that a trace's IDs stand for in a namespace.
func (c *census) named(ids []string, namespace string) (policies []*policy.Policy) {
	for _, id := range ids {
		for _, scope := range [...]string{"", namespace} {
			if p := c.byID[policyID{scope, id}]; p != nil && !slices.Contains(policies, p) {
				policies = append(policies, p)
			}
		}
	}
	return policies
}

func (c *census) standings(verdict *admission.Verdict, namespace string) map[*policy.Policy]standing {
	standings := map[*policy.Policy]standing{}
	for i := range verdict.Decisions {
		d := &verdict.Decisions[i]
		for _, step := range d.Selected {
			if _, known := standings[c.policyOf(step)]; !known {
				standings[c.policyOf(step)] = standing{}
			}
		}
		for j := range d.Skips {
			standings[c.policyOf(d.Skips[j].Step)] = standing{skip: &d.Skips[j]}
		}
	}
	for i := range verdict.Stale {
		for _, p := range c.named(verdict.Stale[i].Policies, namespace) {
			standings[p] = standing{stale: true, skip: standings[p].skip}
		}
	}
	return standings
}

func (t *tally) count(s standing, group *alike) {
	switch {
	case s.stale:
		t.stale += group.pods
	case s.skip != nil:
		t.skipped += group.pods
	default:
		t.current += group.pods
	}
	if s.skip == nil {
		return
	}
	if t.skips[s.skip.Reason] == nil {
		t.skips[s.skip.Reason] = &v1alpha1.SkipReason{Reason: s.skip.Reason, Message: group.subject.String() + ": " + s.skip.Message}
	}
	t.skips[s.skip.Reason].Pods += group.pods
}

func (c *census) noteWarnings(subject *model.Subject, container string, d *admission.Decision) {
	d.Shadowed(c.policies.Set, func(step *engine.Step, message func() string) {
		t := c.tallies[c.policyOf(step)]
		if t.shadowed == "" {
			t.shadowed = subject.String() + ": " + message()
		}
	})
	for _, warning := range d.Diagnostics {
		if warning.Code != engine.CodeShorterStart || warning.Cause.Step == nil {
			continue
		}
		t := c.tallies[c.policyOf(warning.Cause.Step)]
		if t.shorterStart == "" {
			t.shorterStart = subject.String() + ", container " + container + ": " + warning.Message
		}
	}
}

// recheckTime is how soon a pod that is being killed is looked at again, since its recovery raises no event.
const recheckTime = 15 * time.Second

// noteHealth counts a pod against the policies that it has, if it is unhealthy.
func (c *census) noteHealth(pod *corev1.Pod, containers []*engine.Container, holders []*policy.Policy) {
	state := health.Of(pod, containers, c.kills)
	name := pod.Namespace + "/" + pod.Name
	victim := state.BeingKilled(c.now)
	switch {
	case victim != nil && !victim.Kill.IsConfirmed():
		c.expireAt(c.now.Add(recheckTime))
		const format = "container %s of pod %s has restarted, and its %s probe may be the cause, but no event confirms that"
		for _, p := range holders {
			c.tallies[p].unready.add(fmt.Sprintf(format, victim.Name, name, victim.Kill.Probe))
		}
	case victim != nil:
		c.expireAt(c.now.Add(recheckTime))
		for _, p := range holders {
			c.tallies[p].killed.add(fmt.Sprintf("the %s probe is killing container %s of pod %s", victim.Kill.Probe, victim.Name, name))
		}
	case state.Ready:
	case c.now.Before(state.OverdueAt()):
		c.expireAt(state.OverdueAt())
	default:
		for _, p := range holders {
			c.tallies[p].unready.add("pod " + name + " is not ready")
		}
	}
}

// holdsFor reports whether the counts are still right, given that no pod has changed.
func (c *census) holdsFor(policies *policy.Stored, now time.Time) bool {
	return c.policies == policies && (c.holdsUntil.IsZero() || now.Before(c.holdsUntil))
}

func (c *census) expireAt(at time.Time) {
	if c.holdsUntil.IsZero() || at.Before(c.holdsUntil) {
		c.holdsUntil = at
	}
}

// problem is a part of a policy that has no effect.
type problem struct{ reason, message string }

// problems returns those of each policy, the gravest first.
func (c *census) problems() map[*policy.Policy][]problem {
	all := map[*policy.Policy][]problem{}
	for p, t := range c.tallies {
		for _, skip := range t.skipReasons() {
			all[p] = append(all[p], problem{skip.Reason, skip.Message})
		}
		if t.shadowed != "" {
			all[p] = append(all[p], problem{v1alpha1.ShadowedReason, t.shadowed})
		}
	}
	entries, steps := c.usage.Unused()
	for _, entry := range entries {
		message := fmt.Sprintf("spec.containers[%d]: %q selects no container of a running pod", entry.Index, entry.Container)
		all[entry.Policy] = append(all[entry.Policy], problem{v1alpha1.UnmatchedReason, message})
	}
	for _, step := range steps {
		p := c.policyOf(step)
		all[p] = append(all[p], problem{v1alpha1.UnmatchedReason, step.Path.String() + " finds no probe to change, and cannot add one"})
	}
	return all
}

func (t *tally) skipReasons() (reasons []v1alpha1.SkipReason) {
	// In reverse order of their names, a refusal comes before what is merely out of reach.
	for _, reason := range slices.Backward(slices.Sorted(maps.Keys(t.skips))) {
		reasons = append(reasons, *t.skips[reason])
	}
	return reasons
}
