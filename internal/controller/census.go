package controller

import (
	"fmt"
	"maps"
	"slices"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/admission"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/probe"
)

// census counts how the running pods stand with each policy.
type census struct {
	policies *policy.Stored
	usage    *policy.Usage
	tallies  map[*policy.Policy]*tally
	byID     map[policyID]*policy.Policy
}

type policyID struct{ namespace, id string }

type tally struct {
	current, stale, skipped int32
	skips                   map[string]*v1alpha1.SkipReason
	// shadowed describes one override that another policy beats.
	shadowed string
}

func newCensus(policies *policy.Stored) *census {
	c := &census{policies: policies, usage: policy.NewUsage(policies.Set), tallies: map[*policy.Policy]*tally{}, byID: map[policyID]*policy.Policy{}}
	for _, p := range policies.All {
		c.tallies[p], c.byID[policyID{p.Namespace, p.ID()}] = &tally{skips: map[string]*v1alpha1.SkipReason{}}, p
	}
	return c
}

// add counts some pods that are alike. They are out of the webhook's reach unless covered.
func (c *census) add(subject *policy.Subject, verdict *admission.Verdict, covered bool, pods int32) {
	type standing struct {
		stale bool
		skip  *admission.Skip
	}
	standings := map[*policy.Policy]standing{}
	of := func(step *probe.Step) *policy.Policy { return c.policies.EntryOf(step).Policy }
	for i := range verdict.Decisions {
		d := &verdict.Decisions[i]
		c.usage.Note(d.Selected, d.Missed)
		for _, step := range d.Selected {
			if _, known := standings[of(step)]; !known {
				standings[of(step)] = standing{}
			}
		}
		for j := range d.Skips {
			standings[of(d.Skips[j].Step)] = standing{skip: &d.Skips[j]}
		}
		d.Shadowed(c.policies.Set, func(step *probe.Step, message func() string) {
			if t := c.tallies[of(step)]; t.shadowed == "" {
				t.shadowed = subject.String() + ": " + message()
			}
		})
	}
	for _, stale := range verdict.Stale {
		for _, id := range stale.Policies {
			for _, namespace := range [...]string{"", subject.Namespace} {
				if p := c.byID[policyID{namespace, id}]; p != nil {
					standings[p] = standing{stale: true, skip: standings[p].skip}
				}
			}
		}
	}

	for p, s := range standings {
		t := c.tallies[p]
		if !covered {
			s = standing{skip: &admission.Skip{Reason: v1alpha1.ExcludedReason, Message: "the webhook's selectors leave it out"}}
		}
		switch {
		case s.stale:
			t.stale += pods
		case s.skip != nil:
			t.skipped += pods
		default:
			t.current += pods
		}
		if s.skip != nil {
			if t.skips[s.skip.Reason] == nil {
				t.skips[s.skip.Reason] = &v1alpha1.SkipReason{Reason: s.skip.Reason, Message: subject.String() + ": " + s.skip.Message}
			}
			t.skips[s.skip.Reason].Pods += pods
		}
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
		all[entry.Policy] = append(all[entry.Policy], problem{v1alpha1.UnmatchedReason, fmt.Sprintf("spec.containers[%d]: %q selects no container of a running pod", entry.Index, entry.Container)})
	}
	for _, step := range steps {
		p := c.policies.EntryOf(step).Policy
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
